"""Writing a table in Spark's catalog under a temporary name, then renaming it."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from sparktopic import filesystems
from sparktopic.errors import InputError, input_errors_from_executors

_PART = r"(?:\w+|`[^`]+`)"


def check(spark: SparkSession, name: str, overwrite: bool) -> None:
    """Refuse a `name` that cannot be written."""
    prefix, table = _split(name)
    with _explained(name):
        if spark.catalog.tableExists(name):
            found = spark.catalog.getTable(name)
            if found.isTemporary or found.tableType == "VIEW":
                raise InputError(f"{name} is a view, which is never replaced. Choose another name.")
            filesystems.require_overwrite(f"The table {name}", overwrite)
            return
        database = spark.catalog.getDatabase(prefix[:-1] or spark.catalog.currentDatabase())
    if filesystems.has_hadoop(spark) and database.catalog == "spark_catalog":
        # A rename onto this folder would mix its files into the new table.
        folder = filesystems.locate(database.locationUri) / table.strip("`").lower()
        if folder.exists():
            raise InputError(
                f"The catalog has no table {name}, but its folder {folder} exists: Spark forgets "
                "tables when it stops, unless it has a metastore. Delete the folder, choose "
                "another name, or write a .parquet folder instead."
            )


def write(frame: DataFrame, name: str, overwrite: bool) -> int:
    """Save `frame` as the table `name`, and return the number of rows."""
    spark = frame.sparkSession
    check(spark, name, overwrite)
    new, old = (f"{_split(name)[0]}sparktopic_{uuid.uuid4().hex[:12]}" for _ in range(2))
    with _explained(name), input_errors_from_executors():
        try:
            frame.write.saveAsTable(new)
            replacing = spark.catalog.tableExists(name)
            if replacing:
                spark.sql(f"ALTER TABLE {name} RENAME TO {old}")
            try:
                spark.sql(f"ALTER TABLE {new} RENAME TO {name}")
            except BaseException:
                if replacing:
                    spark.sql(f"ALTER TABLE {old} RENAME TO {name}")
                raise
            spark.sql(f"DROP TABLE IF EXISTS {old}")
        finally:
            spark.sql(f"DROP TABLE IF EXISTS {new}")
        return spark.table(name).count()


def _split(name: str) -> tuple[str, str]:
    """The qualifiers of `name` with their last dot, and the table's own name."""
    parts = re.fullmatch(rf"((?:{_PART}\.)*)({_PART})", name, re.ASCII)
    if not parts:
        raise InputError(
            f"{name!r} is not a table name. Give table:NAME or table:DATABASE.NAME, made of "
            "letters, digits and underscores."
        )
    return parts[1], parts[2]


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except AnalysisException as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"Cannot write the table {name}: {reason}") from error
