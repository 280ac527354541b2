import pyarrow as pa
import pytest

from sparktopic.errors import InputError
from sparktopic.readers.schema import Batcher, kinds_of, runs


def table(rows):
    batcher = Batcher(kinds_of([rows]))
    return pa.Table.from_batches(batcher.batches(rows), batcher.schema)


def test_json_lines_are_numbered_by_line(write, records):
    path = write("a.jsonl", '\ufeff{"text": "a\u2028b"}\r\n\r\n{"text": null}')
    assert records(path) == {"a.jsonl:1": {"text": "a\u2028b"}, "a.jsonl:3": {"text": None}}


@pytest.mark.parametrize(
    "content",
    [
        '[\n {"text": "a"},\n {"text": "b"}\n]',
        '{\n "text": "a"\n}\n{\n "text": "b"\n}',
        '{"text": "a"}\n{"text": "b"}\n',
    ],
)
def test_a_json_file_may_hold_a_list_or_objects(parse, content):
    assert parse("a.json", content) == [{"text": "a"}, {"text": "b"}]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("bad", ['{"text": "cut', '"a string"', "{'text': 1}"])
def test_a_malformed_record_is_reported_by_file_and_line(parse, name, bad):
    with pytest.raises(InputError, match=f"'{name}', line 2: "):
        parse(name, f'{{"text": "a"}}\n{bad}', format=name[2:])


@pytest.mark.parametrize(
    ("values", "type", "stored"),
    [
        ([1, None], pa.int64(), None),
        ([True, False], pa.bool_(), None),
        ([2**60, 0.5], pa.float64(), None),
        ([None, None], pa.string(), None),
        ([[], ["a", "b"]], pa.list_(pa.string()), None),
        ([[[]], [["a"], ["b"]]], pa.list_(pa.list_(pa.string())), None),
        ([1, "n/a", True], pa.string(), ["1", "n/a", "true"]),
        (["ab", ["a"]], pa.string(), ["ab", '["a"]']),
        ([2**70], pa.string(), [str(2**70)]),
        ([{"k": "é"}], pa.string(), ['{"k": "é"}']),
        (["cut \ud83d"], pa.string(), ["cut \ufffd"]),
    ],
)
def test_a_column_gets_the_narrowest_type_that_holds_every_value(values, type, stored):
    column = table([{"x": value} for value in values])["x"]
    assert column.type == type
    assert column.to_pylist() == (stored or values)


def test_keys_are_united_over_records_whatever_their_case(parse):
    rows = parse("a.jsonl", '{"Text": "a"}\n{"text": "b", "late": 1}\n{"text": "c", "TEXT": "d"}')
    assert table(rows).to_pydict() == {
        "Text": ["a", "b", "c"],
        "late": [None, 1, None],
        "TEXT_2": [None, None, "d"],
    }


def test_batches_stay_small_and_lose_nothing():
    rows = [{"text": "x" * 2**20}] * 20
    sizes = [len(run) for run in runs(rows)]
    assert sum(sizes) == 20
    assert max(sizes) < 10
