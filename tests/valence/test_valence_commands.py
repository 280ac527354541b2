import json
import subprocess
import sys

import pandas as pd
import pytest
from scipy.stats import pearsonr, spearmanr
from typer.testing import CliRunner

from sparktopic.cli import app

HEADLINES = {"Superb win": 90, "Cruel missile strike": -80, "Bread & soup": 10, "Zzz": 5}


@pytest.fixture
def run(saved_spaces, lexicon, tmp_path):
    """Run a command on the saved spaces, with the lexicon as a file on a scale of 1 to 9."""
    path = tmp_path / "lexicon.tsv"
    path.write_text("".join(f"{word}\t{score + 5}\n" for word, score in lexicon.items()), "utf-8")

    def run(command, *arguments):
        given = [*command.split(), saved_spaces, "--lexicon", path, *arguments]
        return CliRunner().invoke(app, list(map(str, given)))

    return run


@pytest.fixture
def headlines(tmp_path):
    rows = [f'<instance id="{at}">{text}</instance>' for at, text in enumerate(HEADLINES)]
    (tmp_path / "news.xml").write_text("\n".join(["<corpus>", *rows, "</corpus>"]))
    (tmp_path / "gold").write_text(
        "".join(f"{at} {x}\n" for at, x in enumerate(HEADLINES.values()))
    )
    return tmp_path / "news.xml", tmp_path / "gold"


def test_a_corpus_gains_a_valence_column(run, scorer, headlines, tmp_path):
    out = tmp_path / "out.csv"
    result = run("valence", headlines[0], "--out", out, "--fusion", "max", "--explain", 1, "--json")
    assert json.loads(result.stdout)["documents"] == 4
    written = pd.read_csv(out)
    assert list(written) == ["id", "text", "valence", "valenceWords"]
    expected = scorer.using(fusion="max").score(list(HEADLINES))
    assert written["valence"].tolist() == pytest.approx(expected, nan_ok=True)
    assert json.loads(written["valenceWords"][0])[0]["word"] == "superb"


def test_evaluation_counts_an_unknown_sentence_as_neutral(run, scorer, headlines):
    sentences, gold = headlines
    found = json.loads(run("evaluate valence", sentences, "--gold", gold, "--json").stdout)
    assert (found["sentences"], found["coverage"]) == (4, 0.75)
    for fusion in ("linear", "weighted", "max"):
        scores = [*scorer.using(fusion=fusion).score(list(HEADLINES)[:3]), 0]
        assert found["fusions"][fusion] == pytest.approx(
            {
                "spearman": spearmanr(scores, list(HEADLINES.values()))[0],
                "pearson": pearsonr(scores, list(HEADLINES.values()))[0],
            }
        )
    assert "75.0%" in run("evaluate valence", sentences, "--gold", gold).stdout


def test_texts_and_words(run, scorer):
    assert "superb +0." in run("valence", "--text", "A superb goal", "--text", "the").stdout
    words = run("valence", "--word", "strike", "--word", "zzz", "--context", "army", "--json")
    assert json.loads(words.stdout)["words"] == [
        {"word": "strike", "valence": pytest.approx(scorer.words(["strike"], "army")[0])},
        {"word": "zzz", "valence": None},
    ]


def test_a_few_texts_need_no_spark(saved_spaces):
    code = "import sys\nfrom sparktopic.cli import main\nsys.modules['pyspark'] = None\nmain()"
    arguments = ["valence", saved_spaces, "--text", "Not good", "--json"]
    printed = subprocess.check_output([sys.executable, "-c", code, *arguments])
    assert json.loads(printed)["texts"][0]["valence"] < 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "what to score"),
        (["news.csv"], "--out"),
        (["--text", "a", "--context", "b"], "--context is for --word"),
        (["--text", "a", "--fusion", "mean"], "Choose one of"),
        (["--text", "a", "--scale", "1-9"], "--scale 1,9"),
        (["--text", "a", "--scale", "1,5"], "outside the scale"),
        (["--text", "a", "--lexicon", "absent.csv"], "Cannot open 'absent.csv'"),
    ],
)
def test_mistakes_exit_with_a_message(run, arguments, message):
    result = run("valence", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
