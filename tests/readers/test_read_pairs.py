import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from sparktopic.errors import InputError
from sparktopic.readers.pairs import read_pairs

RATED = [["bank", "shore", 7.5, None, None], ["null", "Nan", 2.0, None, None]]
SCWS = "\t".join(["{}", "{}", "n", "{}", "v", "{}", "{}", "{}", *["1.0"] * 10]) + "\n"


@pytest.mark.parametrize(
    "content",
    [
        "bank shore 7.500000\nnull Nan 2.000000\n",
        "bank-n shore-v 7.5\nnull-j Nan-n 2\n",
        "bank\tshore\t7.5\nnull\tNan\t2\n",
        "Word 1,Word 2,Human (mean)\r\nbank,shore,7.5\r\nnull,Nan,2\r\n",
        "word1\tword2\tPOS\tSimLex999\tSD\nbank\tshore\tN\t7.5\t1\nnull\tNan\tA\t2\t3\n",
        "\ufeffMy pairs;;\n\nlinks;rechts;Wert\nbank;shore;7,5\n;;\nnull;Nan;2\n\n",
        "score,word2,word1,id\n7.5,shore,bank,a\n2,Nan,null,b\n",
        ",a,b,mark\n0,bank,shore,7.5\n1,null,Nan,2\n",
        " bank , shore , 7.5\n null , Nan , +2\n",
        "```csv\nbank,shore,７.５\nnull,Nan,2\n```\n",
        "bank  shore  7,5\nnull  Nan    2,0\n",
        "word1,word2,score,note\nbank,shore,7.5,ask me why\nnull,Nan,2,not so sure\n",
    ],
)
def test_rated_pairs_in_any_layout(write, content):
    assert read_pairs(write("pairs.txt", content)).to_numpy().tolist() == RATED


def test_other_containers(write, tmp_path):
    table = pd.DataFrame([row[:3] for row in RATED], columns=["word1", "word2", "score"])
    table.to_parquet(tmp_path / "pairs.parquet")
    write("pairs.jsonl", table.to_json(orient="records", lines=True))
    write("pairs.csv.gz", gzip.compress(table.to_csv().encode()))
    for name in ("pairs.parquet", "pairs.jsonl", "pairs.csv.gz"):
        assert read_pairs(tmp_path / name).to_numpy().tolist() == RATED


@pytest.mark.parametrize("header", ["", "word1,word2\n", "Word A,Word B\n"])
def test_pairs_without_scores_keep_their_first_row(write, header):
    pairs = read_pairs(write("pairs.csv", header + "word,text\nice cream,cake\n"))
    assert pairs["word1"].tolist() == ["word", "ice cream"]
    assert pairs["score"].isna().all()


def test_scws_contexts_keep_quotes_and_lose_marks(write):
    content = SCWS.format(1, "Bank", "lend", '" A <b> bank </b> , big', "to <b> lend </b>", 6.5)
    content += SCWS.format(2, "nut", "nut", 'a <b> nut </b> "', "the <b> nut </b> fell", 9)
    assert read_pairs(write("ratings.txt", content)).to_numpy().tolist() == [
        ["Bank", "lend", 6.5, '" A bank , big', "to lend"],
        ["nut", "nut", 9.0, 'a nut "', "the nut fell"],
    ]


def test_wic_takes_its_scores_from_the_gold_file(write):
    data = write("dev.data.txt", "hook\tV\t0-1\tHook it .\tHe hooked it .\n" * 2)
    assert read_pairs(data)["score"].isna().all()
    write("dev.gold.txt", "T\nF\n")
    first, second = read_pairs(data).to_numpy().tolist()
    assert first == ["hook", "hook", 1.0, "Hook it .", "He hooked it ."]
    assert second[2] == 0
    write("dev.gold.txt", "T\n")
    with pytest.raises(InputError, match="1 labels"):
        read_pairs(data)


def test_one_context_and_missing_values(write):
    content = 'word1,word2,context,score\nbank,shore,"Fish, here",NA\nbank,loan,,3\n'
    pairs = read_pairs(write("pairs.csv", content))
    assert pairs["context1"].tolist() == ["Fish, here", None]
    assert pairs["context2"].tolist() == [None, None]
    np.testing.assert_array_equal(pairs["score"], [np.nan, 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("word1,word2,score\n", "no rows"),
        ("bank\nshore\n", "two columns of words"),
        ("a1,b1,1\na2,b2,2\na3,b3,3\na4,b4,high\n", "line 4: 'high' in column 3 is not a number"),
        ("a1,b1,#DIV/0!\na2,b2,2\na3,b3,3\n", "line 1: '#DIV/0!' in column 3"),
        ("a1,b1,1\n,b2,2\n", "line 2: column 1 is empty"),
        ("a1,b1,1\na2,b2,2\na3,b3,3\na4,b4,4,5\n", "line 4: '5' in column 4 is past"),
        ("a1;b1;1.5\na2;b2;1,234\n", "one decimal mark"),
        ("word1,word2,ann,bob\na1,b1,1,2\n", "'ann', 'bob'. Rename"),
        ("café,thé,1\n".encode("cp1252"), "--encoding"),
    ],
)
def test_faults_are_named(write, content, message):
    with pytest.raises(InputError, match=message):
        read_pairs(write("pairs.csv", content))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv"):
        read_pairs(tmp_path / "absent.csv")


def test_pairs_and_ratings_need_no_spark():
    code = "import sys, sparktopic.readers.pairs, sparktopic.readers.ratings; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pyspark" not in modules
