"""The search for topics: stepwise EM on a sample's words, from surplus topics that then merge."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from sparktopic import progress
from sparktopic.partitions import Partitions
from sparktopic.topics.counts import Counts
from sparktopic.topics.estep import padded
from sparktopic.topics.merging import merge_plan
from sparktopic.topics.mstep import random_counts
from sparktopic.topics.rows import padded_width
from sparktopic.topics.seeds import Seeds
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.state import State, word_reliability
from sparktopic.topics.statistics import Batch, Totals

# The sample and its batches, in non-zeros of words. They do not depend on where steps run.
SAMPLE_NONZEROS = 6_000_000
_BATCH_NONZEROS = 300_000
_FEWEST_BATCHES = 8
_DOCUMENTS_PER_TOPIC = 4

EXPLORING_STEPS, SETTLING_STEPS = 56, 40
# Non-zeros for which steps are doubled: a smaller corpus needs no more, a larger pays too much.
_WORTH_MORE_STEPS = range(100_000, 2_000_000)
# Many topics leave few batches, and so many epochs. Where steps cover more non-zeros × topics than
# this, they become fewer: down to a quarter of the usual number for each batch.
_CHEAP_STEP, _ENOUGH_BATCHES = 30e6, 4
_MOST_SURPLUS = 64


def surplus_topics(k: int) -> int:
    """How many topics the search starts from."""
    return max(k + 1, min(padded_width(k + min(k // 2, _MOST_SURPLUS)), 3 * k))


def sample_share(totals: Totals) -> float:
    """The share of the documents that the search reads."""
    return min(1.0, SAMPLE_NONZEROS / totals.word_nonzeros)


@dataclass
class Exploration:
    """The words of a sample, dealt anew into `n_batches` in each epoch."""

    sample: Partitions[Counts]
    totals: Totals
    settings: TopicSettings
    n_batches: int
    steps_taken: int = 0

    @classmethod
    @contextmanager
    def of(
        cls, data: Partitions[Counts], totals: Totals, settings: TopicSettings, local_limit: int
    ) -> Iterator[Exploration]:
        """Steps over at most `local_limit` non-zeros run on the driver."""
        n_words, seed, share = totals.n_words, settings.seed, sample_share(totals)
        # Maximum likelihood also starts from a search with priors: without, topics stay blurred.
        if not settings.has_alpha:
            settings = TopicSettings(settings.k, max_iter=settings.max_iter, seed=seed)
        n_batches = _count_batches(totals, share, settings.k)
        if share < 1:
            data = data.map(lambda block: block.take(block.draws(~seed) < share))
        sample = data.map(lambda block: block.below(n_words))
        if share * totals.word_nonzeros / n_batches <= local_limit:
            sample = sample.to_driver(share * totals.n_bytes)
        sample = sample.cache()
        try:
            yield cls(sample, totals, settings, n_batches)
        finally:
            sample.release()

    def explore(self, seeds: Seeds) -> State:
        """Surplus topics, from a random start."""
        totals, settings = self.totals, self.settings
        many, words = surplus_topics(settings.k), totals.counts[: totals.n_words]
        counts = random_counts(words * sample_share(totals), many, settings.seed)
        weights = seeds.stressed(word_reliability(totals))
        state = State(counts, settings.first_alpha(many), weights, len(words), settings, seeds)
        if len(seeds.words):
            state.prior = np.zeros_like(counts)
            state.prior[:, : settings.k] = seeds.evidence(self.sample, words, settings.k)
            counts[:, seeds.topics] *= 0.01
        self.settle(state, EXPLORING_STEPS)
        return state

    def merged(self, state: State, k: int, steps: int = SETTLING_STEPS) -> State:
        """A new state of `k` topics, merged from these and settled."""
        counts = state.counts[:, : len(state.alpha)]
        groups = merge_plan(counts, self.shared_use(state), k, sorted(set(state.seeds.topics)))
        settings = replace(self.settings, k=k)
        merged = replace(
            state,
            counts=padded(counts @ np.eye(k, dtype=np.float32)[groups]),
            alpha=np.bincount(groups, state.alpha)
            if settings.learn_alpha
            else settings.first_alpha(k),
            settings=settings,
            prior=None if state.prior is None else padded(state.prior[:, :k]),
        )
        self.settle(merged, steps)
        return merged

    def settle(self, state: State, steps: int) -> None:
        """Take about `steps` steps."""
        nonzeros = self.totals.word_nonzeros
        cost = sample_share(self.totals) * nonzeros / self.n_batches * state.counts.shape[1]
        least = self.n_batches / _ENOUGH_BATCHES
        effort = min(max(_CHEAP_STEP / cost, least), 2 if nonzeros in _WORTH_MORE_STEPS else 1)
        steps = min(round(steps * effort), 4 * self.settings.max_iter)
        state.stepwise(self.sample, self._batches(steps))

    def shared_use(self, state: State) -> np.ndarray:
        """From as many documents as a few steps see."""
        part = Batch(0, max(1, self.n_batches // _FEWEST_BATCHES), self.settings.seed)
        return state.shared_use(self.sample, part)

    def _batches(self, steps: int) -> Iterator[Batch]:
        for step in range(steps):
            progress.report("Searching for topics", step, steps)
            epoch, index = divmod(self.steps_taken, self.n_batches)
            self.steps_taken += 1
            yield Batch(index, self.n_batches, self.settings.seed * 1_000 + epoch)


def _count_batches(totals: Totals, share: float, k: int) -> int:
    by_size = max(_FEWEST_BATCHES, round(share * totals.word_nonzeros / _BATCH_NONZEROS))
    documents = share * (totals.documents - totals.empty_documents)
    return max(1, min(by_size, int(documents / (_DOCUMENTS_PER_TOPIC * k))))
