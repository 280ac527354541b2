"""The M-step: from expected counts to topics."""

from dataclasses import dataclass

import numpy as np

from sparktopic.jit import kernel
from sparktopic.partitions import over_rows
from sparktopic.topics.estep import padded
from sparktopic.topics.rows import aligned_rows

# Added to every count, so that no feature is impossible in every topic.
SMALLEST_COUNT = 1e-9
# The step of a checkpoint that holds the state of EM.
PASSES = "passes"


@dataclass(frozen=True)
class Estimate:
    """What EM returns.

    counts : float32 (n_features, n_topics), expected counts, without the prior
    alpha : as in `estep.Parameters`
    shared_use : as `statistics.shared_use` gives it
    objectives : the objective per token at the start of each full pass
    """

    counts: np.ndarray
    alpha: np.ndarray
    shared_use: np.ndarray
    objectives: list[float]
    converged: bool


def random_counts(totals: np.ndarray, n_topics: int, seed: int) -> np.ndarray:
    """Padded float32 (n_features, width): each feature's total, dealt out to topics at random."""
    random = np.random.default_rng(seed % (1 << 63))
    counts = random.standard_exponential((len(totals), n_topics), np.float32)
    counts *= (totals / n_topics).astype(np.float32)[:, None]
    return padded(counts)


def has_settled(objectives: list[float], tolerance: float) -> bool:
    return len(objectives) > 1 and abs(objectives[-1] - objectives[-2]) < tolerance


def topics_of(
    counts: np.ndarray, n_words: int, n_topics: int, beta: float, out: np.ndarray | None = None
) -> np.ndarray:
    """φ of padded counts: each topic sums to one over the words, and again over the sets."""
    phi = aligned_rows(*counts.shape) if out is None else out
    prior = np.float32(max(beta, SMALLEST_COUNT))
    _normalise(counts[:n_words], prior, n_topics, phi[:n_words])
    if n_words < len(counts):
        _normalise(counts[n_words:], prior, n_topics, phi[n_words:])
    return phi


def blend(counts: np.ndarray, keep: float, expected: np.ndarray, scale: float) -> None:
    """`counts = keep * counts + scale * expected`, in place; float32 and float64 of one shape."""
    over_rows(lambda rows: _blend(counts[rows], keep, expected[rows], scale), counts)


def extrapolate(counts: np.ndarray, previous: np.ndarray, prior: np.float32) -> None:
    """Carry each feature's move from `previous` to `counts` half as far again, into `previous`.

    The move is on a log scale, which keeps counts positive, and each feature keeps its total.
    """
    over_rows(lambda rows: _extrapolate(counts[rows], previous[rows], prior), counts)


def _normalise(counts: np.ndarray, prior: np.float32, n_topics: int, phi: np.ndarray) -> None:
    sums = np.sum(over_rows(lambda rows: _column_sums(counts[rows]), counts), axis=0)
    scales = (1 / (sums + float(prior) * len(counts))).astype(np.float32)
    scales[n_topics:] = 0
    over_rows(lambda rows: _scale(counts[rows], prior, scales, phi[rows]), counts)


@kernel
def _column_sums(counts: np.ndarray) -> np.ndarray:
    sums = np.zeros(counts.shape[1], np.float64)
    for feature in range(len(counts)):
        for topic in range(counts.shape[1]):
            sums[topic] += counts[feature, topic]
    return sums


@kernel
def _scale(counts: np.ndarray, prior: np.float32, scales: np.ndarray, phi: np.ndarray) -> None:
    for feature in range(len(counts)):
        for topic in range(counts.shape[1]):
            phi[feature, topic] = (counts[feature, topic] + prior) * scales[topic]


@kernel
def _blend(counts: np.ndarray, keep: float, expected: np.ndarray, scale: float) -> None:
    for feature in range(len(counts)):
        for topic in range(counts.shape[1]):
            blended = keep * counts[feature, topic] + scale * expected[feature, topic]
            counts[feature, topic] = blended if blended > SMALLEST_COUNT else 0


@kernel
def _extrapolate(counts: np.ndarray, previous: np.ndarray, prior: np.float32) -> None:
    for feature in range(len(counts)):
        before = after = np.float32(SMALLEST_COUNT)
        for topic in range(counts.shape[1]):
            count = counts[feature, topic]
            ratio = (count + prior) / (previous[feature, topic] + prior)
            moved = count * np.sqrt(min(max(ratio, np.float32(0.2)), np.float32(5)))
            previous[feature, topic] = moved
            before += count
            after += moved
        for topic in range(counts.shape[1]):
            previous[feature, topic] *= before / after
