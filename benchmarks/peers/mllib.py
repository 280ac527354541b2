"""MLlib's `online` and `em` optimizers.

`LDA.fit` cannot pause, so this runs its loop through the JVM gateway: `initialize`, then `next`.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import sessions
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.clustering import LocalLDAModel
from pyspark.ml.feature import (
    CountVectorizer,
    CountVectorizerModel,
    RegexTokenizer,
    StopWordsRemover,
)
from pyspark.ml.linalg import SparseVector, VectorUDT
from pyspark.mllib.common import _java2py, _py2java
from pyspark.mllib.linalg import DenseMatrix, DenseVector
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from peers import DECAY, OFFSET, UPDATES_PER_PASS, VARIATIONAL_BETA
from peers.text import Text
from sparktopic.partitions import local_cores
from sparktopic.text.languages import default_stop_words, stem

if TYPE_CHECKING:  # They import our kernels, which a timed `transform` should not wait for.
    from corpora import Task
    from race import Clock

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
_COUNTED = {"inputCol": "tokens", "outputCol": "features"}
_WARM_UP_DOCUMENTS, _WARM_UP_STEPS = 300, 5


def train(task: Task | Text, clock: Clock, variant: str) -> None:
    spark = sessions.start_for_mllib(_CONF | {"spark.local.dir": str(Path.cwd())})
    context = spark.sparkContext
    context.setCheckpointDir(str(Path.cwd() / "checkpoints"))
    settings = _CONF | _OF_OPTIMIZER[variant] | _OF_LDA[variant]
    if isinstance(task, Text):
        tokens = Pipeline(stages=_tokenisers(task.language))
        frame = spark.read.parquet(str(task.path)).select("text")
        frame = tokens.fit(frame).transform(frame).select("tokens").cache()
        counter = CountVectorizer(minDF=task.min_df, vocabSize=task.max_vocab, **_COUNTED).fit(
            frame
        )
        documents = _cached(spark, counter.transform(frame).select("features"))
        frame.unpersist()
        # MLlib has no stemmer. For scoring, the words of one stem are added up.
        settings["words"] = stem(counter.vocabulary, task.language)
    else:
        few = task.counts.take(np.arange(len(task.counts)) < _WARM_UP_DOCUMENTS)
        warming = _cached(spark, _vectors(spark, replace(task, counts=few)))
        optimizer = _initialised(spark, warming, task, variant)
        for _ in range(_WARM_UP_STEPS):
            optimizer.next()
        documents = _cached(spark, _vectors(spark, task))

    def topic_words() -> np.ndarray:
        model = optimizer.getLDAModel(context._gateway.new_array(context._jvm.double, 0))
        return _java2py(context, model.topicsMatrix()).toArray()

    clock.start(settings)
    optimizer = _initialised(spark, documents, task, variant)
    for steps in count(1):
        optimizer.next()
        clock.step(steps * _OF_OPTIMIZER[variant].get("MiniBatchFraction", 1), topic_words)


def save_pipeline(model: Path, language: str, path: Path) -> None:
    """Save our topics as an MLlib pipeline, whose words are the commonest spellings."""
    from sparktopic import FittedTopics

    ours, spark = FittedTopics.load(model), sessions.start_for_mllib(_CONF)
    context, packages = spark.sparkContext, spark._jvm.org.apache.spark
    counts = DenseMatrix(ours.n_words, ours.k, (ours.counts + VARIATIONAL_BETA).ravel("F"))
    matrices = (_py2java(context, each) for each in (counts, DenseVector(ours.alpha)))
    inner = packages.mllib.clustering.LocalLDAModel(*matrices, VARIATIONAL_BETA, 100.0)
    lda = packages.ml.clustering.LocalLDAModel("lda", ours.n_words, inner, spark._jsparkSession)
    counter = CountVectorizerModel.from_vocabulary(ours.vocabulary, **_COUNTED)
    PipelineModel([*_tokenisers(language), counter, LocalLDAModel(lda)]).save(str(path))


def transform(pipeline: Path, corpus: Path, out: Path) -> None:
    frame = sessions.start_for_mllib(_CONF).read.parquet(str(corpus))
    found = PipelineModel.load(str(pipeline)).transform(frame)
    found.select(*frame.columns, "topicDistribution").write.parquet(str(out), "overwrite")


def _tokenisers(language: str) -> list[Any]:
    return [
        RegexTokenizer(inputCol="text", outputCol="all", pattern=r"\p{L}{2,}", gaps=False),
        StopWordsRemover(
            inputCol="all",
            outputCol="tokens",
            stopWords=default_stop_words(language),
            caseSensitive=True,
        ),
    ]


def _vectors(spark: SparkSession, task: Task) -> DataFrame:
    rows = [(SparseVector(task.n_words, ids, counts),) for ids, counts in task.rows()]
    # Many slices keep each task under Spark's limit on a message.
    slices = spark.sparkContext.parallelize(rows, 1 + len(task.counts.ids) // 1_000_000)
    return spark.createDataFrame(
        slices, StructType().add("features", VectorUDT()), verifySchema=False
    )


def _cached(spark: SparkSession, frame: DataFrame) -> Any:
    """The JVM's RDD of ids and vectors, as `LDA.fit` makes it, in one partition for each core."""
    companion = getattr(spark._jvm.org.apache.spark.ml.clustering, "LDA$")
    spread = frame.repartition(local_cores())._jdf
    documents = getattr(companion, "MODULE$").getOldDataset(spread, "features").cache()
    documents.count()
    return documents


def _initialised(spark: SparkSession, documents: Any, task: Task | Text, variant: str) -> Any:
    lda = spark._jvm.org.apache.spark.mllib.clustering.LDA()
    optimizer = lda.setK(task.k).setSeed(task.seed).setOptimizer(variant).getOptimizer()
    for target, settings in ((lda, _OF_LDA), (optimizer, _OF_OPTIMIZER)):
        for name, value in settings[variant].items():
            getattr(target, f"set{name}")(value)
    return optimizer.initialize(documents, lda)
