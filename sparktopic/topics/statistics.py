"""What passes over the documents add up. Each is one array, so that partitions' results sum."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from sparktopic.jit import kernel
from sparktopic.partitions import Partitions
from sparktopic.topics.approximations import digamma, positive_mean
from sparktopic.topics.counts import Counts
from sparktopic.topics.estep import SMALLEST_PRIOR, UNIT, Inference, Parameters, expect
from sparktopic.topics.scratch import Scratch

# Documents whose θ is held at a time.
_CHUNK = 2048
# Rows that follow the features' in `Statistics.array`, and the entries of the last.
_EXTRA_ROWS = 2
_LIKELIHOOD, _MASS, _ALPHA_DENOMINATOR = range(3)


@dataclass(frozen=True)
class Totals:
    """The size of a matrix of counts.

    counts, frequencies : float64 (n_features,), each feature's occurrences and documents
    """

    n_words: int
    documents: int
    empty_documents: int
    counts: np.ndarray
    frequencies: np.ndarray

    @classmethod
    def of(cls, data: Partitions[Counts], n_words: int, n_features: int) -> Totals:
        def add_up(blocks: Iterator[Counts]) -> np.ndarray:
            sums = np.zeros((2, n_features + 1))
            for block in blocks:
                sums[0, :-1] += np.bincount(block.ids, _on_grid(block.values), n_features)
                sums[1, :-1] += np.bincount(block.ids, minlength=n_features)
                sums[:, -1] += np.array([len(block), (np.diff(block.indptr) == 0).sum()])
            return sums

        sums = data.sum(add_up)
        return cls(n_words, int(sums[0, -1]), int(sums[1, -1]), sums[0, :-1], sums[1, :-1])

    @property
    def nonzeros(self) -> int:
        return int(self.frequencies.sum())

    @property
    def word_nonzeros(self) -> int:
        return int(self.frequencies[: self.n_words].sum())

    @property
    def n_bytes(self) -> int:
        return 8 * self.nonzeros + 16 * self.documents

    def feature_weights(self, word_weight: float) -> np.ndarray:
        """float32 (n_features,): λ for words, and 1 - λ for sets rescaled to the words' mass."""
        words, sets = self.counts[: self.n_words].sum(), self.counts[self.n_words :].sum()
        weights = np.ones(len(self.counts), np.float32)
        if sets:
            weights[: self.n_words] = word_weight
            weights[self.n_words :] = (1 - word_weight) * words / sets
        return weights


@dataclass(frozen=True)
class Statistics:
    """An E-step's sums: float64 (n_features + 2, width), in units of 1 / UNIT."""

    array: np.ndarray

    @classmethod
    def zeros(cls, parameters: Parameters, scratch: Scratch | None = None) -> Statistics:
        lender = scratch or Scratch()
        return cls(lender.zeros(len(parameters.phi) + _EXTRA_ROWS, parameters.width))

    @property
    def expected(self) -> np.ndarray:
        """Each feature's expected count in each topic."""
        return self.array[:-_EXTRA_ROWS]

    @property
    def mass(self) -> float:
        """The weighted number of tokens seen."""
        return float(self.array[-1, _MASS]) / UNIT

    @property
    def log_likelihood(self) -> float:
        return float(self.array[-1, _LIKELIHOOD]) / UNIT

    def alpha_factors(self) -> np.ndarray:
        """(width,): what Minka's fixed point multiplies α by."""
        return self.array[-2] / max(self.array[-1, _ALPHA_DENOMINATOR], 1)

    def add(
        self,
        counts: Counts,
        rows: np.ndarray,
        parameters: Parameters,
        inference: Inference,
        theta: np.ndarray,
    ) -> None:
        """Run the E-step on the documents `rows`. `theta` is as for `estep.expect`."""
        likelihoods = expect(counts, rows, parameters, inference, theta, self.expected)
        self.add_likelihoods(likelihoods)
        # Whole rows suit SIMD. In the padding counts are zero, and so add nothing.
        alpha = np.maximum(parameters.alpha_row()[0], np.float32(SMALLEST_PRIOR))
        _add_document_sums(theta, alpha, self.array[-2], self.array[-1])

    def add_likelihoods(self, likelihoods: np.ndarray) -> None:
        self.array[-1, _LIKELIHOOD] += np.rint(likelihoods * UNIT).sum()


@dataclass(frozen=True)
class Batch:
    """Part `index` of `count`, into which `seed` deals the documents."""

    index: int = 0
    count: int = 1
    seed: int = 0

    def chunks(self, blocks: Iterable[Counts]) -> Iterator[tuple[Counts, np.ndarray]]:
        """Blocks, each with some of its rows that are in this batch."""
        for block in blocks:
            rows = np.flatnonzero((block.draws(self.seed) * self.count).astype(int) == self.index)
            for start in range(0, len(rows), _CHUNK):
                yield block, rows[start : start + _CHUNK]


def e_step(
    data: Partitions[Counts],
    batch: Batch,
    parameters: Parameters,
    inference: Inference,
    scratch: Scratch | None = None,
) -> Statistics:
    """The statistics of a batch, with every θ estimated afresh from a uniform start."""

    def add_up(blocks: Iterable[Counts]) -> np.ndarray:
        statistics = Statistics.zeros(parameters, scratch)
        for block, rows in batch.chunks(blocks):
            statistics.add(block, rows, parameters, inference, uniform_theta(len(rows), parameters))
        return statistics.array

    return Statistics(data.sum(add_up))


def shared_use(
    data: Partitions[Counts], batch: Batch, parameters: Parameters, inference: Inference
) -> np.ndarray:
    """float64 (n_topics, n_topics): over a batch's documents, Σ length · θ[a] · θ[b]."""
    n_topics = len(parameters.alpha)

    def add_up(blocks: Iterable[Counts]) -> np.ndarray:
        sums, unused = np.zeros((n_topics, n_topics)), Statistics.zeros(parameters).expected
        for block, rows in batch.chunks(blocks):
            theta = uniform_theta(len(rows), parameters)
            expect(block, rows, parameters, inference, theta, unused)
            counts = theta[:, :n_topics].astype(np.float64)
            lengths = np.maximum(counts.sum(axis=1, keepdims=True), 1 / UNIT)
            # Whole numbers, whose products add up exactly in any order.
            scaled = np.rint(counts * np.sqrt(UNIT / lengths))
            sums += scaled.T @ scaled
        return sums

    return data.sum(add_up) / UNIT


def uniform_theta(n_documents: int, parameters: Parameters) -> np.ndarray:
    theta = np.zeros((n_documents, parameters.width), np.float32)
    theta[:, : len(parameters.alpha)] = 1
    return theta


def _on_grid(values: np.ndarray) -> np.ndarray:
    return np.rint(values * np.float32(UNIT)) / np.float32(UNIT)


@kernel
def _add_document_sums(
    topic_counts: np.ndarray,
    alpha: np.ndarray,
    alpha_numerators: np.ndarray,
    scalars: np.ndarray,
) -> None:
    """Add what depends on documents' topic counts, float32 (n, width), to two rows of sums.

    Minka's update needs ψ(n + α) - ψ(α) for a whole count n, of which we have the mean. Taking n
    as Poisson, it is zero or else near its mean given that it is not (Teh et al. 2008).
    """
    psi_alpha = np.empty(len(alpha), np.float32)
    alpha_sum = np.float32(0)
    for topic in range(len(alpha)):
        psi_alpha[topic] = digamma(alpha[topic])
        alpha_sum += alpha[topic]
    for row in range(len(topic_counts)):
        length = 0.0
        for topic in range(len(alpha)):
            count = topic_counts[row, topic]
            mean = positive_mean(count)
            gain = count / mean * (digamma(mean + alpha[topic]) - psi_alpha[topic])
            alpha_numerators[topic] += np.rint(gain * np.float32(UNIT))
            length += count
        scalars[_MASS] += np.rint(length * UNIT)
        gain = digamma(np.float32(length) + alpha_sum) - digamma(alpha_sum)
        scalars[_ALPHA_DENOMINATOR] += np.rint(gain * UNIT) if length else 0
