"""Agreement with people's ratings of sentences."""

from typing import Any

import numpy as np
import pandas as pd

from sparktopic.embeddings.evaluation import correlation
from sparktopic.embeddings.valence.scorer import ValenceScorer
from sparktopic.errors import InputError


def correlations(scores: np.ndarray, gold: np.ndarray) -> dict[str, float | None]:
    """`spearman` and `pearson`, None if a side is constant. A missing score counts as neutral."""
    filled = np.nan_to_num(scores)
    return {method: correlation(filled, gold, method) for method in ("spearman", "pearson")}


def evaluate(scorer: ValenceScorer, rated: pd.DataFrame) -> dict[str, Any]:
    """`sentences`, `coverage`, and the `correlations` of each of the `fusions` with `score`."""
    if rated["score"].nunique() < 2:
        raise InputError(
            "All the sentences have the same gold score, so no correlation is defined. "
            "Give at least two sentences with different scores."
        )
    scores = scorer.score_by_fusion(rated["text"])
    gold = rated["score"].to_numpy()
    return {
        "sentences": len(rated),
        "coverage": float(np.isfinite(scores[scorer.fusion]).mean()),
        "fusions": {fusion: correlations(each, gold) for fusion, each in scores.items()},
    }
