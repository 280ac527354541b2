import pytest
from planted_senses import SMALL, documents

import sparktopic as st


@pytest.fixture(scope="session")
def spaces_model():
    return st.TopicWord2Vec(k=[3, 5], topicEpochs=3, **SMALL).fit(documents())


@pytest.fixture(scope="session")
def spaces(spaces_model):
    return spaces_model.fitted


@pytest.fixture(scope="session")
def spaces_path(spaces_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("spaces") / "saved"
    spaces_model.save(path)
    return path
