"""Seed words, renaming, merging, and continuing on new documents."""

import numpy as np
import pandas as pd
import pytest
from commands import data_of, run
from topic_oracles import assert_same_model, plant

import sparktopic as st
from sparktopic.errors import InputWarning

PLANTED = plant(4, 240)
FRAME = PLANTED.frame()
MAIN = PLANTED.theta.argmax(axis=1)


def own_words(topic):
    return PLANTED.words[20 * topic : 20 * topic + 20]


def subjects(model):
    """For each fitted topic, the planted one that its likeliest word belongs to."""
    return [PLANTED.words.index(words[0]) // 20 for words in model.topics()["words"]]


@pytest.fixture(scope="module")
def model():
    return st.HTM(k=4).fit(FRAME)


@pytest.mark.parametrize("kind", [st.HTM, st.LDA, st.PLSA, st.SATM])
def test_seeded_topics_take_their_ids_and_names(kind):
    seeds = {"Third": own_words(2)[5:7], 0: [own_words(3)[9].upper()], "First": own_words(0)[3:4]}
    seeded = kind(k=4, seedWords=seeds).fit(FRAME)
    assert subjects(seeded) == [3, 2, 0, 1]
    assert seeded.topics()["label"].tolist()[1:3] == ["Third", "First"]
    assert PLANTED.overlaps(seeded).min() > 0.9


def test_seeds_choose_between_two_ways_to_divide_a_corpus():
    # Each document has a subject and a style, and two topics can follow only one of them.
    random = np.random.default_rng(0)
    subject, style = random.integers(2, size=(2, 200))
    texts = [
        " ".join([*random.choice(own_words(a), 14), *random.choice(own_words(2 + b), 11)])
        for a, b in zip(subject, style, strict=True)
    ]
    frame = pd.DataFrame({"text": texts})
    for labels, first in (subject, 0), (style, 2):
        seeded = st.LDA(k=2, seedWords=[own_words(first)[:3], own_words(first + 1)[:3]]).fit(frame)
        assert (seeded.transform(frame)["topic"] == labels).mean() > 0.75


def test_seeded_fits_repeat_and_the_estimator_is_saved(tmp_path):
    estimator = st.LDA(k=4, seedWords={"A": own_words(1)[:2], 3: own_words(0)[:2]})
    estimator.save(tmp_path / "lda")
    again = st.LDA.load(tmp_path / "lda").setPartitions(5)
    assert_same_model(estimator.fit(FRAME), again.fit(FRAME[::-1]))


def test_unknown_seeds_are_reported():
    with pytest.warns(InputWarning, match="zebra"):
        st.LDA(k=4, seedWords={"A": ["zebra", own_words(1)[0]]}).fit(FRAME)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"seedWords": {"A": ["zebra", "the"]}}, "None of the seed words 'zebra', 'the'"),
        ({"seedWords": [["a"], ["b"], ["c"]], "k": 2}, "Set k to 3 or more"),
        ({"seedWords": {7: ["a"]}, "k": 4}, "from 0 to 3"),
        ({"seedWords": {"A": []}}, "seedWords cannot be"),
        ({"seedWords": "seeds.txt"}, "seedWords cannot be"),
        ({"seedWords": [["a"]], "optimizer": "em"}, "Textbook EM"),
    ],
)
def test_seed_mistakes_are_named(params, message):
    with pytest.raises(st.InputError, match=message):
        st.LDA(**params).fit(FRAME)


def test_names_reach_every_output_and_are_saved(model, tmp_path):
    named = model.rename({1: "Oil, gas", model.fitted.labels[3]: " Sport "})
    named.save(tmp_path / "model")
    loaded = st.TopicModel.load(tmp_path / "model")
    labels = [model.fitted.labels[0], "Oil, gas", model.fitted.labels[2], "Sport"]
    assert loaded.topics()["label"].tolist() == labels
    result = loaded.transform(FRAME)
    assert result["topicLabel"].tolist() == [labels[topic] for topic in result["topic"]]
    assert loaded.rename({"Sport": "", 1: ""}).fitted.labels == model.fitted.labels


def test_a_merged_topic_has_its_parts_words_share_and_documents(model):
    merged = model.rename({3: "Both", 2: "Other"}).merge([[3, 1]])
    ids = np.array([0, 1, 2, 1])
    shares = model.topics()["share"].to_numpy()
    np.testing.assert_allclose(merged.topics()["share"], np.bincount(ids, shares), rtol=1e-5)
    mixed = model.topicsMatrix().toArray()[:, [1, 3]] @ shares[[1, 3]] / shares[[1, 3]].sum()
    np.testing.assert_allclose(merged.topicsMatrix().toArray()[:, 1], mixed, atol=1e-4)
    summed = model.infer(FRAME["text"]) @ np.eye(3)[ids]
    assert np.abs(merged.infer(FRAME["text"]) - summed).mean() < 0.02
    assert merged.fitted.labels[1:] == ["Both", "Other"]
    assert model.getK() == 4
    assert model.merge([[0, 1], [1, 2]]).getK() == model.merge([0, 1, 2]).getK() == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model.rename({4: "A"}), "no topic 4"),
        (lambda model: model.rename({-1: "A"}), "no topic -1"),
        (lambda model: model.rename({0: "A", 1: "A"}), "2 topics would be named"),
        (lambda model: model.rename(["A"]), "as a dict"),
        (lambda model: model.merge([[1, 1]]), "two or more"),
        (lambda model: model.update(FRAME, memory=0), "memory"),
        (lambda model: model.update(FRAME, addTopics=-1), "addTopics"),
        (lambda model: model.update(FRAME[:0]), "empty"),
    ],
)
def test_editing_mistakes_are_named(model, change, message):
    with pytest.raises(st.InputError, match=message):
        change(model)


def without(topic):
    texts = [
        " ".join(" ".join(each) + "." for each in document if not set(each) & set(own_words(topic)))
        for document in PLANTED.sentences[:120]
    ]
    return pd.DataFrame({"text": texts})


@pytest.mark.parametrize("kind", [st.HTM, st.LDA, st.PLSA, st.SATM])
def test_an_update_keeps_ids_and_learns_new_words_in_a_new_topic(kind, tmp_path):
    old = kind(k=3).fit(without(2)).rename({1: "Kept"})
    assert not set(own_words(2)) & set(old.vocabulary)
    old.update(FRAME[120:], addTopics=1).save(tmp_path / "new")
    new = st.TopicModel.load(tmp_path / "new")
    assert new.vocabulary[: old.vocabSize()] == old.vocabulary
    assert subjects(new) == [*subjects(old), 2]
    assert PLANTED.overlaps(new).min() > 0.9
    assert new.fitted.labels[1] == "Kept"
    assert new.summary.documents == 240
    sets = [frozenset(row) for row in new.fitted.sets.words.tolist()]
    assert len(set(sets)) == len(sets)
    assert (len(sets) > len(old.fitted.sets)) == (kind in (st.HTM, st.SATM))


def test_an_update_adds_exactly_the_new_documents_counts():
    old = st.LDA(k=4).fit(FRAME[:120])
    new = old.update(FRAME[120:], memory=0.5)
    matrix = PLANTED.matrix()[:, [PLANTED.words.index(word) for word in new.vocabulary]]
    known = np.arange(new.vocabSize()) < old.vocabSize()
    expected = 0.5 * matrix[:120].sum(axis=0) * known + matrix[120:].sum(axis=0)
    np.testing.assert_allclose(new.fitted.counts.sum(axis=1), expected, rtol=1e-4)
    assert_same_model(new, old.update(FRAME[:119:-1], memory=0.5, partitions=3))


def test_an_update_respects_the_words_that_the_fit_left_out():
    frame = FRAME.assign(text="ubiquitous " + FRAME["text"])
    old = st.LDA(k=4, maxDF=0.9, stopWords=["banned"]).fit(frame[:120])
    more = pd.concat([frame[120:], pd.DataFrame({"text": ["banned novel", "novel banned word"]})])
    assert {"ubiquitous", "banned", "novel"} & set(old.update(more).vocabulary) == {"novel"}


def test_count_vectors_are_updated():
    frame = pd.DataFrame({"features": list(PLANTED.matrix())})
    old = st.LDA(k=4, vocabulary=PLANTED.words).fit(frame[:60])
    new = old.update(frame[60:])
    assert subjects(new) == subjects(old)
    assert PLANTED.overlaps(new).mean() > PLANTED.overlaps(old).mean()


def test_the_commands(spark, tmp_path):
    old, new, seeds, path = (tmp_path / x for x in ("old.csv", "new.csv", "seeds.txt", "model"))
    without(2).to_csv(old, index=False)
    FRAME[120:].to_csv(new, index=False)
    seeds.write_text(f"Last: {own_words(3)[0]} zebra\n")
    fitted = data_of("fit", old, "--out", path, "--topics", 3, "--seed-words", seeds)
    assert fitted["notes"] == ["These seed words are not in the vocabulary: zebra."]
    updated = data_of("update", path, new, "--out", path, "--add-topics", 1, "--overwrite")
    assert updated["new_words"] == 20
    assert updated["topics"][0]["label"] == "Last"
    arguments = "edit", path, "--merge", "1, 2", "--rename", "3=A=B", "--out", path
    assert "--overwrite" in run(*arguments).output
    assert data_of(*arguments, "--overwrite")["ids"] == [0, 1, 1, 2]
    topics = data_of("topics", path)["topics"]
    assert (topics[2]["label"], topics[2]["words"][0]) == ("A=B", updated["topics"][3]["words"][0])
