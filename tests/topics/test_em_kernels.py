import pickle
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.special import digamma
from scipy.stats import poisson
from topic_oracles import dense, normalised, plain_e_step, plain_theta, sparse

from sparktopic.partitions import LocalPartitions
from sparktopic.text.blocks import Block
from sparktopic.topics import approximations
from sparktopic.topics.counts import count_features
from sparktopic.topics.estep import UNIT, Inference, Parameters, mixtures, padded
from sparktopic.topics.merging import merge_plan
from sparktopic.topics.mstep import topics_of
from sparktopic.topics.statistics import Batch, Totals, e_step

INFERENCES = [Inference(0), Inference(6), Inference(3, 2, 1.0), Inference(2, 3, 2.5)]


def problem(k, seed=0, documents=12, features=40):
    """Documents that are empty, short and long, and parameters with uneven weights."""
    rng = np.random.default_rng(seed)
    matrix = rng.poisson(np.linspace(0, 2.5, documents)[:, None], (documents, features)) * 1.0
    matrix[1] *= 0.4
    phi = rng.dirichlet(np.full(features, 0.5), k).T + 1e-6
    weights = rng.uniform(0.3, 1.5, features).astype(np.float32)
    return matrix, phi, Parameters(padded(phi), rng.uniform(0.05, 0.5, k), weights)


def run(matrix, parameters, inference, batch=None):
    return e_step(LocalPartitions([sparse(matrix)]), batch or Batch(), parameters, inference)


@pytest.mark.parametrize("k", [1, 5, 16, 17, 32])
@pytest.mark.parametrize("inference", INFERENCES, ids=str)
def test_the_e_step_equals_plain_em(k, inference):
    matrix, phi, parameters = problem(k, seed=k)
    expected, topic_counts, likelihoods = plain_e_step(
        matrix, phi, parameters.alpha, parameters.weights, inference
    )
    found = run(matrix, parameters, inference)
    np.testing.assert_allclose(found.expected[:, :k] / UNIT, expected, rtol=1e-3, atol=1e-4)
    assert not found.expected[:, k:].any()
    assert found.log_likelihood == pytest.approx(likelihoods.sum(), rel=1e-5)
    assert found.mass == pytest.approx(topic_counts.sum(), rel=1e-5)


@pytest.mark.parametrize("inference", INFERENCES, ids=str)
def test_features_without_weight_keep_their_counts(inference):
    matrix, _, parameters = problem(5)
    parameters.weights[:5] = parameters.weights[-10:] = 0
    found = run(matrix, parameters, inference)
    np.testing.assert_allclose(found.expected.sum(axis=1) / UNIT, matrix.sum(axis=0), atol=1e-3)


@pytest.mark.parametrize("k", [5, 17])
def test_mixtures_equal_plain_em(k):
    matrix, phi, parameters = problem(k)
    plain = [plain_theta(row * parameters.weights, phi, parameters.alpha, 20) for row in matrix]
    found = mixtures(sparse(matrix), parameters, 20, 0.0)
    np.testing.assert_allclose(found, normalised(np.array(plain)), atol=1e-5)


def test_alpha_factors_are_minkas_update_for_poisson_counts():
    matrix, phi, parameters = problem(5, documents=60)
    alpha, inference = parameters.alpha, Inference(6)
    counts = plain_e_step(matrix, phi, alpha, parameters.weights, inference)[1]
    whole = np.arange(400)[:, None, None]
    gains = (poisson.pmf(whole, counts) * (digamma(whole + alpha) - digamma(alpha))).sum((0, 1))
    lengths = digamma(counts.sum(axis=1) + alpha.sum()) - digamma(alpha.sum())
    found = run(matrix, parameters, inference).alpha_factors()[:5]
    np.testing.assert_allclose(found, gains / lengths.sum(), rtol=0.03)


def test_approximations_are_as_close_as_they_say():
    points = np.geomspace(1e-30, 1e9, 500, dtype=np.float32)
    exact = points.astype(np.float64)
    for function, expected, close in (
        (approximations.log, np.log(exact), {"rtol": 1e-6, "atol": 1e-7}),
        (approximations.digamma, digamma(exact), {"rtol": 1e-6, "atol": 2e-3}),
        (approximations.positive_mean, exact / -np.expm1(-exact), {"rtol": 6e-3}),
    ):
        np.testing.assert_allclose(list(map(function, points)), expected, **close)


@pytest.mark.parametrize("n_words", [1, 64, 65, 4097, 300_000])
def test_words_are_counted_as_a_counter_does(n_words):
    rng = np.random.default_rng(n_words)
    documents = [[*rng.integers(n_words, size=size), n_words - 1] for size in (0, 3, 700, 64)]
    offsets = np.cumsum([0, *map(len, documents)])
    block = Block(np.concatenate(documents).astype(np.int32), offsets, np.array([0, 1, 1, 2, 3, 4]))
    counts = count_features(block, n_words)
    pairs = list(zip(counts.ids.tolist(), counts.values.tolist(), strict=True))
    expected = [sorted(Counter(each).items()) for each in (documents[0], [], *documents[1:])]
    assert [pairs[start:end] for start, end in pairwise(counts.indptr)] == expected


def test_batches_add_up_to_the_whole_in_any_order_bit_for_bit():
    matrix, _, parameters = problem(5, documents=200)
    inference = INFERENCES[-1]
    shuffled = np.random.default_rng(0).permutation(matrix)
    batches = [run(shuffled, parameters, inference, Batch(index, 4, 9)) for index in range(4)]
    whole = run(matrix, parameters, inference)
    np.testing.assert_array_equal(sum(batch.array for batch in batches), whole.array)
    assert all(0.15 < batch.mass / whole.mass < 0.35 for batch in batches)


def test_topics_sum_to_one_over_words_and_again_over_sets():
    counts = np.random.default_rng(0).exponential(size=(30, 5))
    plain = np.vstack([normalised(counts[:20] + 0.5, 0), normalised(counts[20:] + 0.5, 0)])
    np.testing.assert_allclose(topics_of(padded(counts), 20, 5, 0.5), padded(plain), rtol=1e-5)


def test_merging_joins_the_halves_of_split_topics():
    rng = np.random.default_rng(0)
    origins = np.array([0, 1, 2, 0, 3, 1, 1])
    counts = rng.poisson(500 * rng.dirichlet(np.full(50, 0.1), 4)[origins].T)
    groups = merge_plan(counts, np.eye(7), 4)
    np.testing.assert_array_equal(groups[:, None] == groups, origins[:, None] == origins)


def test_merging_joins_disjoint_topics_that_the_same_documents_use():
    counts = np.repeat(np.diag([100.0, 100, 100]), 5, axis=0)
    for pair in ([0, 1], [0, 2], [1, 2]):
        shared_use = np.eye(3)
        shared_use[np.ix_(pair, pair)] = [[0.55, 0.45], [0.45, 0.55]]
        groups = merge_plan(counts, shared_use, 2)
        assert groups[pair[0]] == groups[pair[1]]


def test_totals_count_documents_and_features():
    matrix = problem(2)[0]
    totals = Totals.of(LocalPartitions(sparse(matrix).split(5)), 30, 40)
    assert (totals.documents, totals.empty_documents) == (12, 1)
    np.testing.assert_allclose(totals.counts, matrix.sum(axis=0), atol=1e-4)
    np.testing.assert_array_equal(totals.frequencies, (matrix > 0).sum(axis=0))


@pytest.mark.parametrize("value", [1, 0.5, 255, 256, 65_535, 65_536, 1e9])
def test_counts_survive_pickling_at_any_size(value):
    matrix = np.zeros((2, 70_000))
    matrix[1, min(int(value), 69_999)] = value
    np.testing.assert_array_equal(dense(pickle.loads(pickle.dumps(sparse(matrix))), 70_000), matrix)


def test_counts_are_cut_like_a_dense_matrix():
    matrix = problem(2)[0].round()
    counts, rows = sparse(matrix), np.arange(12) % 3 == 0
    np.testing.assert_array_equal(dense(counts.take(rows), 40), matrix[rows])
    np.testing.assert_array_equal(dense(counts.below(7), 7), matrix[:, :7])
    for pieces in (1, 5, 30):
        parts = [dense(part, 40) for part in counts.split(pieces)]
        np.testing.assert_array_equal(np.vstack(parts), matrix)
