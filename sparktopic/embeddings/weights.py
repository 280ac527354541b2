"""word2vec's two matrices."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Weights:
    """inputs, outputs : floats (n_words, dimensions)."""

    inputs: np.ndarray
    outputs: np.ndarray

    @classmethod
    def random(cls, n_words: int, dimensions: int, seed: int) -> Weights:
        draws = np.random.default_rng(seed % (1 << 63)).random((n_words, dimensions), np.float32)
        return cls((2 * draws - 1) / dimensions, np.zeros_like(draws))

    def take(self, rows: np.ndarray) -> Weights:
        return Weights(self.inputs[rows], self.outputs[rows])

    def astype(self, dtype: type) -> Weights:
        return Weights(self.inputs.astype(dtype), self.outputs.astype(dtype))


def unit(vectors: np.ndarray) -> np.ndarray:
    """float32 rows of length one. A row of zeros stays as it is."""
    vectors = vectors.astype(np.float32, copy=False)
    lengths = np.sqrt(np.einsum("...d,...d", vectors, vectors))
    return vectors / np.where(lengths > 0, lengths, 1)[..., None]
