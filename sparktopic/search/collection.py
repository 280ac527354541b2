"""Dealing documents out to shards by ranges of ids, and tokenising each shard.

Documents are then numbered in the order of their ids, whatever the input's partitions were, so a
tie between two numbers is a tie between two ids, and rows with one id meet.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.errors import InputError
from sparktopic.hashing import hash_rows
from sparktopic.partitions import Partitions
from sparktopic.text.markup import strip_markup
from sparktopic.text.shards import by_shard
from sparktopic.text.strings import hash_strings, integers, string_bytes
from sparktopic.text.tokeniser import Tokenised, Tokeniser

# A row weighs its text and this much more, which bounds the documents in a shard.
_ROW_BYTES = 256
_LEAST_SPLIT_BYTES = 8 << 20
_SAMPLES_PER_SHARD = 64
_SNIPPET_CHARACTERS = 200
# A lone space does not match, which saves replacing most of them.
_ODD_SPACE = r"[ \p{Cc}]{2,}|\p{Cc}"
_STRING = pa.large_string()


def checked_rows(rows: pa.StructArray) -> pa.Table:
    """`id` and `title` as strings, and `text`, of rows that may have no title."""
    given = dict(zip((field.name for field in rows.type), rows.flatten(), strict=True))
    ids = pc.utf8_trim_whitespace(_as_strings(given["id"], "idCol (--id-column)"))
    missing = pc.equal(ids.fill_null(""), "")
    if pc.any(missing).as_py():
        text = str(given["text"].filter(missing)[0].as_py())
        raise InputError(
            f"A document has no id, so no result could name it. Its text starts {text[:50]!r}. "
            "Give it one, leave it out (--where), or choose another idCol (--id-column)."
        )
    titles = _as_strings(given.get("title", pa.nulls(len(ids))), "titleCol (--title-column)")
    texts = given["text"]
    if pa.types.is_null(texts.type) or pa.types.is_string(texts.type):
        texts = texts.cast(_STRING)
    return pa.table({"id": ids, "title": titles.fill_null(""), "text": texts})


def _as_strings(values: pa.Array, param: str) -> pa.Array:
    try:
        if pa.types.is_floating(values.type) and pc.all(pc.equal(pc.floor(values), values)).as_py():
            values = values.cast(pa.int64())
        return values.cast(_STRING)
    except pa.ArrowException:
        raise InputError(
            f"{param} holds {values.type}, which cannot be shown as text. Choose another column."
        ) from None


def tokenised_shards(
    tables: Partitions[pa.Table], tokeniser: Tokeniser, shard_bytes: float
) -> Partitions[Tokenised]:
    """One part for each shard that has documents, from cached tables of `checked_rows`.

    A part's `rows` has `shard`, `id`, `title` and `snippet`.
    """
    total = int(tables.sum(lambda items: np.array([sum(_sizes(t).sum() for t in items)], float))[0])
    count = max(1, math.ceil(total / shard_bytes), min(tables.cores, total // _LEAST_SPLIT_BYTES))
    starts = _first_ids(tables, total, count) if count > 1 else []

    def deal(items: Iterator[pa.Table]) -> Iterator[tuple[int, pa.Table]]:
        for table in items:
            shards = _shard_of(table["id"].combine_chunks(), starts)
            yield from by_shard(table.append_column("shard", [shards]), shards, len(starts) + 1)

    dealt = tables.map_partitions(deal).shuffle(len(starts) + 1)
    return dealt.map_partitions(partial(_tokenise, tokeniser=tokeniser))


def _sizes(table: pa.Table) -> np.ndarray:
    texts = table["text"]
    if texts.type == _STRING:
        return integers(pc.binary_length(texts), 0) + np.int64(_ROW_BYTES)
    return np.full(len(table), texts.nbytes // max(1, len(table)) + _ROW_BYTES)


def _first_ids(tables: Partitions[pa.Table], total: int, count: int) -> list[str]:
    """The id at which each shard but the first starts, from a sample drawn by size."""
    step = total / (count * _SAMPLES_PER_SHARD)

    def sample(table: pa.Table) -> list[str]:
        ids = table["id"].combine_chunks()
        return ids.filter(hash_strings(ids) / 2.0**64 * step < _sizes(table)).to_pylist()

    ids = sorted({each for found in tables.map(sample).collect() for each in found})
    return sorted({ids[len(ids) * shard // count] for shard in range(1, count) if ids})


def _shard_of(ids: pa.Array, starts: list[str]) -> np.ndarray:
    """uint64: how many of `starts` are at or before each id."""
    order = pc.sort_indices(pa.concat_arrays([pa.array(starts, _STRING), ids])).to_numpy()
    shards = np.empty(len(order), np.uint64)
    shards[order] = np.cumsum(order < len(starts))
    return shards[len(starts) :]


def _tokenise(tables: Iterator[pa.Table], tokeniser: Tokeniser) -> Iterator[Tokenised]:
    if not (received := list(tables)):
        return
    table = _distinct(pa.concat_tables(received).sort_by("id"))
    titles, texts = _one_line(table["title"].combine_chunks()), table["text"].combine_chunks()
    if texts.type == _STRING:
        texts = texts.fill_null("")
        opening = pc.utf8_slice_codeunits(texts, 0, 10 * _SNIPPET_CHARACTERS)
        opening = _one_line(strip_markup(opening) if tokeniser.strip_markup else opening)
        texts = _with_titles(titles, texts, opening)
    else:
        opening = _one_line(_joined(texts))
    rows = table.select(["shard", "id"]).append_column("title", titles)
    rows = rows.append_column("snippet", pc.utf8_slice_codeunits(opening, 0, _SNIPPET_CHARACTERS))
    yield replace(tokeniser(texts, original=True), rows=rows)


def _distinct(table: pa.Table) -> pa.Table:
    """Rows sorted by id, without exact copies."""
    ids = table["id"].combine_chunks()
    again = np.flatnonzero(pc.equal(ids[1:], ids[:-1])) + 1
    if not len(again):
        return table
    for name in ("text", "title"):
        first, second = (
            _joined(table[name].take(at).combine_chunks()) for at in (again - 1, again)
        )
        if len(differing := again[np.array(pc.not_equal(first, second))]):
            raise InputError(
                f"Different documents have the id {ids[differing[0]].as_py()!r:.80}, so a result "
                "could not say which it means. Choose another idCol (--id-column), or give each "
                "document its own id."
            )
    return table.take(np.delete(np.arange(len(table)), again))


def _joined(values: pa.Array) -> pa.Array:
    """Texts as they are, and lists of tokens or sentences with spaces between."""
    if not hasattr(values.type, "value_type"):
        return values.cast(_STRING).fill_null("")
    lengths = integers(pc.list_value_length(values), 0)
    lists = pa.LargeListArray.from_arrays(np.append(0, lengths.cumsum()), _joined(values.flatten()))
    return pc.binary_join(lists, pa.scalar(" ", _STRING))


def _one_line(texts: pa.Array) -> pa.Array:
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, _ODD_SPACE, " "))


def _with_titles(titles: pa.Array, texts: pa.Array, openings: pa.Array) -> pa.Array:
    """Texts in which the title stands twice, whether or not they already opened with it."""
    lowered = pc.utf8_lower(titles)
    data, offsets = string_bytes(pc.utf8_lower(openings))
    ends = np.minimum(offsets[:-1] + integers(pc.binary_length(lowered)), offsets[1:])
    prefixes = hash_rows(data, np.column_stack([offsets[:-1], ends]).ravel(), 0)[::2]
    nothing, gap = pa.scalar("", _STRING), pa.scalar("\n\n", _STRING)
    second = pc.if_else(prefixes == hash_strings(lowered), nothing, titles)
    return pc.binary_join_element_wise(titles, second, texts, gap)
