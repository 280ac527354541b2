"""Fitting and scoring several numbers of topics, each merged from the next larger one."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.partitions import Partitions
from sparktopic.topics import quality
from sparktopic.topics.counts import Counts
from sparktopic.topics.exploration import Exploration, sample_share
from sparktopic.topics.fitted import FittedTopics
from sparktopic.topics.online import finish, over_all_features
from sparktopic.topics.recommendation import Candidate, Sweep, levels_off
from sparktopic.topics.seeds import Seeds, fewest_topics
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.state import State
from sparktopic.topics.statistics import Totals
from sparktopic.topics.training import Features

_LADDER = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_DOCUMENTS_PER_TOPIC = 8
_FEWEST_DOCUMENTS = 20
_MOST_COUNTS = 64
# A tenth of the documents is held out; of a small corpus, up to a quarter.
_HELD_OUT, _HELD_OUT_DOCUMENTS = (0.1, 0.25), 200
# A merge of settled topics needs fewer steps, and comparing them fewer passes, than a fit.
_STEPS, _PASSES = 12, 3


def checked_counts(counts: Sequence[int]) -> list[int]:
    """The distinct `counts`, in rising order."""
    distinct = sorted(set(counts))
    if not 2 <= len(distinct) <= _MOST_COUNTS:
        raise InputError(
            f"A sweep compares 2 to {_MOST_COUNTS} numbers of topics, not {len(distinct)}. Give "
            "several, as in --topics 5,10,20, or none to have them chosen."
        )
    return distinct


def sweep_features(
    features: Features, settings: TopicSettings, counts: Sequence[int] | None, local_limit: int
) -> Sweep:
    """Compare `counts` or, with none, a ladder of counts and those near its best."""
    data, totals = features.measured(settings, local_limit)
    documents = totals.documents - totals.empty_documents
    if documents < _FEWEST_DOCUMENTS:
        raise InputError(
            f"Choosing the number of topics takes at least {_FEWEST_DOCUMENTS} documents with "
            f"words, and there are {documents}. Split long ones, or give k (--topics) a number."
        )
    share, seed = sample_share(totals), settings.seed
    held = np.clip(_HELD_OUT_DOCUMENTS / (share * documents), *_HELD_OUT)
    tried = checked_counts(counts or _ladder(settings, share * documents))
    settings = replace(settings, k=tried[-1])

    def between(low: float, high: float) -> Partitions[Counts]:
        def chosen(block: Counts) -> Counts:
            draws = block.draws(~seed)
            return block.take((low * share <= draws) & (draws < high * share))

        part = data.map(chosen).cache()
        stack.callback(part.release)
        return part

    with ExitStack() as stack:
        held_out = between(0, held).map(lambda block: block.below(totals.n_words))
        training, totals = replace(features, data=between(held, 1)).measured(settings, local_limit)
        trial = _Trial(replace(features, data=training), totals, held_out, settings, local_limit)
        return Sweep.of(list(trial.candidates(tried, refine=not counts)))


def _ladder(settings: TopicSettings, documents: float) -> list[int]:
    least = fewest_topics(settings.seed_words)
    most = max(documents / _DOCUMENTS_PER_TOPIC, 4, 2 * least)
    rungs = [k for k in _LADDER if least < k <= most]
    return [least, *(rungs or [2 * least])]


@dataclass(frozen=True)
class _Trial:
    """The training and the held-out documents. `settings` has the largest k."""

    training: Features
    totals: Totals
    held_out: Partitions[Counts]
    settings: TopicSettings
    local_limit: int

    def candidates(self, counts: list[int], refine: bool) -> Iterator[Candidate]:
        if self.settings.optimizer != "online":
            for k in counts:
                yield self._scored(self.training.fit(replace(self.settings, k=k), self.local_limit))
            return
        seeds = Seeds.resolve(self.settings.seed_words, self.training.encoder, counts[0])
        search = Exploration.of(self.training.data, self.totals, self.settings, self.local_limit)
        with search as exploration:
            states: dict[int, State] = {}
            found: list[Candidate] = []

            def descend(state: State, ks: Sequence[int]) -> None:
                for k in sorted(ks, reverse=True):
                    with progress.as_step(f"Trying {len(counts)} numbers of topics", len(found)):
                        state = exploration.merged(state, k, _STEPS)
                        found.append(self._scored(self._finished(exploration, state, seeds)))
                    if refine:
                        states[k] = state

            descend(exploration.explore(seeds), counts)
            if refine and (level := levels_off(found)) and level.k > counts[0]:
                descend(states[level.k], range(counts[counts.index(level.k) - 1] + 1, level.k))
        yield from found

    def _finished(self, exploration: Exploration, state: State, seeds: Seeds) -> FittedTopics:
        data, passes = self.training.data, min(self.settings.max_iter, _PASSES)
        settings = replace(self.settings, k=len(state.alpha), max_iter=passes)
        start = over_all_features(data, self.totals, state, settings)
        estimate = finish(data, self.totals, start, exploration.shared_use(state))
        return self.training.fitted(estimate, self.totals, settings, seeds)

    def _scored(self, fitted: FittedTopics) -> Candidate:
        phi, n_words = fitted.word_probabilities(), fitted.n_words
        completion = quality.complete_documents(self.held_out, phi, self.settings.seed)
        words = self.training.data.map(lambda block: block.below(n_words))
        coherence = quality.coherence(words, fitted.top_words(quality.COHERENCE_WORDS), n_words)
        return Candidate(
            k=fitted.k,
            perplexity=completion.perplexity,
            npmi=float(coherence.npmi.mean()),
            diversity=quality.diversity(phi),
            topics=fitted.describe(),
        )
