"""Hashes of content, which stand in for random numbers that must not depend on row order."""

import numpy as np

from sparktopic.jit import kernel


@kernel
def mix(state: np.uint64, value: np.uint64) -> np.uint64:
    """Fold `value` into the running hash `state`, with SplitMix64's finaliser."""
    x = (np.uint64(state) ^ np.uint64(value)) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel
def hash_rows(values: np.ndarray, offsets: np.ndarray, seed: int) -> np.ndarray:
    """One uint64 for each run `values[offsets[i]:offsets[i + 1]]` of integers."""
    hashes = np.empty(len(offsets) - 1, np.uint64)
    start = mix(np.uint64(0), np.uint64(seed))
    for row in range(len(hashes)):
        state = start
        for position in range(offsets[row], offsets[row + 1]):
            state = mix(state, np.uint64(values[position]))
        hashes[row] = state
    return hashes
