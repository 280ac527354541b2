import csv
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyLDAvis
import pytest
from commands import data_of, run
from gensim.models import KeyedVectors

import sparktopic as st
from sparktopic.embeddings.groups import TopicGroup
from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.mining.sets import WordSets
from sparktopic.spreadsheets import as_text
from sparktopic.topics.fitted import FittedTopics, Summary
from sparktopic.topics.training import encoder_of

WORDS = ["=1+1", "café", "@cmd", 'a "b",\nc', "-5", "</script>", "new york", "new_york", "oil"]
# Each topic has three words of its own, and the last topic is the largest.
COUNTS = (np.kron(np.diag([20, 10, 40]), [[3], [2], [1]]) + 0.25).astype(np.float32)
ONES = np.ones(len(WORDS), np.float32)
SUMMARY = Summary(9, 0, 427, True, [])
MODEL = FittedTopics(
    encoder_of(WORDS), WordSets.empty(2), COUNTS, np.ones(3), 0.01, ONES, np.eye(3), SUMMARY
)
VECTORS = np.random.default_rng(0).normal(size=(14, 4)).astype(np.float16)
GROUP = TopicGroup(
    MODEL,
    spans=np.array([[2, 5], [0, 0], [0, 2]]),
    words=np.array([1, 8, 0, 1, 8], np.int32),
    counts=np.array([5, 9, 6, 8, 7], np.float32),
    vectors=VECTORS[9:],
    notes=["", "no sentence is about this topic", ""],
)
SPACES = FittedSpaces(
    pa.array(WORDS, pa.large_string()), np.arange(20, 11, -1), VECTORS[:9], [GROUP]
)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    st.TopicModel(MODEL).save(folder / "model")
    st.TopicWord2VecModel(SPACES).save(folder / "spaces")
    return folder


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, quoting=csv.QUOTE_NONNUMERIC))


@pytest.mark.parametrize("source", ["model", "spaces"])
def test_the_table_of_topics_keeps_ids_and_runs_no_formula(saved, tmp_path, source):
    out = tmp_path / "topics.csv"
    data_of("export", saved / source, "--to", "CSV", "--out", out, "--top", 2)
    rows = rows_of(out)
    assert [(row["topic"], row["words"]) for row in rows] == [
        (0, "'=1+1, café"),
        (1, 'a "b",\nc, -5'),
        (2, "new york, new_york"),
    ]
    assert rows[0]["label"].startswith("'=")
    assert [row["share"] for row in rows] == pytest.approx(COUNTS.sum(axis=0) / COUNTS.sum())
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")


def test_the_table_of_words_holds_the_whole_matrix(tmp_path):
    st.export(MODEL, "csv-words", tmp_path / "words.csv", top=100)
    found = np.zeros(COUNTS.shape)
    for row in rows_of(tmp_path / "words.csv"):
        assert not row["word"].startswith(("=", "@"))
        found[WORDS.index(row["word"].lstrip("'")), int(row["topic"])] = row["probability"]
    np.testing.assert_array_equal(found, MODEL.word_probabilities())
    assert st.export(MODEL, "csv-words", top=1)["word"].tolist() == WORDS[::3]


def test_only_what_would_run_is_marked_as_text():
    formulas = ["=A1", " \t=A1", "+A1", "-1+2", "@SUM(1)", "-5\n", "-", "\r=1"]
    assert [as_text(text) for text in formulas] == ["'" + text for text in formulas]
    plain = ["-5", "+1.5e3", "-.5", "a=b", ""]
    assert [as_text(text) for text in plain] == plain


def test_pyldavis_shows_the_models_topics_under_their_ids(saved, tmp_path):
    data_of("export", saved / "model", "--to", "pyldavis", "--out", tmp_path / "vis.json")
    arguments = json.loads((tmp_path / "vis.json").read_text())
    prepared = pyLDAvis.prepare(**arguments, n_jobs=1, lambda_step=0.5)
    circles = prepared.topic_coordinates.set_index("topics")["Freq"]
    for shown, topic in ((1, 1), (2, 2), (3, 0)):
        best = prepared.sorted_terms(shown).iloc[0]
        assert best["Term"] == WORDS[3 * topic]
        assert best["Freq"] == pytest.approx(COUNTS[3 * topic, topic], rel=0.01)
        assert circles[shown] == pytest.approx(100 * MODEL.describe()[topic]["share"])
    assert "<" not in prepared.to_json()


def test_pyldavis_takes_a_model_with_no_prior_and_an_unused_topic():
    model = replace(MODEL, counts=np.floor(COUNTS) * np.float32([1, 0, 1]), beta=0.0)
    prepared = pyLDAvis.prepare(**st.export(model, "pyldavis"), n_jobs=1, lambda_step=0.5)
    json.dumps(json.loads(prepared.to_json()), allow_nan=False)
    assert prepared.sorted_terms(2).iloc[0]["Term"] == "new york"


@pytest.mark.parametrize(
    "name", ["vectors.txt", "vectors.bin", "vectors.txt.gz", "vectors.bin.bz2"]
)
def test_gensim_reads_the_global_space(saved, tmp_path, name):
    to = "word2vec-binary" if ".bin" in name else "word2vec"
    data_of("export", saved / "spaces", "--to", to, "--out", tmp_path / name)
    loaded = KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    keys = [*WORDS[:3], 'a_"b",_c', *WORDS[4:6], "new_york_", *WORDS[7:]]
    assert loaded.index_to_key == keys
    np.testing.assert_array_equal(loaded.vectors, VECTORS[:9])


def test_each_topic_that_has_a_space_gets_a_file(saved, tmp_path):
    command = ["export", saved / "spaces", "--to", "word2vec", "--out", tmp_path / "all"]
    files = data_of(*command, "--topic", "all")["files"]
    names = ["global.txt", "topic-0.txt", "topic-2.txt"]
    assert files == [str(tmp_path / "all" / name) for name in names]
    for loaded in (
        KeyedVectors.load_word2vec_format(files[1]),
        st.export(SPACES, "keyedvectors", topic=0),
        st.export(saved / "spaces", "gensim", topic="all")[0],
    ):
        assert loaded.index_to_key == ["café", "oil", "=1+1"]
        for word in loaded.index_to_key:
            np.testing.assert_array_equal(loaded[word], SPACES.vector(word, 0))
    assert loaded.get_vecattr("oil", "count") == 7
    assert loaded.most_similar("oil")[0][0] in WORDS

    assert "add --overwrite" in run(*command, "--topic", "all").output
    assert data_of(*command, "--topic", "all", "--overwrite")["files"] == files
    (tmp_path / "all" / "notes.txt").write_text("mine")
    assert run(*command, "--topic", "all", "--overwrite").exit_code == 2
    assert (tmp_path / "all" / "notes.txt").exists()


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("model", "--to excel", "Choose one of csv"),
        ("model", "--to word2vec", "has no word vectors"),
        ("model", "--to csv --topic 1", "does nothing for csv"),
        ("model", "--to csv --top 0", "1 or more"),
        ("model", "--to csv --topics 7", "has 3 topics"),
        ("nothing", "--to csv", "does not exist"),
        ("spaces", "--to word2vec --topic 1", "no sentence is about this topic"),
        ("spaces", "--to word2vec --topic 3", "from 0 to 2"),
        ("spaces", "--to word2vec --topic oil", "number, or all"),
        ("spaces", "--to word2vec --topics 7", "no model with 7 topics"),
        ("spaces", "--to gensim", "load_word2vec_format"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(saved, tmp_path, source, options, message):
    result = run("export", saved / source, *options.split(), "--out", tmp_path / "out")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert message in result.output


def test_a_file_is_replaced_only_on_request(tmp_path):
    out = tmp_path / "topics.csv"
    out.write_text("mine")
    with pytest.raises(st.InputError, match="already exists"):
        st.export(MODEL, "csv", out)
    assert out.read_text() == "mine"
    st.export(MODEL, "csv", out, overwrite=True)
    assert len(rows_of(out)) == 3


def test_exporting_imports_no_spark(saved, tmp_path):
    code = "import sys; sys.modules['pyspark'] = None; from sparktopic.cli import main; main()"
    arguments = ["export", saved / "spaces", "--to", "csv", "--out", tmp_path / "topics.csv"]
    subprocess.run([sys.executable, "-c", code, *arguments], check=True, capture_output=True)
    assert len(rows_of(tmp_path / "topics.csv")) == 3
