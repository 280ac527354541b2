"""Choosing the number of topics."""

import numpy as np
import pandas as pd
import pytest
from commands import data_of, run
from topic_oracles import assert_same_model, plant

import sparktopic as st
from sparktopic.topics import training
from sparktopic.topics.recommendation import Candidate, Sweep


def candidates(*rows):
    return [Candidate(k, perplexity, npmi, 1.0, []) for k, perplexity, npmi in rows]


@pytest.mark.parametrize(("k", "model"), [(3, "htm"), (5, "lda"), (4, "plsa"), (7, "lda")])
def test_the_planted_number_is_found(k, model):
    found = st.sweep(plant(k, 60 * k, seed=k).frame(), range(2, 10), model)
    assert found.best == k
    assert found.table["k"].tolist() == list(range(2, 10))
    assert np.isfinite(found.table.to_numpy(float)).all()
    assert len(found.topics()) == k


def test_auto_finds_a_number_between_the_rungs_and_fits_as_if_it_were_given(tmp_path):
    frame = plant(5, 90).frame()
    model = st.LDA(k="auto").fit(frame)
    assert_same_model(model, st.LDA(k=5).fit(frame))
    model.save(tmp_path / "model")
    assert "levels off at 5 topics" in st.FittedTopics.load(tmp_path / "model").choice


def test_textbook_em_is_swept_by_separate_fits():
    found = st.sweep(plant(2).frame(), [1, 2], "lda", optimizer="em")
    assert found.best == 2
    assert found.rows[1]["perplexity"] < 0.8 * found.rows[0]["perplexity"]


def test_text_is_mined_once_and_row_order_changes_nothing(monkeypatch):
    calls, mine = [], training.mine
    monkeypatch.setattr(training, "mine", lambda *given: calls.append(1) or mine(*given))
    frame = plant().frame()
    first = st.sweep(frame, [2, 3, 4])
    assert len(calls) == 1
    second = st.sweep(frame[::-1], [4, 2, 3, 3], partitions=5)
    pd.testing.assert_frame_equal(first.table, second.table)


@pytest.mark.parametrize(
    ("rows", "best", "reason"),
    [
        ([(2, 100, 0.9), (4, 50, 0.1), (8, 49.9, 0.5)], 4, "levels off"),
        # A pause in the fall is not its end.
        ([(4, 50, 0.1), (5, 50, 0.1), (8, 40, 0.3), (16, 30, 0.2)], 8, "still falls"),
        ([(4, 50, 0.300), (8, 40, 0.295), (16, 30, 0.2)], 8, "within 3%"),
        ([(4, 50, -0.3), (8, 40, -0.1)], 8, "more may be better"),
        ([(4, 50, 0.3), (8, 60, 0.4)], 4, "fewer may do as well"),
    ],
)
def test_the_recommendation_and_its_reason(rows, best, reason):
    found = Sweep.of(candidates(*rows)[::-1])
    assert found.best == best
    assert reason in found.reason


@pytest.mark.parametrize(
    ("documents", "params", "message"),
    [
        (150, {"k": [5]}, "compares 2 to 64"),
        (150, {"k": [0, 5]}, "1 to 4,096"),
        (150, {"k": "many"}, "'auto'"),
        (150, {"docConcentration": [0.1, 0.2]}, "Give one value"),
        (150, {"model": "nmf"}, "Choose one of"),
        (10, {}, "at least 20 documents"),
    ],
)
def test_mistakes_are_named(documents, params, message):
    with pytest.raises(st.InputError, match=message):
        st.sweep(plant(documents=documents).frame(), **params)


def test_the_commands(spark, tmp_path):
    corpus, plot = tmp_path / "news.csv", tmp_path / "sweep.png"
    frame = plant().frame()
    frame.to_csv(corpus, index=False)
    data = data_of("sweep", corpus, "--topics", "2, 3,6", "--model", "lda", "--plot", plot)
    assert data["best"] == 3
    pd.testing.assert_frame_equal(
        pd.DataFrame(data["rows"]), st.sweep(frame, [2, 3, 6], "lda").table
    )
    assert plot.read_bytes().startswith(b"\x89PNG")
    assert "already exists" in run("sweep", corpus, "--plot", plot).output
    assert "compares 2 to 64" in run("sweep", corpus, "--topics", 5).output
    fitted = data_of("fit", corpus, "--topics", "auto", "--out", tmp_path / "model")
    assert len(fitted["topics"]) == 3
    assert "levels off at 3" in fitted["choice"]
