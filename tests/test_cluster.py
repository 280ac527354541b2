"""`Partitions` behaves alike in threads and on Spark."""

import numpy as np
import pyarrow as pa
import pytest
from py4j.protocol import Py4JJavaError

from sparktopic import cluster
from sparktopic.cluster import SparkPartitions
from sparktopic.errors import InputError
from sparktopic.partitions import LocalPartitions


@pytest.fixture(params=["threads", "spark"])
def spread(request):
    if request.param == "threads":
        return LocalPartitions
    context = request.getfixturevalue("spark").sparkContext
    return lambda items, count: SparkPartitions(context.parallelize(items, count))


def test_a_shuffle_brings_each_keys_values_together(spread):
    keyed = spread(range(10), 3).map(lambda item: (item % 2 * 2, item))
    groups = keyed.shuffle(3).map_partitions(lambda items: [sorted(items)]).collect()
    assert groups == [[0, 2, 4, 6, 8], [], [1, 3, 5, 7, 9]]


@pytest.mark.parametrize(("size", "count"), [(0, 2), (10, 1), (10, 64)])
def test_a_sum_covers_each_item_once(spread, size, count):
    total = spread(range(size), count).sum(lambda items: np.bincount([*items, 10])[:10])
    assert total.tolist() == [1] * size + [0] * (10 - size)


def test_a_tasks_input_error_reaches_the_caller_as_itself(spread):
    def refuse(item):
        raise InputError("Row 3 is wrong. Mend it.")

    with pytest.raises(InputError, match=r"^Row 3 is wrong\. Mend it\.$"):
        spread([1], 1).map(refuse).checkpoint().collect()


@pytest.mark.parametrize("shape", [(20_000, 20), (1, 2)])
def test_sums_that_would_flood_the_driver_are_added_on_executors(
    spark, small_results, monkeypatch, shape
):
    monkeypatch.setattr(SparkPartitions, "cores", 8)
    data = SparkPartitions(spark.sparkContext.parallelize(range(64), 64))
    unit = np.random.default_rng(0).integers(1 << 40, size=shape).astype(float)
    np.testing.assert_array_equal(data.sum(lambda items: unit * sum(items)), unit * 2016)


def test_only_what_fits_moves_to_the_driver(spark, small_results):
    seeds = SparkPartitions(spark.sparkContext.parallelize(range(2), 2))
    data = seeds.map(lambda seed: np.random.default_rng(seed).bytes(10 << 20))
    assert data.to_driver(20 << 20) is data
    with pytest.raises(Py4JJavaError, match="maxResultSize"):
        data.collect()
    assert isinstance(seeds.to_driver(100), LocalPartitions)


def test_tables_become_a_frame(spark, spread):
    table = pa.table({"words": [["oil"], [], ["gas", "price"]], "count": [3, 2, 1]})
    frame = cluster.to_frame(spark, spread([table[:1], table[:0], table[1:]], 2), table.schema)
    rows = frame.orderBy(frame["count"].desc()).collect()
    assert [row.asDict() for row in rows] == table.to_pylist()


def test_a_large_sum_reaches_the_driver_slice_by_slice(spark, small_results, monkeypatch):
    monkeypatch.setattr(cluster, "_BYTES_AT_ONCE", 8 << 20)
    monkeypatch.setattr(cluster, "_SLICE_BYTES", 7 << 20)
    data = SparkPartitions(spark.sparkContext.parallelize(range(4), 2))
    # 20 MB, which the driver would refuse in one piece.
    total = data.sum(lambda items: np.arange(2_500_001.0)[None] * sum(items))
    np.testing.assert_array_equal(total, np.arange(2_500_001.0)[None] * 6)
