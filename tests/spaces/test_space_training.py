"""Routing, the two trainers, and whole fits in this process."""

import gzip
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors, Word2Vec
from planted_senses import ALL_WORDS, SMALL, WORDS, documents, separation

import sparktopic as st
from sparktopic.embeddings import skipgram, word2vec
from sparktopic.embeddings.lines import END, as_lines, sampled, word_counts
from sparktopic.embeddings.routing import route
from sparktopic.embeddings.settings import FROM_SCRATCH, GLOBAL
from sparktopic.embeddings.skipgram_kernel import step
from sparktopic.embeddings.weights import Weights
from sparktopic.topics.rows import width_tag


def fit(frame=None, **params):
    frame = documents() if frame is None else frame
    return st.TopicWord2Vec(**{"k": 3} | SMALL | params).fit(frame).fitted


def sentences_of(block, words):
    return [
        " ".join(words[i] for i in ids)
        for ids in np.split(block.tokens, block.sentence_offsets[1:-1])
    ]


def test_original_sentences_keep_stop_words_numbers_and_endings(spaces):
    part = spaces.tokenise(["The Banks lent 3 loans. It is.", None])
    words = part.original.spellings.to_pylist()
    assert sentences_of(part.original.block, words) == ["the banks lent 3 loans", "it is"]
    assert part.terms.to_pylist() == ["bank", "lent", "loan"]
    assert spaces.tokeniser(pa.array(["The banks."])).original is None


@pytest.mark.parametrize("threshold", [0.1, 0.6])
def test_a_sentence_goes_whole_to_each_topic_above_the_threshold(spaces, threshold):
    texts = ["The river water.", "Zzz.", "The loan cash, the violin opera.", "The the.", "Piano."]
    models = [group.model for group in spaces.groups]
    routed = route(spaces.tokenise([" ".join(texts)]), spaces.words, models, threshold)
    sentences = sentences_of(routed.block, spaces.vocabulary)
    assert sentences == ["the river water", "the loan cash the violin opera", "the the", "piano"]
    theta = np.hstack([model.infer(sentences) for model in models])
    theta[2] = 0  # no word says what it is about
    for topic in range(theta.shape[1]):
        assert (
            routed.of_topic(topic).tolist() == np.flatnonzero(theta[:, topic] > threshold).tolist()
        )
    assert routed.topic_sizes().tolist() == ([3, 6, 2, 1] @ (theta > threshold)).tolist()


def test_lines_are_cut_and_lose_only_rare_words():
    tokens = np.array([0, 9, 1, 2, 3, 9, 9, 4, 5], np.int32)
    lines = as_lines(tokens, np.array([0, 6, 7, 9]), np.arange(3), n_words=6, longest=3)
    assert lines.tolist() == [0, 1, 2, END, 3, END, 4, 5, END]


def test_a_sample_depends_on_the_lines_and_not_on_their_order():
    rows = np.random.default_rng(0).integers(0, 500, (4000, 6)).astype(np.int32)
    rows[:, -1] = END
    forwards, backwards = (sampled(each.ravel(), 0.25, 3) for each in (rows, rows[::-1]))
    assert forwards.reshape(-1, 6).tolist() == backwards.reshape(-1, 6)[::-1].tolist()
    assert len(forwards) / rows.size == pytest.approx(0.25, abs=0.03)


def test_a_skipgram_step_is_adagrad_on_the_weighted_loss():
    random = np.random.default_rng(0)
    inputs, outputs = random.normal(0, 0.3, (2, 8, 32)).astype(np.float32)
    squares = np.full((2, 8), 4, np.float32)
    targets, labels = np.array([1, 2, 5, 6, 7], np.int32), np.array([1, 1, 0, 0, 0])
    x, rows = inputs[0].copy(), outputs[targets]
    gains = (labels - 1 / (1 + np.exp(-rows @ x))) * np.where(labels, 1, 2.5)
    of_x, of_rows = gains @ rows, np.outer(gains, x)

    step(
        inputs,
        outputs,
        squares,
        0,
        targets,
        2,
        2.5,
        0.5,
        np.empty((2, 5), np.float32),
        width_tag(32),
    )
    np.testing.assert_allclose(inputs[0], x + 0.5 * of_x / np.sqrt(4 + of_x @ of_x), atol=3e-3)
    lengths = np.sqrt(4 + (of_rows**2).sum(axis=1, keepdims=True))
    np.testing.assert_allclose(outputs[targets], rows + 0.5 * of_rows / lengths, atol=3e-3)


@pytest.mark.parametrize("trainer", [word2vec, skipgram])
def test_the_end_of_a_very_long_sentence_is_trained(trainer):
    zebra = 50
    tokens = np.random.default_rng(0).integers(0, zebra, 25_000).astype(np.int32)
    tokens[-1000::100] = zebra
    lines = as_lines(tokens, np.array([0, 25_000]), np.arange(1), 51, trainer.LONGEST_LINE)
    start = Weights.random(51, 24, 0)
    if trainer is word2vec:
        counts = word_counts(lines, 51)
        trained = word2vec.train_word2vec(lines, counts, np.arange(51), start, FROM_SCRATCH, 1, 0)
    else:
        schedule = type(GLOBAL)(**vars(GLOBAL) | {"epochs": 1})
        trained = skipgram.train_skipgram(lines, start, np.ones(51, bool), schedule, 1, 0)
    assert np.abs(trained.inputs[zebra] - start.inputs[zebra]).max() > 1e-3


@pytest.mark.parametrize("threads", [1, 2])
def test_gensim_trains_every_word_within_the_threads_it_is_given(monkeypatch, threads):
    tokens = np.random.default_rng(0).integers(0, 200, 120_000).astype(np.int32)
    lines = as_lines(tokens, np.array([0, len(tokens)]), np.arange(1), 200, word2vec.LONGEST_LINE)
    trained, workers = [], set()
    train, work = Word2Vec.train, Word2Vec._do_train_epoch

    def counted(*args, **kwargs):
        trained.append(train(*args, **kwargs))
        return trained[-1]

    def watched(*args, **kwargs):
        workers.add(threading.current_thread())
        return work(*args, **kwargs)

    monkeypatch.setattr(Word2Vec, "train", counted)
    monkeypatch.setattr(Word2Vec, "_do_train_epoch", watched)
    schedule = type(GLOBAL)(**vars(FROM_SCRATCH) | {"epochs": 1, "subsample": 0})
    counts, start = word_counts(lines, 200), Weights.random(200, 24, 0)
    word2vec.train_word2vec(lines, counts, np.arange(200), start, schedule, threads, 0)
    assert len(workers) == threads
    assert len(tokens) <= trained[0][0] <= len(tokens) + 10_000 * (threads - 1) * threads


def test_spaces_are_compact_and_tell_subjects_apart(spaces):
    assert set(spaces.vocabulary) == {*ALL_WORDS, "the", "bank"}
    assert [group.k for group in spaces.groups] == [3, 5]
    assert separation(spaces) > 0.5
    group = spaces.group(3)
    held = {frozenset(spaces.vocabulary[i] for i in group[topic].words) for topic in range(3)}
    assert {words - {"the", "bank"} for words in held} == set(map(frozenset, WORDS.values()))
    assert group.vectors.dtype == np.float16
    np.testing.assert_allclose(np.linalg.norm(group.vectors.astype("f4"), axis=1), 1, atol=2e-3)
    assert group.uses(spaces.ids(["violin"])).sum() == spaces.counts[spaces.ids(["violin"])[0]]


def test_forms_of_one_word_share_their_uses_and_one_place_among_neighbours():
    """`flutes` occurs only among words about money, so only its stem ties it to `flute`."""
    frame = documents().replace("coin", "flutes", regex=True)
    stemmed, unstemmed = fit(frame), fit(frame, stem=False)
    apart = unstemmed.similarity("flute", "flutes", metric="global")
    assert stemmed.similarity("flute", "flutes", metric="global") > apart + 0.4
    assert "flutes" not in [each["word"] for each in stemmed.neighbours("flute", 100)]
    assert "flutes" in [each["word"] for each in unstemmed.neighbours("flute", 100)]


def test_a_tiny_or_empty_topic_falls_back_on_the_global_space():
    model = st.LDA(k=3).fit(documents())
    text = documents()["text"]
    frame = pd.DataFrame({"text": [*text[::3], "The violin opera. The piano choir."]})
    spaces = fit(frame, k=None, topicModel=model)
    assert spaces.group().model is model.fitted
    topics = sorted(spaces.group().describe(), key=lambda topic: topic["note"])
    assert [topic["space_words"] > 0 for topic in topics] == [True, False, False]
    assert "2 words, of which 0 occur 5 times" in topics[1]["note"]
    assert "no sentence" in topics[2]["note"]
    assert np.isfinite(spaces.similarity("river", "boat", "The violin opera.", metric="maxsimc"))


def test_with_no_space_at_all_every_metric_is_the_global_one(tmp_path):
    frame = pd.DataFrame({"text": ["river boat fish. " * 6, "loan cash debt. " * 6]})
    st.TopicWord2Vec(k=2, **SMALL).fit(frame).save(tmp_path / "spaces")
    spaces = st.FittedSpaces.load(tmp_path / "spaces")
    overall = spaces.similarity("river", "loan", metric="global")
    for metric in ("blend", "avgsim", "maxsim", "fuse"):
        assert spaces.similarity("river", "loan", metric=metric) == pytest.approx(overall, abs=1e-3)
    assert spaces.senses("river")[0]["topics"] == []


def test_the_papers_training_gives_each_topic_its_own_axes():
    spaces = fit(adapt=False, combineVectors=False, globalArchitecture="cbow", threshold=0.1)
    assert not spaces.aligned
    assert separation(spaces) > 0.1
    assert separation(spaces, "avgsim") > 0.1
    assert np.isfinite(spaces.similarity("bank", "bank", "river boat", "loan cash"))


def test_large_corpora_and_topics_are_sampled_and_their_counts_scaled_back():
    spaces = fit(documents(900), globalWords=10_000, topicWords=10_000)
    assert spaces.summary["global_share"] == pytest.approx(10_000 / spaces.summary["tokens"])
    ids = spaces.ids(["the", "bank"])
    uses = spaces.group().uses(ids).sum(axis=1)
    np.testing.assert_allclose(uses, spaces.counts[ids], rtol=0.1)
    assert uses[0] != spaces.counts[ids[0]]
    assert separation(spaces) > 0.5


def test_many_partitions_and_epochs_leave_vectors_finite():
    spaces = fit(partitions=50, globalEpochs=30, topicEpochs=30, globalRate=0.25, topicRate=0.25)
    for vectors in (spaces.vectors, spaces.group().vectors):
        np.testing.assert_allclose(np.linalg.norm(vectors.astype("f4"), axis=1), 1, atol=2e-3)
    assert separation(spaces) > 0.5


def test_the_users_own_tokens_keep_their_case():
    sentences = [[text.upper().split() for text in doc.split(".")] for doc in documents()["text"]]
    spaces = fit(pd.DataFrame({"text": sentences}))
    assert spaces.similarity("RIVER", "BOAT") > spaces.similarity("RIVER", "LOAN")
    assert spaces.similarity("river", "boat") is None


@pytest.mark.parametrize("form", ["text", "binary", "glove", "text.gz"])
def test_the_users_own_vectors_are_the_global_space(tmp_path, form):
    own = KeyedVectors(20)
    keys = ["River", *ALL_WORDS[1:], "unicorn"]
    own.add_vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 20)))
    path = tmp_path / "vectors"
    own.save_word2vec_format(str(path), binary=form == "binary", write_header=form != "glove")
    if form.endswith(".gz"):
        data, path = path.read_bytes(), path.with_suffix(".gz")
        path.write_bytes(gzip.compress(data))
    spaces = fit(initialVectors=str(path), globalEpochs=2)
    found = spaces.similarity("river", "unicorn", metric="global")
    assert found == pytest.approx(own.similarity("River", "unicorn"), abs=2e-3)
    assert spaces.similarity("river", "boat", metric="maxsim") != spaces.similarity(
        "river", "boat", metric="global"
    )
    assert spaces.vector("bank").shape == (20,)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"k": []}, "--topics"),
        ({"k": 0}, "--topics"),
        ({"threshold": 1}, "--threshold"),
        ({"topicEpochs": 0}, "--topic-epochs"),
        ({"globalArchitecture": "glove"}, "skipgram or cbow"),
        ({"minCount": 10**6}, "too small for word2vec"),
        ({"initialVectors": __file__}, "not a file of word vectors"),
        ({"initialVectors": "no-such-file"}, "Cannot read"),
        ({"topicModel": 3}, "topicModel is a int"),
    ],
)
def test_mistakes_are_explained(params, message):
    with pytest.raises(st.InputError, match=message):
        fit(**params)


def test_the_estimator_is_saved_with_its_topic_model(spaces, tmp_path):
    st.TopicWord2Vec(topicModel=spaces.group(5).model, **SMALL).save(tmp_path / "estimator")
    loaded = st.TopicWord2Vec.load(tmp_path / "estimator")
    assert (
        loaded.copy().fit(documents()).fitted.group().model.labels == spaces.group(5).model.labels
    )
    with pytest.raises(st.InputError, match="Leave one out"):
        loaded.setK(3).check()
