"""How well each metric agrees with people's ratings of word pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from sparktopic.embeddings import metrics, regression
from sparktopic.embeddings.comparison import Comparison, columns_of, compare
from sparktopic.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from sparktopic.embeddings.spaces import FittedSpaces

_FEWEST_PAIRS = 3


def evaluate(spaces: FittedSpaces, pairs: pd.DataFrame) -> dict[str, Any]:
    """`pairs`, `covered`, `coverage`, and `metrics`: each one's `spearman` and `coverage`.

    Correlations are over the pairs with two known words. `lr` is cross-validated.
    """
    columns, scores = columns_of(pairs), scores_of(pairs)
    batches = list(compare(spaces, *columns))
    rated = np.isfinite(scores)
    covered = rated & np.isfinite(_all(metrics.Metric("global"), batches))
    if covered.sum() < _FEWEST_PAIRS:
        raise InputError(
            f"Only {covered.sum()} of the {rated.sum():,} rated pairs have two words that the "
            "spaces know, too few for a correlation. Train on more text, in the pairs' language."
        )
    names = [metrics.DEFAULT, "global", "avgsim", "maxsim"]
    names += metrics.CONTEXTUAL if batches[0].contexts else ()
    if len(spaces.groups) > 1:
        names += [f"fuse-{name}" for name in names[2:]]
    found = {name: _all(metrics.Metric(name), batches) for name in names}
    words = np.concatenate([batch.words for batch in batches])
    if len(np.unique(np.sort(words[covered]), axis=0)) >= 2 * regression.FEWEST_PAIRS:
        rows = regression.all_features(batches)
        found["lr"] = np.full(len(scores), np.nan)
        found["lr"][covered] = regression.cross_validated(
            rows[covered], scores[covered], words[covered]
        )
    coverage = float(covered.sum() / rated.sum())
    return {
        "pairs": int(rated.sum()),
        "covered": int(covered.sum()),
        "coverage": coverage,
        "metrics": {
            name: {"spearman": correlation(values[covered], scores[covered]), "coverage": coverage}
            for name, values in found.items()
        },
    }


def scores_of(pairs: pd.DataFrame) -> np.ndarray:
    """float64: the column `score`, with NaN for a pair that has none."""
    import pandas as pd

    given = pairs.get("score", [])
    scores = np.asarray(pd.to_numeric(given, errors="coerce"), np.float64)
    if not np.isfinite(scores).any():
        raise InputError(
            "The pairs have no scores to compare with. Put a rating after each pair, or in a "
            "column named score."
        )
    return scores


def correlation(first: np.ndarray, second: np.ndarray, method: str = "spearman") -> float | None:
    """Spearman's, or with "pearson" Pearson's. None if either side has only one value."""
    import pandas as pd  # scipy.stats would take longer to import than a gold set to score

    found = pd.DataFrame({"first": first, "second": second}).corr(method).iloc[0, 1]
    return None if np.isnan(found) else float(found)


def _all(metric: metrics.Metric, batches: list[Comparison]) -> np.ndarray:
    return np.concatenate([metric(batch) for batch in batches])
