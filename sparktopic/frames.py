"""One column of a Spark or pandas DataFrame as Arrow arrays, to train on or to add columns to."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

import pandas as pd
import pyarrow as pa
from pyspark.ml.functions import array_to_vector
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_type
from pyspark.sql.types import StringType

from sparktopic.cluster import SparkPartitions
from sparktopic.documents import VECTOR, as_documents
from sparktopic.errors import InputError
from sparktopic.partitions import LocalPartitions, Partitions, in_threads, local_cores
from sparktopic.readers.columns import column
from sparktopic.text.encoder import as_column, pieces

T = TypeVar("T")
Frame: TypeAlias = DataFrame | pd.DataFrame

_MUCH_BYTES = 64 << 20


def column_names(frame: Frame) -> list[str]:
    if not hasattr(frame, "columns"):
        raise InputError(
            f"Expected a Spark or pandas DataFrame, not a {type(frame).__name__}. For a list of "
            'texts, give pandas.DataFrame({"text": texts}).'
        )
    return [str(name) for name in frame.columns]


def find_column(frame: Frame, name: str, param: str) -> str:
    """The frame's own spelling of the column `name`."""
    names = column_names(frame)
    found = [name] if name in names else [each for each in names if each.lower() == name.lower()]
    if len(found) != 1 or names.count(found[0]) > 1:
        raise InputError(
            f"The DataFrame has no single column {name!r}. Its columns are "
            f"{', '.join(map(repr, names))}. Set {param} to one of them."
        )
    return found[0]


def map_column(
    frame: Frame, name: str, function: Callable[[pa.Array], T], partitions: int | None = None
) -> Partitions[T]:
    """`function` of each piece of a column: on the executors or, for pandas, in threads."""
    if isinstance(frame, pd.DataFrame):
        count = partitions or local_cores()
        return LocalPartitions(_pieces_of(frame, name, count), count).map(function)

    def apply(batches: Iterator[pa.RecordBatch]) -> Iterator[T]:
        return map(function, pieces(batch.column(0) for batch in batches))

    return SparkPartitions.from_frame(frame.select(_from_spark(frame, name)), apply, partitions)


def map_rows(
    frame: Frame,
    names: Mapping[str, str],
    function: Callable[[pa.StructArray], T],
    partitions: int | None = None,
) -> Partitions[T]:
    """As `map_column`, for several columns. `names` has each field's column."""
    if isinstance(frame, pd.DataFrame):
        count = partitions or local_cores()
        columns = [_from_pandas(frame, name) for name in names.values()]
        rows = pa.StructArray.from_arrays(columns, list(names))
        return LocalPartitions(pieces([rows], count), count).map(function)

    def apply(batches: Iterator[pa.RecordBatch]) -> Iterator[T]:
        return map(function, pieces(batch.to_struct_array() for batch in batches))

    selected = frame.select([_from_spark(frame, name).alias(key) for key, name in names.items()])
    return SparkPartitions.from_frame(selected, apply, partitions)


def add_columns(
    frame: Frame,
    name: str,
    function: Callable[[pa.Array], pa.StructArray],
    fields: pa.StructType,
    outputs: Mapping[str, str],
    metadata: dict[str, Any] | None = None,
) -> Any:
    """`frame` with the `fields` that `function` makes of the column `name`, row for row.

    `outputs` gives each field's column name, or "" to leave it out. On Spark, lists of floats
    become Vectors. Each new column gets `metadata`: in pandas, as `attrs[column]`.
    """
    outputs = {field: output for field, output in outputs.items() if output}
    taken = [each.lower() for each in column_names(frame)]
    for field, output in outputs.items():
        if output.lower() in taken[len(frame.columns) :]:
            raise InputError(f"Two outputs are named {output!r}. Set {field}Col to another name.")
        if output.lower() in taken:
            raise InputError(
                f"The input already has a column {output!r}, which the result would overwrite. "
                f"Give the result another name with {field}Col (--prefix), or rename the column."
            )
        taken.append(output.lower())

    def apply(values: pa.Array) -> pa.Array:
        return pa.concat_arrays([pa.array([], fields), *map(function, pieces([values]))])

    if isinstance(frame, pd.DataFrame):
        results = in_threads(function, _pieces_of(frame, name, local_cores()))
        table = pa.table(pa.chunked_array(results, fields).flatten(), schema=pa.schema(fields))
        made = table.to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
        frame = frame.assign(**{output: made[field].array for field, output in outputs.items()})
        if metadata:
            frame.attrs = frame.attrs | dict.fromkeys(outputs.values(), metadata)
        return frame

    kind = frame.schema[name].dataType
    if not isinstance(kind, StringType | VectorUDT):
        # A column of the wrong type fails now, and not in whichever job first reads the result.
        function(pa.array([], to_arrow_type(kind)))
    result = "_" * (1 + max(map(len, taken)))
    added = []
    for field, output in outputs.items():
        values = F.col(result)[field]
        is_vector = fields.field(field).type == pa.list_(pa.float64())
        values = array_to_vector(values) if is_vector else values
        added.append(values.alias(output, metadata=metadata))
    with_result = frame.withColumn(result, _udf(apply, fields)(_from_spark(frame, name)))
    return with_result.select("*", *added).drop(result)


def _udf(function: Callable[[pa.Array], pa.Array], fields: pa.StructType) -> Any:
    if hasattr(F, "arrow_udf"):
        return F.arrow_udf(function, from_arrow_type(fields))  # type: ignore[call-overload]

    def through_pandas(values):  # type: ignore[no-untyped-def]
        if isinstance(values, pd.DataFrame):
            values = pa.RecordBatch.from_pandas(values, pa.schema(VECTOR)).to_struct_array()
        return pa.RecordBatch.from_struct_array(function(as_documents(values))).to_pandas()

    return F.pandas_udf(through_pandas, from_arrow_type(fields))  # type: ignore[call-overload]


def _from_spark(frame: DataFrame, name: str) -> Column:
    is_vector = isinstance(frame.schema[name].dataType, VectorUDT)
    return (F.unwrap_udt(column(name)) if is_vector else column(name)).alias("input")


def _from_pandas(frame: pd.DataFrame, name: str) -> pa.Array:
    return as_documents(_series(frame, name))


def _pieces_of(frame: pd.DataFrame, name: str, count: int) -> Iterator[pa.Array]:
    """At least `count` pieces. Much text that is in Arrow's chunks is not copied into one first."""
    values = _series(frame, name).array
    if isinstance(values, pd.arrays.ArrowExtensionArray) and values.nbytes > count * _MUCH_BYTES:
        chunks = values.__arrow_array__()
        if chunks.type in (pa.string(), pa.large_string()):
            return pieces(map(as_column, chunks.chunks))
    return pieces([_from_pandas(frame, name)], count)


def _series(frame: pd.DataFrame, name: str) -> pd.Series:
    return frame.iloc[:, column_names(frame).index(name)]
