"""`Partitions` on Spark. Every RDD and broadcast call of the package is in this file."""

from __future__ import annotations

import pickle
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import reduce
from operator import iadd, itemgetter
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark import RDD, StorageLevel, cloudpickle
from pyspark.serializers import CPickleSerializer
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sparktopic import filesystems
from sparktopic.errors import InputError, input_errors_from_executors
from sparktopic.partitions import Partitions

T = TypeVar("T")
U = TypeVar("U")

# Up to this many tasks send their sums straight to the driver, which saves a stage.
_DIRECT_TASKS = 4
# The driver's JVM holds several copies of what it collects, so larger sums come in slices.
_BYTES_AT_ONCE, _SLICE_BYTES = 160 << 20, 32 << 20
# Spreading rows in order reads them twice, which pays with this many cores for each partition.
# 2 ** _SPREAD_BITS rows stay together, so that a small table is not spread thin.
_IDLE_FACTOR, _SPREAD_BITS = 4, 8
_ROWS_PER_BATCH = 100_000
_LOST_CHECKPOINT = re.compile(r"Checkpoint block \S+ not found")


class SparkPartitions(Partitions[T]):
    """An RDD whose records are large items."""

    def __init__(self, rdd: RDD[T]) -> None:
        self._rdd = rdd

    @classmethod
    def from_frame(
        cls,
        frame: DataFrame,
        function: Callable[[Iterator[pa.RecordBatch]], Iterable[T]],
        partitions: int | None = None,
    ) -> SparkPartitions[T]:
        """Make items from each partition's Arrow batches, over `partitions` or all the cores."""
        require_classic(frame)
        context = frame.sparkSession.sparkContext

        def pickled(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for item in function(iter(batches)):
                payload = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
                yield pa.record_batch([pa.array([payload], pa.binary())], ["item"])

        with input_errors_from_executors():
            if partitions:
                frame = frame.repartition(partitions)
            elif frame.rdd.getNumPartitions() < context.defaultParallelism:
                frame = frame.repartition(context.defaultParallelism)
        # The JVM's byte arrays already are pickled records. Wrapping them saves the trip through
        # a second Python worker that `DataFrame.rdd` would make.
        items = frame.mapInArrow(pickled, "item binary")._jdf
        binary = context._jvm.org.apache.spark.sql.Encoders.BINARY()  # type: ignore[union-attr]
        return cls(RDD(getattr(items, "as")(binary).javaRDD(), context, CPickleSerializer()))

    @property
    def cores(self) -> int:
        return max(1, self._rdd.context.defaultParallelism // self.threads)

    @property
    def threads(self) -> int:
        return int(self._rdd.context.getConf().get("spark.task.cpus", "1"))

    def map_partitions(self, function: Callable[[Iterator[T]], Iterable[U]]) -> Partitions[U]:
        return SparkPartitions(self._rdd.mapPartitions(lambda items: function(iter(items))))

    def shuffle(self: SparkPartitions[tuple[int, U]], count: int) -> Partitions[U]:
        return SparkPartitions(self._rdd.partitionBy(count, int).values())

    def collect(self) -> list[T]:
        with _explained_failures():
            return self._rdd.collect()

    def stream(self) -> Iterator[T]:
        # Alone, `toLocalIterator` would compute one partition after another.
        self.cache()
        try:
            with _explained_failures():
                self._rdd._jrdd.count()
                yield from self._rdd.toLocalIterator()
        finally:
            self.release()

    def sum(self, function: Callable[[Iterator[T]], np.ndarray]) -> np.ndarray:
        shape_of_nothing = function(iter(()))
        tasks = min(self.cores, self._rdd.getNumPartitions())
        if not tasks:
            return shape_of_nothing
        rdd = self._rdd.coalesce(tasks) if tasks < self._rdd.getNumPartitions() else self._rdd
        shared = rdd.context.broadcast(cloudpickle.dumps(function))
        try:
            sums = rdd.mapPartitions(lambda items: [pickle.loads(shared.value)(iter(items))])
            room = min(_BYTES_AT_ONCE, self.result_limit / 2)
            if tasks <= _DIRECT_TASKS and tasks * shape_of_nothing.nbytes < room:
                return reduce(iadd, SparkPartitions(sums).collect())
            return _sum_by_slice(sums, tasks, shape_of_nothing)
        finally:
            shared.destroy()

    @property
    def result_limit(self) -> float:
        conf = self._rdd.context._jsc.sc().conf()
        return conf.getSizeAsBytes("spark.driver.maxResultSize", "1g") or float("inf")

    def cache(self) -> Partitions[T]:
        # In the heap, Spark keeps blocks in arrays of 1 MB, to each of which the JVM's collector
        # gives 2 MB, so a full cache overflows it. The operating system keeps files in memory.
        self._rdd.persist(StorageLevel.DISK_ONLY)
        return self

    def checkpoint(self) -> Partitions[T]:
        rdd = self._rdd
        if rdd.context.getCheckpointDir():
            rdd.persist(StorageLevel.DISK_ONLY).checkpoint()
        else:
            # Without its history a lost partition cannot be computed again, so keep two copies.
            rdd.persist(StorageLevel.DISK_ONLY_2).localCheckpoint()
        with _explained_failures():
            rdd._jrdd.count()
        # The JVM has forgotten the history. Python's RDD still holds each step's function.
        self._rdd = RDD(rdd._jrdd, rdd.context, rdd._jrdd_deserializer)
        return self

    def release(self) -> None:
        self._rdd.unpersist()
        if folder := self._rdd.getCheckpointFile():
            with suppress(OSError):
                filesystems.locate(folder).remove()


@contextmanager
def _explained_failures() -> Iterator[None]:
    try:
        with input_errors_from_executors():
            yield
    except Py4JJavaError as error:
        if not _LOST_CHECKPOINT.search(str(error)):
            raise
        raise InputError(
            "Executors were lost with both copies of the state that textbook EM carries between "
            "passes. Run it again, with the same --checkpoint if it had one. To survive such a "
            "loss, set spark.checkpoint.dir (--conf) to a folder on shared storage."
        ) from None


def _sum_by_slice(arrays: RDD[np.ndarray], tasks: int, total: np.ndarray) -> np.ndarray:
    """Add arrays on the executors, slice by slice in partition order, into one like `total`."""
    slices = max(tasks, -(-total.nbytes // _SLICE_BYTES))

    def cut(index: int, items: Iterable[np.ndarray]) -> Iterator[tuple[int, Any]]:
        for array in items:
            for key, piece in enumerate(np.array_split(array.ravel(), slices)):
                yield key, (index, piece)

    def add(pieces: Iterable[tuple[int, np.ndarray]]) -> list[np.ndarray]:
        return [reduce(np.add, (piece for _, piece in sorted(pieces, key=itemgetter(0))))]

    pieces = SparkPartitions(arrays.mapPartitionsWithIndex(cut)).shuffle(slices)
    sums, flat = pieces.map_partitions(add), np.empty(total.size, total.dtype)
    arriving = sums.collect() if total.nbytes <= _BYTES_AT_ONCE else sums.stream()
    for place, piece in zip(np.array_split(flat, slices), arriving, strict=True):
        place[:] = piece
    return flat.reshape(total.shape)


def scattered(spark: SparkSession, items: Iterable[T]) -> Partitions[T]:
    """One or more of the driver's items, kept on the executors, each in its own partition.

    Broadcasts pass through the driver's disk one by one, where `parallelize` would hold them all.
    """
    context = spark.sparkContext

    def fetching(shared: Any) -> RDD[T]:
        return context.parallelize([0], 1).map(lambda _: shared.value)

    broadcasts = [context.broadcast(item) for item in items]
    return SparkPartitions(context.union(list(map(fetching, broadcasts)))).cache()


def to_frame(spark: SparkSession, tables: Partitions[pa.Table], schema: pa.Schema) -> DataFrame:
    """The rows of Arrow tables as a DataFrame. Tables on the executors stay there."""

    def pickled(items: Iterable[pa.Table]) -> Iterator[tuple[bytes]]:
        for table in items:
            for start in range(0, len(table), _ROWS_PER_BATCH):
                rows = np.arange(start, min(start + _ROWS_PER_BATCH, len(table)))
                yield (pickle.dumps(table.take(rows)),)

    def unpickled(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for payload in batch.column(0).to_pylist():
                yield from pickle.loads(payload).to_batches()

    payloads: Any
    if isinstance(tables, SparkPartitions):
        payloads = tables._rdd.mapPartitions(pickled)
    else:
        payloads = list(pickled(tables.collect()))
    frame = spark.createDataFrame(payloads, "item binary")
    return frame.mapInArrow(unpickled, from_arrow_schema(schema))


def spread_in_order(frame: DataFrame, partitions: int | None = None) -> DataFrame:
    """The same rows in the same order, over `partitions` or, if most would be idle, the cores."""
    together = 0
    if not partitions:
        if not filesystems.has_hadoop(frame.sparkSession):
            return frame
        plan = frame._jdf.queryExecution().executedPlan()
        partitions, together = frame.sparkSession.sparkContext.defaultParallelism, _SPREAD_BITS
        # An adaptive plan has a shuffle of its own, which counting its partitions would run.
        if plan.nodeName() == "AdaptiveSparkPlan":
            return frame
        if plan.execute().getNumPartitions() * _IDLE_FACTOR > partitions:
            return frame
    place = "_" * (1 + max(map(len, frame.columns)))
    numbered = frame.withColumn(place, F.monotonically_increasing_id())
    ranged = numbered.repartitionByRange(partitions, F.shiftright(place, together))
    return ranged.sortWithinPartitions(place).drop(place)


def require_classic(frame: DataFrame) -> None:
    """Refuse a Spark Connect DataFrame, which has no RDDs or broadcasts to train with."""
    if type(frame).__module__.startswith("pyspark.sql.connect"):
        raise InputError(
            "Training, like evaluating and reporting, needs classic Spark, and this DataFrame "
            "comes from Spark Connect, which has no RDDs. Use spark-submit or a dedicated cluster, "
            "and save the model; transform works over Spark Connect."
        )
