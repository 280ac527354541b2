"""Searching as a few passes over the shards, here or on executors, with the same result.

A pass maps each shard to something of bounded size and merges those. Whatever depends on the whole
index, such as document frequencies and the documents that give feedback, is merged before use.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numba.extending import register_jitable

from sparktopic.jit import kernel
from sparktopic.partitions import Partitions
from sparktopic.search.index import Index
from sparktopic.search.queries import Queries, Terms
from sparktopic.search.rankers import Feedback, Ranker, idf
from sparktopic.search.shard import Shard, Totals
from sparktopic.search.terms import positions
from sparktopic.text.blocks import offsets_of

T = TypeVar("T")

# Scores that are held at a time.
_CELLS = 1 << 18
# Of a text's commonest words, this many for each one wanted are weighed by their rarity.
_CANDIDATES = 10
_SPARE = 4
_LOW_BITS = (1 << 32) - 1


class Passes:
    """The passes over an index's own shards or, if given, over `distributed` ones."""

    def __init__(self, index: Index, distributed: Partitions[Shard] | None = None) -> None:
        self._index, self._distributed = index, distributed

    def best(self, queries: Queries, ranker: Ranker, top: int) -> tuple[np.ndarray, np.ndarray]:
        """Document numbers and float32 scores, (n_queries, at most `top`), best first.

        Ties go to the later id, as in trec_eval. A score of -inf fills a short list.
        """
        queries = self._counted(queries, ranker)
        if ranker.feedback:
            queries = self._with_feedback(queries, ranker, ranker.feedback)
        return self._best(queries, ranker, top)

    def _counted(self, queries: Queries, ranker: Ranker) -> Queries:
        """The queries with all that `ranker` needs, and without the terms that no document has."""
        (words, sets), totals = self._with_counts(queries.words, queries.sets)
        if ranker.model:
            words = replace(words, phi=self._index.phi(ranker.model, words.keys))
            sets = replace(sets, phi=self._index.phi(ranker.model, sets.keys))
            # A model over only some of the sets, as BoWP is, has zeros for the others.
            sets = sets.keep(sets.phi.any(axis=1)) if ranker.model == "bowp" else sets
        return Queries(words, sets, totals)

    def rows(self, numbers: np.ndarray, columns: Callable[[Shard, np.ndarray], Any]) -> pa.Table:
        """The `columns` (a dict of arrays) of the documents with these numbers, in their order."""
        distinct, places = _distinct(numbers, self._index.documents)
        found = self._merged(partial(_rows, numbers=distinct, columns=columns), _joined)
        tables = [found[first] for first in sorted(found)]
        return pa.concat_tables(tables).combine_chunks().take(places)

    def number_of(self, document: str) -> int | None:
        """The number of the document with this id."""
        number = self._merged(partial(_number_of, document=document), max)
        return number if number >= 0 else None

    def known(self, terms: Terms) -> Terms:
        """The terms that some document has."""
        return self._with_counts(terms)[0][0]

    def telling(self, terms: Terms, count: int) -> Terms:
        """Each query's `count` terms with the most weight × idf, which become their weights."""
        (terms,), totals = self._with_counts(_heaviest(terms, _CANDIDATES * count))
        weights = terms.weights * idf(terms.documents, totals.documents)
        query = np.repeat(np.arange(len(terms)), np.diff(terms.offsets))
        ranks = np.lexsort((-weights, query)).argsort() - terms.offsets[query]
        return replace(terms, weights=weights).keep(ranks < count)

    def _best(self, queries: Queries, ranker: Ranker, top: int) -> tuple[np.ndarray, np.ndarray]:
        hits = self._merged(
            partial(_hits, queries=queries, ranker=ranker, top=top),
            lambda first, second: _thinned(np.hstack([first, second]), top),
        )
        hits = np.sort(_largest(hits, top), axis=1)[:, ::-1]
        return hits & _LOW_BITS, _flipped((hits >> 32).astype(np.int32)).view(np.float32)

    def _with_feedback(self, queries: Queries, ranker: Ranker, feedback: Feedback) -> Queries:
        numbers, scores = self._best(queries, ranker, feedback.documents)
        found = scores > 0
        if not found.any():
            return replace(queries, earlier={})
        model = ranker.model if feedback.topic_weight else None
        rows = self.rows(numbers[found], partial(texts_of, model=model))
        query = np.nonzero(found)[0]
        best = scores[query, 0].astype(np.float64)
        trust = (scores[found] / best) ** feedback.sharpness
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
        weights = np.repeat(feedback.topic_weight * best * trust, lengths) * np.sqrt(shares)
        np.add.at(wanted, (np.repeat(query, lengths), topics), weights)
        return replace(queries, topics=wanted.astype(np.float32))

    def _with_counts(self, *groups: Terms) -> tuple[list[Terms], Totals]:
        keys = np.concatenate([terms.keys for terms in groups])
        sums = self._merged(partial(_counts, keys=keys), lambda first, second: first + second)
        cuts = np.cumsum([len(terms.keys) for terms in groups])[:-1]
        counts = np.split(sums[: 2 * len(keys)].reshape(2, -1), cuts, axis=1)
        counted = [
            replace(terms, documents=documents, occurrences=occurrences).keep(documents > 0)
            for terms, (documents, occurrences) in zip(groups, counts, strict=True)
        ]
        return counted, Totals(*sums[2 * len(keys) :].tolist())

    def _merged(self, function: Callable[[Shard], T], merge: Callable[[T, T], T]) -> T:
        if self._distributed is None:
            return reduce(merge, map(function, self._index.shards))

        def merged(results: Iterator[T]) -> Iterable[T]:
            return [reduce(merge, results, first) for first in results]

        results = self._distributed.map(function).map_partitions(merged)
        return results.map(lambda each: (0, each)).shuffle(1).map_partitions(merged).collect()[0]


def _counts(shard: Shard, keys: np.ndarray) -> np.ndarray:
    """int64: each key's documents, each key's occurrences, and the shard's totals."""
    at = positions(shard.keys, keys)
    starts, found = shard.postings[1], at >= 0
    counts = np.zeros((2, len(keys)), np.int64)
    at = at[found]
    counts[:, found] = starts[at + 1] - starts[at], shard.occurrences[at]
    return np.append(counts, shard.totals)


def _hits(shard: Shard, queries: Queries, ranker: Ranker, top: int) -> np.ndarray:
    """int64 (n_queries, a few times `top`): a score's bits above its document's number."""
    step = max(1, _CELLS // len(shard))
    width = top if len(shard) > _SPARE * top else len(shard)
    best = np.empty((len(queries), width), np.int64)
    for start in range(0, len(queries), step):
        which = slice(start, min(start + step, len(queries)))
        bits = ranker.scores(shard, queries, which).view(np.int32)
        best[which] = _thinned(_numbered(bits, shard.first), top)
    return best


@kernel
def _numbered(bits: np.ndarray, first: int) -> np.ndarray:
    hits = np.empty(bits.shape, np.int64)
    for query in range(len(bits)):
        for row in range(bits.shape[1]):
            hits[query, row] = np.int64(_flipped(bits[query, row])) << 32 | (first + row)
    return hits


@register_jitable
def _flipped(bits: np.ndarray) -> np.ndarray:
    """The bits of floats as int32 in the same order, and back."""
    return bits ^ (bits >> 31 & 0x7FFFFFFF)


def _thinned(hits: np.ndarray, top: int) -> np.ndarray:
    """The best `top`, or all if that would drop too few to be worth the time."""
    return _largest(hits, top) if hits.shape[1] > _SPARE * top else hits


def _largest(hits: np.ndarray, top: int) -> np.ndarray:
    if hits.shape[1] > top:
        hits.partition(-top, axis=1)
    return hits[:, -top:]


def _distinct(numbers: np.ndarray, n_documents: int) -> tuple[np.ndarray, np.ndarray]:
    """`np.unique` and its inverse. Marking many numbers is several times faster than sorting."""
    if n_documents > 16 * len(numbers):
        return np.unique(numbers, return_inverse=True)
    marked = np.zeros(n_documents, bool)
    marked[numbers] = True
    return np.flatnonzero(marked), (marked.cumsum() - 1)[numbers]


def _rows(shard: Shard, numbers: np.ndarray, columns: Any) -> dict[int, pa.Table]:
    rows = shard.own(numbers)
    # The first shard always answers, so that there is a table.
    return {shard.first: pa.table(columns(shard, rows))} if len(rows) or not shard.first else {}


def _joined(first: dict[int, pa.Table], second: dict[int, pa.Table]) -> dict[int, pa.Table]:
    return first | second


def _number_of(shard: Shard, document: str) -> int:
    row = shard.ids.index(document).as_py()
    return shard.first + row if row >= 0 else -1


def texts_of(shard: Shard, rows: np.ndarray, model: str | None = None) -> dict[str, pa.Array]:
    """For `Passes.rows`: the `keys` of each document's words in their order, and a model's θ."""
    texts = shard.texts(rows)
    keys = shard.keys[texts.values.to_numpy()]
    columns = {"keys": pa.LargeListArray.from_arrays(texts.offsets, keys)}
    if model:
        starts, *theta = shard.theta(model)
        for name, values in zip(("topics", "shares"), theta, strict=True):
            columns[name] = pa.LargeListArray.from_arrays(starts, values).take(rows)
    return columns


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
