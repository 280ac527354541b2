"""Spark DataFrames give what pandas ones give, wherever the steps run."""

import numpy as np
import pandas as pd
import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import CountVectorizer, Tokenizer
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import functions as F
from topic_oracles import assert_same_model, plant

import sparktopic as st
from sparktopic.topics import exploration

PLANTED = plant()
TEXTS = [*PLANTED.texts, "the of and", "!!!", "", None]
LOCAL = pd.DataFrame({"text": TEXTS})


@pytest.fixture(scope="module")
def documents(spark):
    rows = sorted(enumerate(TEXTS), key=lambda row: row[1] or "")
    frame = spark.createDataFrame(rows, "id int, text string").cache()
    yield frame
    frame.unpersist()


@pytest.fixture(scope="module")
def model():
    return st.HTM(k=3).fit(LOCAL)


def mixtures(frame):
    return np.array([row.topicDistribution.toArray() for row in frame.orderBy("id").collect()])


@pytest.mark.parametrize("estimator", [st.PLSA, st.LDA, st.SATM, st.HTM])
def test_spark_fits_and_transforms_like_pandas(documents, estimator):
    model = estimator(k=3).fit(documents)
    assert_same_model(model, estimator(k=3).fit(LOCAL))
    rows = sorted(model.transform(documents).collect())
    np.testing.assert_array_equal([row.topicDistribution for row in rows], model.infer(TEXTS))
    assert [row.topicLabel for row in rows[:-4]] == model.transform(LOCAL[:-4]).topicLabel.tolist()
    assert [row[3:] for row in rows[-4:]] == [(None, None, None)] * 4


@pytest.mark.parametrize(
    ("estimator", "params", "sampled"),
    [
        (st.HTM, {"partitions": 2}, True),
        (st.HTM, {"partitions": 2, "optimizer": "em", "maxIter": 2}, False),
        (st.LDA, {"partitions": 64}, False),
    ],
)
def test_executors_find_the_drivers_topics_and_leave_nothing_cached(
    spark, documents, monkeypatch, estimator, params, sampled
):
    if sampled:
        monkeypatch.setattr(exploration, "SAMPLE_NONZEROS", 1500)
    stage = estimator(k=3, maxIter=1, seed=7).setParams(**params)
    documents.count()
    cached = spark.sparkContext._jsc.getPersistentRDDs
    before = set(cached())
    assert_same_model(stage.fit(LOCAL), stage.setLocalLimit(0).fit(documents))
    assert set(cached()) <= before


def test_mixtures_and_scores_do_not_depend_on_partitions(documents, model):
    for count in (1, 7):
        found = mixtures(model.transform(documents.repartition(count)))
        np.testing.assert_array_equal(found, model.infer(TEXTS))
    on_spark, local = model.evaluate(documents), model.evaluate(LOCAL)
    assert on_spark == local | {"perplexity": pytest.approx(local["perplexity"])}


def test_transform_keeps_odd_names_and_metadata(documents, model):
    frame = documents.select(
        F.col("id").alias("id", metadata={"unit": "row"}),
        F.col("text").alias("mail.`body`"),
        F.lit(1).alias("_"),
        F.lit(2).alias("_"),
    )
    out = model.transform(frame, {model.inputCol: "mail.`body`", model.topicCol: "main.topic"})
    assert out.schema.fields[:4] == frame.schema.fields
    assert out.columns[4:] == ["topicDistribution", "main.topic", "topicLabel", "topicProbability"]
    assert out.schema["topicDistribution"].dataType == VectorUDT()
    np.testing.assert_array_equal(mixtures(out), model.infer(TEXTS))


def test_an_empty_frame_transforms_but_does_not_fit(documents, model):
    assert model.transform(documents.limit(0)).collect() == []
    with pytest.raises(st.InputError, match="corpus is empty"):
        st.LDA().fit(documents.limit(0))


def test_a_column_that_is_not_text_is_refused_at_once(documents, model):
    with pytest.raises(st.InputError, match="not text"):
        st.LDA(inputCol="id").fit(documents)
    with pytest.raises(st.InputError, match="not text"):
        model.transform(documents, {model.inputCol: "id"})


def test_sentences_of_tokens_fit_like_their_text(spark, model):
    rows = list(enumerate([*PLANTED.sentences, [], [[]], None, [None]]))
    frame = spark.createDataFrame(rows, "id int, text array<array<string>>")
    assert_same_model(st.HTM(k=3).fit(frame), model)
    np.testing.assert_array_equal(mixtures(model.transform(frame)), model.infer(TEXTS))


def test_transform_also_works_on_a_spark_without_arrow_udfs(spark, documents, model, monkeypatch):
    monkeypatch.delattr(F, "arrow_udf", raising=False)
    np.testing.assert_array_equal(mixtures(model.transform(documents)), model.infer(TEXTS))
    vectors = [Vectors.sparse(70, {3: 2.0}), None, Vectors.dense(range(70))]
    frame = spark.createDataFrame(list(enumerate(vectors)), ["id", "features"])
    np.testing.assert_array_equal(mixtures(model.transform(frame)), model.infer(vectors))


def test_a_pipeline_on_count_vectors_saves_and_loads(spark, tmp_path):
    rows = list(enumerate(map(" ".join, PLANTED.tokens)))
    frame = spark.createDataFrame(rows, "id int, text string")
    stages = [
        Tokenizer(inputCol="text", outputCol="tokens"),
        CountVectorizer(inputCol="tokens", outputCol="counts"),
        st.LDA(k=3, featuresCol="counts"),
    ]
    Pipeline(stages=stages).save(str(tmp_path / "pipeline"))
    fitted = Pipeline.load(str(tmp_path / "pipeline")).fit(frame)
    fitted.save(str(tmp_path / "model"))
    theta = mixtures(PipelineModel.load(str(tmp_path / "model")).transform(frame))
    columns = [PLANTED.words.index(word) for word in fitted.stages[1].vocabulary]
    local = pd.DataFrame({"counts": list(PLANTED.matrix()[:, columns])})
    np.testing.assert_array_equal(theta, stages[-1].fit(local).infer(local.counts))


def test_describe_topics_has_mllibs_columns_and_the_words(spark, model):
    described, phi = model.describeTopics(4), model.topicsMatrix().toArray()
    assert described.columns == ["topic", "termIndices", "termWeights", "words"]
    for row, words in zip(described.collect(), model.topics(4).words, strict=True):
        assert row.termWeights == sorted(phi[:, row.topic], reverse=True)[:4]
        assert row.words == [model.vocabulary[word] for word in row.termIndices] == words


def test_a_model_too_large_for_the_driver_is_refused_before_training(documents, small_results):
    frame = documents.select(F.array_repeat(F.lit(1.0), 3000).alias("features")).limit(2)
    with pytest.raises(st.InputError, match=r"spark\.driver\.maxResultSize"):
        st.LDA(k=1000, localLimit=0).fit(frame)


def test_the_miner_gives_spark_frames_like_pandas_ones(documents):
    miner = st.WordSetMiner(maxSize=2, minSupport=20)
    on_spark, local = miner.fit(documents), miner.fit(LOCAL)
    assert [row.words for row in on_spark.sets.collect()] == local.sets.words.map(list).tolist()
    held = [row.wordSets for row in sorted(on_spark.transform(documents).collect())]
    assert held == [list(map(list, row)) for row in local.transform(LOCAL).wordSets]
    every = miner.frequentSets(LOCAL)
    found = miner.setLocalLimit(0).frequentSets(documents).collect()
    assert sorted(row[:2] for row in found) == sorted(
        zip(every.words.map(list), every["count"], strict=True)
    )
