import csv
import datetime
import json
import math

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.sql import functions as F
from pyspark.sql import types as T

from sparktopic.errors import InputError
from sparktopic.tables import check_table, files, rows, tasks, write_table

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
    monkeypatch.setattr(tasks, "_tasks_run_here", lambda frame: False)
    assert write_table(frame, tmp_path / name, False) == 3
    assert read_back(tmp_path / name) == EXPECTED


def arrow_backed(table):
    return table.to_pandas(types_mapper=pd.ArrowDtype)


AWKWARD = pa.table(
    {
        'a "b".c': [*TEXTS, "", "=1", "".join(map(chr, range(160))) + "\u2028"],
        "double": [1.0, -0.0, 1e21, 5e-324, math.inf, None],
        "float": pa.array([0.1, 3, None, -math.inf, 1e-7, 16777216], pa.float32()),
        "long": [2**63 - 1, None, -1, 0, 1, 2],
        "flag": [True, False, None] * 2,
        "day": [datetime.date(2024, 2, 29), None] * 3,
        "time": [datetime.datetime(2024, 3, 1, 10, 0, 0, n) for n in (0, 500000, 120, 1, 10, 1000)],
        "bytes": [b"\0\xff", None, b""] * 2,
        "lists": [[["a\n", None], []], None, []] * 2,
        "parts": [[{"word": '"', "weight": 1.0}, None], [{"word": None, "weight": None}], None] * 2,
        "map": pa.array([{1: "a"}, None, {2: None, 3: "\\"}] * 2, pa.map_(pa.int64(), pa.string())),
        "nothing": [None] * 6,
    }
)


@pytest.fixture(scope="module")
def awkward(spark, tmp_path_factory):
    path = tmp_path_factory.mktemp("awkward") / "in.parquet"
    pq.write_table(AWKWARD.drop_columns("nothing"), path)
    return spark.read.parquet(str(path)).withColumn("nothing", F.lit(None))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet"])
def test_pandas_and_spark_write_the_same_table(awkward, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(files, "_BATCH_BYTES", 100)
    here, there = tmp_path / f"here{suffix}", tmp_path / f"there{suffix}"
    assert write_table(arrow_backed(AWKWARD), here) == write_table(awkward, there) == 6
    read = pq.read_table if suffix == ".parquet" else type(here).read_bytes
    assert read(here) == read(there)


def test_values_are_spelt_as_sparks_own_sql_spells_them(awkward, tmp_path):
    awkward = awkward.withColumns(
        {
            "time": F.expr("timestamp_ntz'2024-03-01 10:00:00.5'"),
            "instant": F.expr("timestamp'2024-03-01 10:00:00'"),
            "decimal": F.expr("-1.50"),
            "interval": F.expr("interval '1-2' year to month"),
            "intervals": F.expr("array(interval 1 day, null)"),
        }
    )
    options, numbers = {"ignoreNullFields": "false"}, ["double", "float"]
    texts = ["long", "flag", "day", "time", "instant", "decimal", "interval"]
    oracle = awkward.select(
        F.to_json(F.struct("*"), options).alias("line"),
        F.hex("bytes").alias("bytes"),
        *(F.col(name).cast("string") for name in texts + numbers),
    ).collect()
    write_table(awkward, tmp_path / "out.jsonl")
    assert read_back(tmp_path / "out.jsonl") == [json.loads(row.line) for row in oracle]
    write_table(awkward, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        records = csv.DictReader(line.replace("\0", "") for line in file)
        for record, row in zip(records, oracle, strict=True):
            for name in [*texts, "bytes"]:
                assert record[name] == (row[name] or "")
            for name in numbers:
                assert float(record[name] or 7) == float(row[name] or 7)
                assert not record[name].lstrip("-").isdigit()
            for name in "lists", "parts", "map", "intervals":
                assert json.loads(record[name] or "null") == json.loads(row.line)[name]


@pytest.mark.parametrize(
    ("zone", "spelt"),
    [
        ("America/Lima", "1969-12-31T19:00:00.000001-05:00"),
        ("No/Where", "1970-01-01T00:00:00.000001Z"),
    ],
)
def test_an_instant_keeps_its_offset_and_its_digits(zone, spelt):
    batch = pa.record_batch([pa.array([1], pa.timestamp("us", zone))], ["at"])
    assert json.loads(rows.json_lines(batch)[0].as_py()) == {"at": spelt}


def test_a_plain_pandas_frame_goes_to_any_target(spark, mount, tmp_path):
    frame = pd.DataFrame(EXPECTED, index=[7, 7, 1]).astype({"text": "category"})
    for folder, name in (tmp_path, "a.csv"), (mount, "b.jsonl"), (mount, "c.parquet"):
        assert write_table(frame, f"{folder}/{name}") == 3
        assert read_back(tmp_path / name) == EXPECTED
    assert write_table(frame[:0], tmp_path / "empty.parquet") == 0
    assert list(pd.read_parquet(tmp_path / "empty.parquet")) == list(frame)
    with pytest.raises(InputError, match="Column 'mixed' cannot be written"):
        write_table(pd.DataFrame({"mixed": ["a", 1]}), tmp_path / "d.csv")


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
        check_table(path, False)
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
            check_table(target, True)
    with pytest.raises(InputError, match="2 columns named 'id'"):
        write_table(spark.range(1).select("id", "id"), tmp_path / "out.csv", False)


def test_a_catalog_table_is_replaced_from_itself(spark, tmp_path):
    spark.sql(f"CREATE DATABASE results LOCATION '{tmp_path.as_uri()}'")
    try:
        assert write_table(spark.range(5), "table:results.out", False) == 5
        with pytest.raises(InputError, match="add --overwrite"):
            check_table("table:results.out", False)
        assert write_table(spark.table("results.out").where("id > 2"), "table:results.out", True)
        assert sorted(row.id for row in spark.table("results.out").collect()) == [3, 4]
        assert names(tmp_path) == ["out"]
        (tmp_path / "forgotten").mkdir()
        with pytest.raises(InputError, match="forgets tables"):
            check_table("table:results.forgotten", True)
    finally:
        spark.sql("DROP DATABASE results CASCADE")
