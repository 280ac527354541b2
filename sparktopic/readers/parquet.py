"""Local Parquet files, read in this process's threads where that gives Spark's values."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from sparktopic.filesystems import explained
from sparktopic.partitions import in_threads
from sparktopic.readers.names import ID_NAMES
from sparktopic.readers.schema import RECORD_ID, numbered
from sparktopic.readers.store import File

_BATCH_ROWS = 2048


class _Group(NamedTuple):
    """A row group."""

    file: File
    footer: Any
    number: int
    rows_before: int


def read_here(files: Sequence[File], most_bytes: float, room: float) -> pa.Table | None:
    """The rows, with `RECORD_ID` if they have no id.

    None unless the files are whole and alike, hold all columns in plain types, and fit: in
    `most_bytes` by their footers, which count a repeated value once, and in `room` in fact.
    """
    if any("=" in file.name for file in files):
        return None
    try:
        footers = [pq.read_metadata(file.path) for file in files]
    except (OSError, pa.ArrowException):
        return None
    if (schema := _common_schema(footers)) is None:
        return None
    groups, stored = [], 0
    for file, footer in zip(files, footers, strict=True):
        before = 0
        for number in range(footer.num_row_groups):
            groups.append(_Group(file, footer, number, before))
            before += footer.row_group(number).num_rows
            stored += footer.row_group(number).total_byte_size
    if stored > most_bytes:
        return None
    has_id = any(name.lower() in ID_NAMES for name in schema.names)

    def read(group: _Group) -> list[pa.RecordBatch]:
        nonlocal room
        file, footer, number, before = group
        batches: list[pa.RecordBatch] = []
        with (
            explained(f"read {file.name!r} as Parquet"),
            pq.ParquetFile(file.path, metadata=footer, coerce_int96_timestamp_unit="us") as reader,
        ):
            rest = reader.iter_batches(_BATCH_ROWS, [number])
            while room >= 0 and (batch := next(rest, None)) is not None:
                batch = batch.cast(schema)
                if not has_id:
                    batch = batch.append_column(RECORD_ID, numbered(file.name, before, len(batch)))
                batches.append(batch)
                before += len(batch)
                size = batch.nbytes
                room -= size
        return batches

    found = [batch for batches in in_threads(read, groups) for batch in batches]
    return pa.Table.from_batches(found) if found and room >= 0 else None


def _common_schema(footers: list[Any]) -> pa.Schema | None:
    schema, *others = (footer.schema.to_arrow_schema() for footer in footers)
    if any(each != schema for each in others) or len({*map(str.lower, schema.names)}) < len(schema):
        return None
    # Spark's own way to store an instant, which Arrow takes for a time with no zone.
    instants = {each.path for each in footers[0].schema if each.physical_type == "INT96"}
    if not instants <= set(schema.names):
        return None
    kinds = [
        _as_in_spark(pa.timestamp("us", "UTC") if field.name in instants else field.type)
        for field in schema
    ]
    is_plain = all(kind is not None for kind in kinds)
    return pa.schema(zip(schema.names, kinds, strict=True)) if is_plain else None


def _as_in_spark(kind: Any) -> pa.DataType | None:
    """The type that holds the values which Spark reads, if there is a plain one."""
    if types.is_dictionary(kind):
        return _as_in_spark(kind.value_type)
    if types.is_list(kind) or types.is_large_list(kind):
        return kind if _as_in_spark(kind.value_type) == kind.value_type else None
    if types.is_timestamp(kind) and kind.tz:
        # Spark moves instants to the machine's zone, whose name Python does not know.
        return None if time.timezone or time.daylight else pa.timestamp(kind.unit, "UTC")
    tests = types.is_string, types.is_large_string, types.is_signed_integer, types.is_boolean
    is_plain = kind in (pa.float32(), pa.float64(), pa.date32()) or types.is_timestamp(kind)
    return kind if is_plain or any(test(kind) for test in tests) else None
