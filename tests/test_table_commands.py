"""Commands write the same table with Spark and without it."""

from contextlib import contextmanager
from unittest.mock import patch

import pandas as pd
import pyarrow.parquet as pq
import pytest
from commands import data_of, run
from topic_oracles import plant

from sparktopic import cluster
from sparktopic.cli.options import SparkOptions


@contextmanager
def without_spark():
    with (
        patch.object(SparkOptions, "is_wanted", return_value=False),
        patch.object(SparkOptions, "start", side_effect=AssertionError("Spark was started")),
    ):
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A corpus whose text column must be named, and a model of it."""
    folder = tmp_path_factory.mktemp("commands")
    texts = [*plant().frame()["text"], "", '=1,\n"unknown"']
    pd.DataFrame({"Story": texts, "author": "@me"}).to_csv(folder / "a.csv", index=False)
    with without_spark():
        data_of("fit", folder / "a.csv", "--text-column=story", "--topics=3", "--out", folder / "m")
    return folder


def test_transform_gives_the_same_file_in_the_same_order(spark, folder, tmp_path):
    arguments = "transform", folder / "m", folder / "a.csv", "--out"
    with without_spark():
        data_of(*arguments, tmp_path / "here.csv")
    data_of(*arguments, tmp_path / "there.csv", "--partitions", 3)
    assert (tmp_path / "here.csv").read_bytes() == (tmp_path / "there.csv").read_bytes()
    table = pd.read_csv(tmp_path / "here.csv")
    assert list(table)[:4] == ["id", "Story", "author", "topicDistribution"]
    assert table["id"].tolist() == [f"a.csv:{row + 1}" for row in range(len(table))]
    assert table["topic"].isna().tolist()[-3:] == [False, True, True]


def test_mine_gives_the_same_table(spark, folder, tmp_path):
    arguments = "mine", folder / "a.csv", "--text-column=story", "--max-sets=20", "--out"
    with without_spark():
        assert data_of(*arguments, tmp_path / "here.parquet")["word_sets"]
    data_of(*arguments, tmp_path / "there.parquet")
    assert pq.read_table(tmp_path / "here.parquet") == pq.read_table(tmp_path / "there.parquet")


def test_the_models_text_column_serves_only_where_the_choice_is_open(folder, tmp_path):
    (tmp_path / "both.csv").write_text("text,story\na,b\n")
    (tmp_path / "neither.csv").write_text("one,two\na,b\n")
    with without_spark():
        data_of("edit", folder / "m", "--rename=0=A", "--out", tmp_path / "m")
        arguments = "transform", "--out", tmp_path / "out.csv", "--overwrite", tmp_path / "m"
        assert "notes" not in data_of(*arguments, folder / "a.csv")
        (note,) = data_of(*arguments, tmp_path / "both.csv")["notes"]
        assert "column 'text', and the model was fitted on 'story'" in note
        assert "not clear which column" in run(*arguments, tmp_path / "neither.csv").output


def test_rows_are_spread_only_if_most_cores_would_be_idle(spark, monkeypatch):
    frame = spark.range(2000, numPartitions=1)
    assert cluster.spread_in_order(frame) is frame
    monkeypatch.setattr(cluster, "_IDLE_FACTOR", 2)
    rows = cluster.spread_in_order(frame).selectExpr("id", "spark_partition_id()").collect()
    assert [row[0] for row in rows] == list(range(2000))
    assert {row[1] for row in rows} == {0, 1}
