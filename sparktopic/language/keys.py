"""Sorted 64-bit keys, and a directory of their leading bits that finds one in a step or two."""

import numpy as np

from sparktopic.hashing import hash_rows
from sparktopic.jit import kernel
from sparktopic.text.blocks import offsets_of


def word_keys(n_words: int) -> np.ndarray:
    """uint64 (n_words,). A set's key is the sum of its words' keys, whatever their order."""
    return hash_rows(np.arange(n_words), np.arange(n_words + 1), 0)


def directory_of(keys: np.ndarray) -> tuple[np.ndarray, np.uint64]:
    """Where the keys with each value of `key >> shift` start, and that shift."""
    largest = int(keys[-1]) if len(keys) else 0
    shift = np.uint64(max(largest.bit_length() - max(len(keys).bit_length() - 1, 1), 0))
    return offsets_of(np.bincount((keys >> shift).astype(np.int64))).astype(np.int32), shift


@kernel
def first_from(keys: np.ndarray, directory: np.ndarray, shift: np.uint64, key: np.uint64) -> int:
    """The index of the first key that is at least `key`."""
    bucket = key >> shift
    if bucket >= np.uint64(len(directory) - 1):
        return len(keys)
    low, high = np.int64(directory[bucket]), np.int64(directory[bucket + np.uint64(1)])
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low  # type: ignore[return-value]
