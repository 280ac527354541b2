import pytest

import sparktopic as st
from sparktopic.readers.plain_runs import read_plain_run
from sparktopic.readers.runs import read_run

TEXTS = ["oil, gas & coal", "wheat"]
TOPICS = """<top>
<num> Number:  051
<title> Topic:  oil, gas
  &amp; coal
<desc> Description:
Fuel < 5.
</top>
<TOP><NUM>52</NUM><TITLE>wheat</TITLE></TOP>
"""


@pytest.fixture
def file(tmp_path):
    def write(content, name="file"):
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("topics", TOPICS, ["051", "52"]),
        (
            "web.xml",
            '<t><topic number="7"><query>oil, gas &amp; coal</query></topic>\n'
            '<topic number="8"><query>wheat</query></topic></t>',
            ["7", "8"],
        ),
        (
            "q",
            ".I 001\r\n.W\r\noil, gas\r\n& coal\r\n.N\r\nEd\n.I 4\n.W\nwheat\n.I 0\n",
            ["001", "4"],
        ),
        (
            "q.jsonl",
            '{"_id": 3, "text": "oil, gas & coal", "metadata": {}}\n{"_id": 9, "text": "wheat"}',
            ["3", "9"],
        ),
        ("q.tsv", "a\toil, gas & coal\nb\twheat\n", ["a", "b"]),
        (
            "q.csv",
            "\ufeffMy queries\n\nQID;Query\r\na;oil, gas & coal\r\n\r\nb;wheat\r\n",
            ["a", "b"],
        ),
        ("q.csv", 'query\n"oil, gas & coal"\nwheat\n', ["1", "2"]),
        ("q", "# Exported, today\na\toil, gas & coal\t\nb\twheat\t\n", ["a", "b"]),
        ("q.txt", "oil, gas & coal\n\nwheat", ["1", "2"]),
    ],
)
def test_queries_in_every_form(file, name, content, ids):
    assert st.read_queries(file(content, name)).to_dict("list") == {"id": ids, "text": TEXTS}


def test_fields_and_positions(file):
    queries = st.read_queries(file(TOPICS), "title+DESC", by_position=True)
    assert queries.to_numpy().tolist() == [["1", "oil, gas & coal Fuel < 5."], ["2", "wheat"]]
    with pytest.raises(st.InputError, match="'desc'"):
        st.read_queries(file(TOPICS), "narr")


@pytest.mark.parametrize(
    ("content", "grades"),
    [
        ("1 0 a 2\n1 0 b 0\n2 Q0 a 1\n", [2, 0, 1]),
        ("query-id\tcorpus-id\tscore\r\n1\ta\t2\r\n1\tb\t0\r\n2\ta\t1\r\n", [2, 0, 1]),
        ("Grade;Document;Query\n2;a;1\n-2;b;1\n\n1;a;2\n1;a;2\n", [2, 0, 1]),
        ("1 a  0 0\n1 b 0 0\n2 a 0 0\n", [1, 1, 1]),
        ("1 a 1 \n1 b -1\n2 a 4 \n", [4, 0, 1]),
        ("1,a\n1,b\n2,a\n", [1, 1, 1]),
    ],
)
def test_judgements_in_every_form(file, content, grades):
    expected = {"query": ["1", "1", "2"], "id": ["a", "b", "a"], "grade": grades}
    assert st.read_judgements(file(content)).to_dict("list") == expected


def test_the_order_of_grades_is_said_and_can_be_given(file):
    path = file("1 a 1\n1 b -1\n2 a 4\n")
    assert "--grades higher" in st.read_judgements(path).attrs["notes"][0]
    assert list(st.read_judgements(path, "higher")["grade"]) == [1, 0, 4]


def test_a_runs_ids_may_hold_separators(file):
    hits = read_run(file("1 Q0 a,b;c 1 2.5 t\n1 Q0 d,e;f 2 -1e-3 t\n"))
    assert hits.to_numpy().tolist() == [["1", "a,b;c", 2.5], ["1", "d,e;f", -0.001]]


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (st.read_queries, "1\toil\n1\twheat\n", "earlier query"),
        (st.read_queries, "", "no rows"),
        (st.read_judgements, "1 0 a 0\n1 0 b 0\n", "--grades all"),
        (st.read_judgements, "1 0 a 1\n1 0 a 2\n", "line 2.*two grades"),
        (st.read_judgements, "1 0 a 1\n1 0 b 0.5\n", "line 2.*not a grade"),
        (st.read_judgements, "1 Q0 a 1 2.5 t\n", "6 columns"),
        (read_run, "1 0 a 1\n", "not a run"),
        (read_run, "", "no rows"),
        (read_run, "1 Q0 a 1 2.5 t\n1 Q0 a 2 1.5 t\n", "line 2.*twice"),
        (read_run, "1 Q0 a 1 2.5 t\n1 Q0 b 2 nan t\n", "line 2.*not a score"),
    ],
)
def test_faults_are_named(file, read, content, message):
    with pytest.raises(st.InputError, match=message):
        read(file(content))


@pytest.mark.parametrize(
    ("text", "is_plain"),
    [
        ("01 Q0 a,b 1 0.30000000000000004 t\n01 Q0 NA 2 -1e-3 t\n", True),
        ("\ufeff1\tQ0\t007\t1\t2\tt\r\n\r\n2\tQ0\té\t1\t3\tt", True),
        ("query Q0 id rank score tag\n1 Q0 a 1 2.5 t\n", False),
        ("1\tQ0\t a\t1\t2\tt\n", False),
        ('1\tQ0\t"a"\t1\t2\tt\n', False),
        ("1 Q0 a 1 2.5 t\n1 Q0 a 2 1.5 t\n", False),
        ("1 Q0 a 1 nan t\n", False),
        ("\n", False),
    ],
)
def test_the_fast_reader_of_runs_agrees_or_declines(file, text, is_plain):
    path = file(text)
    if is_plain:
        assert read_plain_run(path).to_dict() == read_run(path).to_dict()
    else:
        assert read_plain_run(path) is None
