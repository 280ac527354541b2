"""Arithmetic on rows of float16 matrices, which neither NumPy nor numba does quickly as such."""

from collections.abc import Iterator

import numpy as np

from sparktopic.embeddings.weights import unit
from sparktopic.jit import kernel

_EXPONENT_SHIFT = np.float32(2.0**112)
_SIGN_AND_VALUE = np.int32(-0x70000001)
_ROWS_AT_ONCE = 512
# Loading the first kernel takes longer than NumPy takes for this many pairs.
_FEW_PAIRS = 2000


@kernel
def _widened(half: np.uint16) -> np.float32:
    bits = np.uint32(half)
    moved = np.uint32((bits & np.uint32(0x8000)) << 16 | (bits & np.uint32(0x7FFF)) << 13)
    return moved.view(np.float32) * _EXPONENT_SHIFT


def _bits(matrix: np.ndarray) -> np.ndarray:
    """Always read-only, so that each kernel is compiled once."""
    bits = matrix.view(np.uint16)
    bits.flags.writeable = False
    return bits


def row_cosines(matrix: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """float64: the cosine of each pair of rows; NaN where either is -1 or all zeros."""
    if len(first) > _FEW_PAIRS:
        return _row_cosines(_bits(matrix), first.astype(np.int64), second.astype(np.int64))
    cosines, known = np.full(len(first), np.nan), (first >= 0) & (second >= 0)
    left, right = unit(matrix[first[known]]), unit(matrix[second[known]])
    defined = left.any(axis=1) & right.any(axis=1)
    cosines[known] = np.where(defined, (left * right).sum(axis=1).clip(-1, 1), np.nan)
    return cosines


def add_rows(
    out: np.ndarray, places: np.ndarray, matrix: np.ndarray, rows: np.ndarray, scales: np.ndarray
) -> None:
    """`out[places[i]] += scales[i] * matrix[rows[i]]` for each row that is not -1."""
    places, rows = places.astype(np.int64), rows.astype(np.int64)
    _add_rows(out, places, _bits(matrix), rows, scales.astype(np.float32))


def widened(matrix: np.ndarray) -> np.ndarray:
    """The same finite numbers as float32, several times sooner than by `astype`."""
    bits = matrix.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= _SIGN_AND_VALUE
    values = bits.view(np.float32)
    values *= _EXPONENT_SHIFT
    return values


def widened_runs(matrix: np.ndarray) -> Iterator[np.ndarray]:
    """`widened`, in one or more runs of rows that fit the processor's cache."""
    return map(widened, np.array_split(matrix, len(matrix) // _ROWS_AT_ONCE + 1))


def products(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """float32: `matrix @ vector`."""
    vector = vector.astype(np.float32)
    return np.concatenate([np.einsum("nd,d->n", rows, vector) for rows in widened_runs(matrix)])


@kernel
def _row_cosines(bits: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    cosines = np.full(len(first), np.nan)
    for pair in range(len(first)):
        if first[pair] < 0 or second[pair] < 0:
            continue
        left, right = bits[first[pair]], bits[second[pair]]
        both = lefts = rights = np.float32(0)
        for axis in range(len(left)):
            a, b = _widened(left[axis]), _widened(right[axis])
            both, lefts, rights = both + a * b, lefts + a * a, rights + b * b
        if lefts > 0 and rights > 0:
            cosines[pair] = min(max(both / np.sqrt(np.float64(lefts) * rights), -1.0), 1.0)
    return cosines


@kernel
def _add_rows(
    out: np.ndarray, places: np.ndarray, bits: np.ndarray, rows: np.ndarray, scales: np.ndarray
) -> None:
    for index in range(len(rows)):
        if rows[index] >= 0:
            target, row = out[places[index]], bits[rows[index]]
            for axis in range(len(row)):
                target[axis] += scales[index] * _widened(row[axis])
