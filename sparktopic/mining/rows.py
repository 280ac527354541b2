"""Rows of word ids of varying length: what mining sends through a shuffle."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sparktopic.hashing import mix
from sparktopic.jit import kernel
from sparktopic.text.blocks import offsets_of


@dataclass(frozen=True)
class Rows:
    """Rows that each carry one number, such as a weight or a document's hash.

    words : int32 (n_entries,)
    lengths : int32 (n_rows,)
    tags : int64 (n_rows,)
    """

    words: np.ndarray
    lengths: np.ndarray
    tags: np.ndarray

    @classmethod
    def gather(
        cls, words: np.ndarray, starts: np.ndarray, ends: np.ndarray, tags: np.ndarray
    ) -> Rows:
        """A copy of each run `words[starts[i]:ends[i]]`."""
        lengths = (ends - starts).astype(np.int32)
        gathered = np.empty(lengths.sum(dtype=np.int64), np.int32)
        _copy_runs(words, starts, ends, gathered)
        return cls(gathered, lengths, tags)

    @classmethod
    def concatenate(cls, parts: Iterable[Rows]) -> Rows:
        listed = [cls(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.int64)), *parts]
        return cls(
            np.concatenate([part.words for part in listed]),
            np.concatenate([part.lengths for part in listed]),
            np.concatenate([part.tags for part in listed]),
        )

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each row starts and ends in `words`."""
        offsets = offsets_of(self.lengths)
        return offsets[:-1], offsets[1:]


def empty_slots(n_entries: int) -> np.ndarray:
    """A hash table for `n_entries` indices: a power of two of slots, all -1, at most half used."""
    return np.full(2 << n_entries.bit_length(), -1, np.int32 if n_entries < 2**31 else np.int64)


def first_equal(words: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """For each run `words[starts[i]:ends[i]]`, the index of the first run with the same words."""
    first = np.empty(len(starts), np.int64)
    _find_first_equal(words, starts, ends, empty_slots(len(starts)), first)
    return first


@kernel
def _copy_runs(words: np.ndarray, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    """Write the runs one after another into `out`, int32 (total length,)."""
    filled = 0
    for row in range(len(starts)):
        for position in range(starts[row], ends[row]):
            out[filled] = words[position]
            filled += 1


@kernel
def _find_first_equal(
    words: np.ndarray, starts: np.ndarray, ends: np.ndarray, slots: np.ndarray, out: np.ndarray
) -> None:
    """Fill `out`, int64 (n_rows,), using the hash table `slots`."""
    last_slot = len(slots) - 1
    for row in range(len(starts)):
        state = np.uint64(0)
        for position in range(starts[row], ends[row]):
            state = mix(state, np.uint64(words[position]))
        out[row] = np.int64(state) & last_slot
    for row in range(len(starts)):
        start, length, slot = starts[row], ends[row] - starts[row], out[row]
        while slots[slot] >= 0:
            other = starts[slots[slot]]
            if ends[slots[slot]] - other == length:
                same = 0
                while same < length and words[start + same] == words[other + same]:
                    same += 1
                if same == length:
                    break
            slot = (slot + 1) & last_slot
        if slots[slot] < 0:
            slots[slot] = row
        out[row] = slots[slot]
