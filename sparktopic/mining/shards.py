"""Parallel FP-Growth over partitions: shuffle prefixes, mine shards, join subset counts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sparktopic.mining.growth import Effort, grow_sets, shard_prefixes
from sparktopic.mining.rows import Rows
from sparktopic.mining.scoring import pkl_ceiling, score
from sparktopic.mining.selection import best_of_each_size, cutoffs
from sparktopic.mining.sets import WordSets
from sparktopic.mining.transactions import Census
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block
from sparktopic.text.shards import by_key

# About the most words of prefixes that one shard receives, and the most of them that it owns.
_SHARD_WORDS = 32_000_000
_OWNED_WORDS = 4_000_000
# The sets that all shards together store before they know that the total is within the limit.
_FIRST_ROOM = 10_000_000
# The sets that one task of the join holds, were the limit reached.
_JOIN_SETS = 5_000_000


class _Parcel(NamedTuple):
    """What a shard sends to a task of the join: sets, and subsets whose counts are needed there."""

    sets: WordSets
    subsets: WordSets


@dataclass(frozen=True)
class Search:
    """A search for the frequent sets of the transactions that `census` describes.

    clean : drop the sets that add nothing to a subset
    places : keep only this many of each size in a partition, the best by PKL; None keeps all
    """

    census: Census
    max_size: int
    min_support: int
    limit: Effort
    clean: bool = False
    places: int | None = None

    def run(self, transactions: Partitions[Block]) -> Partitions[WordSets] | None:
        """One item of scored sets for each partition, or None if they are beyond the limit."""
        frequent = self.census.word_counts >= self.min_support
        n_shards = max(transactions.cores, min(_shards_needed(self.census), int(frequent.sum())))
        n_joins = max(transactions.cores, min(self.limit.sets // _JOIN_SETS, n_shards))

        def prefixes(blocks: Iterator[Block]) -> Iterator[tuple[int, Rows]]:
            for block in blocks:
                yield from shard_prefixes(block, frequent, n_shards)

        shards = transactions.map_partitions(prefixes).shuffle(n_shards)
        room = _FIRST_ROOM // n_shards
        while True:
            mine = partial(self._mine_shard, n_shards, n_joins, room)
            mail = shards.map_partitions(mine).shuffle(n_joins)
            efforts = mail.map_partitions(_efforts).collect()
            if Effort(*map(sum, zip(*efforts, strict=True))).exceeds(self.limit):
                return None
            needed = max(effort.sets for effort in efforts)
            if needed <= room:
                return mail.map_partitions(self._join)
            room = needed

    def _mine_shard(
        self, n_shards: int, n_joins: int, room: int, parts: Iterator[Rows]
    ) -> Iterator[tuple[int, _Parcel | Effort]]:
        """Mine a shard and send each set to where the count of its one missing subset goes.

        Every subset that keeps a set's last word was counted in the same shard. The remaining
        one ends with the word before, so that word is the key of the join.
        """
        sets, effort = grow_sets(
            Rows.concatenate(parts), n_shards, self.max_size, self.min_support, room, self.limit
        )
        yield 0, effort
        if sets is None:
            return
        subsets = sets.take(sets.words[:, -1] < 0)
        sets = self._prune(score(sets, subsets, self.census, self.clean))
        nothing = WordSets.empty(self.max_size)
        for key, rows in by_key(_word_from_end(sets, 2) % n_joins, n_joins):
            yield key, _Parcel(sets.take(rows), nothing)
        for key, rows in by_key(_word_from_end(subsets, 1) % n_joins, n_joins):
            yield key, _Parcel(nothing, subsets.take(rows))

    def _prune(self, sets: WordSets) -> WordSets:
        """Drop the sets that cannot win a place, whatever their missing rule scores."""
        if self.places is None:
            return sets
        pairs = sets.sizes == 2
        hopeful = np.where(pairs, sets.pkl, pkl_ceiling(sets, self.census))
        to_beat = cutoffs(sets, self.places)
        if self.clean:  # the join may yet drop the larger sets that are in the lead here
            to_beat[~pairs] = -np.inf
        return sets.take(hopeful >= to_beat)

    def _join(self, mail: Iterator[_Parcel | Effort]) -> Iterator[WordSets]:
        nothing = WordSets.empty(self.max_size)
        parcels = (item for item in mail if isinstance(item, _Parcel))
        sets, subsets = map(WordSets.concatenate, zip((nothing, nothing), *parcels, strict=True))
        sets = score(sets, subsets, self.census, self.clean, last_only=True)
        yield sets if self.places is None else best_of_each_size(sets, self.places)


def _shards_needed(census: Census) -> int:
    """A shard receives at most every token, and all shards together about a word for each pair."""
    for_prefixes = census.pairs // _SHARD_WORDS if census.tokens > _SHARD_WORDS else 0
    return 1 + max(for_prefixes, census.tokens // _OWNED_WORDS)


def _efforts(mail: Iterator[_Parcel | Effort]) -> Iterator[Effort]:
    return (item for item in mail if isinstance(item, Effort))


def _word_from_end(sets: WordSets, place: int) -> np.ndarray:
    return sets.words[np.arange(len(sets)), sets.sizes - place]
