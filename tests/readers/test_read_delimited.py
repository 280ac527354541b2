import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparktopic.errors import InputError
from sparktopic.readers.delimited import parse_table

PLAIN = 'id,text\n007,"Oil, gas"\n008,Wheat\n'
EXPECTED = [{"id": "007", "text": "Oil, gas"}, {"id": "008", "text": "Wheat"}]


def test_quoted_line_break_comma_and_quotes_stay_in_one_document(parse):
    rows = parse("a.csv", 'id,text\n1,"one\ntwo, ""hello"""\n2,C:\\dir\\\n')
    assert [row["text"] for row in rows] == ['one\ntwo, "hello"', "C:\\dir\\"]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.rstrip(),
        "\ufeff" + PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\n\n"),
        PLAIN.replace("\n", ",\n"),
        PLAIN + ",\n , \n",
        "News export\n\n" + PLAIN,
        "News export,\n,\n" + PLAIN,
        "# made by a tool, with options, today\n" + PLAIN,
        "sep=;\nid;text\n007;Oil, gas\n008;Wheat\n",
        "id|text\n007|Oil, gas\n008|Wheat\n",
        "id\ttext\n007\tOil, gas\n008\tWheat\n",
        'id, text\n007, "Oil, gas"\n008, Wheat\n',
        '"id","text"\n"007","Oil, gas"\n"008","Wheat"\n',
    ],
)
def test_ways_to_save_a_table_give_the_same_records(parse, content):
    assert parse("a.csv", content) == EXPECTED


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.text('ab ,;\t"\n\r|', min_size=1), min_size=1, max_size=4),
    st.sampled_from(",;|"),
)
def test_whatever_a_csv_writer_wrote_is_read_back(texts, separator):
    stream = io.StringIO(newline="")
    csv.writer(stream, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    stream.seek(0)
    assert [record["text"] for _, record in parse_table(stream)] == texts


def test_a_value_that_looks_like_a_column_name_is_not_the_header(parse):
    assert parse("a.csv", "a;b\n1;news, text, more\n") == [{"a": "1", "b": "news, text, more"}]
    assert len(parse("b.csv", "words,kind\nhello,text\nbye,text\n")) == 2


def test_unnamed_and_repeated_columns_are_all_kept(parse):
    assert parse("a.csv", ",text,Text,\n0,a,b,c\n") == [
        {"column1": "0", "text": "a", "Text_2": "b", "column4": "c"}
    ]


def test_empty_documents_keep_their_rows(parse):
    assert parse("a.csv", "id,text\n1,\n") == [{"id": "1", "text": None}]
    rows = parse("b.csv", 'text\none, two\n\n""\nthree\n\n')
    assert [row["text"] for row in rows] == ["one, two", None, None, "three"]


def test_a_field_may_be_very_long(parse):
    text = "word\n" * 100_000
    assert parse("a.csv", f'id,text\n1,"{text}"\n2,x\n')[0]["text"] == text


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("2,too,many", "expected 2 values, as in line 1, but found 3"),
        ("lonely", "expected 2 values, as in line 1, but found 1"),
        ('2,"never closed', "a quoted value is not closed"),
        ('2,"said "hi" to me"', "a quoted value is not closed, or has a lone quote"),
    ],
)
def test_a_malformed_record_is_reported_by_file_and_line(parse, row, problem):
    with pytest.raises(InputError, match=f"'a.csv', line 4: {problem}"):
        parse("a.csv", f'id,text\n1,"two\nlines"\n{row}\n3,fine\n')


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ('1\t"two\nlines, ""quoted"""\n2\tplain\n', ['two\nlines, "quoted"', "plain"]),
        ('1\t"a\tb"\n', ["a\tb"]),
        ('1\t"Hello" she said\n2\tplain\n', ['"Hello" she said', "plain"]),
        ('1\t"opens\n2\tplain\n', ['"opens', "plain"]),
        ('1\t"opens\n2\tplain\n3\tcloses"\n', ['"opens', "plain", 'closes"']),
    ],
)
def test_tsv_is_read_with_or_without_quoting(parse, rows, texts):
    assert [row["text"] for row in parse("a.tsv", "id\ttext\n" + rows)] == texts


def test_a_table_without_a_header_keeps_its_first_row(parse):
    assert parse("a.tsv", "1\tOil\n2\tGas\n", format="tsv-no-header") == [
        {"column1": "1", "column2": "Oil"},
        {"column1": "2", "column2": "Gas"},
    ]
