"""Many rough topic models at the price of one good one.

Their mean ranks about as well as that of models fitted to the end. So each topic starts from a few
documents, takes a few steps on the common words of a sample that all models share, and then every
other word and set gets the topics of the documents it is in.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from sparktopic.partitions import LocalPartitions, Partitions, local_cores
from sparktopic.topics.counts import Counts
from sparktopic.topics.estep import UNIT, padded
from sparktopic.topics.mstep import blend, random_counts
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.state import State, set_reliability, word_reliability
from sparktopic.topics.statistics import Batch, Totals

# Steps over the whole sample, or over batches of it.
_WHOLE_STEPS, _STEPS = 8, 16
# A step reads at least this many non-zeros, and this many documents for each topic.
_BATCH_NONZEROS, _DOCUMENTS_PER_TOPIC = 300_000, 8
# A word is common if it is in this many documents, and an average step reads one of them.
_COMMON_DOCUMENTS = 3
_FEWEST_WORDS = 1_000
# A topic starts from this many documents, on average.
_FIRST_DOCUMENTS = 2


@dataclass(frozen=True)
class Ensemble:
    """`sample` has the first `n_common` words of a `share` of the documents in `data`."""

    data: Partitions[Counts]
    totals: Totals
    sample: Partitions[Counts]
    share: float
    n_common: int

    @classmethod
    @contextmanager
    def of(
        cls, data: Partitions[Counts], totals: Totals, largest: TopicSettings, local_limit: int
    ) -> Iterator[Ensemble]:
        """Steps over at most `local_limit` non-zeros run on the driver."""
        step = _step_share(totals, largest.k)
        share, seed = min(1.0, _STEPS * step), largest.seed
        is_common = totals.frequencies[: totals.n_words] >= max(_COMMON_DOCUMENTS, 1 / step)
        n_common = max(int(is_common.sum()), min(totals.n_words, _FEWEST_WORDS))
        sample = data.map(lambda block: block.take(block.draws(~seed) < share).below(n_common))
        if step * totals.word_nonzeros <= local_limit:
            sample = sample.to_driver(share * totals.n_bytes)
        sample = sample.cache()
        try:
            yield cls(data, totals, sample, share, n_common)
        finally:
            sample.release()

    def fit(self, members: Sequence[TopicSettings]) -> Iterator[State]:
        """Each member's topics over all features. On the driver, they are found side by side."""
        sample, threads = self.sample, 1
        if isinstance(sample, LocalPartitions):
            threads = min(sample.cores, local_cores(), len(members))
            sample = LocalPartitions(sample.collect(), -(-sample.cores // len(members)))
        with ThreadPoolExecutor(threads) as pool:
            found = list(pool.map(replace(self, sample=sample)._found, members))
        return map(self._placed, found)

    def refitted(self, state: State, settings: TopicSettings) -> State:
        """A model with other priors or another word weight, after full passes from `state`."""
        weights = self.totals.feature_weights(settings.word_weight)
        if settings.has_alpha:
            weights *= np.append(word_reliability(self.totals), set_reliability(self.totals))
        alpha = settings.first_alpha(settings.k)
        new = State(padded(state.counts), alpha, weights, state.n_words, settings)
        return replace(new, counts=padded(new.converge(self.data, tolerance=0)))

    def _found(self, settings: TopicSettings) -> State:
        n_words, totals = self.n_common, self.totals
        counts = random_counts(self.share * totals.counts[:n_words], settings.k, settings.seed)
        counts[:, : settings.k] += self._first_documents(settings)
        weights = word_reliability(totals)[:n_words]
        state = State(counts / 2, settings.first_alpha(settings.k), weights, n_words, settings)
        count = max(1, round(self.share / _step_share(totals, settings.k)))
        steps = (divmod(step, count) for step in range(_STEPS if count > 1 else _WHOLE_STEPS))
        batches = (Batch(index, count, settings.seed * _STEPS + epoch) for epoch, index in steps)
        state.stepwise(self.sample, batches)
        return state

    def _first_documents(self, settings: TopicSettings) -> np.ndarray:
        """(n_common, k): the counts of a few documents for each topic, scaled to the sample's."""
        shape = self.n_common, settings.k
        lots = max(settings.k, self.share * self.totals.documents / _FIRST_DOCUMENTS)

        def add_up(blocks: Iterator[Counts]) -> np.ndarray:
            sums = np.zeros(shape)
            for block in blocks:
                drawn = (block.draws(~settings.seed - (1 << 32)) * lots).astype(np.int64)
                first = block.take(drawn < settings.k)
                topics = np.repeat(drawn[drawn < settings.k], np.diff(first.indptr))
                np.add.at(sums, (first.ids, topics), first.values)
            return sums

        return self.sample.sum(add_up) * (lots / settings.k)

    def _placed(self, found: State) -> State:
        """One pass over all documents, in which only the common words decide θ."""
        rest = 0, len(self.totals.counts) - self.n_common
        counts, weights = np.pad(found.counts, (rest, (0, 0))), np.pad(found.weights, rest)
        state = replace(found, counts=counts, weights=weights)
        blend(counts, 0.0, state.e_step(self.data, Batch()).expected, 1 / UNIT)
        return replace(state, n_words=self.totals.n_words)


def _step_share(totals: Totals, k: int) -> float:
    """The share of all documents that a step reads."""
    by_topics = _DOCUMENTS_PER_TOPIC * k / (totals.documents - totals.empty_documents)
    return min(1.0, max(_BATCH_NONZEROS / totals.word_nonzeros, by_topics))
