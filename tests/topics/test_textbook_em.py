import numpy as np
import pyarrow as pa
import pytest
from topic_oracles import dense, plant, textbook_em

import sparktopic as st
from sparktopic.topics.mstep import random_counts

PLANTED = plant(documents=60)
NO_PRIORS = {"docConcentration": 0, "topicConcentration": 0}
PRIORS = {"docConcentration": 0.3, "topicConcentration": 0.05}
MODELS = [
    (st.PLSA, {}, 1.0),
    (st.LDA, PRIORS, 1.0),
    (st.SATM, NO_PRIORS, 0.0),
    (st.SATM, PRIORS, 0.0),
    (st.HTM, NO_PRIORS | {"wordWeight": 0.6}, 0.6),
    (st.HTM, PRIORS | {"wordWeight": 0.6}, 0.6),
]


def fit(estimator, passes, **params):
    return estimator(k=4, optimizer="em", maxIter=passes, tol=0, **params).fit(PLANTED.frame())


@pytest.mark.parametrize(("estimator", "params", "word_weight"), MODELS)
def test_textbook_em_equals_numpy(estimator, params, word_weight):
    fitted = fit(estimator, 8, **params).fitted
    matrix = dense(fitted.count(pa.array(PLANTED.texts)), len(fitted.counts))
    start = random_counts(matrix.sum(axis=0), 4, seed=0)[:, :4]
    priors = params.get("docConcentration", 0), params.get("topicConcentration", 0)
    counts, objectives = textbook_em(matrix, fitted.n_words, start, word_weight, *priors, 8)
    np.testing.assert_allclose(fitted.counts, counts, rtol=2e-3, atol=2e-3)
    np.testing.assert_allclose(fitted.summary.objectives, objectives, rtol=1e-5)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("estimator", "params"), [model[:2] for model in MODELS])
def test_textbook_em_never_lowers_its_objective(estimator, params, seed):
    gains = np.diff(fit(estimator, 60, seed=seed, **params).summary.objectives)
    assert len(gains) == 59
    assert gains.min() > -2e-6  # single precision
    assert gains.sum() > 0.3


@pytest.mark.parametrize("optimizer", ["em", "online"])
def test_htm_on_words_alone_is_plsa(optimizer):
    shared = {"k": 4, "optimizer": optimizer, "maxIter": 15}
    htm = st.HTM(wordWeight=1, **NO_PRIORS, **shared).fit(PLANTED.frame())
    plsa = st.PLSA(**shared).fit(PLANTED.frame())
    assert len(htm.fitted.sets)
    np.testing.assert_allclose(htm.topicsMatrix().values, plsa.topicsMatrix().values, atol=1e-6)
    np.testing.assert_allclose(htm.infer(PLANTED.texts), plsa.infer(PLANTED.texts), atol=1e-5)


@pytest.mark.parametrize("optimizer", ["em", "online"])
def test_htm_on_sets_alone_is_satm(optimizer):
    shared = {"k": 4, "optimizer": optimizer, "maxIter": 15}
    htm = st.HTM(wordWeight=0, **shared).fit(PLANTED.frame())
    satm = st.SATM(**shared).fit(PLANTED.frame())
    assert np.isfinite(satm.fitted.counts).all()
    np.testing.assert_array_equal(htm.fitted.counts, satm.fitted.counts)
