import numpy as np
import pandas as pd
import pytest
from pyspark.ml import PipelineModel

import sparktopic as st

TEXTS = ["A superb goal, a superb win :-)", "The strike was not good", "the", None]


@pytest.fixture
def stage(spaces, lexicon):
    return st.Valence(spaces, lexicon, fusion="weighted", explain=2)


def test_spark_pandas_and_the_plain_class_agree(spark, stage, scorer):
    expected = scorer.using(fusion="weighted").score(TEXTS)
    frame = spark.createDataFrame(list(enumerate(TEXTS)), "id int, text string").repartition(2)
    rows = sorted(stage.transform(frame).collect())
    assert [row.valence for row in rows] == [*expected[:2], None, None]
    assert [[each.word for each in row.valenceWords] for row in rows] == [
        ["superb", "win"],
        ["good", "not"],
        [],
        [],
    ]
    local = stage.transform(pd.DataFrame({"text": TEXTS}))
    np.testing.assert_array_equal(local["valence"], expected)
    explained = stage.scorer.explain(TEXTS[0]).query("word == 'superb'")["contribution"]
    assert local["valenceWords"][0][0]["contribution"] == pytest.approx(explained.sum())


def test_a_column_of_tokens(spark, scorer):
    frame = spark.createDataFrame([(["not", "good"],)], "tokens array<string>")
    scored = st.Valence(scorer, inputCol="tokens").transform(frame)
    assert scored.columns == ["tokens", "valence"]
    assert scored.first().valence == scorer.score(["not good"])[0]


def test_a_saved_pipeline_needs_neither_spaces_nor_lexicon(spark, stage, tmp_path):
    PipelineModel([stage]).save(str(tmp_path / "pipeline"))
    loaded = PipelineModel.load(str(tmp_path / "pipeline")).stages[0]
    assert loaded.getExplain() == 2
    texts = [*TEXTS, "fed up with the missile strike"]
    np.testing.assert_array_equal(loaded.scorer.score(texts), stage.scorer.score(texts))


def test_mistakes_are_refused_before_a_job(stage):
    with pytest.raises(st.InputError, match="already has a column 'valence'"):
        stage.transform(pd.DataFrame({"text": ["good"], "valence": [1]}))
    with pytest.raises(st.InputError, match="linear, weighted or max"):
        stage.setFusion("mean")
    with pytest.raises(st.InputError, match="explain"):
        stage.setExplain(-1).transform(pd.DataFrame({"text": ["good"]}))
