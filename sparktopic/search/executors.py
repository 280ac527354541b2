"""Bringing an index's shards to Spark's executors."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import SparkSession

from sparktopic import progress, session
from sparktopic.cluster import SparkPartitions, scattered
from sparktopic.errors import InputError
from sparktopic.filesystems import escape_glob, has_hadoop
from sparktopic.partitions import Partitions
from sparktopic.search.index import Index, RemoteShards
from sparktopic.search.shard import Shard


def distributed(index: Index, spark: SparkSession | None) -> Partitions[Shard]:
    """Cached shards. Executors read remote ones themselves, and are sent local ones."""
    spark = spark or session.start()
    if not has_hadoop(spark):
        raise InputError(
            "Searching on executors needs classic Spark, and this session is Spark Connect. Use "
            "spark-submit, or search a local index without Spark."
        )
    progress.report("Loading the shards")
    if not isinstance(index.shards, RemoteShards):
        return scattered(spark, index.shards)
    paths = [escape_glob(str(place)) for place in index.shards.places]
    files = spark.read.format("binaryFile").load(paths).select("content")
    return SparkPartitions.from_frame(files, _shards).cache()


def _shards(batches: Iterator[pa.RecordBatch]) -> Iterator[Shard]:
    # Copying aligns a shard, which may start at any byte of the batch.
    return (Shard(content.as_py()) for batch in batches for content in batch.column(0))
