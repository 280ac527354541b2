"""Streaming a DataFrame into files, by the shortest way that reaches their file system.

Spark writes to a Hadoop file system. Arrow writes to the local disk, which spares Windows the
Hadoop binaries: from the tasks if they run on this machine, else from the driver, which then holds
at most two compressed partitions at a time.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.sql import DataFrame, Observation
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from sparktopic.filesystems import LocalPlace, Place, explained, has_hadoop

# Writes one or more batches to the part file whose path, less its suffix, is given.
PartWriter = Callable[[Iterator[pa.RecordBatch], Path], int]


def write_parquet(frame: DataFrame, folder: Place) -> int:
    """Write `frame` as the new Parquet `folder`, and return the number of rows."""
    rows = _write_parts(frame, folder, "parquet", _parquet_part)
    if not rows and isinstance(folder, LocalPlace):
        pq.write_table(to_arrow_schema(frame.schema).empty_table(), folder.path / "empty.parquet")
    return rows


def write_lines(lines: DataFrame, file: Place, header: str | None = None) -> int:
    """Write the one column of `lines` as the new text `file`, and return the number of rows.

    The folder of `file` is scratch space: the parts are left in it.
    """
    folder = file.parent / "parts"
    rows = _write_parts(lines, folder, "text", _text_part)
    names = [name for name in folder.contents() if name.startswith("part-")]
    names.sort(key=lambda name: (int(Path(name).stem.split("-")[1]), name))
    parts = [folder / name for name in names]
    if header is not None:
        with (folder / "header").writing() as path:
            path.write_bytes(f"{header}\n".encode())
        parts.insert(0, folder / "header")
    file.concatenate(parts)
    return rows


def _write_parts(frame: DataFrame, folder: Place, spark_format: str, write: PartWriter) -> int:
    if not isinstance(folder, LocalPlace):
        counter = Observation()
        counted = frame.observe(counter, F.count(F.lit(1)).alias("rows"))
        codec = "none" if spark_format == "text" else "snappy"
        counted.write.save(str(folder), spark_format, compression=codec)
        return counter.get["rows"]
    folder.make_folder()
    path, names = folder.path, frame.columns
    # mapInArrow takes a dot in a column's name for a nested field.
    frame = frame.toDF(*(f"c{index}" for index in range(len(names))))

    def write_part(batches: Iterable[pa.RecordBatch], number: int) -> int:
        filled = (pa.record_batch(batch.columns, names) for batch in batches if len(batch))
        first = next(filled, None)
        with explained("write the table"):
            return write(chain([first], filled), path / f"part-{number:05}") if first else 0

    if not _tasks_run_here(frame):
        return write_part(_streamed(frame), 0)

    def task(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        context = TaskContext.get()
        assert context is not None
        yield pa.record_batch([[write_part(batches, context.partitionId())]], ["rows"])

    return sum(row.rows for row in frame.mapInArrow(task, "rows long").collect())


def _tasks_run_here(frame: DataFrame) -> bool:
    spark = frame.sparkSession
    return has_hadoop(spark) and str(spark.sparkContext.master).startswith("local")


def _streamed(frame: DataFrame) -> Iterator[pa.RecordBatch]:
    """The frame's batches on the driver, in order."""

    def packed(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        for batch in batches:
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, batch.schema, options=options) as stream:
                stream.write_batch(batch)
            yield pa.record_batch([[sink.getvalue().to_pybytes()]], ["batch"])

    for row in frame.mapInArrow(packed, "batch binary").toLocalIterator(prefetchPartitions=True):
        yield from pa.ipc.open_stream(row.batch)


def _parquet_part(batches: Iterator[pa.RecordBatch], path: Path) -> int:
    first = next(batches)
    rows = 0
    with pq.ParquetWriter(path.with_suffix(".parquet"), first.schema) as file:
        for batch in chain([first], batches):
            file.write_batch(batch)
            rows += len(batch)
    return rows


def _text_part(batches: Iterator[pa.RecordBatch], path: Path) -> int:
    rows = 0
    with path.open("wb") as file:
        for batch in batches:
            lines = batch.column(0)
            as_one_list = pa.ListArray.from_arrays([0, len(lines)], lines)
            file.write(pc.binary_join(as_one_list, pa.scalar("\n", lines.type))[0].as_buffer())
            file.write(b"\n")
            rows += len(lines)
    return rows
