"""Sums that every step of EM needs anew. Fresh memory would cost a page fault for each page."""

import numpy as np

from sparktopic.topics.rows import aligned_rows


class Scratch:
    """Lends float64 zeros of one shape, also to threads. A copy in another process starts empty."""

    def __init__(self) -> None:
        self._lent: list[np.ndarray] = []
        self._free: list[np.ndarray] = []

    def zeros(self, count: int, width: int) -> np.ndarray:
        try:
            rows = self._free.pop()
            rows.fill(0)
        except IndexError:
            rows = aligned_rows(count, width, np.float64)
        self._lent.append(rows)
        return rows

    def take_back(self) -> None:
        """Nothing that was lent is in use any more."""
        self._free, self._lent = self._free + self._lent, []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Scratch, ()
