"""Arrow's reading of large files gives what the formats' own parsers give, faults included."""

import gzip
import io
import json
from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from sparktopic.errors import InputError
from sparktopic.readers import delimited, pieces
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.in_memory import read_in_memory
from sparktopic.readers.schema import Batcher, kinds_of, runs
from sparktopic.readers.store import Piece

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
layouts = some.tuples(some.sampled_from(["\n", "\r\n"]), some.booleans(), some.integers(40, 90))
CELLS = ["a", "é b", "", " ", "\x1c", '""', '"a,b"', '"a\r\n\nb"', '"""a"""', '5" a', "\ufeffa"]
ODD_CELLS = ['"a"b', '"a', "a,b", "a\rb", '"a\tb\nc"', "\n", '"\n\ufeff"', "\udcff", "\0"]
VALUES = [
    *("1", "-0", "0.1", "1e400", "NaN", str(2**63), str(2**53 + 1), "true", "null", '"é\\n"'),
    *('"2024-03-01"', '"\\udc00"', '"\\ud83d"', '"\t"', "[]", '["a"]', "[null, 1]", '[["a"], []]'),
    *('["2024-03-01"]', '{"a": 1}', "1} {", '1, "A": 2', '1, "a": 2', "1\n", "1}\n\n{", "x"),
]


@pytest.fixture(scope="module", autouse=True)
def small_chunks():
    with patch.object(pieces, "_BULK_BYTES", 0), patch.object(delimited, "LINES_TO_JUDGE", 3):
        yield


def outcome(read, format, data):
    """The rows in their columns' types, or the message."""

    def found(*suits):
        return runs(read([Piece("a", 0, io.BytesIO(data))], FORMATS[format], "utf-8", *suits))

    try:
        batcher = Batcher(kinds_of(found()))
        again = found(batcher.suits) if read is pieces.read_quickly else found()
        rows = [row for run in again for each in batcher.batches(run) for row in each.to_pylist()]
    except InputError as error:
        # Lines are decoded some way ahead of the parser, so either fault may be met first.
        return "refused" if b"\xff" in data else str(error)
    return json.dumps(rows, sort_keys=True)


def assert_same(format, lines, layout):
    end, is_ended, chunk = layout
    data = (end.join(lines) + end * is_ended).encode(errors="surrogateescape")
    with patch.object(pieces, "_CHUNK_BYTES", chunk):
        quickly = outcome(pieces.read_quickly, format, data)
    assert quickly == outcome(pieces.read_records, format, data)


@seeded
@given(some.data(), some.integers(1, 3), some.sampled_from(["", "A title\n\n"]), layouts)
@pytest.mark.parametrize("format", ["csv", "tsv", "csv-no-header", "lines", "files"])
def test_rows_are_the_same(format, data, width, title, layout):
    cells = some.lists(some.sampled_from(CELLS * 8 + ODD_CELLS), min_size=width, max_size=width)
    rows = [["text", "id", "Id"][:width], *[["a"] * width] * 2]
    rows += data.draw(some.lists(cells, min_size=10, max_size=30))
    lines = list(map(("\t" if format == "tsv" else ",").join, rows))
    assert_same(format, [title + lines[0], *lines[1:]], layout)


@pytest.mark.parametrize("odd", VALUES)
def test_objects_are_the_same(odd):
    for usual in "1", '"a"', '"2024-01-01"', "[2]", "null":
        line = '{{"text": "some words", "a": {}}}'.format
        assert_same("jsonl", [line(usual)] * 4 + [line(odd)] * 4 + [line(usual)], ("\n", True, 60))
    assert_same("jsonl", [line(odd)] * 5, ("\r\n", False, 60))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("csv", 'Title\nid,text\n1,"a ""b""\nc"\n' + '2,"d\n\ne"\n' * 50),
        ("tsv", "id\ttext\r\n" + '1\tshe said "no\r\n' * 50),
        ("jsonl", '{"text": "a", "day": "2024-03-01", "tags": ["b"], "n": null}\n' * 50),
        ("lines", "\ufeffa\r\nb\n\n" * 50),
    ],
)
def test_regular_files_are_read_by_arrow_alone(monkeypatch, format, text):
    monkeypatch.setattr(pieces, "_CHUNK_BYTES", 100)
    piece = Piece("a", 0, io.BytesIO(text.encode()))
    found = list(pieces.read_quickly([piece], FORMATS[format], "utf-8"))
    assert len(found) > 2
    assert {type(each) for each in found} == {pa.Table}


@pytest.mark.parametrize(
    ("last", "expected"), [(2.5, [1.0, 2.5]), ("x", ["1", "x"]), ([1], ["1", "[1]"])]
)
def test_a_type_that_changes_late_is_widened(tmp_path, monkeypatch, last, expected):
    monkeypatch.setattr(pieces, "_CHUNK_BYTES", 30)
    rows = [{"text": "a", "n": 1}] * 8 + [{"text": "b", "N": last, "new": True}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    frame = read_in_memory(str(tmp_path / "a.jsonl"), 1e6)
    assert list(frame) == ["id", "text", "n", "new"]
    assert frame["id"].tolist() == [f"a.jsonl:{line}" for line in range(1, 10)]
    assert frame["n"].tolist()[-2:] == expected


def test_a_packed_file_that_is_too_large_is_not_parsed(tmp_path):
    packed = gzip.compress(b"not JSON\n" * 100_000)
    (tmp_path / "a.jsonl.gz").write_bytes(packed)
    assert read_in_memory(str(tmp_path / "a.jsonl.gz"), 100_000) is None
    (tmp_path / "a.jsonl.gz").write_bytes(packed[:-20])
    with pytest.raises(InputError, match="cut short"):
        read_in_memory(str(tmp_path / "a.jsonl.gz"), 1e9)
