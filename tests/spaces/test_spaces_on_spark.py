"""Training in Spark tasks, scoring DataFrames of pairs, and the commands."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import data_of, run
from planted_senses import SMALL, WORDS, documents, rated_pairs, separation
from pyspark.ml import PipelineModel

import sparktopic as st
from sparktopic.cluster import SparkPartitions

PAPER = Path(__file__).parents[2] / "conf" / "paper-christopoulou.toml"


def test_spark_tasks_train_the_same_sub_corpora_largest_first(spark, spaces, monkeypatch):
    streamed, stream = [], SparkPartitions.stream

    def watched(self):
        streamed.append(list(stream(self)))
        return iter(streamed[-1])

    monkeypatch.setattr(SparkPartitions, "stream", watched)
    cached = set(spark.sparkContext._jsc.getPersistentRDDs())
    estimator = st.TopicWord2Vec(topicModel=spaces.group(3).model, localLimit=0, **SMALL)
    found = estimator.fit(spark.createDataFrame(documents())).fitted

    assert found.vocabulary == spaces.vocabulary
    assert found.counts.tolist() == spaces.counts.tolist()
    for topic in range(3):
        assert found.group()[topic].counts.tolist() == spaces.group(3)[topic].counts.tolist()
    assert separation(found) > 0.5
    sizes = [space.counts.sum() for _, space, _ in streamed[-1]]
    assert sizes == sorted(sizes, reverse=True) and len(sizes) == 3
    assert set(spark.sparkContext._jsc.getPersistentRDDs()) <= cached


@pytest.mark.parametrize(("metric", "width"), [("blend", 4), ("avgsimc", 3), ("global", 2)])
def test_dataframes_of_pairs_score_as_single_pairs_do(spark, spaces_model, metric, width):
    pairs = rated_pairs(12).drop(columns="score").iloc[:, :width]
    pairs.loc[0, "word1"] = "unicorn"
    model = spaces_model.copy().setMetric(metric)
    expected = [model.similarity(*row) for row in pairs.to_numpy()]
    scored = model.transform(spark.createDataFrame(pairs))
    assert scored.columns == [*pairs.columns, "similarity"]
    assert [row.similarity for row in scored.collect()] == pytest.approx(expected, abs=1e-6)
    assert expected[0] is None
    in_pandas = model.transform(pairs)
    assert list(in_pandas.columns) == scored.columns
    np.testing.assert_allclose(in_pandas["similarity"], np.array(expected, float), atol=1e-6)


def test_transform_explains_mistakes_at_once(spark, spaces_model):
    pairs = spark.createDataFrame([("river", "boat", 1)], "word1 string, word2 string, n int")
    for params, message in (
        ({"metric": "avgsimc"}, "context"),
        ({"similarityCol": "n"}, "would overwrite"),
        ({"context1Col": "sentence"}, "no single column 'sentence'"),
    ):
        with pytest.raises(st.InputError, match=message):
            spaces_model.copy().setParams(**params).transform(pairs)


def test_the_model_is_a_pipeline_stage_on_any_file_system(spark, spaces_model, mount):
    PipelineModel([spaces_model.copy().setMetric("maxsim")]).save(f"{mount}/pipeline")
    (loaded,) = PipelineModel.load(f"{mount}/pipeline").stages
    expected = spaces_model.similarity("river", "bank", metric="maxsim")
    assert loaded.similarity("river", "bank") == expected


def test_saved_spaces_are_mapped_and_answer_without_spark_or_gensim(spaces, spaces_path):
    for loaded in (
        st.FittedSpaces.load(spaces_path),
        st.TopicWord2VecModel.load(spaces_path).fitted,
    ):
        assert isinstance(loaded.group().vectors.base, np.memmap)
    script = (
        "import sys; from sparktopic.cli import app\n"
        "app(sys.argv[1:], standalone_mode=False)\n"
        "assert not {'pyspark', 'gensim'} & set(sys.modules)"
    )
    arguments = ["similarity", spaces_path, "bank", "shore", "--context", "A boat.", "--json"]
    printed = subprocess.check_output([sys.executable, "-c", script, *arguments])
    expected = spaces.similarity("bank", "shore", "A boat.")
    assert json.loads(printed)["similarity"] == pytest.approx(expected)


def test_embed_follows_the_papers_settings_or_a_fitted_model(spark, tmp_path):
    corpus, out = tmp_path / "corpus.csv", tmp_path / "spaces"
    documents().to_csv(corpus, index=False)
    options = ["embed", corpus, "--out", out, "--dimensions", 24, "--settings", PAPER]
    data = data_of(*options, "--topics", "2,3")
    assert [topic["k"] for topic in data["topics"]] == [2, 2, 3, 3, 3]
    assert (data["documents"], data["dimensions"]) == (240, 24)
    assert not st.FittedSpaces.load(out).aligned
    assert "--overwrite" in run(*options).stderr

    model = st.HTM(k=3).fit(documents())
    model.save(tmp_path / "model")
    data = data_of(*options, "--model", tmp_path / "model", "--overwrite")
    assert [topic["label"] for topic in data["topics"]] == model.fitted.labels


def test_similarity_of_a_file_of_pairs(spark, spaces, spaces_path, tmp_path):
    pairs = pd.DataFrame({"word1": ["river", "river"], "word2": ["boat", "unicorn"]})
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    (tmp_path / "folder").mkdir()
    pairs.to_parquet(tmp_path / "folder" / "part.parquet")
    expected = pytest.approx([spaces.similarity("river", "boat"), None])
    printed = data_of("similarity", spaces_path, "--pairs", tmp_path / "pairs.csv")["pairs"]
    assert [pair["similarity"] for pair in printed] == expected
    for source in ("pairs.csv", "folder"):
        out = tmp_path / f"{source}.jsonl"
        data_of("similarity", spaces_path, "--pairs", tmp_path / source, "--out", out)
        rows = sorted(map(json.loads, out.read_text().splitlines()), key=lambda row: row["word2"])
        assert [row["similarity"] for row in rows] == expected
        assert list(rows[0]) == ["word1", "word2", "similarity"]


def test_commands_about_words(spaces, spaces_path, tmp_path):
    assert data_of("similarity", spaces_path, "river", "unicorn")["similarity"] is None
    assert "'unicorn' has no vector" in run("similarity", spaces_path, "river", "unicorn").stdout
    assert data_of("neighbors", spaces_path, "bank")["senses"] == spaces.senses("bank")
    shown = run("neighbours", spaces_path, "bank", "--context", "An otter in the stream.").stdout
    assert set(shown.split()) & set(WORDS["river"]) and not set(shown.split()) & set(WORDS["money"])

    rated = tmp_path / "rated.csv"
    rated_pairs().drop(columns=["context1", "context2"]).to_csv(rated, index=False)
    scores = data_of("evaluate", "similarity", spaces_path, rated, "--topics", 3)
    assert scores["coverage"] == 1 and scores["metrics"]["blend"]["spearman"] > 0.6
    lr = data_of("similarity", spaces_path, "river", "boat", "--metric", "lr", "--rated", rated)
    assert 6 < lr["similarity"] < 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["similarity", "river"], "two words"),
        (["similarity", "river", "boat", "--metric", "best"], "not known"),
        (["similarity", "--pairs", "table:pairs"], "--out"),
        (["neighbours", "unicorn"], "has no vector"),
        (["embed", "--out", "unused", "--topics", "ten"], "whole numbers"),
    ],
)
def test_a_mistake_exits_with_a_short_message(spaces_path, arguments, message):
    result = run(arguments[0], spaces_path, *arguments[1:])
    assert result.exit_code == 2 and message in result.stderr
