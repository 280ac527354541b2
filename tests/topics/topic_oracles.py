"""Corpora with known topics, and plain NumPy twins of the kernels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from sparktopic.text.blocks import offsets_of
from sparktopic.topics.counts import Counts


@dataclass(frozen=True)
class Planted:
    """Documents as sentences of `words`, drawn from `phi` (n_words, k) and `theta` (n, k)."""

    words: list[str]
    phi: np.ndarray
    theta: np.ndarray
    sentences: list[list[list[str]]]

    @property
    def tokens(self):
        return [[word for sentence in document for word in sentence] for document in self.sentences]

    @property
    def texts(self):
        return [" ".join(" ".join(each) + "." for each in document) for document in self.sentences]

    def frame(self):
        return pd.DataFrame({"id": range(len(self.sentences)), "text": self.texts})

    def matrix(self):
        ids = {word: index for index, word in enumerate(self.words)}
        rows = [[ids[word] for word in document] for document in self.tokens]
        return np.array([np.bincount(row, minlength=len(ids)) for row in rows], float)

    def overlaps(self, model):
        """Each planted topic's Bhattacharyya coefficient with the fitted topic paired to it."""
        rows = [self.words.index(word) for word in model.vocabulary]
        overlap = np.sqrt(self.phi[rows]).T @ np.sqrt(model.topicsMatrix().toArray())
        return overlap[linear_sum_assignment(-overlap)]


def plant(k=3, documents=150, sentences=5, seed=0, sizes=None, words_per_topic=20):
    """Each topic has words of its own, and gives a tenth of its mass to ten shared ones."""
    rng = np.random.default_rng(seed)
    letters = "bcdfghjklmnpqrtvwz"
    names = [f"{a}o{b}a{c}x" for a in letters for b in letters for c in letters]
    own = 1 / np.arange(3, words_per_topic + 3)
    phi = np.vstack(
        [np.kron(np.eye(k), 0.9 * own[:, None] / own.sum()), np.full((10, k), 0.1 / 10)]
    )
    words = rng.choice(names, len(phi), replace=False).tolist()
    shares = np.ones(k) if sizes is None else np.array(sizes, float)
    theta = rng.dirichlet(0.4 * shares / shares.sum(), documents)
    drawn = [rng.choice(words, (documents * sentences, 6), p=topic).tolist() for topic in phi.T]
    made = [[drawn[topic].pop() for topic in rng.choice(k, sentences, p=row)] for row in theta]
    return Planted(words, phi, theta, made)


def sparse(matrix):
    """A dense documents × features matrix as `Counts`."""
    rows, ids = np.nonzero(matrix)
    return Counts.of_rows(offsets_of(np.count_nonzero(matrix, axis=1)), ids, matrix[rows, ids])


def dense(counts, n_features):
    matrix = np.zeros((len(counts), n_features))
    matrix[np.repeat(np.arange(len(counts)), np.diff(counts.indptr)), counts.ids] = counts.values
    return matrix


def normalised(array, axis=-1):
    return array / array.sum(axis=axis, keepdims=True)


def plain_theta(mass, phi, alpha, iterations):
    """One document's topic counts plus α, after EM updates from a uniform start."""
    theta = np.ones(phi.shape[1])
    for _ in range(iterations):
        theta = mass @ normalised(phi * theta) + alpha
    return theta


def plain_e_step(matrix, phi, alpha, weights, inference):
    """The expected counts, and each document's topic counts and log-likelihood."""
    expected, topic_counts, likelihoods = np.zeros_like(phi), [], []
    for counts in matrix:
        mass = counts * weights
        theta = plain_theta(mass, phi, alpha, inference.iterations)
        posterior = normalised(phi * theta)
        likelihoods.append(mass @ np.log(phi @ normalised(theta)))
        spared = min(inference.leave_out, 1 + mass.sum() / 20) * weights * np.minimum(counts, 1)
        for _ in range(inference.refinements):
            others = np.maximum(mass @ posterior - spared[:, None] * posterior, 0)
            posterior = normalised(phi * (others + alpha))
        expected += counts[:, None] * posterior
        topic_counts.append(mass @ posterior)
    return expected, np.array(topic_counts), np.array(likelihoods)


def textbook_em(matrix, n_words, start, word_weight, alpha, beta, passes):
    """The expected counts after `passes`, and the objective per token before each."""
    words, sets = slice(n_words), slice(n_words, None)
    weights = np.full(matrix.shape[1], word_weight)
    if matrix.shape[1] > n_words:
        weights[sets] = (1 - word_weight) * matrix[:, words].sum() / matrix[:, sets].sum()
    mass, counts, objectives = matrix * weights, start.astype(float), []
    theta = normalised(np.ones((len(matrix), start.shape[1])))
    for _ in range(passes):
        phi = np.vstack([normalised(counts[rows] + beta + 1e-12, 0) for rows in (words, sets)])
        priors = alpha * np.log(theta).sum() + beta * (weights @ np.log(phi)).sum()
        objectives.append(((mass * np.log(theta @ phi.T)).sum() + priors) / mass.sum())
        posterior = normalised(theta[:, None, :] * phi)
        counts = np.einsum("df,dfk->fk", matrix, posterior)
        theta = normalised(np.einsum("df,dfk->dk", mass, posterior) + alpha + 1e-12)
    return counts, objectives


def assert_same_model(first, second):
    assert first.vocabulary == second.vocabulary
    np.testing.assert_array_equal(first.fitted.sets.words, second.fitted.sets.words)
    np.testing.assert_array_equal(first.fitted.counts, second.fitted.counts)
    np.testing.assert_array_equal(first.fitted.alpha, second.fitted.alpha)
    assert first.summary == second.summary
