"""What fitting finds, and what the result may not depend on."""

import numpy as np
import pandas as pd
import pytest
from topic_oracles import assert_same_model, plant

import sparktopic as st
from sparktopic.topics import exploration

ESTIMATORS = [st.PLSA, st.LDA, st.SATM, st.HTM]
CORPORA = {
    "two": {"k": 2, "documents": 100},
    "four": {"k": 4, "documents": 200},
    "ten": {"k": 10, "documents": 600},
    "twenty": {"k": 20, "documents": 1200},
    "short": {"k": 5, "documents": 1000, "sentences": 1},
    "long": {"k": 5, "documents": 60, "sentences": 60},
    "unbalanced": {"k": 5, "documents": 1000, "sizes": [20, 8, 4, 2, 1]},
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_defaults_recover_planted_topics(estimator, corpus, seed):
    planted = plant(seed=seed, **CORPORA[corpus])
    model = estimator(k=CORPORA[corpus]["k"], seed=seed).fit(planted.frame())
    assert planted.overlaps(model).min() > 0.93
    assert model.summary.converged
    assert not any(model.topics().flag)


def test_fitting_says_when_the_cap_came_first():
    summary = st.LDA(k=3, maxIter=2, tol=0).fit(plant().frame()).summary
    assert (summary.converged, len(summary.objectives)) == (False, 2)


def test_the_learned_prior_follows_the_topics_sizes():
    planted = plant(k=3, documents=800, sizes=[6, 3, 1])
    model = st.LDA(k=3).fit(planted.frame())
    alpha = model.estimatedDocConcentration().toArray()
    np.testing.assert_array_equal(np.argsort(alpha), np.argsort(model.topics().share))
    assert alpha.max() > 2 * alpha.min()


@pytest.mark.parametrize("optimizer", ["online", "em"])
def test_a_prior_that_is_not_learned_stays(optimizer):
    lda = st.LDA(k=3, docConcentration=[0.1, 0.2, 0.3], optimizeDocConcentration=False)
    model = lda.setOptimizer(optimizer).fit(plant().frame())
    assert list(model.estimatedDocConcentration()) == [0.1, 0.2, 0.3]


def test_surplus_topics_differ_or_are_flagged():
    model = st.LDA(k=50).fit(plant(k=3, documents=400).frame())
    topics = model.topics()
    unflagged = (topics.flag == "").to_numpy()
    roots = np.sqrt(model.topicsMatrix().toArray()[:, unflagged])
    assert 3 <= unflagged.sum() <= 25
    assert np.triu(roots.T @ roots, 1).max() < 0.85
    assert topics.share[unflagged].min() > 0.02 / 50


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize("optimizer", ["online", "em"])
@pytest.mark.parametrize("estimator", [st.PLSA, st.HTM])
def test_topics_do_not_depend_on_partitions_or_row_order(
    estimator, optimizer, sampled, monkeypatch
):
    if sampled:
        monkeypatch.setattr(exploration, "SAMPLE_NONZEROS", 1500)
    frame = plant().frame()
    stage = estimator(k=3, seed=7, maxIter=3, optimizer=optimizer)
    first = stage.setPartitions(1).fit(frame)
    for partitions in (2, 9):
        shuffled = frame.sample(frac=1, random_state=partitions)
        assert_same_model(first, stage.setPartitions(partitions).fit(shuffled))
    assert not np.array_equal(first.fitted.counts, stage.setSeed(-7).fit(frame).fitted.counts)


@pytest.mark.parametrize("optimizer", ["online", "em"])
@pytest.mark.parametrize("prior", [0, 1e-12])
def test_the_sparsest_prior_gives_proper_mixtures_to_one_word_documents(prior, optimizer):
    planted = plant()
    texts = [*planted.texts, *planted.words, ""]
    lda = st.LDA(k=5, docConcentration=prior, topicConcentration=prior, optimizer=optimizer)
    theta = lda.fit(pd.DataFrame({"text": texts})).infer(texts)
    assert (theta >= 0).all()
    np.testing.assert_allclose(theta.sum(axis=1), 1)


@pytest.mark.parametrize("k", [1, 2, 9])
@pytest.mark.parametrize("texts", [["river"], ["river bank", "river bank"], ["river", "", "loan"]])
@pytest.mark.parametrize("estimator", [st.PLSA, st.LDA, st.HTM])
def test_the_smallest_corpora_fit(estimator, texts, k):
    model = estimator(k=k).fit(pd.DataFrame({"text": texts}))
    np.testing.assert_allclose(model.topicsMatrix().toArray().sum(axis=0), np.ones(k))
    np.testing.assert_allclose(model.infer(texts).sum(axis=1), 1)
    assert model.topics().share.sum() == pytest.approx(1)


@pytest.mark.parametrize("optimizer", ["online", "em"])
def test_totals_pass_two_to_the_31(optimizer):
    frame = pd.DataFrame({"features": [[1e9, 0.0]] * 3})
    model = st.LDA(k=2, optimizer=optimizer).fit(frame)
    assert model.summary.tokens == 3_000_000_000
    assert model.fitted.counts.sum(dtype=float) == pytest.approx(3e9, rel=1e-5)


def test_many_topics_tiny_priors_and_a_huge_document_stay_finite():
    tokens = np.random.default_rng(0).zipf(1.3, 100_000) % 300
    frame = pd.DataFrame({"text": [tokens.astype(str).tolist()]})
    lda = st.LDA(k=500, docConcentration=1e-6, topicConcentration=1e-6, maxIter=5, optimizer="em")
    model = lda.fit(frame)
    np.testing.assert_allclose(model.topicsMatrix().toArray().sum(axis=0), 1)
    assert model.infer(frame.text).sum() == pytest.approx(1)
    assert np.isfinite(model.summary.objectives).all()


def test_in_new_text_a_rare_word_counts_as_much_as_a_common_one():
    planted = plant()
    model = st.LDA(k=3).fit(planted.frame())
    common, rare = planted.words[0], planted.words[39]
    mixture = model.infer([" ".join([common] * 40 + [rare] * 40)])[0]
    np.testing.assert_allclose(np.sort(mixture)[1:], 0.5, atol=0.01)
