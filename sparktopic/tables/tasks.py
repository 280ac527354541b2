"""Streaming a Spark DataFrame into part files, by the shortest way to their file system.

Spark writes to a Hadoop file system. Arrow writes to the local disk, which spares Windows the
Hadoop binaries: from the tasks if they run on this machine, else from the driver, which then holds
at most two compressed partitions at a time.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.sql.pandas.types import to_arrow_schema

from sparktopic.errors import InputError
from sparktopic.filesystems import LocalPlace, Place, has_hadoop
from sparktopic.partitions import LocalPartitions
from sparktopic.readers.columns import column
from sparktopic.tables.files import PartWriter, plain_schema

Batches = Iterator[pa.RecordBatch]

_SPELT_BY_ARROW = (
    *(T.NumericType, T.BooleanType, T.StringType, T.CharType, T.VarcharType, T.BinaryType),
    *(T.DateType, T.TimestampType, T.TimestampNTZType, T.NullType),
)


def active_session(target: str) -> SparkSession:
    """The session whose catalog holds `target`."""
    if (spark := SparkSession.getActiveSession()) is None:
        raise InputError(f"{target} is in Spark's catalog. Start a session first, or name a file.")
    return spark


def plain_frame(frame: DataFrame | pa.Table, session: Callable[[], SparkSession]) -> DataFrame:
    """The rows on Spark, with Vectors as arrays and a type for columns that hold only null."""
    if isinstance(frame, pa.Table):
        from sparktopic.cluster import to_frame

        schema = plain_schema(frame.schema)
        names = [f"c{index}" for index in range(len(schema))]
        table = frame.cast(schema).rename_columns(names)
        return to_frame(session(), LocalPartitions([table]), table.schema).toDF(*schema.names)

    def plain(values: Column, kind: T.DataType) -> Column:
        if type(kind).__name__ == "VectorUDT":
            from pyspark.ml.functions import vector_to_array  # slow to import

            return F.when(values.isNotNull(), vector_to_array(values))
        return values.cast("string") if isinstance(kind, T.NullType) else values

    return frame.select(
        [plain(column(field.name), field.dataType).alias(field.name) for field in frame.schema]
    )


def with_own_types_spelt(frame: DataFrame, as_json: bool) -> tuple[DataFrame, set[str]]:
    """Turn columns of types that only Spark can spell, such as intervals, into text; name them."""
    own = {field.name for field in frame.schema if not _is_common(field.dataType)}

    def spelt(field: T.StructField) -> Column:
        values = column(field.name)
        if as_json or isinstance(field.dataType, T.ArrayType | T.MapType | T.StructType):
            listed = F.to_json(F.array(values), {"ignoreNullFields": "false"})
            return F.when(values.isNotNull(), listed.substr(F.lit(2), F.length(listed) - 2))
        return values.cast("string")

    columns = [spelt(f).alias(f.name) if f.name in own else column(f.name) for f in frame.schema]
    return frame.select(columns) if own else frame, own


def _is_common(kind: T.DataType) -> bool:
    if isinstance(kind, T.ArrayType):
        return _is_common(kind.elementType)
    if isinstance(kind, T.MapType):
        return _is_common(kind.keyType) and _is_common(kind.valueType)
    if isinstance(kind, T.StructType):
        return bool(len(kind)) and all(_is_common(field.dataType) for field in kind)
    return isinstance(kind, _SPELT_BY_ARROW)


def write_parts(
    frame: DataFrame, folder: Place, lines: Callable[[pa.RecordBatch], pa.Array] | None
) -> int:
    """Write `frame` into `folder` as `PartWriter` does, and return the number of rows."""
    if not isinstance(folder, LocalPlace):
        if lines is None:
            return _saved(frame, folder, "parquet", "snappy")

        def encoded(batches: Batches) -> Batches:
            for batch in batches:
                yield pa.record_batch([lines(batch).cast(pa.string())], ["line"])

        return _saved(_map_batches(frame, encoded, "line string"), folder, "text", "none")

    writer = PartWriter(folder.path, lines)

    def written(batches: Batches) -> Batches:
        context = TaskContext.get()
        assert context is not None
        yield pa.record_batch([[writer.write(context.partitionId(), batches)]], ["rows"])

    if _tasks_run_here(frame):
        count = sum(row.rows for row in _map_batches(frame, written, "rows long").collect())
    else:
        count = writer.write(0, _streamed(frame))
    if not count:
        writer.write_empty(to_arrow_schema(frame.schema))
    return count


def _map_batches(frame: DataFrame, function: Callable[[Batches], Batches], schema: str) -> Any:
    """`mapInArrow`, which itself takes a dot in a column's name for a nested field."""
    names = frame.columns

    def named(batches: Batches) -> Batches:
        return function(pa.record_batch(batch.columns, names) for batch in batches if len(batch))

    return frame.toDF(*(f"c{index}" for index in range(len(names)))).mapInArrow(named, schema)


def _saved(frame: DataFrame, folder: Place, format: str, codec: str) -> int:
    counter = Observation()
    counted = frame.observe(counter, F.count(F.lit(1)).alias("rows"))
    counted.write.save(str(folder), format, compression=codec)
    return counter.get["rows"]


def _tasks_run_here(frame: DataFrame) -> bool:
    spark = frame.sparkSession
    return has_hadoop(spark) and str(spark.sparkContext.master).startswith("local")


def _streamed(frame: DataFrame) -> Iterator[pa.RecordBatch]:
    """The frame's batches on the driver, in order."""

    def packed(batches: Batches) -> Batches:
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        for batch in batches:
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, batch.schema, options=options) as stream:
                stream.write_batch(batch)
            yield pa.record_batch([[sink.getvalue().to_pybytes()]], ["batch"])

    for row in _map_batches(frame, packed, "batch binary").toLocalIterator(prefetchPartitions=True):
        yield from pa.ipc.open_stream(row.batch)
