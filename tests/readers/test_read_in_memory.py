"""Reading without Spark gives what Spark gives, and commands do so only where they may."""

import datetime
import json
import os
import subprocess
import sys
import time
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from commands import data_of
from topic_oracles import assert_same_model, plant

import sparktopic as st
from sparktopic.cli.options import CorpusOptions, SparkOptions
from sparktopic.readers import restore_columns
from sparktopic.readers.in_memory import read_in_memory

ROWS = {
    "Title": ["One", "", None, "Four"],
    "TEXT": ["a b", "c", "d", None],
    "id": ["007", "x", "y", "z"],
    "day": [datetime.date(2024, 3, day) for day in range(1, 5)],
    "tokens": [["a"], [], None, ["b", "c"]],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    table = pa.table(ROWS)
    table.drop_columns("tokens").to_pandas().to_csv(folder / "a.csv", sep=";", index=False)
    (folder / "a.jsonl").write_text('{"body": "a", "n": 1}\n{"body": "b", "n": 2.5, "m": [1]}\n')
    for name in "parts", "texts", "split/year=2024":
        (folder / name).mkdir(parents=True)
    for name in "parts/1.parquet", "parts/2.parquet", "split/year=2024/1.parquet":
        pq.write_table(table.drop_columns("id"), folder / name, row_group_size=3)
    pq.write_table(pa.table({"text": ["long " * 1000] * 1000}), folder / "packed.parquet")
    for name in "ab":
        (folder / "texts" / f"{name}.txt").write_text(f"Text {name}.\nMore.")
    return folder


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.csv", {}),
        ("a.csv", {"text_column": ["title", "text", "day"], "id_column": "day"}),
        ("a.jsonl", {}),
        ("texts", {}),
        ("parts", {"text_column": ["tokens"]}),
    ],
)
def test_the_frame_is_sparks(spark, folder, name, options):
    ours = read_in_memory(str(folder / name), 1e6, **options)
    theirs = st.read_corpus(spark, folder / name, **options)
    assert list(ours) == theirs.columns
    rows = [row.asDict() for row in theirs.collect()]
    assert sorted(pa.Table.from_pandas(ours).to_pylist(), key=str) == sorted(rows, key=str)
    assert list(restore_columns(ours.assign(new=1))) == [*restore_columns(theirs).columns, "new"]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs to change the time zone")
def test_instants_are_left_to_spark_unless_the_machine_is_on_utc(tmp_path):
    path = tmp_path / "a.parquet"
    table = pa.table({"text": ["a"], "at": pa.array([10**6], pa.timestamp("us", "UTC"))})
    pq.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    try:
        with patch.dict(os.environ, TZ="UTC0"):
            time.tzset()
            assert (
                read_in_memory(str(path), 1e6)["at"][0].isoformat() == "1970-01-01T00:00:01+00:00"
            )
        with patch.dict(os.environ, TZ="EST5"):
            time.tzset()
            assert read_in_memory(str(path), 1e6) is None
    finally:
        time.tzset()


def test_reading_and_writing_import_no_pyspark():
    code = "import sys, sparktopic.readers.in_memory, sparktopic.tables; print(*sys.modules)"
    assert "pyspark" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.parametrize(("name", "most"), [("a.csv", 20), ("packed.parquet", 1e6), ("split", 1e6)])
def test_what_is_large_or_partitioned_is_left_to_spark(folder, name, most):
    assert read_in_memory(str(folder / name), most) is None


@pytest.mark.parametrize(
    ("corpus", "cluster", "more", "variable", "in_pandas"),
    [
        ({}, {}, {}, "OTHER", True),
        ({}, {"partitions": 3}, {"local_limit": 10}, "OTHER", True),
        ({}, {"master": "local[1]"}, {}, "OTHER", False),
        ({}, {"conf": ["spark.driver.memory=4g"]}, {}, "OTHER", False),
        ({}, {}, {"local_limit": 0}, "OTHER", False),
        ({"where": "id = 'x'"}, {}, {}, "OTHER", False),
        ({"sample": 0.5}, {}, {}, "OTHER", False),
        ({}, {}, {}, "PYSPARK_GATEWAY_PORT", False),
        ({}, {}, {}, "SPARK_HOME", False),
    ],
)
def test_spark_is_used_when_anything_asks_for_it(
    spark, folder, monkeypatch, corpus, cluster, more, variable, in_pandas
):
    monkeypatch.setattr(os, "environ", {variable: "1"})
    monkeypatch.setattr(type(spark), "getActiveSession", lambda: None)
    monkeypatch.setattr(SparkOptions, "start", lambda _: spark)
    monkeypatch.setattr("sparktopic.cli.options.corpus._SMALL_BYTES", 0)
    source = CorpusOptions(str(folder / "a.csv"), **corpus)
    assert isinstance(source.load(SparkOptions(**cluster), **more), pd.DataFrame) == in_pandas
    assert not isinstance(source.load(SparkOptions(), "hdfs://name/model"), pd.DataFrame)


@pytest.mark.parametrize(("more", "in_pandas"), [({}, True), ({"partitions": 2}, False)])
def test_a_local_master_leaves_a_small_corpus_on_the_driver(spark, folder, more, in_pandas):
    documents = CorpusOptions(str(folder / "a.csv")).load(SparkOptions("local[2]", **more))
    assert isinstance(documents, pd.DataFrame) == in_pandas


def test_fit_needs_no_java_and_gives_sparks_model(spark, tmp_path):
    corpus = tmp_path / "news.csv"
    plant().frame().to_csv(corpus, index=False)
    arguments = ["fit", str(corpus), "--topics", "3", "--out"]
    done = subprocess.run(
        [sys.executable, "-m", "sparktopic", *arguments, tmp_path / "here", "--json"],
        env={"PATH": "", "SYSTEMROOT": os.environ.get("SYSTEMROOT", "")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Spark" not in done.stderr
    assert json.loads(done.stdout)["topics"] == data_of(*arguments, tmp_path / "spark")["topics"]
    assert_same_model(*(st.TopicModel.load(tmp_path / name) for name in ("here", "spark")))
