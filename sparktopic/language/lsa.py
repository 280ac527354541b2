"""Latent semantic analysis: the truncated SVD of a features × documents matrix, in partitions."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sparktopic.jit import kernel
from sparktopic.partitions import Partitions
from sparktopic.topics.counts import Counts

_PASSES = 5
_SPARE_DIRECTIONS = 8


def latent_vectors(
    data: Partitions[Counts], weights: np.ndarray, rank: int, seed: int = 0
) -> np.ndarray:
    """float64 (n_features, at most `rank`): U·S, by subspace iteration.

    An entry of the matrix is log(1 + count) times its feature's weight, and each document has
    unit length. Each column's largest entry is positive.
    """
    width = min(rank + _SPARE_DIRECTIONS, len(weights))
    product = np.random.default_rng(seed % (1 << 63)).standard_normal((len(weights), width))
    for _ in range(_PASSES):
        basis = _orthonormal(product)
        product = data.sum(partial(_times_gram, weights=weights, basis=basis))
    squares, rotation = np.linalg.eigh(basis.T @ product)
    vectors = basis @ (rotation * np.sqrt(squares.clip(0)))[:, ::-1][:, :rank]
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])


def inverse_document_frequencies(data: Partitions[Counts], n_features: int) -> np.ndarray:
    """float64 (n_features,): log(documents / documents with the feature), or 0 if it has none."""

    def count(blocks: Iterator[Counts]) -> np.ndarray:
        totals = np.zeros(n_features + 1, np.int64)
        for counts in blocks:
            totals += np.append(np.bincount(counts.ids, minlength=n_features), len(counts))
        return totals

    totals = data.sum(count)
    return np.log(max(totals[-1], 1) / totals[:-1].clip(1)) * (totals[:-1] > 0)


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of their span, with zeros for directions that it lacks. QR is many times slower."""
    squares, rotation = np.linalg.eigh(columns.T @ columns)
    lengths = np.sqrt(np.where(squares > 1e-13 * squares[-1], squares, np.inf))
    return columns @ (rotation / lengths)


def _times_gram(blocks: Iterator[Counts], weights: np.ndarray, basis: np.ndarray) -> np.ndarray:
    product = np.zeros_like(basis)
    for counts in blocks:
        values = np.log1p(counts.values, dtype=np.float64) * weights[counts.ids]
        _add_products(counts.indptr, counts.ids, values, basis, product)
    return product


@kernel
def _add_products(
    indptr: np.ndarray, ids: np.ndarray, values: np.ndarray, basis: np.ndarray, out: np.ndarray
) -> None:
    """Add d·dᵀ·basis to `out` for each CSR row d, scaled to unit length."""
    width = basis.shape[1]
    projected = np.empty(width)
    for row in range(len(indptr) - 1):
        projected[:] = 0
        square = 1e-300
        for entry in range(indptr[row], indptr[row + 1]):
            value, feature = values[entry], np.uint32(ids[entry])
            square += value**2
            for column in range(width):
                projected[column] += value * basis[feature, column]
        for entry in range(indptr[row], indptr[row + 1]):
            share, feature = values[entry] / square, np.uint32(ids[entry])
            for column in range(width):
                out[feature, column] += share * projected[column]
