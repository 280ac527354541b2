"""Text in another language than the default one."""

import warnings

import numpy as np
import pandas as pd
import pytest
from topic_oracles import assert_same_model, plant

import sparktopic as st

SMALL_WORDS = {
    "english": "the of and to in that was for with which from this",
    "spanish": "el los en que del las por una para como con más",
    "german": "der die und das den von mit sich auf für ist nicht",
}


def texts(language, count=90):
    random, small = np.random.default_rng(0), SMALL_WORDS[language].split()
    made = [
        " ".join(f"{random.choice(small)} {word}" for word in words) + " 7."
        for words in plant(documents=count).tokens
    ]
    return pd.DataFrame({"text": made})


@pytest.mark.parametrize("language", ["spanish", "german"])
def test_with_no_language_the_texts_own_is_used(language):
    estimator = st.LDA(k=3)
    with pytest.warns(st.InputWarning, match=f"read as {language.title()}"):
        found = estimator.fit(texts(language))
    assert not set(found.vocabulary) & set(SMALL_WORDS[language].split())
    assert_same_model(found, st.LDA(k=3, language=language).fit(texts(language)))
    assert not estimator.isSet("language")


@pytest.mark.parametrize(
    "words_of",
    [
        lambda frame: st.WordSetMiner().fit(frame).sets["words"].explode(),
        lambda frame: st.LanguageModel(model="unigram").fit(frame).vocabulary,
        lambda frame: st.sweep(frame, [2, 3], "lda").topics()["words"].explode(),
        lambda frame: st.SearchIndex(k=4, numModels=1).fit(frame).like(0)["words"][0],
    ],
)
def test_every_estimator_finds_it(words_of):
    with pytest.warns(st.InputWarning, match="read as Spanish"):
        assert "los" not in list(words_of(texts("spanish")))


def test_a_chosen_language_stands_with_a_note():
    with pytest.warns(st.InputWarning, match="seems to be English"):
        assert "which" in st.LDA(k=3, language="spanish").fit(texts("english")).vocabulary


def test_an_update_in_another_language_gets_a_note():
    with pytest.warns(st.InputWarning, match="seem to be Spanish"):
        st.LDA(k=3).fit(texts("english")).update(texts("spanish"))


@pytest.mark.parametrize(
    ("frame", "params"),
    [
        (texts("english"), {}),
        (texts("spanish"), {"language": "none"}),
        (texts("spanish"), {"defaultStopWords": False}),
        (pd.DataFrame({"text": texts("spanish")["text"].str.split()}), {}),
    ],
)
def test_no_note_where_stop_words_are_gone_or_wanted(frame, params):
    with warnings.catch_warnings():
        warnings.simplefilter("error", st.InputWarning)
        st.LDA(k=3, **params).fit(frame)
