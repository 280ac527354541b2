from dataclasses import replace

import numpy as np
import pytest
from planted_tickets import tickets

import sparktopic as st


@pytest.fixture(scope="session")
def ticket_model():
    """The last topic is the largest, so that sorting by share moves every id."""
    fitted = st.HTM(k=3, seed=0).fit(tickets()).fitted
    order = np.argsort(fitted.counts[: fitted.n_words].sum(axis=0))
    return replace(
        fitted,
        counts=np.ascontiguousarray(fitted.counts[:, order]),
        alpha=fitted.alpha[order],
        shared_use=fitted.shared_use[np.ix_(order, order)],
    )


@pytest.fixture(scope="session")
def ticket_spaces(ticket_model):
    small = {"vectorSize": 24, "globalEpochs": 10, "globalSubsample": 0, "topicSubsample": 0}
    estimator = st.TopicWord2Vec(topicModel=st.TopicModel(ticket_model), topicEpochs=3, **small)
    return estimator.fit(tickets()).fitted
