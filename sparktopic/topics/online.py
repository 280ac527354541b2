"""The tuned schedule: stepwise EM on a sample from surplus topics, a merge, then full passes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from sparktopic import progress
from sparktopic.partitions import Partitions
from sparktopic.topics.counts import Counts
from sparktopic.topics.estep import UNIT, Inference, Parameters, padded
from sparktopic.topics.merging import merge_plan
from sparktopic.topics.mstep import (
    Estimate,
    blend,
    extrapolate,
    has_settled,
    random_counts,
    topics_of,
)
from sparktopic.topics.rows import padded_width
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.statistics import Batch, Statistics, Totals, e_step, shared_use

# The sample and its batches, in non-zeros of words. They do not depend on where steps run.
SAMPLE_NONZEROS = 6_000_000
_BATCH_NONZEROS = 300_000
_FEWEST_BATCHES = 8
_DOCUMENTS_PER_TOPIC = 4

_EXPLORING_STEPS, _SETTLING_STEPS = 56, 40
# Non-zeros for which steps are doubled: a smaller corpus needs no more, a larger pays too much.
_WORTH_MORE_STEPS = range(100_000, 2_000_000)
_RATE = 0.7
# Until topics differ, every document looks evenly mixed, and α would only grow.
_STEPS_BEFORE_ALPHA = 8
_ALPHA_RANGE = (1e-3, 10.0)
_MOST_SURPLUS = 64

_WITH_PRIOR = Inference(iterations=3, refinements=2, leave_out=2.5)
_WITHOUT_PRIOR = Inference(iterations=20)
# A feature counts towards θ as its idf to this power: a rare one's topics are less certain.
_WORD_POWER, _SET_POWER = -0.6, -2.4
_SMALLEST_IDF = 1.5


@dataclass
class _Topics:
    """The state of EM. `counts` is padded, and `weights` covers its rows."""

    counts: np.ndarray
    alpha: np.ndarray
    weights: np.ndarray
    n_words: int
    settings: TopicSettings

    def e_step(self, data: Partitions[Counts], batch: Batch) -> Statistics:
        return e_step(data, batch, *self._view())

    def shared_use(self, data: Partitions[Counts], n_batches: int) -> np.ndarray:
        """From as many documents as a few steps see."""
        part = Batch(0, max(1, n_batches // _FEWEST_BATCHES), self.settings.seed)
        return shared_use(data, part, *self._view())

    def learn_alpha(self, statistics: Statistics) -> None:
        if self.settings.learn_alpha and self.settings.has_alpha and statistics.mass:
            factors = statistics.alpha_factors()[: len(self.alpha)]
            self.alpha = np.clip(self.alpha * factors, *_ALPHA_RANGE)

    def _view(self) -> tuple[Parameters, Inference]:
        phi = topics_of(self.counts, self.n_words, len(self.alpha), self.settings.beta)
        inference = _WITH_PRIOR if self.settings.has_alpha else _WITHOUT_PRIOR
        return Parameters(phi, self.alpha, self.weights), inference


def fit_online(
    data: Partitions[Counts], totals: Totals, settings: TopicSettings, local_limit: int
) -> Estimate:
    """Fit topics. Steps over at most `local_limit` non-zeros run on the driver."""
    if totals.nonzeros <= local_limit:
        data = data.to_driver(totals.n_bytes)
    # Maximum likelihood also starts from a search with priors: without, topics stay blurred.
    plain = TopicSettings(settings.k, max_iter=settings.max_iter, seed=settings.seed)
    found, together = _search(data, totals, settings if settings.has_alpha else plain, local_limit)

    n_words = totals.n_words
    weights = totals.feature_weights(settings.word_weight)
    topics = _with_sets(data, found, len(weights)) if len(weights) > n_words else found
    if settings.has_alpha:
        weights[:n_words] *= found.weights
        weights[n_words:] *= _reliability(totals, slice(n_words, None), _SET_POWER)
    alpha = found.alpha if settings.has_alpha else np.zeros(settings.k)
    topics = replace(topics, alpha=alpha, weights=weights, settings=settings)

    tolerance = settings.tolerance(totals.word_nonzeros)
    counts, objectives = _converge(data, topics, tolerance)
    converged = has_settled(objectives, tolerance)
    return Estimate(counts, topics.alpha, weights, together, objectives, converged)


def surplus_topics(k: int) -> int:
    """How many topics the search starts from."""
    return max(k + 1, min(padded_width(k + min(k // 2, _MOST_SURPLUS)), 3 * k))


def _count_batches(totals: Totals, share: float, k: int) -> int:
    by_size = max(_FEWEST_BATCHES, round(share * totals.word_nonzeros / _BATCH_NONZEROS))
    documents = share * (totals.documents - totals.empty_documents)
    return max(1, min(by_size, int(documents / (_DOCUMENTS_PER_TOPIC * k))))


def _search(
    data: Partitions[Counts], totals: Totals, settings: TopicSettings, local_limit: int
) -> tuple[_Topics, np.ndarray]:
    """Find the topics in the words of a sample. Also returns their shared use."""
    n_words, k, seed = totals.n_words, settings.k, settings.seed
    share = min(1.0, SAMPLE_NONZEROS / totals.word_nonzeros)
    n_batches = _count_batches(totals, share, k)
    effort = 2 if totals.word_nonzeros in _WORTH_MORE_STEPS else 1
    exploring, settling = (
        min(steps * effort, 4 * settings.max_iter) for steps in (_EXPLORING_STEPS, _SETTLING_STEPS)
    )
    batches = _batches(n_batches, seed, exploring + settling)

    many = surplus_topics(k)
    counts = random_counts(totals.counts[:n_words] * share, many, seed)
    weights = _reliability(totals, slice(n_words), _WORD_POWER)
    topics = _Topics(counts, settings.first_alpha(many), weights, n_words, settings)

    sample = data.map(lambda block: block.take(block.draws(~seed) < share).below(n_words))
    if share * totals.word_nonzeros / n_batches <= local_limit:
        sample = sample.to_driver(share * totals.n_bytes)
    sample = sample.cache()
    try:
        _stepwise(sample, topics, islice(batches, exploring))
        groups = merge_plan(counts[:, :many], topics.shared_use(sample, n_batches), k)
        topics.counts = padded(counts[:, :many] @ np.eye(k, dtype=np.float32)[groups])
        learned = np.bincount(groups, topics.alpha)
        topics.alpha = learned if settings.learn_alpha else settings.first_alpha(k)
        _stepwise(sample, topics, batches)
        return topics, topics.shared_use(sample, n_batches)
    finally:
        sample.release()


def _with_sets(data: Partitions[Counts], words: _Topics, n_features: int) -> _Topics:
    """One pass in which sets have no weight gives each the topics of the documents it is in."""
    progress.report("Placing word sets")
    more = n_features - words.n_words
    counts, weights = np.pad(words.counts, ((0, more), (0, 0))), np.pad(words.weights, (0, more))
    topics = replace(words, counts=counts, weights=weights)
    expected = topics.e_step(data, Batch()).expected
    blend(counts[words.n_words :], 0.0, expected[words.n_words :], 1 / UNIT)
    return topics


def _reliability(totals: Totals, features: slice, power: float) -> np.ndarray:
    """float32: how much each of `features` counts towards θ; 1 on average."""
    counts, frequencies = totals.counts[features], totals.frequencies[features]
    idf = np.log((totals.documents - totals.empty_documents) / np.maximum(frequencies, 1))
    weights = np.maximum(idf, _SMALLEST_IDF) ** power
    return (weights * counts.sum() / max(weights @ counts, 1e-30)).astype(np.float32)


def _batches(n_batches: int, seed: int, steps: int) -> Iterator[Batch]:
    """Each epoch deals the documents anew."""
    for step in range(steps):
        progress.report("Searching for topics", step, steps)
        epoch, index = divmod(step, n_batches)
        yield Batch(index, n_batches, seed * 1_000 + epoch)


def _stepwise(sample: Partitions[Counts], topics: _Topics, batches: Iterator[Batch]) -> None:
    """Move the topics towards each batch's."""
    for step, batch in enumerate(batches):
        statistics = topics.e_step(sample, batch)
        if statistics.mass:
            taken = _RATE if batch.count > 1 else 1.0
            blend(topics.counts, 1 - taken, statistics.expected, taken * batch.count / UNIT)
        if step >= _STEPS_BEFORE_ALPHA:
            topics.learn_alpha(statistics)


def _converge(
    data: Partitions[Counts], topics: _Topics, tolerance: float
) -> tuple[np.ndarray, list[float]]:
    """Full passes, each pushed further along its own direction, until the likelihood settles."""
    settings = topics.settings
    objectives: list[float] = []
    latest = None
    while len(objectives) < settings.max_iter and not has_settled(objectives, tolerance):
        progress.report("Full passes", len(objectives))
        statistics = topics.e_step(data, Batch())
        objectives.append(statistics.log_likelihood / max(statistics.mass, 1e-9))
        topics.learn_alpha(statistics)
        previous, latest = latest, topics.counts
        blend(latest, 0.0, statistics.expected, 1 / UNIT)
        if previous is None:
            topics.counts = latest.copy()
        else:
            extrapolate(latest, previous, np.float32(0.01))
            topics.counts = previous
    assert latest is not None
    return latest[:, : settings.k], objectives
