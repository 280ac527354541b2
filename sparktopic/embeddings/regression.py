"""The metric `lr`: a linear model of the topics' similarities and more, fitted to ratings."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sparktopic.embeddings.blend import blend
from sparktopic.embeddings.comparison import Comparison
from sparktopic.errors import InputError

FEWEST_PAIRS = 20
_FOLDS = 10
# The first features are whole similarities. Stretching them spares them most of the penalty.
_LEADING, _STRETCH = 4, 10
_PENALTIES = np.logspace(-1, 5, 13)


def features(pairs: Comparison) -> np.ndarray:
    """float64 (n_pairs, n_features); all NaN for a pair with an unknown word."""
    spaces, overall, blended = pairs.spaces, pairs.overall[:, None], blend(pairs)
    columns = [overall, blended, blended**2, blended**3]
    columns.append(np.sort(np.log1p(spaces.counts[pairs.words]), axis=1))
    columns.append(spaces.vectors[pairs.words].astype(np.float32).sum(axis=1))
    for group in spaces.groups:
        uses = pairs.uses(group)
        shares = uses / np.maximum(uses.sum(axis=2, keepdims=True), 1)
        columns.append(np.nan_to_num(pairs.by_topic(group) - overall))
        columns += [shares.sum(axis=1), np.sqrt(shares.prod(axis=1))]
    return np.column_stack(columns) + 0 * overall


@dataclass(frozen=True)
class Regression:
    """Predicts a rating, on the scale of those it was fitted to."""

    weights: list[float]
    intercept: float

    @classmethod
    def fit(cls, rows: np.ndarray, scores: np.ndarray) -> Regression:
        """Ridge regression on standardised features, with the penalty best in leave-one-out."""
        usable = _usable(rows, scores)
        rows, scores = rows[usable], scores[usable]
        means, scales = rows.mean(axis=0), np.maximum(rows.std(axis=0), 1e-6)
        scales[:_LEADING] /= _STRETCH
        standard, centred = (rows - means) / scales, scores - scores.mean()
        variances, axes = np.linalg.eigh(standard.T @ standard)
        turned = standard @ axes
        inverses = 1 / (variances + _PENALTIES[:, None])
        solutions = inverses * (centred @ turned)
        leverages = turned**2 @ inverses.T + 1 / len(rows)
        errors = (centred[:, None] - turned @ solutions.T) / (1 - leverages)
        weights = axes @ solutions[(errors**2).sum(axis=0).argmin()] / scales
        return cls(weights.tolist(), float(scores.mean() - means @ weights))

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return np.einsum("nf,f->n", rows, self.weights) + self.intercept


def all_features(batches: Iterable[Comparison]) -> np.ndarray:
    return np.concatenate([features(pairs) for pairs in batches])


def cross_validated(rows: np.ndarray, scores: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Each pair's prediction by a model that saw no rating of its two words together."""
    _, pair_of = np.unique(np.sort(words, axis=1), axis=0, return_inverse=True)
    folds = np.random.default_rng(0).permutation(len(rows))[pair_of.ravel()] % _FOLDS
    predictions = np.full(len(rows), np.nan)
    for fold in range(_FOLDS):
        held = folds == fold
        predictions[held] = Regression.fit(rows[~held], scores[~held]).predict(rows[held])
    return predictions


def _usable(rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
    usable = np.isfinite(rows).all(axis=1) & np.isfinite(scores)
    if usable.sum() < FEWEST_PAIRS:
        raise InputError(
            f"The metric lr needs {FEWEST_PAIRS} pairs with a score and two known words to learn "
            f"from, and has {usable.sum()}. Give more rated pairs, or choose another metric."
        )
    return usable
