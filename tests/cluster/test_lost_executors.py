"""Executors in processes of their own, and what losing them does.

This is the short form of scripts/check_cluster.py.
"""

import gc
import json
import sys
import weakref
from functools import partial

import driver
import numpy as np
import pytest
import standalone
import workload
from commands import data_of

from sparktopic.cluster import SparkPartitions
from sparktopic.errors import InputError
from sparktopic.spark_defaults import JVM_OPTIONS


def test_a_cluster_that_loses_an_executor_gives_the_local_result(spark, tmp_path, python):
    workload.write_inputs(tmp_path, 150)
    names = "textbook", "assign"
    steps = {
        name: {"arguments": workload.arguments(name, tmp_path, "cluster", "viewfs://test/data")}
        for name in names
    }
    # Textbook EM has the most to lose: it drops the lineage of what it carries between passes.
    steps["textbook"]["kill"] = workload.KILLS["textbook"]
    conf = {
        "spark.hadoop.fs.viewfs.mounttable.test.link./data": tmp_path.as_uri(),
        "spark.executor.extraJavaOptions": JVM_OPTIONS,
    }
    plan = {"master": "local-cluster[2,1,2048]", "conf": conf, "steps": steps}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    variables = standalone.spark_variables() | {"PYSPARK_PYTHON": sys.executable}
    python(driver.__file__, "plan.json", "results.json", **variables)
    results = json.loads((tmp_path / "results.json").read_text())

    assert [len(results[name]["killed"]) for name in names] == [1, 0]
    for name in names:
        assert "error" not in results[name]
        expected = data_of(*workload.arguments(name, tmp_path, "local"))
        workload.compare(name, tmp_path, "cluster", results[name]["data"], expected)


@pytest.fixture
def numbers(spark):
    return SparkPartitions(spark.sparkContext.parallelize(range(4), 2))


def lose_every_copy(partitions):
    partitions._rdd.unpersist(blocking=True)


def test_losing_both_copies_of_a_checkpoint_names_the_remedy(numbers):
    kept = numbers.map(abs).checkpoint()
    lose_every_copy(kept)
    with pytest.raises(InputError, match=r"both copies.*spark\.checkpoint\.dir"):
        kept.sum(lambda items: np.array([sum(items)]))


def test_a_checkpoint_folder_outlives_every_executor_and_is_tidied(spark, numbers, tmp_path):
    spark.sparkContext.setCheckpointDir(str(tmp_path))
    try:
        kept = numbers.map(abs).checkpoint()
    finally:
        spark.sparkContext._jsc.sc().setCheckpointDir(None)
    lose_every_copy(kept)
    assert kept.collect() == [0, 1, 2, 3]
    assert list(tmp_path.glob("*/rdd-*/part-*"))
    kept.release()
    assert not list(tmp_path.glob("*/rdd-*"))


def test_the_driver_does_not_keep_the_model_of_every_pass(numbers):
    model = np.ones(())
    watched = weakref.ref(model)
    kept = numbers.map(partial(np.add, model)).checkpoint()
    del model
    gc.collect()
    assert watched() is None
    assert kept.collect() == [1, 2, 3, 4]
