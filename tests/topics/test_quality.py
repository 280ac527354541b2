from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from topic_oracles import dense, normalised, plain_theta, plant, sparse

import sparktopic as st
from sparktopic.partitions import LocalPartitions
from sparktopic.topics import description, quality
from sparktopic.topics.counts import Counts

PLANTED = plant()
MATRIX = PLANTED.matrix()


def blocks(matrix, pieces=3):
    return LocalPartitions(sparse(matrix).split(pieces))


def test_perplexity_equals_plain_document_completion():
    counts = sparse(MATRIX)
    half = Counts(counts.indptr, counts.ids, quality.halve(counts, 3), counts.keys)
    seen = dense(half, MATRIX.shape[1])
    phi = 0.995 * PLANTED.phi + 0.005 / len(PLANTED.phi)
    theta = normalised(np.array([plain_theta(row, phi, 0.1, 50) for row in seen]))
    plain = np.exp(-np.average(np.log(theta @ phi.T), weights=MATRIX - seen))
    for data in (blocks(MATRIX), blocks(MATRIX[::-1], 7)):
        found = quality.complete_documents(data, 7 * PLANTED.phi, seed=3)
        assert found.perplexity == pytest.approx(plain, rel=1e-5)


def test_topics_that_know_nothing_score_the_size_of_the_vocabulary():
    found = quality.complete_documents(blocks(MATRIX), np.zeros_like(PLANTED.phi))
    assert found.perplexity == pytest.approx(len(PLANTED.words), rel=1e-5)


@pytest.mark.parametrize("count", [0.5, 1, 6, 1000])
def test_halves_are_fair(count):
    matrix = count * (np.random.default_rng(0).random((100, 200)) < 0.5)
    seen = quality.halve(sparse(matrix), 0)
    assert 0 <= seen.min() <= seen.max() <= count
    assert seen.mean() == pytest.approx(count / 2, rel=0.03)


def test_npmi_equals_its_definition():
    top = np.array([np.random.default_rng(seed).permutation(70)[:10] for seed in range(6)])
    held = MATRIX > 0

    def npmi(a, b):
        joint = (held[:, a] & held[:, b]).mean()
        chance = held[:, a].mean() * held[:, b].mean()
        return np.log(joint / chance) / -np.log(joint) if joint else -1

    plain = [np.mean([npmi(*pair) for pair in combinations(row, 2)]) for row in top]
    np.testing.assert_allclose(quality.coherence(blocks(MATRIX), top, 70).npmi, plain)


def test_coherence_leaves_out_and_counts_absent_words():
    matrix = np.array([[1, 1, 0, 0, 0], [0, 0, 1, 0, 0]], float)
    found = quality.coherence(blocks(matrix), np.array([[0, 1, 3], [0, 2, 3], [0, 3, 4]]), 5)
    assert (found.npmi.tolist(), found.absent_words) == ([1, -1, 0], 2)


def test_diversity_is_the_share_of_distinct_top_words():
    apart = np.kron(np.eye(2), np.ones((25, 1)))
    assert quality.diversity(apart) == 1
    assert quality.diversity(apart[:, [0, 0, 0, 1]]) == 0.5


def test_the_right_number_of_topics_scores_better_on_new_documents():
    frame = plant(documents=300).frame()
    one, three = (st.HTM(k=k).fit(frame[:250]).evaluate(frame[250:]) for k in (1, 3))
    assert three["perplexity"] < 0.7 * one["perplexity"]
    assert three["npmi"] > one["npmi"] + 0.2


def test_a_corpus_without_the_models_words_cannot_be_scored():
    model = st.LDA(k=3).fit(PLANTED.frame())
    with pytest.raises(st.InputError, match="too few of the model's words"):
        model.evaluate(pd.DataFrame({"text": ["river bank"]}))


def test_top_words_break_ties_alphabetically():
    scores = np.array([[1.0], [2.0], [1.0], [1.0]])
    assert description.top_rows(scores, 3, ["pear", "kiwi", "fig", "date"]).tolist() == [[1, 3, 2]]


def test_duplicate_and_unused_topics_are_flagged():
    counts = np.array([[40, 0, 90, 0], [10, 0, 20, 0], [0, 70, 0, 0]], np.float32)
    assert description.flags(counts, np.eye(4)) == ["duplicate of 2", "", "", "unused"]
