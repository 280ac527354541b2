"""Spark on this machine's cores, and data cached on it."""

import os
from collections.abc import Sequence
from typing import TypeVar

from pyspark.sql import SparkSession

from sparktopic import session
from sparktopic.cluster import SparkPartitions
from sparktopic.partitions import Partitions, local_cores

T = TypeVar("T")


def start(conf: dict[str, str] | None = None) -> SparkSession:
    """A session with sparktopic's defaults."""
    return session.start(f"local[{local_cores()}]", conf)


def start_for_mllib(conf: dict[str, str]) -> SparkSession:
    """The same with the JVM's optimising compiler, which we do without and MLlib needs."""
    os.environ["SPARK_SUBMIT_OPTS"] = "-XX:TieredStopAtLevel=4"
    return start(conf)


def cached(spark: SparkSession, items: Sequence[T]) -> Partitions[T]:
    """`items` in the executors' cache, one partition for each core."""
    cores = local_cores()
    # A shuffle keeps the data out of the tasks, where `parallelize` would leave it.
    keyed = [(index % cores, item) for index, item in enumerate(items)]
    data = SparkPartitions(spark.sparkContext.parallelize(keyed)).shuffle(cores).cache()
    data.map(lambda _: 0).collect()
    return data
