"""Writing Arrow batches as part files on the local disk, and joining the parts of a text file."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import types

from sparktopic.errors import InputError
from sparktopic.filesystems import Place, explained
from sparktopic.partitions import in_threads, local_cores
from sparktopic.tables import rows

_BATCH_BYTES = 4 << 20
_LISTS = types.is_list, types.is_large_list, types.is_fixed_size_list


class PartWriter(NamedTuple):
    """Writes numbered parts into a folder: text files if it has `lines`, and otherwise Parquet."""

    folder: Path
    lines: Callable[[pa.RecordBatch], pa.Array] | None

    def write(self, number: int, batches: Iterable[pa.RecordBatch]) -> int:
        """Write one part, unless it has no rows, and return their number."""
        filled = filter(len, batches)
        if (first := next(filled, None)) is None:
            return 0
        path, every, lines = self.folder / f"part-{number:05}", chain([first], filled), self.lines
        with explained("write the table"):
            if lines is not None:
                with path.open("wb") as file:
                    return _fed(lambda batch: file.write(rows.ended(lines(batch))), every)
            # Looking for repeats among the numbers of mixtures would triple the time.
            flat = [field.name for field in first.schema if not types.is_nested(field.type)]
            with pq.ParquetWriter(f"{path}.parquet", first.schema, use_dictionary=flat) as parquet:
                return _fed(parquet.write_batch, every)

    def write_empty(self, schema: pa.Schema) -> None:
        """Keep the columns of a table that has no rows."""
        if self.lines is None:
            pq.write_table(schema.empty_table(), self.folder / "empty.parquet")

    def write_table(self, table: pa.Table) -> int:
        """Write a table that is in this process, with a part for each core."""
        if not len(table):
            self.write_empty(plain_schema(table.schema))
            return 0
        schema = plain_schema(table.schema)
        batches = table.to_batches(max(1, len(table) * _BATCH_BYTES // max(1, table.nbytes)))
        count = min(local_cores(), 1 + table.nbytes // _BATCH_BYTES)

        def write(number: int) -> int:
            run = batches[len(batches) * number // count : len(batches) * (number + 1) // count]
            return self.write(number, (batch.cast(schema) for batch in run))

        return sum(in_threads(write, range(count)))


def _fed(write: Callable[[pa.RecordBatch], Any], batches: Iterator[pa.RecordBatch]) -> int:
    count = 0
    for batch in batches:
        write(batch)
        count += len(batch)
    return count


def join_parts(folder: Place, file: Place, header: pa.Array | None) -> None:
    """Create `file` from the text parts in `folder`, which is scratch space."""
    names = [name for name in folder.contents() if name.startswith("part-")]
    names.sort(key=lambda name: (int(Path(name).stem.split("-")[1]), name))
    parts = [folder / name for name in names]
    if header is not None:
        with (folder / "header").writing() as path:
            path.write_bytes(rows.ended(header))
        parts.insert(0, folder / "header")
    file.concatenate(parts)


def from_pandas(frame: Any) -> pa.Table:
    """The frame's columns, without its index. NaN is null, as everywhere in pandas."""
    columns = []
    for name, values in frame.items():
        try:
            columns.append(pa.array(values, from_pandas=True))
        except (pa.ArrowException, UnicodeError, OverflowError) as error:
            raise InputError(
                f"Column {name!r} cannot be written: {error}. Give its values one type."
            ) from None
    return pa.table(columns, list(map(str, frame.columns)))


def plain_schema(schema: pa.Schema) -> pa.Schema:
    """The types that Spark would give the same columns."""
    return pa.schema((field.name, _plain(field.type)) for field in schema)


def _plain(kind: Any) -> pa.DataType:
    if types.is_dictionary(kind):
        return _plain(kind.value_type)
    if any(test(kind) for test in _LISTS):
        return pa.list_(_plain(kind.value_type))
    if types.is_struct(kind):
        return pa.struct([(field.name, _plain(field.type)) for field in kind])
    if types.is_timestamp(kind) and kind.unit != "ns":
        return pa.timestamp("us", kind.tz)
    if types.is_large_binary(kind) or types.is_fixed_size_binary(kind):
        return pa.binary()
    return pa.string() if types.is_null(kind) or types.is_large_string(kind) else kind
