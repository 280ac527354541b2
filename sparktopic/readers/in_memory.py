"""A local corpus that fits in memory, read without Spark into the frame that Spark would give."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark.sql.pandas.types import from_arrow_schema

from sparktopic.filesystems import explained
from sparktopic.readers.columns import Roles
from sparktopic.readers.corpus import choose_format
from sparktopic.readers.decoding import checked_encoding
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.local import LocalStore
from sparktopic.readers.parsing import parse_here
from sparktopic.readers.schema import RECORD_ID

_PARQUET_ROWS = 2048


def read_in_memory(
    source: str,
    most_bytes: float,
    *,
    text_column: Sequence[str] | None = None,
    id_column: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame | None:
    """As `read_corpus`, for a local path. None if it is over `most_bytes`, or needs Spark."""
    store, encoding = LocalStore(None, source), checked_encoding(encoding)
    format = choose_format(store, format and format.lower(), encoding)
    if store.size > most_bytes:
        return None
    if format in FORMATS:
        batches = parse_here(store, FORMATS[format], encoding)
    else:
        batches = _parquet_batches(store) if format == "parquet" else None

    kept, roles = [], None
    for batch in batches or ():
        fields = [field for field in from_arrow_schema(batch.schema) if field.name != RECORD_ID]
        roles = roles or Roles(fields, text_column or (), id_column)
        kept.append(batch)
        if (most_bytes := most_bytes - batch.nbytes) < 0:
            return None
    if roles is None:
        return None
    table = pa.Table.from_batches(kept)
    columns = {name: _joined([table[each] for each in parts]) for name, parts in roles.layout()}
    return pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype)


def _joined(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One column as it is, or the texts of several as paragraphs."""
    joined, *others = columns
    for column in others:
        texts = [each.cast(pa.large_string()).fill_null("") for each in (joined, column)]
        both = pc.and_(*(pc.not_equal(each, "") for each in texts))
        between = pc.if_else(both, "\n\n", "").cast(pa.large_string())
        joined = pc.binary_join_element_wise(*texts, between)
    return joined


def _parquet_batches(store: LocalStore) -> Iterator[pa.RecordBatch] | None:
    """None unless the files are whole and alike, and hold all columns in plain types."""
    if any("=" in file.name for file in store.files):
        return None
    try:
        schema, *others = (pq.read_schema(file.path) for file in store.files)
    except (OSError, pa.ArrowException):
        return None
    names = {name.lower() for name in schema.names}
    if any(each != schema for each in others) or len(names) < len(schema):
        return None
    return _numbered(store) if all(map(_is_plain, schema.types)) else None


def _is_plain(kind: Any) -> bool:
    """Whether Spark and Arrow read the same values. Spark moves times to the session's zone."""
    types = pa.types
    if types.is_list(kind) or types.is_large_list(kind):
        return _is_plain(kind.value_type)
    if types.is_timestamp(kind):
        return kind.tz is None
    tests = types.is_string, types.is_large_string, types.is_signed_integer, types.is_boolean
    return kind in (pa.float32(), pa.float64(), pa.date32()) or any(test(kind) for test in tests)


def _numbered(store: LocalStore) -> Iterator[pa.RecordBatch]:
    for file in store.files:
        before = 0
        with explained(f"read {file.name!r} as Parquet"), pq.ParquetFile(file.path) as reader:
            for batch in reader.iter_batches(_PARQUET_ROWS):
                numbers = pa.array(before + 1 + np.arange(len(batch))).cast(pa.string())
                before += len(batch)
                ids = pc.binary_join_element_wise(file.name, numbers, ":")
                yield pa.record_batch([*batch.columns, ids], [*batch.schema.names, RECORD_ID])
