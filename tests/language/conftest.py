from functools import cache

import pytest
from language_texts import TOPICS, frame_of, planted

import sparktopic as st


@pytest.fixture(scope="session")
def planted_documents():
    return planted(400, seed=0)


@pytest.fixture(scope="session")
def language_model(planted_documents):
    """The fitted model of a name."""

    @cache
    def fit(name):
        return st.LanguageModel(model=name, k=TOPICS, maxSize=5).fit(frame_of(planted_documents))

    return fit
