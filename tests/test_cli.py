"""The commands, in this process on the tests' session, and as whole processes."""

import json
import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import data_of, run

import sparktopic as st

ROOT = Path(__file__).parent.parent
SUBJECTS = [
    ["oil", "barrel", "refinery", "crude", "pipeline", "tanker"],
    ["striker", "goal", "referee", "league", "stadium", "penalty"],
    ["violin", "opera", "concert", "melody", "orchestra", "piano"],
]


def subjects_of(topics):
    return sorted(sorted(topic["words"][:6]) for topic in topics)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    random = np.random.default_rng(0)
    texts = [
        " ".join(" ".join(random.choice(SUBJECTS[row % 3], 5)) + f" {row}." for _ in range(4))
        for row in range(90)
    ]
    frame = pd.DataFrame({"Body": [*texts, "the of and"], "kind": [0, 1, 2] * 30 + [3]})
    path = tmp_path_factory.mktemp("corpus") / "news.csv"
    frame.assign(id=[f"{row:03}" for row in range(91)]).to_csv(path, index=False, sep=";")
    return path


@pytest.fixture(scope="module")
def fitted(spark, corpus):
    path = corpus.with_name("model")
    return path, data_of("fit", corpus, "--out", path, "--topics", 3)


def test_fit_reports_the_corpus_and_finds_its_subjects(fitted):
    _, data = fitted
    assert (data["documents"], data["empty_documents"], data["vocabulary"]) == (91, 1, 18)
    assert data["word_sets"] > 0
    assert data["converged"] is True
    assert subjects_of(data["topics"]) == sorted(map(sorted, SUBJECTS))


def test_topics_needs_neither_spark_nor_java(fitted):
    path, data = fitted
    script = (
        "import sys; sys.modules['pyspark'] = None; from sparktopic.cli import main;"
        f"main(['topics', {str(path)!r}, '--json'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert json.loads(done.stdout) == {"topics": data["topics"]}, done.stderr


def test_topics_prints_users_words_as_text(tmp_path):
    frame = pd.DataFrame({"text": [["[/bold]", "[red]x"]] * 3})
    st.LDA(k=1).fit(frame).save(tmp_path / "model")
    assert "[/bold] [red]x" in run("topics", tmp_path / "model").stdout


def test_transform_keeps_the_input_and_agrees_with_the_listing(fitted, corpus, tmp_path):
    path, data = fitted
    assert data_of("transform", path, corpus, "--out", tmp_path / "out.jsonl")["documents"] == 91
    rows = pd.read_json(tmp_path / "out.jsonl", lines=True, dtype={"id": str})
    added = {"topicDistribution", "topic", "topicLabel", "topicProbability"}
    assert set(rows) == {"id", "Body", "kind", *added}
    assert rows["id"].tolist() == [f"{row:03}" for row in range(91)]
    assert rows["topic"].isna().tolist() == [False] * 90 + [True]
    for row in rows[:90].itertuples():
        topic = data["topics"][int(row.topic)]
        assert row.topicLabel == topic["label"]
        assert topic["words"][0] in SUBJECTS[int(row.kind)]

    again = ("transform", path, tmp_path / "out.jsonl", "--text-column", "body", "--out")
    refused = run(*again, tmp_path / "again.csv")
    assert refused.exit_code == 2
    assert "--prefix" in refused.stderr
    data_of(*again, tmp_path / "again.csv", "--prefix", "new_")
    both = pd.read_csv(tmp_path / "again.csv")
    assert both["new_topic"].equals(both["topic"])


def test_evaluate_scores_pure_topics(fitted, corpus):
    scores = data_of("evaluate", "topics", fitted[0], corpus)
    assert scores["perplexity"] == pytest.approx(6, rel=0.1)  # six equally likely words
    assert {"npmi", "diversity"} <= scores.keys()


@pytest.mark.parametrize("where_it_runs", [(), ("--local-limit", 0, "--partitions", 3)])
def test_mine_all_gives_plain_sentence_counts(spark, tmp_path, where_it_runs):
    sentences = [["the", "new", "york", "new"], ["new", "york", "times"], ["york", "times"]]
    documents = [[*sentences, [f"only{row}"]] for row in range(6)]
    pd.DataFrame({"tokens": documents}).to_parquet(tmp_path / "tokens.parquet")
    out = tmp_path / "sets.parquet"
    arguments = "--all", "--min-support", 6, "--text-column", "tokens", *where_it_runs
    data_of("mine", tmp_path / "tokens.parquet", "--out", out, *arguments)
    expected = pd.Series(
        frozenset(words)
        for sentence in sentences * 6
        for size in (2, 3)
        for words in combinations(set(sentence), size)
    ).value_counts()
    found = pd.read_parquet(out)
    assert dict(zip(map(frozenset, found["words"]), found["count"], strict=True)) == dict(expected)


def test_stop_words_come_from_a_file_or_a_list(spark, corpus, tmp_path):
    (tmp_path / "stop.txt").write_bytes(b"\xef\xbb\xbfOIL\r\n\r\n# violin\r\ngoal | a comment\r\n")
    stop = "--stop-words", tmp_path / "stop.txt", "--stop-words", "piano, opera"
    data_of("fit", corpus, "--out", tmp_path / "m", "--model", "LDA", "--topics", 3, *stop)
    left = set(st.FittedTopics.load(tmp_path / "m").vocabulary)
    assert {word for words in SUBJECTS for word in words} - left == {
        "oil",
        "goal",
        "piano",
        "opera",
    }


@pytest.mark.parametrize("model", ["htm", "plsa"])
def test_the_papers_settings_give_textbook_em_and_the_command_line_wins(
    spark, corpus, tmp_path, model
):
    settings = "--settings", ROOT / "conf" / "paper-wu.toml"
    data_of("fit", corpus, "--out", tmp_path / "m", "--topics", 3, *settings, "--model", model)
    loaded = st.FittedTopics.load(tmp_path / "m")
    assert (loaded.k, loaded.beta, loaded.alpha.max()) == (3, 0, 0)
    assert (len(loaded.sets) > 0) == (model == "htm")
    assert len(loaded.summary.objectives) > 5
    assert np.diff(loaded.summary.objectives).min() > -1e-6


def test_the_settings_for_a_large_corpus_apply(spark, corpus, tmp_path):
    settings = "--settings", ROOT / "conf" / "large-corpus.toml"
    data = data_of(
        "fit", corpus, "--out", tmp_path / "m", *settings, "--topics", 3, "--max-iter", 1
    )
    assert st.TopicModel.load(tmp_path / "m").getK() == 3
    assert data["converged"] is False
    few = run("fit", corpus, "--out", tmp_path / "n", *settings, "--where", "id < '030'")
    assert "at least 20 documents" in few.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--topics", 0], "--topics"),
        (["--model", "nmf"], "htm, satm, plsa, lda"),
        (["--model", "lda", "--word-weight", 0.5], "wordWeight"),
        (["--max-size", 7], "2 to 6"),
        (["--language", "klingon"], "spanish"),
        (["--text-column", "story"], "'Body'"),
        (["--min-df", 500], "--min-df"),
        (["--where", "kind = '9'"], "empty"),
        (["--where", "kind = '3'"], "stop words"),
        (["--stop-words", "absent.txt"], "absent.txt"),
        (["--conf", "nonsense"], "KEY=VALUE"),
        (["--settings", "absent.toml"], "absent.toml"),
    ],
)
def test_a_mistake_names_its_cause_and_writes_nothing(spark, corpus, tmp_path, arguments, cause):
    result = run("fit", corpus, "--out", tmp_path / "model", "--json", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_misspelt_setting_is_refused(tmp_path):
    (tmp_path / "job.toml").write_text("[fit]\ntopcis = 3\n")
    result = run("fit", "news", "--out", "m", "--settings", tmp_path / "job.toml")
    assert result.exit_code == 2
    assert "'topics'" in result.stderr


def test_a_model_is_replaced_only_on_request(spark, fitted, corpus, tmp_path):
    st.TopicModel.load(fitted[0]).save(tmp_path / "m")
    arguments = "fit", corpus, "--out", tmp_path / "m", "--topics", 2
    assert "--overwrite" in run(*arguments).stderr
    assert st.FittedTopics.load(tmp_path / "m").k == 3
    data_of(*arguments, "--overwrite")
    assert st.FittedTopics.load(tmp_path / "m").k == 2


@pytest.mark.parametrize(("more", "has_jobs"), [([], False), (["--partitions", "2"], True)])
def test_a_local_master_leaves_a_small_corpus_to_the_driver(
    spark, fitted, corpus, tmp_path, more, has_jobs
):
    def jobs():
        return spark.sparkContext._jsc.sc().dagScheduler().numTotalJobs()

    before = jobs()
    arguments = "fit", corpus, "--out", tmp_path / "m", "--topics", 3, "--master", "local[2]"
    assert data_of(*arguments, *more)["topics"] == fitted[1]["topics"]
    assert (jobs() > before) == has_jobs


def test_spark_submit_fits_the_same_model(fitted, corpus, tmp_path):
    import pyspark

    home = Path(pyspark.__file__).parent
    submit = home / "bin" / ("spark-submit.cmd" if os.name == "nt" else "spark-submit")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYSPARK_")}
    environment |= {"SPARK_HOME": str(home), "PYSPARK_PYTHON": sys.executable}
    command = [submit, "--properties-file", ROOT / "conf" / "spark-local.conf"]
    command += [ROOT / "jobs" / "fit.py", corpus, "--out", "m", "--topics", "3", "--json"]
    command += ["--partitions", "2"]  # which keeps a small corpus on Spark
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["topics"] == fitted[1]["topics"]
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize("job", sorted((ROOT / "jobs").glob("*.py")), ids=lambda path: path.stem)
def test_each_job_is_its_command(job):
    done = subprocess.run([sys.executable, job, "--help"], capture_output=True, text=True)
    assert f"sparktopic {job.stem.replace('_', ' ')}" in done.stdout


def test_the_demo_finds_subjects_in_real_text(spark, tmp_path):
    data = data_of("demo", "--out", tmp_path / "demo")
    assert data["transform"]["documents"] == 300
    assert any({"palestinian", "israeli"} <= set(each["words"]) for each in data["fit"]["topics"])
    assert data["fit_wikipedia"]["documents"] > 100
    assert len(data["neighbours"]["senses"]) > 1
    good, bad, _ = (each["valence"] for each in data["valence"]["texts"])
    assert good > 0 > bad
    assert data["next"]["next"][0]["word"] == "yasser"
    assert any("fire" in word for word in data["search"]["hits"][0]["words"])
    assert "apollo" in Path(data["report"]["out"]).read_text("utf-8")
