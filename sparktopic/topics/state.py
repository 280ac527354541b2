"""The state of EM, and its two kinds of step: towards a batch, and over all documents."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from sparktopic import progress
from sparktopic.partitions import Partitions
from sparktopic.topics.counts import Counts
from sparktopic.topics.estep import UNIT, Inference, Parameters
from sparktopic.topics.mstep import blend, extrapolate, has_settled, topics_of
from sparktopic.topics.rows import aligned_rows
from sparktopic.topics.scratch import Scratch
from sparktopic.topics.seeds import NO_SEEDS, Seeds
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.statistics import Batch, Statistics, Totals, e_step, shared_use

_RATE = 0.7
# Until topics differ, every document looks evenly mixed, and α would only grow.
_STEPS_BEFORE_ALPHA = 8
_ALPHA_RANGE = (1e-3, 10.0)

WITH_PRIOR = Inference(iterations=3, refinements=2, leave_out=2.5)
_WITHOUT_PRIOR = Inference(iterations=20)
# A feature counts towards θ as its idf to this power: a rare one's topics are less certain.
_WORD_POWER, _SET_POWER = -0.6, -2.4
_SMALLEST_IDF = 1.5


@dataclass
class State:
    """Matrices are padded float32 (n_features, width), and `weights` covers their rows.

    counts : the expected counts that the next step reads
    prior : fixed pseudo-counts besides β, from an earlier fit or from seed words
    latest, objectives : the last full pass's own counts, and each pass's objective
    """

    counts: np.ndarray
    alpha: np.ndarray
    weights: np.ndarray
    n_words: int
    settings: TopicSettings
    seeds: Seeds = NO_SEEDS
    prior: np.ndarray | None = None
    latest: np.ndarray | None = None
    objectives: list[float] = field(default_factory=list)

    def e_step(self, data: Partitions[Counts], batch: Batch) -> Statistics:
        return e_step(data, batch, *self._view())

    def shared_use(self, data: Partitions[Counts], batch: Batch) -> np.ndarray:
        return shared_use(data, batch, *self._view())

    def stepwise(self, sample: Partitions[Counts], batches: Iterable[Batch]) -> None:
        """Move the topics towards each batch's."""
        scratch, phi = Scratch(), aligned_rows(*self.counts.shape)
        for step, batch in enumerate(batches):
            scratch.take_back()
            statistics = e_step(sample, batch, *self._view(phi), scratch)
            if statistics.mass:
                taken = _RATE if batch.count > 1 else 1.0
                blend(self.counts, 1 - taken, statistics.expected, taken * batch.count / UNIT)
                self.seeds.pull(self.counts)
            if step >= _STEPS_BEFORE_ALPHA:
                self._learn_alpha(statistics)

    def converge(
        self,
        data: Partitions[Counts],
        tolerance: float,
        after_pass: Callable[[], None] = lambda: None,
    ) -> np.ndarray:
        """Full passes, each pushed further along its direction, until the likelihood settles.

        Returns the last pass's counts, without padding.
        """
        objectives = self.objectives
        while len(objectives) < self.settings.max_iter and not has_settled(objectives, tolerance):
            progress.report("Full passes", len(objectives))
            statistics = self.e_step(data, Batch())
            objectives.append(statistics.log_likelihood / max(statistics.mass, 1e-9))
            self._learn_alpha(statistics)
            previous, self.latest = self.latest, self.counts
            blend(self.latest, 0.0, statistics.expected, 1 / UNIT)
            del statistics
            self.seeds.pull(self.latest)
            if previous is None:
                self.counts = self.latest.copy()
            else:
                extrapolate(self.latest, previous, np.float32(0.01))
                self.counts = previous
            after_pass()
        assert self.latest is not None
        return self.latest[:, : len(self.alpha)]

    def _learn_alpha(self, statistics: Statistics) -> None:
        if self.settings.learn_alpha and self.settings.has_alpha and statistics.mass:
            factors = statistics.alpha_factors()[: len(self.alpha)]
            self.alpha = np.clip(self.alpha * factors, *_ALPHA_RANGE)

    def _view(self, out: np.ndarray | None = None) -> tuple[Parameters, Inference]:
        counts = self.counts if self.prior is None else self.counts + self.prior
        phi = topics_of(counts, self.n_words, len(self.alpha), self.settings.beta, out)
        inference = WITH_PRIOR if self.settings.has_alpha else _WITHOUT_PRIOR
        return Parameters(phi, self.alpha, self.weights), inference


def word_reliability(totals: Totals) -> np.ndarray:
    """float32 (n_words,): how much each word counts towards θ; 1 on average."""
    return _reliability(totals, slice(totals.n_words), _WORD_POWER)


def set_reliability(totals: Totals) -> np.ndarray:
    """The same for word sets."""
    return _reliability(totals, slice(totals.n_words, None), _SET_POWER)


def _reliability(totals: Totals, features: slice, power: float) -> np.ndarray:
    counts, frequencies = totals.counts[features], totals.frequencies[features]
    idf = np.log((totals.documents - totals.empty_documents) / np.maximum(frequencies, 1))
    weights = np.maximum(idf, _SMALLEST_IDF) ** power
    return (weights * counts.sum() / max(weights @ counts, 1e-30)).astype(np.float32)
