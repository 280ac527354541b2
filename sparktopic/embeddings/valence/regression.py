"""v(w) = α₀ + Σₙ αₙ v(sₙ) S(sₙ, w): a word's valence from its similarity S to seed words sₙ."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from sparktopic.embeddings.cosines import widened, widened_runs
from sparktopic.embeddings.groups import Space
from sparktopic.embeddings.spaces import FittedSpaces

#: The unrated among this many of the commonest words are taken as neutral.
COMMON_WORDS = 10_000


@dataclass(frozen=True)
class Recipe:
    """
    seeds : how many of the most extreme rated words are seeds
    sharpness : S is exp(sharpness · (cosine - 1)), or with 0 the cosine itself
    penalty : of the ridge regression, on α₁, α₂, ...
    neutrals : the weight of common unrated words, taken as neutral, against all rated ones
    rating_weight : how much of a rated word's valence is its rating, and not the prediction
    """

    seeds: int
    sharpness: float
    penalty: float
    neutrals: float
    rating_weight: float

    def similarities(self, vectors: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """float32 (n_vectors, n_seeds), for float32 rows of length one."""
        values = vectors @ seeds.T
        if self.sharpness:
            values -= 1
            values *= self.sharpness
            np.exp(values, out=values)
        return values


DEFAULT = Recipe(seeds=300, sharpness=3.0, penalty=0.2, neutrals=2.0, rating_weight=0.8)
PAPER = Recipe(seeds=600, sharpness=0.0, penalty=1.0, neutrals=0.0, rating_weight=0.0)


class Regression:
    """The α, fitted in the global space, and `overall`, their prediction for each of its words.

    ratings : float32 (n_words,), NaN for a word that is not in the lexicon
    unrelated : bool (n_words,), words of which the lexicon has no form at all
    """

    def __init__(
        self, spaces: FittedSpaces, ratings: np.ndarray, unrelated: np.ndarray, recipe: Recipe
    ) -> None:
        self._vectors, self._recipe = spaces.vectors, recipe
        rated = np.flatnonzero(np.isfinite(ratings))
        self._seeds = rated[np.argsort(-np.abs(ratings[rated]), kind="stable")[: recipe.seeds]]
        seed_vectors = self._vectors[self._seeds]

        # A lexicon such as VADER's lists no neutral word, and alone would make `table` emotive.
        weights = np.isfinite(ratings).astype(np.float32)
        neutral = np.flatnonzero(unrelated[:COMMON_WORDS])
        weights[neutral] = min(1, recipe.neutrals * len(rated) / max(len(neutral), 1))
        rows = np.flatnonzero(weights)
        features = recipe.similarities(widened(self._vectors[rows]), widened(seed_vectors))
        features *= ratings[self._seeds]
        targets = np.nan_to_num(ratings[rows])
        alphas, self._bias = _ridge(features, targets, weights[rows], recipe.penalty)
        self._weights = (alphas * ratings[self._seeds]).astype(np.float32)
        self.overall = self._bias + self._sums(self._vectors, seed_vectors, self._weights)

    def in_topic(self, space: Space) -> np.ndarray:
        """float32: the valence of each of the topic's words.

        Similarity to a seed that the topic lacks comes from the global space.
        """
        rows = space.rows(self._seeds)
        held = rows >= 0
        own = self._sums(space.vectors, space.vectors[rows[held]], self._weights[held])
        others = self._sums(
            self._vectors[space.words], self._vectors[self._seeds[~held]], self._weights[~held]
        )
        return self._bias + own + others

    def _sums(self, vectors: np.ndarray, seeds: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Σₙ weightₙ S(seedₙ, vector), for vectors that may be mapped from disk."""
        similarities = partial(self._recipe.similarities, seeds=widened(seeds))
        return np.concatenate([similarities(rows) @ weights for rows in widened_runs(vectors)])


def _ridge(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, float]:
    """The coefficients and the bias of weighted least squares, with no penalty on the bias."""
    if not len(targets):
        return np.zeros(features.shape[1]), 0.0
    shares = weights / weights.sum(dtype=np.float64)
    centre, mean, roots = shares @ features, shares @ targets, np.sqrt(weights)
    scaled = features - centre
    scaled *= roots[:, None]
    gram = scaled.T @ scaled + penalty * np.eye(features.shape[1])
    coefficients = np.linalg.solve(gram, scaled.T @ (roots * (targets - mean)))
    return coefficients, float(mean - centre @ coefficients)
