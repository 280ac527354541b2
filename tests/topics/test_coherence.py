from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from commands import data_of, run
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from topic_oracles import plant

import sparktopic as st
from sparktopic.partitions import LocalPartitions
from sparktopic.text.blocks import offsets_of
from sparktopic.topics.coherence import MEASURES
from sparktopic.topics.cooccurrence import DOCUMENT, Reference, count_together
from sparktopic.topics.scoring import coherence

PLANTED = plant(documents=40, sentences=30)
# Lengths on both sides of each window's, and an empty document.
LENGTHS = [0, 1, 9, 10, 11, 109, 110, 111, 180, 40] * 4
TOKENS = [each[:length] for each, length in zip(PLANTED.tokens, LENGTHS, strict=True)]
FRAME = pd.DataFrame({"text": TOKENS})
# Topics of several lengths that share words. In the last, most pairs never meet.
TOPICS = [PLANTED.words[cut] for cut in (np.s_[:10], np.s_[5:25:2], np.s_[20:23], np.s_[19::10])]
OF_GENSIM = ["c_npmi", "u_mass", "c_v"]


def by_gensim(topics, measure, texts=TOKENS, top=10):
    model = CoherenceModel(
        topics=topics,
        texts=texts,
        dictionary=Dictionary(texts),
        coherence=measure,
        topn=top,
        processes=1,
    )
    return model.get_coherence_per_topic()


@pytest.mark.parametrize("measure", OF_GENSIM)
def test_lists_of_words_score_as_in_gensim(measure):
    found = coherence(TOPICS, FRAME)
    expected = [by_gensim([topic], measure)[0] for topic in TOPICS]
    np.testing.assert_allclose(found[f"{measure}_by_topic"], expected, rtol=1e-9)
    assert found[measure] == pytest.approx(np.mean(expected))


@pytest.mark.parametrize("measure", OF_GENSIM)
def test_a_model_scores_as_in_gensim_though_it_lacks_some_words(measure):
    model = st.LDA(k=3, vocabSize=40).fit(FRAME)
    expected = by_gensim(model.topics(12)["words"].tolist(), measure, top=12)
    found = model.evaluate(FRAME, top=12)
    np.testing.assert_allclose(found[f"{measure}_by_topic"], expected, rtol=1e-9)


@pytest.mark.parametrize("width", [1, 2, 7, DOCUMENT])
def test_exact_windows_equal_their_definition(width):
    rng = np.random.default_rng(0)
    texts = [rng.integers(-1, 6, length, np.int32) for length in rng.integers(0, 20, 50)]
    top_words = np.array([[0, 1, 2], [4, 2, -1]])
    data = LocalPartitions([Reference(np.concatenate(texts), offsets_of(list(map(len, texts))))])
    found = count_together(data, top_words, 6, [width], exact=True)[width]
    windows = [
        set(text[start:][:width]) - {-1}
        for text in texts
        for start in range(max(len(text) - width, 0) + 1)
    ]
    expected = [
        [[sum(a in window and b in window for window in windows) for a in row] for b in row]
        for row in top_words
    ]
    assert (found.together.tolist(), found.windows) == (expected, len(windows))


def test_exact_windows_differ_from_gensim_only_where_a_word_repeats():
    once = pd.DataFrame({"text": [list(dict.fromkeys(each)) for each in TOKENS]})
    assert coherence(TOPICS, once, exactWindows=True) == coherence(TOPICS, once)
    exact, usual = (coherence(TOPICS, FRAME, exactWindows=each) for each in (True, False))
    assert [name for name in MEASURES if exact[name] != usual[name]] == ["c_npmi", "c_v"]


def test_scores_depend_on_neither_partitions_nor_order():
    assert coherence(TOPICS, FRAME, partitions=1) == coherence(TOPICS, FRAME[::-1], partitions=7)


def test_a_topic_is_scored_on_the_words_that_the_corpus_has():
    first, *rest = TOPICS[0][:5]
    found = coherence([[first, "unicorn", *rest], [first, "griffin"]], FRAME)
    without = coherence([[first, *rest]], FRAME)
    assert (found["absent_words"], found["absent"]) == (2, ["griffin", "unicorn"])
    for name in MEASURES:
        no_pair = np.log(1e-12) if name == "u_mass" else 0
        assert found[f"{name}_by_topic"] == pytest.approx([without[name], no_pair])


@pytest.mark.filterwarnings("error")
def test_no_tiny_corpus_gives_nan():
    documents = [[], ["a"], ["b"], ["a", "b"], ["a", "b"] * 60, ["c"]]
    for texts in combinations(documents, 2):
        found = coherence([["a", "b", "c"], ["a"], ["d", "e"]], pd.DataFrame({"text": texts}))
        assert np.isfinite([found[f"{name}_by_topic"] for name in MEASURES]).all()


def test_words_are_found_in_texts_as_people_write_them():
    texts = ["Oil prices rose.", "The price of OIL", "Banks lend", "Oil for the bank"]
    tokens = [["oil", "price", "rose"], ["the", "price", "oil"], ["bank", "lend"]]
    tokens.append(["oil", "the", "bank"])
    topics = {-1: [("The", 0.5), ("bank", 0.2)], 0: ["Price", "prices", "oil", "oil price"]}
    found = coherence(topics, pd.DataFrame({"text": texts}))
    expected = coherence(
        [["the", "bank"], ["price", "oil", "oil price"]], pd.DataFrame({"text": tokens})
    )
    assert found == expected
    assert found["absent"] == ["oil price"]


def test_a_model_and_its_words_have_one_coherence():
    frame = PLANTED.frame()
    model = st.LDA(k=3).fit(frame)
    expected = model.evaluate(frame)
    del expected["perplexity"]
    assert coherence(model.topics(25)["words"], frame) == expected


def test_count_vectors_have_no_windows():
    frame = pd.DataFrame({"features": list(PLANTED.matrix())})
    model = st.LDA(k=3, vocabulary=PLANTED.words).fit(frame)
    found = model.evaluate(frame)
    assert found["c_v"] is found["c_npmi"] is found["c_v_by_topic"] is None
    expected = by_gensim(model.topics()["words"].tolist(), "u_mass", PLANTED.tokens)
    np.testing.assert_allclose(found["u_mass_by_topic"], expected)


@pytest.mark.parametrize(
    ("topics", "options", "message"),
    [
        (["oil", "price"], {}, "one list for each topic"),
        ([], {}, "one list for each topic"),
        ([[1, 2]], {}, "lists of words"),
        ([["unicorn", "griffin"]], {}, "none of the topics' top words"),
        (TOPICS, {"top": 1}, "2 or more"),
        ([list(map(str, range(3000)))], {"top": 3000}, "to 2,236 or less"),
    ],
)
def test_what_cannot_be_scored_is_refused(topics, options, message):
    with pytest.raises(st.InputError, match=message):
        coherence(topics, FRAME, **options)


@pytest.mark.usefixtures("spark")
def test_the_command_scores_a_file_of_words_on_spark(tmp_path):
    frame, corpus, words = PLANTED.frame(), tmp_path / "corpus.parquet", tmp_path / "topics.csv"
    frame.to_parquet(corpus)
    model = st.LDA(k=3).fit(frame)
    st.export(model, "csv", words, top=25)
    expected = model.evaluate(frame, top=5, exactWindows=True)
    del expected["perplexity"]
    assert data_of("evaluate", "topics", words, corpus, "--top", 5, "--exact-windows") == expected
    refused = run("evaluate", "topics", tmp_path, corpus, "--language", "spanish")
    assert "for a file of words" in refused.output
