"""Running a parser over a store's files, on the executors or in this process."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from sparktopic.errors import InputError, input_errors_from_executors
from sparktopic.readers.decoding import has_byte_newlines
from sparktopic.readers.formats import Format
from sparktopic.readers.lengths import LengthLimit
from sparktopic.readers.local import LocalStore
from sparktopic.readers.pieces import read_quickly, read_records
from sparktopic.readers.schema import RECORD_ID, Batcher, Kinds, kinds_of, merge_kinds, runs
from sparktopic.readers.store import Piece, Store

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

# Up to these sizes the driver is done sooner than a Spark job would start.
_CHECK_BYTES = 1 << 20
_SURVEY_BYTES = 16 << 20
_SURVEY_FILES = 1000
# The bytes of a compressed dump that one task refines.
_REFINE_BYTES = 4 << 20
_KINDS_SCHEMA = pa.schema([("kinds", pa.string())])


def parse_store(store: Store, format: Format, encoding: str) -> "DataFrame":
    """The records of all files, with their default ids in `RECORD_ID`."""
    cut = format.by_line and has_byte_newlines(encoding)
    limit = LengthLimit.on_spark()
    if format.by_file:
        limit.check_files(store.files)
    batcher = _batcher(store, _survey(store, format, encoding, cut))
    schema = batcher.schema

    def parse(pieces: Iterable[Piece]) -> Iterator[pa.RecordBatch]:
        return limit.checked(_batches(pieces, format, encoding, batcher))

    if format.refine is None:
        return store.map_pieces(parse, schema, cut)
    refine = partial(_refine, format.refine)
    if store.size <= _REFINE_BYTES:
        return store.map_pieces(lambda pieces: refine(parse(pieces)), schema, cut)
    spread = store.map_pieces(parse, schema, cut).repartition(store.size // _REFINE_BYTES + 1)
    return spread.mapInArrow(refine, spread.schema)


def parse_here(store: LocalStore, format: Format, encoding: str, room: float) -> pa.Table | None:
    """The rows of `parse_store`, made in this process, mostly in one pass.

    None if they take several tasks, or more bytes than `room`.
    """
    if format.refine and store.size > _REFINE_BYTES:
        return None
    tables, kinds = [], _fixed_kinds(format)
    for run in runs(read_quickly(store.pieces(), format, encoding)):
        own = _fixed_kinds(format) or kinds_of([run])
        kinds = merge_kinds([*kinds.items(), *own.items()])
        tables.append(pa.Table.from_batches(Batcher(own).batches(run)))
        if (room := room - tables[-1].nbytes) < 0:
            return None
    batcher = _batcher(store, kinds)
    batches: Iterable[pa.RecordBatch]
    if all(map(batcher.suits, tables)):
        batches = (batch for table in tables for batch in batcher.batches(table))
    else:  # A column's type has changed on the way.
        tables.clear()
        batches = _batches(store.pieces(), format, encoding, batcher)
    batches = _refine(format.refine, batches) if format.refine else batches
    return pa.Table.from_batches(batches, batcher.schema)


def _batches(
    pieces: Iterable[Piece], format: Format, encoding: str, batcher: Batcher
) -> Iterator[pa.RecordBatch]:
    for run in runs(read_quickly(pieces, format, encoding, batcher.suits)):
        yield from batcher.batches(run)


def _batcher(store: Store, kinds: Kinds) -> Batcher:
    if not kinds:
        raise InputError(
            f"{store.source!r} holds no records. Check that it is the right file, and its --format."
        )
    return Batcher(kinds)


def _fixed_kinds(format: Format) -> Kinds:
    return dict.fromkeys((*format.columns, RECORD_ID), "str") if format.columns else {}


def _survey(store: Store, format: Format, encoding: str, cut: bool) -> Kinds:
    """The columns of all files. A tiny source is read whole, so that its faults show at once."""
    if isinstance(store, LocalStore) and len(store.files) <= _SURVEY_FILES:
        if store.size <= _CHECK_BYTES:
            return kinds_of(runs(read_records(store.pieces(), format, encoding)))
        if not format.columns and (format.uniform or store.size <= _SURVEY_BYTES):
            return _kinds(store.pieces(), format, encoding)
    if format.columns:
        return _fixed_kinds(format)

    def survey(pieces: Iterable[Piece]) -> Iterator[pa.RecordBatch]:
        yield pa.record_batch([[json.dumps(_kinds(pieces, format, encoding))]], _KINDS_SCHEMA)

    with input_errors_from_executors():
        found = store.map_pieces(survey, _KINDS_SCHEMA, cut).collect()
    return merge_kinds(pair for (kinds,) in found for pair in json.loads(kinds).items())


def _kinds(pieces: Iterable[Piece], format: Format, encoding: str) -> Kinds:
    if format.uniform:
        return kinds_of(runs(read_records(pieces, format, encoding, per_piece=1)))
    return kinds_of(runs(read_quickly(pieces, format, encoding)))


def _refine(
    function: Callable[[str], str], batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        columns["text"] = pa.array(map(function, columns["text"].to_pylist()), pa.string())
        yield pa.RecordBatch.from_pydict(columns)
