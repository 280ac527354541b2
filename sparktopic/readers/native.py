"""Sources that Spark reads itself: Parquet, tables and any installed data source."""

import re
from contextlib import closing
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

from sparktopic.filesystems import hadoop_settings, has_hadoop
from sparktopic.readers.columns import column
from sparktopic.readers.failures import refusals
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.names import ID_NAMES
from sparktopic.readers.schema import RECORD_ID
from sparktopic.readers.store import TABLE_LOGS, Store, require_visible_to_spark

_FILE_FORMATS = ("parquet", "orc", "avro")


def read_catalog_table(spark: SparkSession, name: str) -> DataFrame:
    """A table or view of the session's catalog."""
    with refusals(f"Spark cannot read table {name!r}", "Check its name, catalog and database."):
        frame = spark.table(name)
        return _with_default_ids(frame, _content_id(frame))


def read_with_spark(spark: SparkSession, store: Store, format: str) -> DataFrame:
    """The store's files as a plain Spark scan."""
    reader = spark.read.format(format)
    paths = [store.spark_path(store.root)]
    if format not in TABLE_LOGS.values() and not store.is_folder:
        paths = [store.spark_path(file.path) for file in store.files]
    if format in _FILE_FORMATS:
        require_visible_to_spark(store.files)
        reader = reader.option("mergeSchema", True)
        folders = [file.name.split("/")[:-1] for file in store.files]
        if not all(path and all("=" in folder for folder in path) for path in folders):
            reader = reader.option("recursiveFileLookup", True)
        elif not store.is_folder:
            reader = reader.option(
                "basePath", re.sub(r"\\(.)", r"\1", store.spark_path(store.root))
            )
        advice = f"Check that the files are whole {format} files whose columns agree in type."
        if format == "parquet":
            advice += " For NANOS timestamps, add --conf spark.sql.legacy.parquet.nanosAsLong=true."
    else:
        advice = (
            f"Add the package that provides {format} with --conf spark.jars.packages=..., "
            f"or choose a --format among {', '.join([*FORMATS, *_FILE_FORMATS])}."
        )
    with refusals(f"Spark cannot read {store.source!r} as {format}", advice):
        frame = reader.load(paths[0] if len(paths) == 1 else paths)
        position = F.concat_ws(":", file_name(store.root), F.col("_metadata.row_index") + 1)
        if format != "parquet":
            return _with_default_ids(frame, _content_id(frame))
        return _without_idle_tasks(_with_default_ids(frame, position), store)


def _without_idle_tasks(frame: DataFrame, store: Store) -> DataFrame:
    """No more partitions than row groups, if those are fewer than the cores.

    Spark cuts a Parquet file by bytes, but a row group goes whole to one task. The empty
    partitions would hide from training that the rows are yet to be spread.
    """
    spark: Any = frame.sparkSession
    if not has_hadoop(spark) or len(store.files) >= (
        cores := spark.sparkContext.defaultParallelism
    ):
        return frame
    parquet, groups = spark._jvm.org.apache.parquet.hadoop, 0
    for file in (each for each in store.files if each.size):
        uri = re.sub(r"\\(.)", r"\1", store.spark_path(file.path))
        path = spark._jvm.org.apache.hadoop.fs.Path(uri)
        source = parquet.util.HadoopInputFile.fromPath(path, hadoop_settings(spark))
        with closing(parquet.ParquetFileReader.open(source)) as reader:
            groups += reader.getRowGroups().size()
        if groups >= cores:
            return frame
    return frame.coalesce(max(groups, 1))


def file_name(root: str) -> Column:
    """In a scan of files, the `File.name` of the row's file."""
    path = F.url_decode(F.regexp_replace("_metadata.file_path", r"\+", "%2B"))
    scheme = r"^[A-Za-z][\w+.-]+:(//[^/]*)?"
    folder = re.sub(scheme, "", root).strip("/")
    below = F.regexp_replace(path, scheme + "/*", "")
    return below.substr(F.lit(len(folder) + 2 if folder else 1), F.length(below))


def _with_default_ids(frame: DataFrame, ids: Column) -> DataFrame:
    """Add `RECORD_ID` only where it may be needed: Spark does not prune it from every scan."""
    has_id = any(name.lower() in ID_NAMES for name in frame.columns)
    return frame if has_id else frame.withColumn(RECORD_ID, ids)


def _content_id(frame: DataFrame) -> Column:
    """Name rows that have no position: a hash of the values, and a number among equal rows."""
    digest = F.md5(F.to_json(F.struct(*map(column, frame.columns)))).substr(1, 16)
    copy = F.row_number().over(Window.partitionBy(digest).orderBy(digest))
    return F.concat_ws(":", digest, copy)
