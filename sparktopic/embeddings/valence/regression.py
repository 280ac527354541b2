"""Predicting a word's valence from its vector, in the global space and in each topic's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparktopic.embeddings.spaces import Space

RIDGE = 3.0
PAPER_SEEDS = 600
PAPER_RIDGE = 1.0
_NEUTRAL_WORDS = 10_000
_NEUTRALS_PER_RATING = 2.0
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Line:
    """valence = `bias` + `direction` · vector."""

    direction: np.ndarray
    bias: float

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """float32 (n,), for float16 (n, dimensions) that may be mapped from disk."""
        direction = self.direction.astype(np.float32)
        parts = np.array_split(vectors, len(vectors) // _ROWS_AT_ONCE + 1)
        products = np.concatenate([part.astype(np.float32) @ direction for part in parts])
        return products + np.float32(self.bias)


def ridge(features: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float) -> Line:
    """Weighted least squares, with a penalty on the direction and none on the bias."""
    if not weights.sum():
        return Line(np.zeros(features.shape[1]), 0.0)
    features, weights = features.astype(np.float32), weights.astype(np.float32)
    centre, mean = weights @ features / weights.sum(), weights @ targets / weights.sum()
    scaled = (features - centre) * np.sqrt(weights)[:, None]
    gram = scaled.T @ scaled + penalty * np.eye(features.shape[1])
    residuals = (np.sqrt(weights) * (targets - mean)).astype(np.float32)
    direction = np.linalg.solve(gram, scaled.T @ residuals)
    return Line(direction, float(mean - centre @ direction))


class Regression:
    """Ridge regression on every rated word, and on common unrated words taken as neutral.

    vectors : float16 (n_words, dimensions), the global space, commonest word first
    ratings : float (n_words,), NaN for a word that is not in the lexicon
    unrelated : bool (n_words,), words of which the lexicon has no form at all
    """

    def __init__(
        self, vectors: np.ndarray, ratings: np.ndarray, unrelated: np.ndarray, aligned: bool
    ) -> None:
        weights = np.isfinite(ratings).astype(np.float32)
        neutral = np.flatnonzero(unrelated[:_NEUTRAL_WORDS])
        weights[neutral] = min(1, _NEUTRALS_PER_RATING * weights.sum() / max(len(neutral), 1))
        rows = np.flatnonzero(weights)
        self._line = ridge(vectors[rows], np.nan_to_num(ratings[rows]), weights[rows], RIDGE)
        self._aligned = aligned
        self.overall = self._line(vectors)

    def in_topic(self, space: Space) -> np.ndarray:
        """float32: the valence of each of the topic's words."""
        if self._aligned:
            return self._line(space.vectors)
        # The topic has axes of its own, so find the direction that best mimics the global one.
        rows = slice(_NEUTRAL_WORDS)
        targets = self.overall[space.words[rows]]
        return ridge(space.vectors[rows], targets, np.ones(len(targets)), RIDGE)(space.vectors)


class PaperRegression:
    """v(w) = α₀ + Σₙ αₙ v(sₙ) cos(sₙ, w), with the most extreme rated words as the seeds sₙ.

    The sum is a dot product with one vector, so scoring has no loop over seeds.
    """

    def __init__(self, vectors: np.ndarray, ratings: np.ndarray) -> None:
        rated = np.flatnonzero(np.isfinite(ratings))
        self._vectors = vectors
        self._seeds = rated[np.argsort(-np.abs(ratings[rated]), kind="stable")[:PAPER_SEEDS]]
        seeds = vectors[self._seeds] * ratings[self._seeds, None].astype(np.float32)
        alphas = ridge(vectors[rated] @ seeds.T, ratings[rated], np.ones(len(rated)), PAPER_RIDGE)
        self._weights, self._bias = alphas.direction * ratings[self._seeds], alphas.bias
        self.overall = Line(self._weights @ vectors[self._seeds], self._bias)(vectors)

    def in_topic(self, space: Space) -> np.ndarray:
        """float32: the valence of each of the topic's words. A seed that it lacks stays global."""
        rows = space.rows(self._seeds)
        held = rows >= 0
        own = Line(self._weights[held] @ space.vectors[rows[held]], self._bias)
        others = Line(self._weights[~held] @ self._vectors[self._seeds[~held]], 0.0)
        return own(space.vectors) + others(self._vectors[space.words])
