"""Searching as a few passes over the shards, here or on executors, with the same result.

A pass maps each shard to something of bounded size and merges those. Whatever depends on the whole
index, such as document frequencies and the documents that give feedback, is merged before use.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from operator import add, or_
from typing import TypeVar

import numpy as np
import pyarrow as pa

from sparktopic.partitions import LocalPartitions, Partitions
from sparktopic.search import best, columns
from sparktopic.search.accents import plain_keys
from sparktopic.search.index import Index
from sparktopic.search.queries import Queries, Terms
from sparktopic.search.rankers import Feedback, Ranker, idf
from sparktopic.search.shard import Shard, Totals
from sparktopic.search.terms import Words, positions
from sparktopic.text.blocks import offsets_of

T = TypeVar("T")

# Scores that are held at a time.
_CELLS = 1 << 17
# Of a text's commonest words, this many for each one wanted are weighed by their rarity.
_CANDIDATES = 10


class Passes:
    """The passes over an index's own shards or, if given, over `distributed` ones."""

    def __init__(self, index: Index, distributed: Partitions[Shard] | None = None) -> None:
        self._index, self._distributed = index, distributed

    def best(
        self, queries: Queries, ranker: Ranker, top: int, threads: int = 1
    ) -> tuple[np.ndarray, np.ndarray]:
        """Document numbers and float32 scores, (n_queries, at most `top`), best first.

        Ties go to the later id, as in trec_eval. A score of -inf, with no real number, fills a
        short list. In this process, `threads` share out the queries.
        """
        queries = self._counted(queries, ranker)
        if ranker.feedback:
            queries = self._with_feedback(queries, ranker, ranker.feedback, threads)
        return self._best(queries, ranker, top, threads)

    def _counted(self, queries: Queries, ranker: Ranker) -> Queries:
        """The queries with all that `ranker` needs, and without the terms that no document has."""
        (words, sets), totals = self._with_counts(queries.words, queries.sets)
        if ranker.model:
            words = replace(words, phi=self._index.phi(ranker.model, words.keys))
            sets = replace(sets, phi=self._index.phi(ranker.model, sets.keys))
            # A model over only some of the sets, as BoWP is, has zeros for the others.
            sets = sets.keep(sets.phi.any(axis=1)) if ranker.model == "bowp" else sets
        return Queries(words, sets, totals)

    def rows(self, numbers: np.ndarray, fetch: columns.Fetch) -> pa.Table:
        """What `fetch` gives for the documents with these numbers, in their order."""
        distinct, places = _distinct(numbers, self._index.documents)
        found = self._merged(partial(_rows, numbers=distinct, fetch=fetch), or_)
        tables = [found[first] for first in sorted(found)]
        return pa.concat_tables(tables).combine_chunks().take(places)

    def number_of(self, document: str) -> int | None:
        """The number of the document with this id."""
        number = self._merged(partial(_number_of, document=document), max)
        return number if number >= 0 else None

    def frequencies(self, keys: np.ndarray) -> np.ndarray:
        """int64: how many documents have each key."""
        return self._merged(partial(_counts, keys=keys), add)[: len(keys)]

    def respelt(self, words: Words) -> Words:
        """Each word that no document has, as the commonest that differs from it in accents only."""
        unknown = np.flatnonzero((self.frequencies(words.keys) == 0) & ~words.minor)
        if self._index.from_tokens or not len(unknown):
            return words
        plain = plain_keys(words, self._index.tokeniser)[unknown]
        pairs = {(key, key) for key in plain.tolist()}
        pairs |= self._merged(partial(_accented, plain=plain), or_)
        counts = self.frequencies(np.array([key for _, key in pairs], np.uint64)).tolist()
        commonest = dict(pair for _, pair in sorted(zip(counts, pairs, strict=True)))
        keys = words.keys.copy()
        keys[unknown] = np.array([commonest[key] for key in plain.tolist()], np.uint64)
        return replace(words, keys=keys)

    def telling(self, terms: Terms, count: int) -> Terms:
        """Each query's `count` terms with the most weight × idf, which become their weights."""
        (terms,), totals = self._with_counts(_heaviest(terms, _CANDIDATES * count))
        weights = terms.weights * idf(terms.documents, totals.documents)
        query = np.repeat(np.arange(len(terms)), np.diff(terms.offsets))
        ranks = np.lexsort((-weights, query)).argsort() - terms.offsets[query]
        return replace(terms, weights=weights).keep(ranks < count)

    def _best(
        self, queries: Queries, ranker: Ranker, top: int, threads: int
    ) -> tuple[np.ndarray, np.ndarray]:
        hits = partial(_hits, queries=queries, ranker=ranker, top=min(top, self._index.documents))
        every = range(len(queries))
        if self._distributed is not None:
            found = self._distributed.map_partitions(lambda shards: [hits(shards, which=every)])
            return best.ranked(_reduced(found, best.merged))
        if min(len(queries), threads) == 1:
            return best.ranked(hits(self._index.shards, which=every))
        step = -(-len(queries) // threads)
        runs = LocalPartitions(every[start : start + step] for start in every[::step])
        found = runs.map(lambda which: hits(self._index.shards, which=which))
        return best.ranked(np.vstack(found.collect()))

    def _with_feedback(
        self, queries: Queries, ranker: Ranker, feedback: Feedback, threads: int
    ) -> Queries:
        numbers, scores = self._best(queries, ranker, feedback.documents, threads)
        found = scores > 0
        if not found.any():
            return replace(queries, earlier={})
        model = ranker.model if feedback.topic_weight else None
        rows = self.rows(numbers[found], partial(columns.texts, model=model))
        query = np.nonzero(found)[0]
        highest = scores[query, 0].astype(np.float64)
        trust = (scores[found] / highest) ** feedback.sharpness
        trust /= np.bincount(query, trust)[query]

        keys, lengths = _flattened(rows["keys"])
        offsets = offsets_of(np.bincount(query, lengths, len(queries)).astype(np.int64))
        weights = np.repeat(trust / np.maximum(lengths, 1) ** feedback.length_power, lengths)
        added = self.telling(Terms(offsets, keys, weights), feedback.terms)
        # The query keeps its own weights, so the added words have `share` of the new total.
        scales = queries.words.sums() / added.sums().clip(1e-30) * feedback.share
        weights = added.weights * np.repeat(scales / (1 - feedback.share), np.diff(added.offsets))
        queries = replace(queries, added=replace(added, weights=weights.astype(np.float32)))
        if model is None:
            return queries

        (topics, lengths), (shares, _) = _flattened(rows["topics"]), _flattened(rows["shares"])
        wanted = np.zeros((len(queries), self._index.models[model].shape[1]))
        weights = np.repeat(feedback.topic_weight * highest * trust, lengths) * np.sqrt(shares)
        np.add.at(wanted, (np.repeat(query, lengths), topics), weights)
        return replace(queries, topics=wanted.astype(np.float32))

    def _with_counts(self, *groups: Terms) -> tuple[list[Terms], Totals]:
        every = np.concatenate([terms.keys for terms in groups])
        keys, places = np.unique(every, return_inverse=True)  # ascending keys are found sooner
        sums = self._merged(partial(_counts, keys=keys), add)
        cuts = np.cumsum([len(terms.keys) for terms in groups])[:-1]
        counts = np.split(sums[: 2 * len(keys)].reshape(2, -1)[:, places], cuts, axis=1)
        counted = [
            replace(terms, documents=documents, occurrences=occurrences).keep(documents > 0)
            for terms, (documents, occurrences) in zip(groups, counts, strict=True)
        ]
        return counted, Totals(*sums[2 * len(keys) :].tolist())

    def _merged(self, function: Callable[[Shard], T], merge: Callable[[T, T], T]) -> T:
        if self._distributed is None:
            return reduce(merge, map(function, self._index.shards))
        return _reduced(self._distributed.map(function), merge)


def _reduced(results: Partitions[T], merge: Callable[[T, T], T]) -> T:
    """Merge on the executors, so that the driver receives one result."""

    def merged(items: Iterator[T]) -> Iterable[T]:
        return [reduce(merge, items, first) for first in items]

    keyed = results.map_partitions(merged).map(lambda each: (0, each))
    return keyed.shuffle(1).map_partitions(merged).collect()[0]


def _counts(shard: Shard, keys: np.ndarray) -> np.ndarray:
    """int64: each key's documents, each key's occurrences, and the shard's totals."""
    at = positions(shard.keys, keys)
    starts, found = shard.postings[1], at >= 0
    counts = np.zeros((2, len(keys)), np.int64)
    at = at[found]
    counts[:, found] = starts[at + 1] - starts[at], shard.occurrences[at]
    return np.append(counts, shard.totals)


def _hits(
    shards: Iterable[Shard], queries: Queries, ranker: Ranker, top: int, which: range
) -> np.ndarray:
    """The `Best.hits` of the queries `which`."""
    kept = best.Best(len(which), top, ranker.floor)
    for shard in shards:
        step = max(1, _CELLS // len(shard))
        for start in range(0, len(which), step):
            rows = slice(start, start + step)
            scores = ranker.scores(shard, queries, slice(which[rows].start, which[rows].stop))
            kept.offer(rows, scores, shard.first)
    return kept.hits()


def _accented(shard: Shard, plain: np.ndarray) -> set[tuple[int, int]]:
    """Pairs of one of the `plain` keys and the key of a word that has it."""
    at = np.flatnonzero(np.isin(shard.plain_keys, plain))
    return set(zip(shard.plain_keys[at].tolist(), shard.accented_keys[at].tolist(), strict=True))


def _distinct(numbers: np.ndarray, n_documents: int) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` and its inverse. Marking many numbers is several times faster than sorting."""
    if n_documents > 16 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    marked = np.zeros(n_documents, bool)
    marked[numbers] = True
    return np.flatnonzero(marked), (marked.cumsum() - 1)[numbers]


def _rows(shard: Shard, numbers: np.ndarray, fetch: columns.Fetch) -> dict[int, pa.Table]:
    rows = shard.own(numbers)
    # The first shard always answers, so that there is a table.
    return {shard.first: pa.table(fetch(shard, rows))} if len(rows) or not shard.first else {}


def _number_of(shard: Shard, document: str) -> int:
    row = shard.ids.index(document).as_py()
    return shard.first + row if row >= 0 else -1


def _flattened(lists: pa.ChunkedArray) -> tuple[np.ndarray, np.ndarray]:
    """The values of some lists, and each one's length."""
    whole = lists.combine_chunks()
    return whole.flatten().to_numpy(), np.diff(whole.offsets)


def _heaviest(terms: Terms, count: int) -> Terms:
    """Each query's `count` distinct keys with the most weight in all."""
    rows = []
    for own in terms.spans():
        keys, places = np.unique(terms.keys[own], return_inverse=True)
        weights = np.bincount(places, terms.weights[own], len(keys))
        best = np.argsort(-weights, kind="stable")[:count]
        rows.append((keys[best], weights[best]))
    return Terms.of(rows)
