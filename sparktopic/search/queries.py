"""Queries as weighted keys."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.errors import InputError
from sparktopic.search.index import Index
from sparktopic.search.shard import Totals
from sparktopic.search.terms import Words
from sparktopic.text.blocks import offsets_of
from sparktopic.text.encoder import as_column

# In a query with up to this many other words, as in "vitamin D" or "The Who", minor words count.
_SHORT_QUERY = 2
_MAYBE_MARKUP = re.compile(r"[<\]&@:]|\.\w|\S{60}|^M[ -`]{60}", re.MULTILINE)


@dataclass(frozen=True)
class Terms:
    """The words, or the word sets, of several queries, in CSR form.

    offsets : int64 (n_queries + 1,); keys : uint64; weights : float32
    documents, occurrences : int64, each key's counts in the whole index, once they are known
    phi : each key's row of the ranker's model, if it has one
    """

    offsets: np.ndarray
    keys: np.ndarray
    weights: np.ndarray
    documents: Any = None
    occurrences: Any = None
    phi: Any = None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def of(cls, rows: Sequence[tuple[np.ndarray, np.ndarray]]) -> Terms:
        """From the keys and weights of each of one or more queries."""
        keys, weights = (np.concatenate(each) for each in zip(*rows, strict=True))
        lengths = np.array([len(row[0]) for row in rows])
        return cls(offsets_of(lengths), keys, weights.astype(np.float32))

    @classmethod
    def none(cls, n_queries: int) -> Terms:
        return cls(np.zeros(n_queries + 1, np.int64), np.empty(0, np.uint64), np.empty(0, "f4"))

    def spans(self, queries: slice = slice(None)) -> Iterator[slice]:
        """Where each of `queries` is in the other arrays."""
        start, stop, _ = queries.indices(len(self))
        return (slice(*ends) for ends in pairwise(self.offsets[start : stop + 1].tolist()))

    def sums(self) -> np.ndarray:
        """float64: each query's total weight."""
        queries = np.repeat(np.arange(len(self)), np.diff(self.offsets))
        return np.bincount(queries, self.weights, len(self))

    def keep(self, wanted: np.ndarray) -> Terms:
        """Only the terms where the mask `wanted` is true."""
        arrays = {each.name: getattr(self, each.name) for each in fields(self)[1:]}
        kept = {name: array[wanted] for name, array in arrays.items() if array is not None}
        return replace(self, offsets=offsets_of(wanted)[self.offsets], **kept)


@dataclass(frozen=True)
class Queries:
    """Words stand in the order of the text. `totals` comes with the terms' counts.

    added : the words that feedback adds
    topics : float32 (n_queries, width), the weight that feedback gives each topic
    earlier : a lone query's scores before feedback, by shard, which save scoring it twice
    """

    words: Terms
    sets: Terms
    totals: Totals = Totals(0, 0, 0, 0)  # noqa: RUF009 (immutable)
    added: Terms | None = None
    topics: np.ndarray | None = None
    earlier: dict[int, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.words)


def words_of(index: Index, texts: pa.Array) -> Words:
    """The words of texts or token lists. Against the user's own tokens, spaces divide a text."""
    tokeniser = index.tokeniser
    if not hasattr(texts.type, "value_type"):
        texts = texts.cast(pa.large_string())
        if index.from_tokens:
            texts = pc.utf8_split_whitespace(texts)
        elif len(texts) == 1 and not _MAYBE_MARKUP.search(texts[0].as_py() or ""):
            # Compiling the patterns of markup takes longer than a small search.
            tokeniser = replace(tokeniser, strip_markup=False)
    return Words.of(tokeniser(texts, original=True))


def parse(index: Index, words: Words, with_sets: bool) -> Queries:
    """A query for each document of `words`."""
    block = words.block
    offsets, minor = block.token_offsets, words.minor[block.tokens]
    is_short = np.diff(offsets_of(~minor)[offsets]) <= _SHORT_QUERY
    terms = Terms(offsets, words.keys[block.tokens], np.ones(len(minor), np.float32))
    terms = terms.keep(~minor | np.repeat(is_short, np.diff(offsets)))
    if not (with_sets and len(index.sets)):
        return Queries(terms, Terms.none(len(terms)))
    known = block.without_negatives(index.features(words.keys).astype(np.int32)[block.tokens])
    starts, sets, counts = index.matcher.count(known, once_per_document=False)
    return Queries(terms, Terms(starts, sets.astype(np.uint64), counts))


def ids_and_texts(queries: Any) -> tuple[pa.Array, pa.Array]:
    """Of a DataFrame of `id` and `text`, a dict of texts by id, or a list of texts."""
    if hasattr(queries, "toPandas"):
        queries = queries.toPandas()
    if isinstance(queries, pd.DataFrame):
        if "text" not in queries:
            raise InputError("The queries have no column 'text'. Give their column that name.")
        ids, texts = queries.get("id", queries.index), as_column(queries["text"])
    elif isinstance(queries, Mapping):
        ids, texts = queries, as_column(list(queries.values()))
    else:
        texts = as_column(queries)
        ids = range(1, len(texts) + 1)
    names = list(map(str, ids))
    if not names or len(set(names)) < len(names):
        raise InputError("There are no queries, or two have one id. Give each its own.")
    return pa.array(names, pa.large_string()), texts
