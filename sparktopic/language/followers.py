"""Counting which words follow which, in a table of bounded size.

A pattern names earlier places in the sentence: (1,) is the word before, and (1, 3) that one and
the third before. The words there are the antecedent, in any order. Before the sentence's start
stands the id `n_words`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sparktopic.hashing import hash_rows
from sparktopic.jit import kernel
from sparktopic.language.keys import directory_of, first_from, word_keys
from sparktopic.language.questions import Questions
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block, offsets_of
from sparktopic.text.shards import count_shards

Pattern = tuple[int, ...]

# A key is an antecedent and then, in this many bits, the word that follows.
WORD_BITS = 20
MOST_WORDS = (1 << WORD_BITS) - 2
_WORD = np.uint64((1 << WORD_BITS) - 1)
# Pruning ranks by 16 levels for each doubling of the count, and breaks ties by 256 hashes.
_RANKS = 64 * 16 * 256

# Ascending distinct keys, uint64, and their counts, int64.
_Counted = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Followers:
    """How often each word followed each antecedent of one pattern.

    keys : uint64 (n,), ascending; a one-word antecedent is its id, and a longer one is a hash
    running : int32 or int64 (n + 1,), the sum of the counts before each key
    """

    pattern: Pattern
    keys: np.ndarray
    running: np.ndarray

    @property
    def counts(self) -> np.ndarray:
        return np.diff(self.running)

    @property
    def words(self) -> np.ndarray:
        return (self.keys & _WORD).astype(np.int32)

    def offsets(self, n_words: int) -> np.ndarray:
        """int64 (n_words + 2,): where each one-word antecedent's followers start."""
        return np.searchsorted(self.keys, np.arange(n_words + 2, dtype=np.uint64) << WORD_BITS)

    def look_up(self, questions: Questions, n_words: int) -> tuple[np.ndarray, np.ndarray]:
        """Each asked word's count, and each position's total count and number of followers."""
        if self in questions.looked_up:
            return questions.looked_up[self]
        counts, seen = np.zeros(len(questions.words)), np.zeros((len(questions.block.tokens), 2))
        antecedents = antecedents_of(questions.block, self.pattern, n_words)
        table = self.keys, *self._directory, self.running
        _look_up(antecedents, questions.words, questions.starts, *table, counts, seen)
        questions.looked_up[self] = counts, seen
        return counts, seen

    @cached_property
    def _directory(self) -> tuple[np.ndarray, np.uint64]:
        return directory_of(self.keys)


def words_before(block: Block, distance: int, n_words: int) -> np.ndarray:
    """int32 (n_tokens,): the word `distance` places before each one in its sentence."""
    before = np.roll(block.tokens, distance)
    for place in range(distance):
        positions = block.sentence_offsets[:-1] + place
        before[positions[positions < block.sentence_offsets[1:]]] = n_words
    return before


def antecedents_of(block: Block, pattern: Pattern, n_words: int) -> np.ndarray:
    """uint64 (n_tokens,): each position's key, with zero for the word."""
    before = [words_before(block, distance, n_words) for distance in pattern]
    if len(before) == 1:
        return before[0].astype(np.uint64) << WORD_BITS
    # The top bit stays clear, so that the key after an antecedent's last never overflows.
    return word_keys(n_words + 1)[before].sum(axis=0) >> 1 & ~_WORD


def count_followers(
    blocks: Partitions[Block], pattern: Pattern, n_words: int, n_tokens: int, limit: int
) -> tuple[Followers, np.ndarray]:
    """The `limit` commonest entries at most, and what there was before pruning.

    That is int64 (3, n_words + 1): each word's count and its distinct antecedents; then, for a
    pattern of one place, each antecedent's count plus its distinct followers.
    """
    shards = count_shards(n_tokens, blocks.cores)
    scatter = partial(_scatter, pattern=pattern, n_words=n_words, shards=shards)
    counted = blocks.map_partitions(scatter).shuffle(shards).map_partitions(_merge).cache()
    try:
        totals = counted.sum(partial(_totals, n_words=n_words, single=len(pattern) == 1))
        lowest = int(np.count_nonzero(np.cumsum(totals[:_RANKS][::-1]) > limit))
        kept = counted.map(partial(_prune, lowest=lowest)).collect()
    finally:
        counted.release()
    keys, counts = _added(kept)
    running = offsets_of(counts).astype(np.int32 if counts.sum() < 2**31 else np.int64)
    return Followers(pattern, keys, running), totals[_RANKS:].reshape(3, -1)


def _scatter(
    blocks: Iterator[Block], pattern: Pattern, n_words: int, shards: int
) -> Iterator[tuple[int, _Counted]]:
    for block in blocks:
        keys = antecedents_of(block, pattern, n_words) | block.tokens.astype(np.uint64)
        keys, counts = np.unique(keys, return_counts=True)
        shard_of = _hashes(keys) % np.uint64(shards)
        order = np.argsort(shard_of.astype(np.min_scalar_type(shards)), kind="stable")
        cuts = np.searchsorted(shard_of[order], np.arange(1, shards, dtype=np.uint64))
        for shard, rows in enumerate(np.split(order, cuts)):
            yield shard, (keys[rows], counts[rows])


def _merge(parts: Iterator[_Counted]) -> Iterator[_Counted]:
    yield _added(list(parts))


def _added(parts: list[_Counted]) -> _Counted:
    keys = np.concatenate([np.empty(0, np.uint64), *(keys for keys, _ in parts)])
    counts = np.concatenate([np.empty(0, np.int64), *(counts for _, counts in parts)])
    order = np.argsort(keys, kind="stable")  # it merges the sorted runs
    keys, first = keys[order], np.ones(len(keys), bool)
    first[1:] = keys[1:] != keys[:-1]
    return keys[first], np.diff(offsets_of(counts[order])[np.append(first, True)])


def _hashes(keys: np.ndarray) -> np.ndarray:
    return hash_rows(keys, np.arange(len(keys) + 1), 0)


def _ranks(keys: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return (16 * np.log2(counts)).astype(np.int64) * 256 + (_hashes(keys) >> 56).astype(np.int64)


def _totals(parts: Iterator[_Counted], n_words: int, single: bool) -> np.ndarray:
    ranks, by_word = np.zeros(_RANKS, np.int64), np.zeros((3, n_words + 1), np.int64)
    for keys, counts in parts:
        ranks += np.bincount(_ranks(keys, counts), minlength=_RANKS)
        words = (keys & _WORD).astype(np.int64)
        np.add.at(by_word[0], words, counts)
        np.add.at(by_word[1], words, 1)
        if single:
            np.add.at(by_word[2], (keys >> WORD_BITS).astype(np.int64), counts + 1)
    return np.append(ranks, by_word)


def _prune(part: _Counted, lowest: int) -> _Counted:
    keep = _ranks(*part) >= lowest
    return part[0][keep], part[1][keep]


@kernel
def _look_up(
    antecedents: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
    directory: np.ndarray,
    shift: np.uint64,
    running: np.ndarray,
    counts: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Fill in `counts` (n_asked,) and `seen` (n_tokens, 2), which are zeros."""
    for position in range(len(antecedents)):
        antecedent = antecedents[position]
        first = first_from(keys, directory, shift, antecedent)
        last = first_from(keys, directory, shift, antecedent | _WORD)
        if first == last:
            continue
        seen[position, 0], seen[position, 1] = running[last] - running[first], last - first
        for asked in range(starts[position], starts[position + 1]):
            key = antecedent | np.uint64(words[asked])
            entry = first_from(keys, directory, shift, key)
            if entry < last and keys[entry] == key:
                counts[asked] = running[entry + 1] - running[entry]
