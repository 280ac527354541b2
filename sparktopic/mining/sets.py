"""Word sets as plain arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class WordSets:
    """Sets of words that occur together in sentences.

    words : int32 (n_sets, max_size), word ids, padded with -1; mining keeps them ascending
    counts : int64 (n_sets,), the sentences that hold each set
    pkl : float64 (n_sets,), the score of each set's best rule
    """

    words: np.ndarray
    counts: np.ndarray
    pkl: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    @classmethod
    def empty(cls, max_size: int) -> WordSets:
        return cls.unscored(np.empty((0, max_size), np.int32), np.empty(0, np.int64))

    @classmethod
    def unscored(cls, words: np.ndarray, counts: np.ndarray) -> WordSets:
        """Sets of which no rule has been scored yet."""
        return cls(words, counts, np.full(len(counts), -np.inf))

    @classmethod
    def concatenate(cls, parts: Sequence[WordSets]) -> WordSets:
        """The sets of one or more `parts`, in their order."""
        return cls(
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.pkl for part in parts]),
        )

    @classmethod
    def from_saved(cls, arrays: Mapping[str, np.ndarray]) -> WordSets:
        return cls(arrays["set_words"], arrays["set_counts"], arrays["set_pkl"])

    def to_saved(self) -> dict[str, np.ndarray]:
        """The arrays that `from_saved` reads."""
        return {"set_words": self.words, "set_counts": self.counts, "set_pkl": self.pkl}

    @property
    def sizes(self) -> np.ndarray:
        """int8 (n_sets,), the number of words in each set."""
        sizes = np.zeros(len(self), np.int8)
        for column in self.words.T:
            sizes += column >= 0
        return sizes

    def take(self, rows: np.ndarray) -> WordSets:
        """The sets at the indices `rows`, or where the mask `rows` is true."""
        if rows.dtype == bool:
            rows = np.flatnonzero(rows)
        return WordSets(self.words.take(rows, axis=0), self.counts[rows], self.pkl[rows])

    def best_first(self) -> WordSets:
        """These sets by falling PKL; ties go to the lower word ids."""
        order = np.argsort(-self.pkl)
        same = np.diff(self.pkl[order]) == 0
        tied = np.flatnonzero(np.append(same, False) | np.append(False, same))
        rows = order[tied]
        order[tied] = rows[np.lexsort((*self.words[rows].T[::-1], -self.pkl[rows]))]
        return self.take(order)
