"""Sums and products of rows that have a value for each topic."""

import numpy as np

from sparktopic.jit import kernel
from sparktopic.language.questions import Questions


@kernel
def dot(left: np.ndarray, left_row: int, right: np.ndarray, right_row: int) -> np.float32:
    """The product of one row from each of two float32 matrices."""
    total = np.float32(0)
    for topic in range(left.shape[1]):
        total += left[left_row, topic] * right[right_row, topic]
    return total


@kernel
def row_sums(
    offsets: np.ndarray, ids: np.ndarray, weights: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """float32 (len(offsets) - 1, k): a CSR matrix times `rows`, added up in float64."""
    sums = np.empty((len(offsets) - 1, rows.shape[1]), np.float32)
    total = np.empty(rows.shape[1])
    for run in range(len(sums)):
        total[:] = 0
        for entry in range(offsets[run], offsets[run + 1]):
            for topic in range(len(total)):
                total[topic] += weights[entry] * rows[ids[entry], topic]
        for topic in range(len(total)):
            sums[run, topic] = total[topic]
    return sums


def per_word(questions: Questions, values: np.ndarray) -> np.ndarray:
    """Each position's value, for each word asked there."""
    if len(questions.words) == len(values):
        return values
    return np.repeat(values, np.diff(questions.starts), axis=0)


def mixed(rows: np.ndarray, ids: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """float32 (n,): the product of `rows[ids[i]]` and `theta[i]`."""
    return np.einsum("ij,ij->i", rows.take(ids, axis=0), theta)
