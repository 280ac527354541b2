"""Judging topics from their topic-word matrix alone, so that any tool's can be compared."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sparktopic.errors import InputError
from sparktopic.hashing import mix
from sparktopic.jit import kernel
from sparktopic.partitions import Partitions
from sparktopic.topics.coherence import measure
from sparktopic.topics.cooccurrence import Reference
from sparktopic.topics.counts import Counts
from sparktopic.topics.description import top_rows
from sparktopic.topics.estep import Parameters, mixtures, padded

_SMOOTHING = 0.005
_ALPHA = 0.1
_ITERATIONS = 50
COHERENCE_WORDS = 10
DIVERSITY_WORDS = 25


@dataclass(frozen=True)
class Completion:
    """The log-likelihood of the `tokens` that were held back."""

    log_likelihood: float
    tokens: float

    @property
    def log_perplexity(self) -> float:
        return -self.log_likelihood / self.tokens

    @property
    def perplexity(self) -> float:
        return float(np.exp(self.log_perplexity))


@dataclass(frozen=True)
class Coherence:
    """Each topic's NPMI, float64 (k,), and how many top words are in no document."""

    npmi: np.ndarray
    absent_words: int


def scoring_parameters(topic_words: np.ndarray) -> Parameters:
    """The scorer's view of any (n_words, k) weights: 0.5% of each topic is spread evenly."""
    n_words, k = topic_words.shape
    sums = topic_words.sum(axis=0, dtype=np.float64)
    phi = np.divide(topic_words, sums, out=np.full((n_words, k), 1 / n_words), where=sums > 0)
    phi = (1 - _SMOOTHING) * phi + _SMOOTHING / n_words
    return Parameters(padded(phi), np.full(k, _ALPHA), np.ones(n_words, np.float32))


def scoring_mixtures(counts: Counts, parameters: Parameters) -> np.ndarray:
    """float64 (n, k): θ after the scorer's fixed number of iterations."""
    return mixtures(counts, parameters, _ITERATIONS, 0.0)


def complete_documents(
    data: Partitions[Counts], topic_words: np.ndarray, seed: int = 0
) -> Completion:
    """Fit each document's θ on a random half of its tokens, and score the other half."""
    parameters = scoring_parameters(topic_words)

    def add_up(blocks: Iterator[Counts]) -> np.ndarray:
        sums = np.zeros(2)
        for block in blocks:
            seen = halve(block, seed)
            theta = scoring_mixtures(replace(block, values=seen), parameters)
            held = block.values - seen
            likelihood = _log_likelihood(block.indptr, block.ids, held, theta, parameters.phi)
            sums += likelihood, held.sum(dtype=np.float64)
        return sums

    completion = Completion(*data.sum(add_up).tolist())
    if not completion.tokens:
        raise InputError(
            "The corpus has too few of the model's words to score. Check that it is not empty, "
            "and that it has the model's language and the right text column."
        )
    return completion


def halve(counts: Counts, seed: int) -> np.ndarray:
    """float32 (nnz,): the part of each count that falls in its document's first half."""
    return _halve(counts.indptr, counts.ids, counts.values, counts.keys, seed % (1 << 63))


def coherence(data: Partitions[Counts], top_words: np.ndarray, n_words: int) -> Coherence:
    """The mean NPMI of the pairs of each row of `top_words`, from the documents that hold them.

    A pair that never meets scores -1, and one that is in every document 0. Pairs with a word
    that is in no document are left out, and a topic with no other pair scores 0.
    """
    found = measure(data.map(Reference.of_counts), top_words, n_words, ["npmi"])
    return Coherence(found.by_topic["npmi"], len(found.absent))


def diversity(topic_words: np.ndarray) -> float:
    """The share of distinct words among all topics' top 25."""
    top = top_rows(topic_words, DIVERSITY_WORDS)
    return len(np.unique(top)) / top.size


@kernel
def _halve(
    indptr: np.ndarray, ids: np.ndarray, values: np.ndarray, keys: np.ndarray, seed: int
) -> np.ndarray:
    """Toss a coin for each of a word's first 64 occurrences, and share the rest evenly."""
    seen = np.empty(len(values), np.float32)
    for row in range(len(keys)):
        state = mix(keys[row], np.uint64(seed))
        for entry in range(indptr[row], indptr[row + 1]):
            coins = mix(state, np.uint64(ids[entry]))
            tossed = int(min(values[entry], 64))
            heads = np.int64(0)
            for coin in range(tossed):
                heads += np.int64(coins >> np.uint64(coin) & np.uint64(1))
            seen[entry] = heads + (values[entry] - tossed) / 2
    return seen


@kernel
def _log_likelihood(
    indptr: np.ndarray, ids: np.ndarray, values: np.ndarray, theta: np.ndarray, phi: np.ndarray
) -> float:
    likelihood = 0.0
    for row in range(len(theta)):
        for entry in range(indptr[row], indptr[row + 1]):
            if values[entry] > 0:
                probability = 0.0
                for topic in range(theta.shape[1]):
                    probability += theta[row, topic] * phi[ids[entry], topic]
                likelihood += values[entry] * np.log(probability)
    return likelihood
