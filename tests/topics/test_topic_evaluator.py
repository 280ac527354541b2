import gc

import numpy as np
import pandas as pd
import pytest
from pyspark.ml import Pipeline
from pyspark.ml.feature import CountVectorizer, Normalizer, StopWordsRemover, Tokenizer
from pyspark.ml.tuning import CrossValidator, CrossValidatorModel, ParamGridBuilder
from topic_oracles import plant

import sparktopic as st
from sparktopic.topics.evaluator import METRICS

PLANTED = plant(documents=300)
FRAME = PLANTED.frame()
TRAIN, TEST = FRAME[:200], FRAME[200:]


@pytest.fixture(scope="module")
def model():
    return st.HTM(k=3).fit(TRAIN)


def test_cross_validation_of_an_mllib_pipeline_finds_the_planted_k_and_is_saved(spark, tmp_path):
    texts = [(" and the ".join(tokens),) for tokens in PLANTED.tokens]
    documents = spark.createDataFrame(texts, "text string").cache()
    lda = st.LDA(featuresCol="features", maxIter=20, seed=1)
    stages = [
        Tokenizer(inputCol="text", outputCol="tokens"),
        StopWordsRemover(inputCol="tokens", outputCol="kept"),
        CountVectorizer(inputCol="kept", outputCol="features"),
        lda,
        Normalizer(inputCol="topicDistribution", outputCol="unit"),
    ]
    CrossValidator(
        estimator=Pipeline(stages=stages),
        estimatorParamMaps=ParamGridBuilder().addGrid(lda.k, [2, 3, 12]).build(),
        evaluator=st.TopicEvaluator(seed=5),
        numFolds=2,
        parallelism=2,
        seed=0,
    ).save(str(tmp_path / "search"))
    search = CrossValidator.load(str(tmp_path / "search"))
    assert search.getEvaluator().getSeed() == 5

    best = search.fit(documents)
    assert best.bestModel.stages[3].getK() == 3
    best.save(str(tmp_path / "best"))
    loaded = CrossValidatorModel.load(str(tmp_path / "best"))
    assert loaded.avgMetrics == best.avgMetrics
    result = loaded.transform(documents)
    added = ["topicDistribution", "topic", "topicLabel", "topicProbability"]
    assert result.columns == ["text", "tokens", "kept", "features", *added, "unit"]
    expected = best.bestModel.stages[3].evaluate(result.select("features").toPandas(), seed=5)
    assert loaded.getEvaluator().evaluate(result) == pytest.approx(expected["perplexity"])
    assert st.TopicEvaluator(metricName="u_mass").evaluate(result) == expected["u_mass"]


@pytest.mark.parametrize("metric", METRICS)
def test_each_metric_is_the_models_own_and_points_the_right_way(model, metric):
    evaluator = st.TopicEvaluator(metricName=metric.upper(), seed=2, top=8, exactWindows=True)
    expected = model.evaluate(TEST, seed=2, top=8, exactWindows=True)[metric]
    assert evaluator.evaluate(model.transform(TEST)) == pytest.approx(expected)
    worse = evaluator.evaluate(st.LDA(k=12, maxIter=1, optimizer="em").fit(TRAIN).transform(TEST))
    assert (expected > worse) == evaluator.isLargerBetter()


def test_perplexity_does_not_reward_mixtures_that_saw_the_words(model):
    def fit_of_mixtures(model):
        phi = model.topicsMatrix().toArray()
        counts = PLANTED.matrix()[200:, [PLANTED.words.index(word) for word in model.vocabulary]]
        return np.sum(counts * np.log(model.infer(TEST["text"]) @ phi.T))

    few, many = (st.PLSA(k=k).fit(TRAIN) for k in (3, 30))
    assert fit_of_mixtures(many) > fit_of_mixtures(few)
    evaluate = st.TopicEvaluator().evaluate
    assert evaluate(many.transform(TEST)) > evaluate(few.transform(TEST))


def test_a_result_keeps_its_model_and_nothing_else_does(model):
    result = st.LDA(k=2, seed=9).fit(TRAIN).transform(TEST)
    model.transform(TEST)
    gc.collect()
    assert st.TopicEvaluator().evaluate(result) > 1
    result = result.copy()
    gc.collect()
    with pytest.raises(st.InputError, match="not in this process any more"):
        st.TopicEvaluator().evaluate(result)


def test_one_of_two_models_is_chosen_by_its_column(model):
    names = {"topicCol": "", "topicLabelCol": "", "topicProbabilityCol": ""}
    other = st.LDA(k=2, topicDistributionCol="other", **names).fit(TRAIN)
    result = other.transform(model.transform(TEST))
    with pytest.raises(st.InputError, match="Set topicDistributionCol"):
        st.TopicEvaluator().evaluate(result)
    found = st.TopicEvaluator(topicDistributionCol="other").evaluate(result)
    assert found == pytest.approx(other.evaluate(TEST)["perplexity"])


def test_mistakes_are_explained(model):
    with pytest.raises(st.InputError, match="one of perplexity, npmi"):
        st.TopicEvaluator(metricName="accuracy")
    with pytest.raises(st.InputError, match="Evaluate the result of model"):
        st.TopicEvaluator().evaluate(TEST)
    renamed = model.transform(TEST).rename(columns={"text": "body"})
    with pytest.raises(st.InputError, match="no longer has"):
        st.TopicEvaluator().evaluate(renamed)
    assert st.TopicEvaluator(inputCol="body").evaluate(renamed) > 1
    vectors = pd.DataFrame({"features": list(PLANTED.matrix())})
    with pytest.raises(st.InputError, match="holds count vectors"):
        st.TopicEvaluator(metricName="c_v").evaluate(st.LDA(k=3).fit(vectors).transform(vectors))
