"""A DataFrame's rows as other tools expect them in files. Spark's SQL does the encoding."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sparktopic.spreadsheets import FORMULA, TEXT_MARK

_KEEP_NULLS = {"ignoreNullFields": "false"}


def with_plain_types(frame: DataFrame) -> DataFrame:
    """Turn Vectors into arrays, and give a type to columns that hold only null."""

    def plain(column: Column, kind: T.DataType) -> Column:
        if type(kind).__name__ == "VectorUDT":
            from pyspark.ml.functions import vector_to_array  # slow to import

            return F.when(column.isNotNull(), vector_to_array(column))
        return column.cast("string") if isinstance(kind, T.NullType) else column

    return frame.select(
        [plain(_column(field.name), field.dataType).alias(field.name) for field in frame.schema]
    )


def json_lines(frame: DataFrame) -> DataFrame:
    """One column with a JSON object for each row. Every object has every field."""
    return frame.select(F.to_json(F.struct("*"), _KEEP_NULLS).alias("line"))


def delimited_lines(frame: DataFrame, separator: str) -> tuple[str, DataFrame]:
    """The header, and one column with a record for each row, quoted as in RFC 4180."""
    names = _record([_cell(F.lit(name), T.StringType()) for name in frame.columns], separator)
    header = frame.sparkSession.sql("VALUES (0)").select(names).collect()[0][0]
    cells = [_cell(_column(field.name), field.dataType) for field in frame.schema]
    return header, frame.select(_record(cells, separator).alias("line"))


def _record(cells: list[Column], separator: str) -> Column:
    # Readers skip a blank line, so a row that is one null needs its quotes.
    null = F.lit('""' if len(cells) == 1 else "")
    return F.concat_ws(separator, *(F.coalesce(cell, null) for cell in cells))


def _cell(column: Column, kind: T.DataType) -> Column:
    if isinstance(kind, T.NumericType | T.BooleanType):
        return column.cast("string")
    if isinstance(kind, T.ArrayType | T.MapType | T.StructType):
        text = F.to_json(column, _KEEP_NULLS)
    else:
        text = F.hex(column) if isinstance(kind, T.BinaryType) else column.cast("string")
        text = F.when(text.rlike(FORMULA), F.concat(F.lit(TEXT_MARK), text)).otherwise(text)
    return F.concat(F.lit('"'), F.replace(text, F.lit('"'), F.lit('""')), F.lit('"'))


def _column(name: str) -> Column:
    """The column with exactly this name, which may hold dots."""
    return F.col(f"`{name.replace('`', '``')}`")
