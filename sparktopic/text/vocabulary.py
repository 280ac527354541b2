"""Choosing the words that a model knows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.errors import InputError
from sparktopic.jit import kernel
from sparktopic.partitions import Partitions
from sparktopic.text.repeats import mask_repeats
from sparktopic.text.settings import TextSettings
from sparktopic.text.shards import by_shard, count_shards
from sparktopic.text.strings import hash_strings, integers
from sparktopic.text.tokeniser import Tokenised

_TABLES_PER_MERGE = 16
_KEYS = ["term", "word"]


@dataclass(frozen=True)
class Vocabulary:
    """Words by falling count, ties in alphabetical order. A word's id is its position.

    terms : Arrow strings, the stems that text is matched on
    words : Arrow strings, each stem's commonest spelling
    """

    terms: pa.Array
    words: pa.Array

    def __len__(self) -> int:
        return len(self.terms)

    def ids(self, terms: pa.Array) -> np.ndarray:
        """int32 ids, -1 for an unknown term."""
        return integers(pc.index_in(terms, self.terms))


def choose_vocabulary(
    parts: Partitions[Tokenised],
    repeats: np.ndarray,
    settings: TextSettings,
    n_documents: int,
    n_spellings: int,
) -> Vocabulary:
    """The commonest terms within the limits on document frequency, outside repeated sentences."""
    limits = _document_limits(settings, n_documents)
    chosen, frequencies = _within(parts, repeats, limits, settings.max_vocab, n_spellings)
    if not len(chosen):
        raise InputError(_why_none(frequencies, *limits))
    return chosen


def extend_vocabulary(
    known: Vocabulary,
    most: int,
    parts: Partitions[Tokenised],
    repeats: np.ndarray,
    settings: TextSettings,
    n_documents: int,
    n_spellings: int,
) -> Vocabulary:
    """The `known` terms, then at `most` so many of the commonest others within the limits."""
    limits = _document_limits(settings, n_documents)
    found, _ = _within(parts, repeats, limits, len(known) + most, n_spellings)
    new = np.flatnonzero(known.ids(found.terms) < 0)[:most]
    return Vocabulary(
        pa.concat_arrays([known.terms, found.terms.take(new)]),
        pa.concat_arrays([known.words, found.words.take(new)]),
    )


def default_min_df(n_documents: int) -> int:
    return 1 if n_documents < 100 else 2 if n_documents < 2000 else 5


def _within(
    parts: Partitions[Tokenised],
    repeats: np.ndarray,
    limits: tuple[int, int],
    size: int,
    n_spellings: int,
) -> tuple[Vocabulary, np.ndarray]:
    """The commonest terms, which may be none, and the document frequencies that occur."""
    shards = count_shards(n_spellings, parts.cores)
    counts = parts.map_partitions(partial(_count, repeats=repeats, shards=shards)).shuffle(shards)
    choose = partial(_choose, low=limits[0], high=limits[1], size=size)
    tables, frequencies = zip(*counts.map_partitions(choose).collect(), strict=True)
    chosen = _commonest(pa.concat_tables(tables), size)
    terms, words = (chosen[name].combine_chunks().cast(pa.large_string()) for name in _KEYS)
    return Vocabulary(terms, words), np.concatenate(frequencies)


def _document_limits(settings: TextSettings, n_documents: int) -> tuple[int, int]:
    low, high = settings.min_df, settings.max_df
    if low is None:
        low = default_min_df(n_documents)
    # Rounding first keeps a share such as 0.07 of 100 documents at 7.
    return (
        math.ceil(round(low * n_documents if low < 1 else low, 6)),
        math.floor(round(high * n_documents if high <= 1 else min(high, n_documents), 6)),
    )


def _why_none(frequencies: np.ndarray, low: int, high: int) -> str:
    if frequencies.max() < low:
        return (
            f"No words are left: minDF (--min-df) keeps words found in at least {low} documents, "
            f"but the commonest is in only {frequencies.max()}. Set it to {frequencies.max()} or "
            "less, or add documents."
        )
    return (
        f"No words are left: minDF (--min-df) and maxDF (--max-df) keep words found in at least "
        f"{low} and at most {high} documents, and there is none. Raise maxDF to "
        f"{frequencies[frequencies >= low].min()} or more."
    )


@kernel
def _frequencies(
    tokens: np.ndarray, offsets: np.ndarray, term_of: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each spelling's count, and the documents in which it is its term's first spelling."""
    counts = np.zeros(len(term_of), np.int64)
    documents = np.zeros(len(term_of), np.int64)
    last_seen = np.zeros(len(term_of), np.int64)
    for document in range(1, len(offsets)):
        for position in range(offsets[document - 1], offsets[document]):
            spelling = tokens[position]
            if spelling >= 0:
                counts[spelling] += 1
                documents[spelling] += last_seen[term_of[spelling]] != document
                last_seen[term_of[spelling]] = document
    return counts, documents


def _count(
    parts: Iterator[Tokenised], repeats: np.ndarray, shards: int
) -> Iterator[tuple[int, pa.Table]]:
    def table_of(part: Tokenised) -> pa.Table:
        tokens = mask_repeats(part, repeats)
        counts, documents = _frequencies(tokens, part.block.token_offsets, part.term_of)
        # Arrow groups plain strings several times faster than large ones.
        terms, words = part.terms.cast(pa.string()), part.spellings.cast(pa.string())
        columns = [terms.take(part.term_of), words, counts, documents]
        return pa.table(columns, ["term", "word", "count", "documents"]).filter(counts > 0)

    for table in _merged(map(table_of, parts)):
        yield from by_shard(table, hash_strings(table["term"].combine_chunks()), shards)


def _merged(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Fewer tables with the same totals."""
    while group := list(islice(tables, _TABLES_PER_MERGE)):
        yield _totals(pa.concat_tables(group), _KEYS) if len(group) > 1 else group[0]


def _totals(table: pa.Table, keys: list[str]) -> pa.Table:
    sums = table.group_by(keys, use_threads=False).aggregate(
        [("count", "sum"), ("documents", "sum")]
    )
    return sums.rename_columns([name.split("_")[0] for name in sums.column_names])


def _choose(
    tables: Iterator[pa.Table], low: int, high: int, size: int
) -> Iterator[tuple[pa.Table, np.ndarray]]:
    """A shard's best terms, and the document frequencies that occur in it."""
    if not (merged := list(_merged(tables))):
        return
    spellings = _totals(pa.concat_tables(merged), _KEYS)
    terms = _totals(spellings, ["term"])
    documents = terms["documents"].to_numpy()
    terms = terms.filter((low <= documents) & (documents <= high))
    # `index_in` gives the first match, so among sorted spellings the commonest.
    spellings = spellings.filter(pc.is_in(spellings["term"], terms["term"]))
    spellings = _commonest(spellings, len(spellings))
    words = spellings["word"].take(pc.index_in(terms["term"], spellings["term"]))
    yield _commonest(terms.append_column("word", words), size), np.unique(documents)


def _commonest(table: pa.Table, size: int) -> pa.Table:
    order = pc.sort_indices(table, [("count", "descending"), ("word", "ascending")])
    return table.take(order[:size])
