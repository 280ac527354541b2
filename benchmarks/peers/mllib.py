"""MLlib's `online` and `em` optimizers.

`LDA.fit` cannot pause, so this runs its loop through the JVM gateway: `initialize`, then `next`.
"""

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import sessions
from corpora import Task
from pyspark.ml.linalg import SparseVector, VectorUDT
from pyspark.mllib.common import _java2py
from pyspark.sql import SparkSession
from pyspark.sql.types import StructType
from race import Clock

from peers import DECAY, OFFSET, UPDATES_PER_PASS, VARIATIONAL_BETA
from sparktopic.partitions import local_cores

_CONF = {
    "spark.driver.memory": "8g",
    "spark.driver.maxResultSize": "0",
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.kryoserializer.buffer.max": "512m",
}
# The names of setters, without "set". EM subtracts one from each prior.
_OF_OPTIMIZER = {
    "online": {
        "MiniBatchFraction": 1 / UPDATES_PER_PASS,
        "Tau0": OFFSET,
        "Kappa": DECAY,
        "OptimizeDocConcentration": True,
    },
    "em": {},
}
_OF_LDA = {
    "online": {"TopicConcentration": VARIATIONAL_BETA},
    "em": {"DocConcentration": 1.1, "TopicConcentration": 1.01},
}
_WARM_UP_DOCUMENTS, _WARM_UP_STEPS = 300, 5


def train(task: Task, clock: Clock, variant: str) -> None:
    spark = sessions.start_for_mllib(_CONF | {"spark.local.dir": str(Path.cwd())})
    context = spark.sparkContext
    context.setCheckpointDir(str(Path.cwd() / "checkpoints"))
    few = replace(task, counts=task.counts.take(np.arange(len(task.counts)) < _WARM_UP_DOCUMENTS))
    optimizer = _initialised(spark, _cached(spark, few), few, variant)
    for _ in range(_WARM_UP_STEPS):
        optimizer.next()

    def topic_words() -> np.ndarray:
        model = optimizer.getLDAModel(context._gateway.new_array(context._jvm.double, 0))
        return _java2py(context, model.topicsMatrix()).toArray()

    documents = _cached(spark, task)
    clock.start(_CONF | _OF_OPTIMIZER[variant] | _OF_LDA[variant])
    optimizer = _initialised(spark, documents, task, variant)
    for steps in count(1):
        optimizer.next()
        clock.step(steps * _OF_OPTIMIZER[variant].get("MiniBatchFraction", 1), topic_words)


def _cached(spark: SparkSession, task: Task) -> Any:
    """The JVM's RDD of ids and vectors, as `LDA.fit` makes it."""
    rows = [(SparseVector(task.n_words, ids, counts),) for ids, counts in task.rows()]
    # Many slices keep each task under Spark's limit on a message.
    slices = spark.sparkContext.parallelize(rows, 1 + len(task.counts.ids) // 1_000_000)
    schema = StructType().add("features", VectorUDT())
    frame = spark.createDataFrame(slices, schema, verifySchema=False).repartition(local_cores())
    companion = getattr(spark._jvm.org.apache.spark.ml.clustering, "LDA$")
    documents = getattr(companion, "MODULE$").getOldDataset(frame._jdf, "features").cache()
    documents.count()
    return documents


def _initialised(spark: SparkSession, documents: Any, task: Task, variant: str) -> Any:
    lda = spark._jvm.org.apache.spark.mllib.clustering.LDA()
    optimizer = lda.setK(task.k).setSeed(task.seed).setOptimizer(variant).getOptimizer()
    for target, settings in ((lda, _OF_LDA), (optimizer, _OF_OPTIMIZER)):
        for name, value in settings[variant].items():
            getattr(target, f"set{name}")(value)
    return optimizer.initialize(documents, lda)
