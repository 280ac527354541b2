"""URIs that only Hadoop can open. A `viewfs` mount of a local folder stands in for HDFS or S3."""

import gzip
import uuid

import pytest

from sparktopic.errors import InputError
from sparktopic.readers import read_corpus
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.parsing import parse_store
from sparktopic.readers.remote import RemoteStore


@pytest.fixture
def mount(spark, tmp_path):
    """The URI of the test's folder."""
    name = uuid.uuid4().hex
    key = f"fs.viewfs.mounttable.{name}.link./data"
    spark.conf.set(key, tmp_path.as_uri())
    yield f"viewfs://{name}/data"
    spark.conf.unset(key)


def test_files_arrive_byte_for_byte(spark, write, mount):
    texts = {"a [1]+.txt": "café\r\nno end", "sub/b.txt": "ends\n\n", "empty.txt": ""}
    for name, text in texts.items():
        write(f"in/{name}", text.encode("cp1252"))
    write("in/_SUCCESS", "")
    corpus = read_corpus(spark, f"{mount}/in/", format="files", encoding="cp1252")
    assert dict(corpus.collect()) == texts


def test_a_pattern_of_compressed_files_is_recognised_and_parsed(spark, write, mount):
    write("a.gz", gzip.compress(b'id,text\n1,"two\nlines"\n2,x\n'))
    assert dict(read_corpus(spark, f"{mount}/*.gz").collect()) == {"1": "two\nlines", "2": "x"}


def test_lines_are_numbered_across_blocks(spark, write, mount):
    write("a.txt", "".join(f"line {number}\r\n" for number in range(1, 31)))
    store = RemoteStore(spark, f"{mount}/a.txt", piece_bytes=200)
    spark.conf.set("spark.sql.files.maxPartitionBytes", "100")
    try:
        found = dict(parse_store(store, FORMATS["lines"], "utf-8").collect())
    finally:
        spark.conf.unset("spark.sql.files.maxPartitionBytes")
    assert found == {f"line {number}": f"a.txt:{number}" for number in range(1, 31)}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing", "No file or folder matches"),
        ("notes", "Spark cannot read '_draft.txt'"),
        ("table/*.parquet", "deleted rows"),
        ("table", "deleted rows"),
    ],
)
def test_what_spark_would_lose_is_refused(spark, write, mount, source, message):
    for name in ("notes/a.txt", "notes/_draft.txt", "table/a.parquet", "table/_delta_log/0.json"):
        write(name, "x")
    with pytest.raises(InputError, match=message):
        read_corpus(spark, f"{mount}/{source}", format="parquet" if "table" in source else "files")


def test_an_unknown_scheme_is_explained(spark):
    with pytest.raises(InputError, match=r"No FileSystem for scheme.*connector"):
        read_corpus(spark, "unknown:///corpus")


def test_a_session_without_a_jvm_lists_by_scanning(spark, write, mount, monkeypatch):
    write("in/sub/a b.txt", "words")
    expected = RemoteStore(spark, f"{mount}/in").files
    monkeypatch.setattr("sparktopic.readers.remote.has_hadoop", lambda spark: False)
    assert RemoteStore(spark, f"{mount}/in").files == expected
