import pytest
from search_corpus import SMALL, documents

import sparktopic as st


@pytest.fixture(scope="session")
def saved_index(tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "index"
    st.SearchIndex(**SMALL).build(documents(), path)
    return path


@pytest.fixture(scope="session")
def searcher(saved_index):
    return st.Searcher(saved_index)
