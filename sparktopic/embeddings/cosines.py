"""Arithmetic on rows of float16 matrices, which neither NumPy nor numba does quickly as such."""

import numpy as np

from sparktopic.jit import kernel

_EXPONENT_SHIFT = np.float32(2.0**112)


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
    return _row_cosines(_bits(matrix), first.astype(np.int64), second.astype(np.int64))


def add_rows(
    out: np.ndarray, places: np.ndarray, matrix: np.ndarray, rows: np.ndarray, scales: np.ndarray
) -> None:
    """`out[places[i]] += scales[i] * matrix[rows[i]]` for each row that is not -1."""
    places, rows = places.astype(np.int64), rows.astype(np.int64)
    _add_rows(out, places, _bits(matrix), rows, scales.astype(np.float32))


def products(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """float32: `matrix @ vector`."""
    return _products(_bits(matrix), vector.astype(np.float32))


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


@kernel
def _products(bits: np.ndarray, vector: np.ndarray) -> np.ndarray:
    found = np.empty(len(bits), np.float32)
    for row in range(len(bits)):
        product = np.float32(0)
        for axis in range(len(vector)):
            product += _widened(bits[row, axis]) * vector[axis]
        found[row] = product
    return found
