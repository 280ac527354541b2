"""A job that stops after any step gives, when run again, the result of one that never stopped."""

import numpy as np
import pandas as pd
import pytest
from planted_senses import SMALL, documents, separation
from topic_oracles import assert_same_model, plant

import sparktopic as st
from sparktopic.checkpoints import Checkpoint
from sparktopic.embeddings import topic_spaces, training
from sparktopic.topics import state
from sparktopic.topics import training as topic_training

PLANTED = plant()
FRAME = PLANTED.frame()


class Killed(BaseException):
    pass


def fit_until(estimator, frame, saves):
    """Fit, and stop once `saves` steps are kept. Returns their names."""
    kept, save = [], Checkpoint.save

    def save_then_stop(checkpoint, step, *content):
        save(checkpoint, step, *content)
        kept.extend([step] if checkpoint.path else [])
        if len(kept) == saves:
            raise Killed

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Checkpoint, "save", save_then_stop)
        estimator.fit(frame)
    return kept


def counting(monkeypatch, owner, name):
    calls, function = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or function(*given))
    return calls


@pytest.mark.parametrize("saves", [1, 2, 3, 4, 6])
@pytest.mark.parametrize("params", [{}, {"seedWords": [PLANTED.words[:2]]}])
def test_em_resumes_to_the_same_bits(tmp_path, monkeypatch, saves, params):
    estimator = st.HTM(k=3, tol=0, maxIter=5, **params)
    whole = estimator.fit(FRAME)
    kept = fit_until(estimator.setCheckpoint(tmp_path), FRAME, saves)
    assert kept == ["job", "sets", "passes", "passes", "passes", "passes"][:saves]

    mined, steps = (
        counting(monkeypatch, topic_training, "mine"),
        counting(monkeypatch, state, "e_step"),
    )
    assert_same_model(estimator.setPartitions(3).fit(FRAME[::-1]), whole)
    assert len(mined) == (saves < 2)
    assert saves < 3 or len(steps) == 5 - (saves - 3)


def test_a_chosen_number_of_topics_is_kept(tmp_path):
    estimator = st.LDA(k=[2, 3, 4], checkpoint=tmp_path)
    assert fit_until(estimator, FRAME, 2) == ["job", "choice"]
    assert_same_model(estimator.fit(FRAME), st.LDA(k=3).fit(FRAME))


def test_textbook_em_resumes_to_the_same_topics(tmp_path):
    estimator = st.PLSA(k=3, optimizer="em", checkpoint=tmp_path)
    fit_until(estimator, FRAME, 9)
    resumed, whole = estimator.fit(FRAME), estimator.setCheckpoint(None).fit(FRAME)
    assert resumed.summary.objectives[:8] == whole.summary.objectives[:8]
    assert np.diff(resumed.summary.objectives).min() > -1e-6
    assert resumed.summary.objectives[-1] == pytest.approx(whole.summary.objectives[-1], abs=1e-3)


VECTORS = pd.DataFrame({"features": list(PLANTED.matrix())})


@pytest.mark.parametrize(
    ("first", "estimator", "frame", "difference"),
    [
        (FRAME, st.LDA(k=3), FRAME[1:], "the documents"),
        (FRAME, st.LDA(k=3), FRAME.assign(text=FRAME["text"] + " Zebra."), "the documents"),
        (VECTORS, st.LDA(k=3), VECTORS[1:], "the documents"),
        (FRAME, st.LDA(k=4, seed=1), FRAME, "k, seed"),
        (FRAME, st.LDA(k=3, stem=False), FRAME, "stem"),
        (FRAME, st.HTM(k=3), FRAME, ".*model"),
    ],
)
def test_another_job_is_refused(tmp_path, first, estimator, frame, difference):
    st.LDA(k=3, checkpoint=tmp_path).fit(first)
    with pytest.raises(st.InputError, match=f"differs in: {difference}"):
        estimator.copy().setCheckpoint(tmp_path).fit(frame)


def test_a_folder_of_other_files_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(st.InputError, match="is not a checkpoint"):
        st.LDA(k=3, checkpoint=tmp_path).fit(FRAME)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_spaces_resume_from_the_finished_topics(tmp_path, monkeypatch):
    topics = st.LDA(k=3).fit(documents())
    estimator = st.TopicWord2Vec(topicModel=topics, checkpoint=tmp_path, **SMALL)
    kept = fit_until(estimator, documents(), 3)
    assert kept[:2] == ["job", "global"]

    overall = counting(monkeypatch, training, "train_global")
    trained = counting(monkeypatch, topic_spaces, "train_word2vec")
    spaces = estimator.fit(documents()).fitted
    assert (len(overall), len(trained)) == (0, 2)
    assert all(each["space_words"] for each in spaces.groups[0].describe())
    assert separation(spaces, "maxsim") > 0.3
    with pytest.raises(st.InputError, match="differs in: topicModel"):
        estimator.setTopicModel(st.LDA(k=2).fit(documents())).fit(documents())
