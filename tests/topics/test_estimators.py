"""One contract for the four models, without Spark."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyspark.ml.linalg import Vectors
from scipy.sparse import csr_array
from topic_oracles import assert_same_model, plant

import sparktopic as st
from sparktopic import frames
from sparktopic.text import encoder

PLANTED = plant()
EMPTY = ["the of and", "!!!", "", None]
TEXTS = PLANTED.texts + EMPTY
FRAME = pd.DataFrame({"text": TEXTS}, index=np.arange(len(TEXTS))[::-1] // 2)
OUTPUTS = ["topicDistribution", "topic", "topicLabel", "topicProbability"]


@pytest.fixture(scope="module", params=[st.PLSA, st.LDA, st.SATM, st.HTM])
def estimator(request):
    return request.param


@pytest.fixture(scope="module")
def model(estimator):
    return estimator(k=3).fit(FRAME)


@pytest.fixture(scope="module")
def counted():
    frame = pd.DataFrame({"features": list(PLANTED.matrix())})
    return st.LDA(k=3, vocabulary=PLANTED.words).fit(frame)


def test_the_summary_counts_empty_documents(model):
    summary = model.summary
    assert (summary.documents, summary.empty_documents, summary.tokens) == (154, 4, 150 * 30)


def test_transform_keeps_every_row_and_marks_empty_ones(model):
    out = model.transform(FRAME)
    assert list(out.columns) == ["text", *OUTPUTS]
    pd.testing.assert_frame_equal(out[["text"]], FRAME)
    theta = np.stack(out.topicDistribution)
    np.testing.assert_array_equal(theta, model.infer(TEXTS))
    np.testing.assert_allclose(theta.sum(axis=1), 1)
    assert out[OUTPUTS[1:]].iloc[-4:].isna().all(axis=None)
    assert out.topic.iloc[:-4].tolist() == theta[:-4].argmax(axis=1).tolist()
    assert out.topicProbability.iloc[:-4].tolist() == theta[:-4].max(axis=1).tolist()


def test_no_documents_give_no_rows(model):
    assert model.infer([]).shape == (0, 3)
    for frame in (FRAME[:0], pd.DataFrame({"text": []})):
        assert model.transform(frame).shape == (0, 5)


def test_a_column_of_missing_values_is_empty_documents(model):
    assert model.transform(pd.DataFrame({"text": [np.nan] * 2})).topic.isna().tolist() == [True] * 2


def test_a_topic_has_one_id_everywhere(model):
    topics, phi = model.topics(top=3), model.topicsMatrix().toArray()
    assert topics.topic.tolist() == [0, 1, 2]
    assert topics.words.tolist() == np.array(model.vocabulary)[np.argsort(-phi.T)[:, :3]].tolist()
    out = model.transform(pd.DataFrame({"text": topics.words.map(" ".join)}))
    assert out.topic.tolist() == [0, 1, 2]
    assert out.topicLabel.tolist() == topics.label.tolist()


def test_only_set_models_list_word_sets(model, estimator):
    assert [bool(sets) for sets in model.topics().word_sets] == [estimator in (st.SATM, st.HTM)] * 3


def test_one_word_is_enough_to_choose_a_topic(model):
    words = model.topics(top=1).words
    assert model.infer(words.map("".join)).argmax(axis=1).tolist() == [0, 1, 2]


def test_a_document_gets_the_same_mixture_alone_and_in_any_batch(model):
    batch = model.infer(TEXTS * 4)
    for row in (0, 77, 149, 152):
        alone = model.infer([TEXTS[row]])
        np.testing.assert_array_equal(batch[row :: len(TEXTS)], np.repeat(alone, 4, axis=0))


def test_a_loaded_model_answers_identically(model, tmp_path):
    model.copy().setTopicCol("theme").save(tmp_path / "model")
    loaded = st.TopicModel.load(tmp_path / "model")
    assert_same_model(model, loaded)
    assert (loaded.uid, loaded.getTopicCol(), model.getTopicCol()) == (model.uid, "theme", "topic")
    pd.testing.assert_frame_equal(loaded.topics(), model.topics())
    np.testing.assert_array_equal(loaded.infer(TEXTS), model.infer(TEXTS))


def test_a_saved_model_is_replaced_only_on_request(model, tmp_path):
    model.save(tmp_path / "model")
    renamed = model.copy().setTopicCol("theme")
    with pytest.raises(st.InputError, match="overwrite"):
        renamed.save(tmp_path / "model")
    renamed.write().overwrite().save(str(tmp_path / "model"))
    assert st.TopicModel.read().load(str(tmp_path / "model")).getTopicCol() == "theme"


def test_a_model_that_is_not_finite_is_not_saved(model, tmp_path):
    broken = st.TopicModel(replace(model.fitted, counts=model.fitted.counts * np.nan))
    with pytest.raises(ValueError, match="NaN"):
        broken.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_loaded_estimator_keeps_its_params(estimator, tmp_path):
    estimator(k=5, stopWords=["oil"]).save(tmp_path / "stage")
    loaded = estimator.load(tmp_path / "stage")
    assert (loaded.getK(), loaded.getStopWords(), loaded.isSet("seed")) == (5, ["oil"], False)


def test_sentences_of_tokens_fit_like_their_text(model, estimator):
    frame = pd.DataFrame({"words": [*PLANTED.sentences, [], [[]], None, [None]]})
    assert_same_model(model, estimator(k=3, inputCol="words").fit(frame))


def test_mllib_methods_agree_with_ours(model):
    assert (model.getK(), model.vocabSize(), model.isDistributed()) == (3, 70, False)
    np.testing.assert_allclose(model.topicsMatrix().toArray().sum(axis=0), np.ones(3))
    perplexity = model.evaluate(FRAME)["perplexity"]
    assert model.logPerplexity(FRAME) == pytest.approx(np.log(perplexity))
    assert -model.logLikelihood(FRAME) / np.log(perplexity) == pytest.approx(2250, rel=0.05)


@pytest.mark.parametrize("name", [*OUTPUTS, "TOPIC"])
def test_an_output_never_overwrites_an_input(model, name):
    with pytest.raises(st.InputError, match="already has a column"):
        model.transform(FRAME.assign(**{name: 1}))


def test_outputs_can_be_renamed_or_left_out(model):
    params = {model.topicCol: "theme", model.topicLabelCol: "", model.topicDistributionCol: ""}
    out = model.transform(FRAME.assign(topic=1), params)
    assert list(out.columns) == ["text", "topic", "theme", "topicProbability"]
    with pytest.raises(st.InputError, match="Two outputs"):
        model.transform(FRAME, {model.topicCol: "topicLabel"})


def test_a_model_loads_and_infers_without_pyspark(tmp_path):
    model = st.HTM(k=3).fit(FRAME)
    model.save(tmp_path / "model")
    script = (
        "import sys; sys.modules['pyspark'] = None; import sparktopic as st\n"
        "model = st.FittedTopics.load(sys.argv[1])\n"
        "print(model.labels, model.infer(sys.argv[2:]).tolist())"
    )
    command = [sys.executable, "-c", script, tmp_path / "model", TEXTS[0]]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed == f"{model.fitted.labels} {model.infer(TEXTS[:1]).tolist()}\n"


def as_sparse(row):
    return Vectors.sparse(len(row), np.flatnonzero(row), row[row > 0])


def test_count_vectors_recover_topics_and_name_their_words(counted):
    assert PLANTED.overlaps(counted).min() > 0.95
    np.testing.assert_array_equal(counted.infer(PLANTED.matrix()), counted.infer(PLANTED.tokens))


@pytest.mark.parametrize(
    "kinds", [[as_sparse], [Vectors.dense], [as_sparse, Vectors.dense], [list]]
)
def test_every_kind_of_vector_counts_alike(counted, kinds):
    vectors = [kinds[index % len(kinds)](row) for index, row in enumerate(PLANTED.matrix())]
    frame = pd.DataFrame({"counts": [None, *vectors]})
    model = st.LDA(k=3, featuresCol="counts").fit(frame)
    np.testing.assert_array_equal(model.fitted.counts, counted.fitted.counts)
    assert model.transform(frame).topic.isna().tolist() == [True] + [False] * 150
    np.testing.assert_array_equal(model.infer(vectors), counted.infer(PLANTED.tokens))


def test_infer_takes_a_sparse_matrix(counted):
    matrix = PLANTED.matrix()
    np.testing.assert_array_equal(counted.infer(csr_array(matrix)), counted.infer(matrix))


def test_a_vector_of_zeros_is_an_empty_document(counted):
    frame = pd.DataFrame({"features": [as_sparse(np.zeros(70))]})
    assert counted.transform(frame).topic.isna().all()


@pytest.mark.parametrize(
    ("documents", "message"),
    [([[1.0, 2.0]], "has 2 entries"), ("oil", "list of documents"), (5, "list of documents")],
)
def test_infer_explains_what_it_cannot_read(counted, documents, message):
    with pytest.raises(st.InputError, match=message):
        counted.infer(documents)


def test_columns_are_found_by_number_and_in_any_case():
    for frame, name in ((pd.DataFrame(["oil price"]), "0"), (FRAME, "TEXT")):
        assert "topic" in st.LDA(k=2, inputCol=name).fit(frame).transform(frame)


@pytest.mark.parametrize(
    ("stage", "columns", "message"),
    [
        (st.HTM(), {"body": ["oil"]}, "Its columns are 'body'. Set inputCol"),
        (st.HTM(), {"text": []}, "corpus is empty"),
        (st.HTM(), {"text": ["!!!", None]}, "None of the 2 documents has a word"),
        (st.HTM(), {"text": EMPTY}, "stop words"),
        (st.HTM(), {"text": [1, 2]}, "not text"),
        (st.HTM(), {"text": ["oil", 2]}, "not all texts"),
        (st.HTM(minDF=3), {"text": ["oil", "oil"]}, "commonest is in only 2"),
        (st.HTM(maxDF=0.5), {"text": ["oil", "oil"]}, "Raise maxDF to 2"),
        (st.SATM(), {"text": ["oil", "gas"]}, "No word set"),
        (st.HTM(), {"features": [[1.0]]}, "fit LDA or PLSA"),
        (st.LDA(), {"features": []}, "corpus is empty"),
        (st.LDA(), {"features": [None]}, "corpus is empty"),
        (st.LDA(), {"features": ["oil"]}, "not vectors"),
        (st.LDA(), {"features": [[1.0], [1.0, 2.0]]}, "1 or 2 entries"),
        (st.LDA(), {"features": [[1.0, -1.0]]}, "negative"),
        (st.LDA(), {"features": [[1.0, np.nan]]}, "missing"),
        (st.LDA(), {"features": [[0.0, 0.0]]}, "are zero"),
        (st.LDA(), {"features": [Vectors.dense(1), "oil"]}, "not all"),
        (st.LDA(vocabulary=["oil"]), {"features": [[1.0, 2.0]]}, "vocabulary has 1"),
    ],
)
def test_unusable_input_is_explained(stage, columns, message):
    with pytest.raises(st.InputError, match=message):
        stage.fit(pd.DataFrame(columns))


@pytest.mark.parametrize("data", [["oil"], pd.Series(["oil"]), None])
def test_only_data_frames_are_fitted(data):
    with pytest.raises(st.InputError, match="DataFrame"):
        st.LDA().fit(data)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("k", value) for value in (0, 10**6, 2.5, "3", True, np.inf)],
        *[("docConcentration", value) for value in (-1, [0.1, 0.2], [], np.nan, "auto")],
        ("topicConcentration", -1),
        ("wordWeight", 1.1),
        ("maxIter", 0),
        ("tol", -1),
        ("optimizer", "gibbs"),
        ("language", "klingon"),
        ("stopWords", "oil"),
        ("minDF", -1),
        ("maxDF", 0),
        ("vocabSize", 0),
        ("maxSize", 7),
        ("partitions", 0),
        ("localLimit", -1),
    ],
)
def test_an_impossible_param_is_named_before_the_data_is_read(name, value):
    with pytest.raises(st.InputError, match=name):
        st.HTM(**{name: value}).fit(None)


def test_a_misspelt_param_gets_a_suggestion():
    with pytest.raises(st.InputError, match="Did you mean maxIter"):
        st.LDA(max_iter=3)


def test_params_take_numpy_values_and_any_collection():
    lda = st.LDA(k=np.int32(2), tol=np.float32(0.5), stem=np.False_, stopWords={"oil", "gas"})
    assert (lda.getK(), lda.getTol(), lda.getStem()) == (2, 0.5, False)
    assert lda.getStopWords() == ["gas", "oil"]
    assert lda.setDocConcentration(np.float32(0.5)).getDocConcentration() == [0.5]
    assert lda.setVocabulary(pd.Index(["oil", "gas"])).getVocabulary() == ["oil", "gas"]


def test_a_param_map_applies_to_one_fit():
    lda = st.LDA(k=2)
    assert (lda.fit(FRAME, {lda.k: 3}).getK(), lda.getK(), st.LDA().getK()) == (3, 2, 32)


def test_the_miner_lists_sets_and_finds_them_in_new_text(tmp_path):
    st.WordSetMiner(maxSize=2).fit(FRAME).save(tmp_path / "sets")
    sets = st.WordSetMiner(maxSize=2).fit(FRAME).sets
    assert list(sets.columns) == ["words", "count", "pkl"]
    best = list(sets.words[0])
    frame = pd.DataFrame({"text": [" ".join(best), ". ".join(best), None]})
    found = st.WordSetModel.load(tmp_path / "sets").transform(frame).wordSets
    assert [[list(words) for words in row] for row in found] == [[best], [], []]


def test_frequent_sets_have_plain_sentence_counts():
    frame = pd.DataFrame({"text": ["Oil price. Oil price, oil.", "Gas price."]})
    found = st.WordSetMiner(minSupport=2).frequentSets(frame)
    assert (found.words.map(sorted).tolist(), found["count"].tolist()) == ([["oil", "price"]], [2])


def test_much_text_in_arrows_chunks_gives_the_same_model_and_columns(monkeypatch):
    expected = st.LDA(k=3).fit(FRAME)
    monkeypatch.setattr(frames, "_MUCH_BYTES", 0)
    monkeypatch.setattr(encoder, "_PIECE_BYTES", 5000)
    chunks = pa.chunked_array([TEXTS[:7], TEXTS[7:-1], TEXTS[-1:]], pa.string())
    frame = pd.DataFrame({"text": pd.arrays.ArrowExtensionArray(chunks)}, FRAME.index)
    model = st.LDA(k=3).fit(frame)
    assert_same_model(model, expected)
    np.testing.assert_array_equal(
        np.stack(model.transform(frame)["topicDistribution"]), expected.infer(TEXTS)
    )


def test_the_default_prior_on_words_stays_a_small_part_of_a_topic():
    texts = [" ".join(f"w{(7 * row + place) % 500}" for place in range(10)) for row in range(80)]
    frame = pd.DataFrame({"text": texts})
    fitted = st.LDA(k=40, maxIter=2).fit(frame).fitted
    assert fitted.beta * fitted.n_words == pytest.approx(0.05 * 800 / 40)
    assert st.LDA(k=2, maxIter=2).fit(frame).fitted.beta == 0.01
    assert st.LDA(k=40, maxIter=2, topicConcentration=0.01).fit(frame).fitted.beta == 0.01
