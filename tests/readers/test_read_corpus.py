import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import functions as F

from sparktopic.errors import InputError, input_errors_from_executors
from sparktopic.readers import read_corpus, read_table, restore_columns
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.local import LocalStore
from sparktopic.readers.parsing import parse_store
from sparktopic.readers.schema import RECORD_ID


@pytest.fixture
def parquet(write):
    def parquet(name, **columns):
        path = write(name, b"")
        pq.write_table(pa.table(columns), path)
        return path

    return parquet


@pytest.fixture
def view(spark):
    """A source made from a SQL query."""

    def view(query):
        spark.sql(query).createOrReplaceTempView("reader_input")
        return "table:reader_input"

    return view


def rows(frame):
    return [tuple(row) for row in frame.collect()]


def test_csv_files_are_united_by_column_name_with_no_job(spark, write, tmp_path):
    write("a.csv", 'Text,a.b\n"one\ntwo, ""hello""",007\n,008\n')
    write("b.csv", "extra;text\nx;three\n")
    tracker = spark.sparkContext.statusTracker()
    jobs = set(tracker.getJobIdsForGroup())
    corpus = read_corpus(spark, tmp_path)
    assert set(tracker.getJobIdsForGroup()) <= jobs
    assert corpus.columns == ["id", "text", "a.b", "extra"]
    assert rows(corpus) == [
        ("a.csv:1", 'one\ntwo, "hello"', "007", None),
        ("a.csv:2", None, "008", None),
        ("b.csv:1", "three", None, "x"),
    ]
    assert read_table(spark, tmp_path.as_uri()).columns == ["Text", "a.b", "extra"]


def test_json_tokens_keep_their_type_and_beir_ids_are_found(spark, write):
    corpus = read_corpus(spark, write("a.jsonl", '{"_id": "d1", "tokens": [["a", "b"], []]}'))
    assert corpus.schema["text"].dataType.simpleString() == "array<array<string>>"
    assert rows(corpus.select("id", "text")) == [("d1", [["a", "b"], []])]


@pytest.mark.parametrize("spread", [False, True])
def test_a_dump_becomes_prose_in_one_task_or_many(spark, write, monkeypatch, spread):
    page = "<page><title>T</title><id>{}</id><revision><text>[[a|b]]</text></revision></page>"
    path = write("dump.xml", f"<mediawiki>{page.format(1)}{page.format(2)}</mediawiki>")
    if spread:
        monkeypatch.setattr("sparktopic.readers.parsing._REFINE_BYTES", 100)
    assert sorted(rows(read_corpus(spark, path))) == [("1", "b", "T"), ("2", "b", "T")]


@pytest.mark.parametrize("on_driver", [0, 1 << 20])
def test_a_large_file_is_read_in_pieces_with_the_same_ids(
    spark, write, records, monkeypatch, on_driver
):
    monkeypatch.setattr("sparktopic.readers.local._COUNT_BYTES", on_driver)
    monkeypatch.setattr("sparktopic.readers.parsing._CHECK_BYTES", 0)
    monkeypatch.setattr("sparktopic.readers.parsing._SURVEY_BYTES", 0)
    lines = [json.dumps({"text": "é" * length}) for length in (1, 0, 40, 2, 3)]
    path = write("a.jsonl", "\r\n".join(lines) + '\n\n{"text": "z", "late": 1}')
    frame = parse_store(LocalStore(spark, str(path), piece_bytes=120), FORMATS["jsonl"], "utf-8")
    found = frame.select(RECORD_ID, "text", "late", F.spark_partition_id()).collect()
    assert [tuple(row[:3]) for row in found] == [
        (name, record["text"], record.get("late")) for name, record in records(path).items()
    ]
    assert len({row[3] for row in found}) > 1


def test_a_fault_met_by_an_executor_names_its_file_and_line(spark, write):
    path = write("a.csv", "id,text\n" + "1,some words\n" * 100_000 + "2,a,b\n")
    corpus = read_corpus(spark, path)
    with pytest.raises(InputError, match=r"'a\.csv', line 100002"), input_errors_from_executors():
        corpus.count()


def test_parquet_is_a_pruned_scan_with_ids_by_file_and_row(spark, parquet, tmp_path, capsys):
    parquet("in [1]+/a b.parquet", text=["x", "y"], unused=[1, 2])
    parquet("in [1]+/sub/c.parquet", text=["z"], late=["l"])
    corpus = read_corpus(spark, tmp_path / "in [1]+")
    assert set(corpus.columns) == {"id", "text", "unused", "late"}
    assert dict(rows(corpus.select("id", "text"))) == {
        "a b.parquet:1": "x",
        "a b.parquet:2": "y",
        "sub/c.parquet:1": "z",
    }
    corpus.select("text").explain()
    scanned = capsys.readouterr().out.partition("ReadSchema: ")[2]
    assert scanned.startswith("struct<text:string")
    assert "unused" not in scanned


@pytest.mark.parametrize("pattern", ["", "year=*/*.parquet"])
def test_parquet_partition_columns_are_kept(spark, parquet, tmp_path, pattern):
    parquet("year=2020/a.parquet", id=[7], text=["x"])
    assert rows(read_corpus(spark, tmp_path / pattern)) == [(7, "x", 2020)]


def test_other_spark_formats_are_read(spark, tmp_path):
    spark.sql("SELECT 'a' AS id, 'x' AS text").write.orc(str(tmp_path / "out"))
    assert rows(read_corpus(spark, tmp_path / "out", format="orc")) == [("a", "x")]


def test_columns_that_lose_their_role_are_kept_and_restored(spark, view):
    source = view("SELECT 1 AS ID, 'old' AS text, 'k' AS key, 'T' AS title, 'B' AS body")
    corpus = read_corpus(
        spark, source, text_column=["title", "BODY"], id_column="key", where="text = 'old'"
    )
    assert corpus.columns == ["id", "text", "original_ID", "original_text", "key", "title", "body"]
    assert rows(corpus) == [("k", "T\n\nB", 1, "old", "k", "T", "B")]
    restored = restore_columns(corpus.withColumn("topic", F.lit(3)))
    assert restored.columns == ["ID", "text", "key", "title", "body", "topic"]
    assert rows(restored) == [(1, "old", "k", "T", "B", 3)]
    assert not any(field.metadata for field in restored.schema)


def test_table_rows_without_an_id_get_distinct_stable_ones(spark, view):
    query = "SELECT /*+ REPARTITION({}) */ * FROM VALUES ('a'), ('a'), ('b') AS t(body)"
    one, three = (read_corpus(spark, view(query.format(parts))) for parts in (1, 3))
    found = dict(rows(restore_columns(one)))
    assert sorted(found.values()) == ["a", "a", "b"]
    assert dict(rows(restore_columns(three))) == found


def test_a_sample_depends_on_content_and_seed_only(spark, view):
    def sample(numbers, seed):
        source = view(f"SELECT concat('doc ', id) AS text FROM range({numbers})")
        corpus = read_corpus(spark, source, sample=0.25, seed=seed)
        return set(rows(corpus.select("text")))

    chosen = sample("0, 2000, 1, 1", seed=0)
    assert 430 < len(chosen) < 570
    assert sample("1999, -1, -1, 3", seed=0) == chosen
    assert len(sample("0, 2000, 1, 1", seed=1) & chosen) < 200


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "not clear which column holds the text. The columns are 'n', 'a', 'b', 'words'"),
        ({"text_column": "c"}, "no column 'c'. The columns are 'n', 'a', 'b'.*--text-column"),
        ({"text_column": "a", "id_column": "c"}, "no column 'c'.*--id-column"),
        ({"text_column": "n"}, "'n' holds bigint, not text"),
        ({"text_column": ["a", "words"]}, "cannot be joined"),
        ({"text_column": "a", "where": "c = 1"}, "--where 'c = 1'.*`c`.*The columns are"),
        ({"text_column": "a", "where": "a = = 1"}, "--where 'a = = 1': Syntax error"),
        ({"sample": 10}, "--sample is a fraction"),
        ({"encoding": "klingon"}, "no text encoding named 'klingon'"),
        ({"format": "klingon"}, "choose a --format among files, lines, csv"),
    ],
)
def test_a_bad_option_is_explained(spark, write, options, message):
    path = write("a.jsonl", '{"n": 1, "a": "x", "b": "y", "words": ["z"]}')
    with pytest.raises(InputError, match=message):
        read_corpus(spark, path, **options)


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({}, "missing.csv", "No file or folder matches"),
        ({"a.txt": "x"}, "*.csv", "No file or folder matches"),
        ({"_SUCCESS": ""}, "", "is empty"),
        ({"a.csv": ""}, "a.csv", "is empty"),
        ({"a.csv": "id,text\n"}, "a.csv", "holds no records"),
        ({"a.csv": "Oil prices rose\nWheat fell\n"}, "a.csv", "csv-no-header"),
        ({"a.parquet": "not parquet at all"}, "a.parquet", "whole parquet files"),
        ({"a.parquet": "x", "_b.parquet": "x"}, "", "Spark cannot read '_b.parquet'"),
        ({"a.parquet": "x", "_delta_log/0.json": "{}"}, "", "package that provides delta"),
        ({"t/a.parquet": "x", "t/_delta_log/0.json": "{}"}, "*/*.parquet", "deleted rows"),
    ],
)
def test_a_bad_source_is_explained(spark, write, tmp_path, files, source, message):
    for name, content in files.items():
        write(name, content)
    with pytest.raises(InputError, match=message):
        read_corpus(spark, tmp_path / source)


def test_a_missing_table_is_explained(spark):
    with pytest.raises(InputError, match="cannot read table 'nowhere'"):
        read_corpus(spark, "table:nowhere")
