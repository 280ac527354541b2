"""A local corpus that fits in memory, read without Spark into the frame that Spark would give."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.readers import parquet
from sparktopic.readers.decoding import checked_encoding
from sparktopic.readers.detection import choose_format
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.local import LocalStore
from sparktopic.readers.parsing import parse_here
from sparktopic.readers.roles import INPUT_NAME, Roles
from sparktopic.readers.schema import RECORD_ID

# The size is judged before reading. What proves a little larger is not read again by Spark.
_OVERRUN = 2


def read_in_memory(
    source: str,
    most_bytes: float,
    *,
    text_column: Sequence[str] | None = None,
    id_column: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    fitted_on: Sequence[str] = (),
) -> pd.DataFrame | None:
    """As `read_corpus`, for a local path. None if it is over `most_bytes`, or needs Spark."""
    store, encoding = LocalStore(None, source), checked_encoding(encoding)
    format = choose_format(store, format, encoding)
    if store.unpacked_size() > most_bytes:
        return None
    table, room = None, _OVERRUN * most_bytes
    if format in FORMATS:
        table = parse_here(store, FORMATS[format], encoding, room)
    elif format == "parquet":
        table = parquet.read_here(store.files, most_bytes, room)
    if table is None:
        return None
    types = {field.name: _spelt(field.type) for field in table.schema if field.name != RECORD_ID}
    layout = Roles(types, text_column or (), id_column, fitted_on).layout()
    columns = {name: _joined([table[each] for each in parts]) for name, parts, _ in layout}
    frame = pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype)
    frame.attrs[INPUT_NAME] = {name: own for name, _, own in layout if own != name}
    return frame


def _spelt(kind: Any) -> str:
    """The type as Spark SQL spells it, if it holds text."""
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return f"array<{_spelt(kind.value_type)}>"
    return "string" if pa.types.is_large_string(kind) else str(kind)


def _joined(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """One column as it is, or the texts of several as paragraphs."""
    joined, *others = columns
    for column in others:
        texts = [each.cast(pa.large_string()).fill_null("") for each in (joined, column)]
        both = pc.and_(*(pc.not_equal(each, "") for each in texts))
        between = pc.if_else(both, "\n\n", "").cast(pa.large_string())
        joined = pc.binary_join_element_wise(*texts, between)
    return joined
