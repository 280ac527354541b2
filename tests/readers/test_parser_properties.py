"""What holds for any file. The examples are generated, and the same in every run."""

import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from sparktopic.errors import InputError
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.local import LocalStore, _pieces, _Span
from sparktopic.readers.pieces import read_records
from sparktopic.readers.ratings import read_lexicon
from sparktopic.readers.schema import RECORD_ID
from sparktopic.readers.store import Piece

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)
FRAGMENTS = [
    *'\n\r\t,;"{}[]:<>& é1',
    *("text", "id", '"text"', "null", "<DOC>", "</DOC>", "<DOCNO>", "</DOCNO>", "<TEXT>", ".I 1\n"),
    *(".W\n", "<REUTERS", "</REUTERS>", '<doc id="1" title="a">', "</doc>", "<instance ", "&#0;"),
    *("</instance>", "<mediawiki>", "<page>", "</page>", "</mediawiki>", "&#99999999999;"),
]
line_ends = some.sampled_from(["\n", "\r\n", "\r"])
marks = some.sampled_from(["", "\ufeff"])


def parsed(format, data):
    return list(read_records([Piece("a", 0, io.BytesIO(data))], FORMATS[format], "utf-8"))


@seeded
@given(some.lists(some.sampled_from(FRAGMENTS), max_size=25), some.binary(max_size=2))
@pytest.mark.parametrize("format", FORMATS)
def test_any_bytes_give_distinct_records_or_a_message(format, fragments, tail):
    with suppress(InputError):
        ids = [record[RECORD_ID] for record in parsed(format, "".join(fragments).encode() + tail)]
        assert len(set(ids)) == len(ids)


@seeded
@given(some.lists(some.text(), min_size=1), some.booleans(), line_ends, marks)
def test_json_gives_back_any_text(texts, escaped, end, mark):
    rows = [json.dumps({"text": text}, ensure_ascii=escaped) for text in texts]
    for format, content in ("jsonl", end.join(rows)), ("json", f"[{f',{end}'.join(rows)}]"):
        assert [each["text"] for each in parsed(format, (mark + content).encode())] == texts


@seeded
@given(some.text("aé图 \u2028\x0c\n\r", min_size=1), some.integers(1, 9))
def test_a_file_cut_at_any_bytes_gives_each_line_once(tmp_path_factory, text, step):
    path = tmp_path_factory.getbasetemp() / "cut.txt"
    path.write_bytes(text.encode())
    (file,) = LocalStore(None, str(path)).files
    spans = [_Span(file, start, start + step) for start in range(0, file.size, step)]
    lines = [each["text"] for each in read_records(_pieces(spans), FORMATS["lines"], "utf-8")]
    assert lines == [line.decode() for line in text.encode().splitlines()]


@seeded
@given(
    some.dictionaries(some.text("bcé图", min_size=1), some.integers(-400, 400), min_size=2),
    some.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", "."), ("|", ".")]),
    some.sampled_from([str.lower, str.upper, str.title]),
    some.sampled_from(["", "Our ratings\n", "Our ratings\n\n"]),
    some.sampled_from(["\n", "\n\n"]),
    line_ends,
    marks,
)
def test_a_lexicon_is_the_same_however_it_is_saved(
    tmp_path_factory, scores, style, case, title, gap, end, mark
):
    separator, point = style
    rows = [f"{word}{separator}{score / 100}".replace(".", point) for word, score in scores.items()]
    text = mark + title + gap.join([case(f"word{separator}score"), *rows])
    path = tmp_path_factory.getbasetemp() / "lexicon.csv"
    path.write_bytes(text.replace("\n", end).encode())
    assert read_lexicon(path).to_numpy().tolist() == [[w, s / 100] for w, s in scores.items()]
