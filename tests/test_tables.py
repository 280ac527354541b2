import json

import pandas as pd
import pytest
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sparktopic import table_files
from sparktopic.errors import InputError
from sparktopic.tables import check_table, write_table

TEXTS = ['two\r\nlines, "quoted"\tand \\', " किताब 😀 ", None]
SCHEMA = (
    T.StructType()
    .add("doc.id", "long")
    .add("text", "string")
    .add("mixture", VectorUDT())
    .add("words", T.ArrayType(T.StringType()))
)
ROWS = [
    (-1, TEXTS[0], Vectors.dense(0.25, 0.75), ["a,b", '"']),
    (2, TEXTS[1], Vectors.sparse(2, {1: 1.0}), []),
    (3, TEXTS[2], None, None),
]
EXPECTED = [
    {"doc.id": -1, "text": TEXTS[0], "mixture": [0.25, 0.75], "words": ["a,b", '"']},
    {"doc.id": 2, "text": TEXTS[1], "mixture": [0.0, 1.0], "words": []},
    {"doc.id": 3, "text": None, "mixture": None, "words": None},
]


@pytest.fixture(scope="module")
def frame(spark):
    cached = spark.createDataFrame(ROWS, SCHEMA).cache()
    yield cached
    cached.unpersist()


def read_back(path):
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_bytes().splitlines()]
    if path.suffix == ".parquet":
        table = pd.read_parquet(path)
    else:
        arrays = dict.fromkeys(["mixture", "words"], lambda cell: json.loads(cell or "null"))
        table = pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",", converters=arrays)
    return json.loads(table.to_json(orient="records"))


def names(folder):
    return sorted(entry.name for entry in folder.iterdir())


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.jsonl", "out.parquet"])
def test_other_tools_read_the_rows_back_intact(frame, tmp_path, name):
    assert write_table(frame, tmp_path / name, False) == 3
    assert read_back(tmp_path / name) == EXPECTED
    assert names(tmp_path) == [name]


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_uri_gets_the_same_table(frame, mount, tmp_path, name):
    assert write_table(frame.limit(0), f"{mount}/{name}", False) == 0
    assert read_back(tmp_path / name) == []
    assert write_table(frame, f"{mount}/{name}", True) == 3
    assert read_back(tmp_path / name) == EXPECTED


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
def test_rows_stream_through_the_driver_when_tasks_run_elsewhere(
    frame, tmp_path, monkeypatch, name
):
    monkeypatch.setattr(table_files, "_tasks_run_here", lambda frame: False)
    assert write_table(frame, tmp_path / name, False) == 3
    assert read_back(tmp_path / name) == EXPECTED


def test_formulas_are_defused_and_numbers_are_not(spark, tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=A1", "-1\n=A1"]
    harmless = ["-3", "+0.5", "-1e-3", "a=b", "\tindented"]
    cells = F.explode(F.array(*map(F.lit, [*formulas, *harmless, None])))
    write_table(spark.range(1).select(cells.alias("=name")), tmp_path / "out.csv", False)
    read = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)["'=name"]
    assert list(read) == [*(f"'{text}" for text in formulas), *harmless, ""]


def test_an_empty_table_keeps_its_columns(frame, tmp_path):
    for name, read in [("out.csv", pd.read_csv), ("out.parquet", pd.read_parquet)]:
        assert write_table(frame.limit(0), tmp_path / name, False) == 0
        assert list(read(tmp_path / name).columns) == frame.columns


def test_the_input_may_be_the_output(spark, tmp_path):
    path = tmp_path / "out.parquet"
    write_table(spark.range(5), path, False)
    with pytest.raises(InputError, match="add --overwrite"):
        check_table(spark, path, False)
    assert write_table(spark.read.parquet(str(path)).where("id > 2"), path, True) == 2
    assert sorted(pd.read_parquet(path)["id"]) == [3, 4]


def test_a_failing_task_keeps_the_old_file(spark, tmp_path):
    def fail(batches):
        yield next(batches)
        raise InputError("Row 7 is bad.")

    (tmp_path / "out.csv").write_text("old")
    with pytest.raises(InputError, match=r"^Row 7 is bad\.$"):
        write_table(spark.range(9).mapInArrow(fail, "id long"), tmp_path / "out.csv", True)
    assert names(tmp_path) == ["out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"


def test_impossible_targets_are_refused_before_the_job(spark, tmp_path):
    (tmp_path / "folder.csv").mkdir()
    (tmp_path / "folder.parquet").mkdir()
    (tmp_path / "folder.parquet" / "notes.txt").touch()
    spark.range(1).createOrReplaceTempView("a_view")
    for target, message in [
        (tmp_path / "out.xlsx", r"End it with \.csv"),
        (tmp_path / "folder.csv", "is a folder"),
        (tmp_path / "folder.parquet", "is a folder"),
        (tmp_path / "folder.parquet" / "notes.txt" / "out.csv", "Cannot write"),
        ("table:two words", "not a table name"),
        ("table:no_such_database.out", "no_such_database"),
        ("table:a_view", "is a view"),
    ]:
        with pytest.raises(InputError, match=message):
            check_table(spark, target, True)
    with pytest.raises(InputError, match="2 columns named 'id'"):
        write_table(spark.range(1).select("id", "id"), tmp_path / "out.csv", False)


def test_a_catalog_table_is_replaced_from_itself(spark, tmp_path):
    spark.sql(f"CREATE DATABASE results LOCATION '{tmp_path.as_uri()}'")
    try:
        assert write_table(spark.range(5), "table:results.out", False) == 5
        with pytest.raises(InputError, match="add --overwrite"):
            check_table(spark, "table:results.out", False)
        assert write_table(spark.table("results.out").where("id > 2"), "table:results.out", True)
        assert sorted(row.id for row in spark.table("results.out").collect()) == [3, 4]
        assert names(tmp_path) == ["out"]
        (tmp_path / "forgotten").mkdir()
        with pytest.raises(InputError, match="forgets tables"):
            check_table(spark, "table:results.forgotten", True)
    finally:
        spark.sql("DROP DATABASE results CASCADE")
