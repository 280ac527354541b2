"""From word2vec's two matrices to the vectors that users get."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from sparktopic.embeddings.weights import Weights, unit

# The axes are measured on the commonest words, whose vectors are the best trained.
_WORDS_MEASURED = 10_000
# 0 would leave the axes as they are, and 0.5 give all the same variance.
_WHITENING = 0.2
# An axis with next to no variance, as with fewer words than dimensions, is not blown up.
_SMALLEST_VARIANCE = 0.01


@dataclass(frozen=True)
class Axes:
    """Centres the sums of input and output vectors, and partly evens out their variance.

    centre : float32 (dimensions,); matrix : float32 (dimensions, dimensions)
    """

    centre: np.ndarray
    matrix: np.ndarray

    @classmethod
    def of(cls, weights: Weights) -> Axes:
        sums = (weights.inputs[:_WORDS_MEASURED] + weights.outputs[:_WORDS_MEASURED]).astype("f8")
        centre = sums.mean(axis=0)
        variances, directions = np.linalg.eigh((sums - centre).T @ (sums - centre))
        scales = np.maximum(variances / (variances.max() or 1), _SMALLEST_VARIANCE) ** -_WHITENING
        return cls(centre.astype(np.float32), (directions * scales).astype(np.float32))


def finished(
    weights: Weights, axes: Axes | None, families: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """float16 (n_words, dimensions), of length one. With no axes, these are the input vectors.

    Otherwise each word moves halfway to the mean of its family: `walk` and `walked` learn from
    each other's uses, which counts for much in a small corpus.
    """
    if axes is None:
        return unit(weights.inputs).astype(np.float16)
    own = unit((weights.inputs + weights.outputs - axes.centre) @ axes.matrix)
    _, family = np.unique(families, return_inverse=True)
    members = csr_array((np.sqrt(counts, dtype=np.float32), (family, np.arange(len(family)))))
    own += unit(members @ own)[family]
    return unit(own).astype(np.float16)
