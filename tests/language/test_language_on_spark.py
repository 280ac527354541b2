"""The distributed paths, and the commands that take a corpus."""

import pandas as pd
import pytest
from commands import data_of
from language_texts import TOPICS, as_prose, frame_of, planted
from pyspark.ml import PipelineModel

import sparktopic as st


@pytest.fixture(scope="module")
def prose(planted_documents):
    return frame_of(list(map(as_prose, planted_documents)))


@pytest.fixture(scope="module")
def corpus_file(prose, tmp_path_factory):
    path = tmp_path_factory.mktemp("language") / "corpus.csv"
    prose.to_csv(path, index_label="id")
    return path


def test_executors_count_and_score_as_the_driver_does(spark, prose):
    settings = {"models": ["bigram+cache"], "language": "none", "maxRules": 500}
    expected = st.evaluate_language(prose, **settings)
    found = st.evaluate_language(spark.createDataFrame(prose), localLimit=0, **settings)
    assert found["perplexity"] == pytest.approx(expected["perplexity"], rel=1e-6)
    assert found["scored_words"] == expected["scored_words"]


def test_fit_then_score_a_corpus(spark, prose, corpus_file, tmp_path):
    lm, out = tmp_path / "lm", tmp_path / "scores.csv"
    options = ["--topics", TOPICS, "--language", "none"]
    fitted = data_of("language", "fit", corpus_file, "--out", lm, *options)
    assert (fitted["model"], fitted["documents"]) == ("htm", 400)
    assert data_of("language", "score", lm, corpus_file, "--out", out)["documents"] == 400
    expected = st.LanguageModel(k=TOPICS, language="none").fit(prose).score(prose["text"])
    found = pd.read_csv(out).sort_values("id", ignore_index=True)[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-6)


def test_a_pipeline_saves_the_model_and_scores_nulls(spark, language_model, tmp_path):
    model, document = language_model("htm"), planted(1, seed=12)[0]
    PipelineModel([model]).save(str(tmp_path / "pipeline"))
    frame = spark.createDataFrame([(document,), (None,)], "text array<array<string>>")
    rows = PipelineModel.load(str(tmp_path / "pipeline")).transform(frame).collect()
    assert rows[0].perplexity == pytest.approx(model.score([document])["perplexity"][0])
    assert (rows[1].perplexity, rows[1].scoredWords) == (None, 0)


def test_evaluate_prints_the_table_and_draws_the_set_sizes(spark, corpus_file, tmp_path):
    options = ["--topics", TOPICS, "--language", "none", "--max-iter", 2]
    chart = tmp_path / "sizes.svg"
    found = data_of("evaluate", "language", corpus_file, "--plot", chart, *options)
    assert list(found["perplexity"]) == [
        *("unigram", "plsa", "bigram", "aplm", "bowp", "satm", "htm"),
        *("bigram+cache", "htm+cache"),
    ]
    assert found["training_documents"] + found["test_documents"] == 400
    assert found["by_size"]["size"] == [2, 3, 4, 5, 6]
    assert "most words in a set" in chart.read_text()
