"""Keeping each query's best hits while shards go by.

A hit is one int64: the bits of its float32 score, above its document's number. So hits are
distinct, and of two equal scores the later document wins.
"""

import numpy as np
from numba.extending import register_jitable

from sparktopic.jit import kernel

_NUMBER = (1 << 32) - 1


class Best:
    """The `top` hits of each query, of those that score above `floor`."""

    def __init__(self, n_queries: int, top: int, floor: float) -> None:
        self._top = top
        self._hits = np.empty((n_queries, 2 * top), np.int64)
        self._sizes = np.zeros(n_queries, np.int64)
        self._floors = np.full(n_queries, _last_hit(floor))

    def offer(self, queries: slice, scores: np.ndarray, first: int) -> None:
        """`scores` is float32 (len(queries), n), of the documents numbered from `first`."""
        own = self._hits[queries], self._sizes[queries], self._floors[queries]
        _offer(scores.view(np.int32), first, *own)

    def hits(self) -> np.ndarray:
        """int64 (n_queries, top), in no order. A score of -inf fills a short list."""
        return _trimmed(self._hits, self._sizes, _last_hit(-np.inf))


def merged(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The best of two results of `Best.hits`."""
    top = first.shape[1]
    return np.partition(np.hstack([first, second]), top, axis=1)[:, top:]


def ranked(hits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The documents' numbers and their scores, best first."""
    hits = np.sort(hits, axis=1)[:, ::-1]
    return hits & _NUMBER, _flipped((hits >> 32).astype(np.int32)).view(np.float32)


def _last_hit(score: float) -> int:
    """The best hit that has this score."""
    return int(_flipped(np.float32(score).view(np.int32))) << 32 | _NUMBER


@register_jitable
def _flipped(bits):  # type: ignore[no-untyped-def]
    """The bits of floats as int32 in the same order, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


@kernel
def _offer(
    bits: np.ndarray, first: int, hits: np.ndarray, sizes: np.ndarray, floors: np.ndarray
) -> None:
    """Append the hits above each floor. A full row keeps its better half, which lifts the floor."""
    room = hits.shape[1]
    for query in range(len(bits)):
        kept, scores, size, floor = hits[query], bits[query], sizes[query], floors[query]
        for row in range(len(scores)):
            hit = np.int64(_flipped(scores[row])) << 32 | (first + row)
            # Writing every hit costs less than a branch that cannot be predicted.
            kept[np.uint64(size)] = hit
            size += hit > floor
            if size == room:
                size, floor = room // 2, _select(kept, room, room // 2)
        sizes[query], floors[query] = size, floor


@kernel
def _trimmed(hits: np.ndarray, sizes: np.ndarray, filler: int) -> np.ndarray:
    best = np.empty((len(hits), hits.shape[1] // 2), np.int64)
    for query in range(len(best)):
        if sizes[query] > best.shape[1]:
            _select(hits[query], sizes[query], best.shape[1])
        for rank in range(best.shape[1]):
            best[query, rank] = hits[query, rank] if rank < sizes[query] else filler
    return best


@kernel
def _select(values: np.ndarray, size: int, top: int) -> int:
    """Move the `top` largest of `size` distinct values to the front, and return the least of those.

    It is quickselect without branches, which is several times faster than numba's `np.partition`.
    """
    low, high = 0, size - 1
    while low < high:
        middle = (low + high) >> 1
        pivot, values[middle] = values[middle], values[high]
        larger = low
        for place in range(np.uint64(low), np.uint64(high)):
            value = values[place]
            values[place], values[np.uint64(larger)] = values[np.uint64(larger)], value
            larger += value > pivot
        values[high], values[larger] = values[larger], pivot
        if larger >= top - 1:
            high = larger - 1
        if larger <= top - 1:
            low = larger + 1
    return values[top - 1]
