"""From a corpus, or from counts, to fitted topics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from sparktopic import progress
from sparktopic.checkpoints import NO_CHECKPOINT, Checkpoint
from sparktopic.errors import InputError
from sparktopic.memory import is_one_machine
from sparktopic.mining.matching import Matcher
from sparktopic.mining.miner import MiningSettings, mine
from sparktopic.mining.ordering import in_reading_order
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import LocalPartitions, Partitions
from sparktopic.text.corpus import Corpus
from sparktopic.text.encoder import Encoder
from sparktopic.text.languages import NO_LANGUAGE
from sparktopic.text.repeats import NO_REPEATS
from sparktopic.text.tokeniser import Tokeniser
from sparktopic.text.vocabulary import Vocabulary
from sparktopic.topics.counts import Counts, count_features
from sparktopic.topics.fitted import FittedTopics, Summary
from sparktopic.topics.mstep import PASSES, Estimate
from sparktopic.topics.online import Found, fit_online, search
from sparktopic.topics.seeds import Seeds
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.sizing import ModelSize
from sparktopic.topics.statistics import Totals
from sparktopic.topics.textbook import fit_textbook

_NO_SETS = WordSets.empty(2)


@dataclass(frozen=True)
class Features:
    """Cached counts of the encoder's words, and of `sets`."""

    data: Partitions[Counts]
    encoder: Encoder
    sets: WordSets = _NO_SETS
    sets_once_per_document: bool = True

    @classmethod
    @contextmanager
    def of(
        cls, corpus: Corpus, mining: MiningSettings | None, checkpoint: Checkpoint = NO_CHECKPOINT
    ) -> Iterator[Features]:
        """A corpus's words and, given `mining`, its word sets."""
        sets = _NO_SETS
        if mining and (saved := checkpoint.load("sets")):
            sets = WordSets.from_saved(saved[1])
        elif mining:
            found = mine(corpus.blocks, len(corpus.vocabulary), mining)
            sets = in_reading_order(found, corpus.blocks)
            checkpoint.save("sets", {}, sets.to_saved())
        with cls.counted(corpus, sets, not (mining and mining.plain)) as features:
            yield features

    @classmethod
    @contextmanager
    def counted(cls, corpus: Corpus, sets: WordSets, once: bool) -> Iterator[Features]:
        """A corpus's words and these `sets`, each of which may count `once` in a document."""
        count: Callable[..., Counts] = partial(
            count_features,
            n_words=len(corpus.vocabulary),
            matcher=Matcher(sets) if len(sets) else None,
            once_per_document=once,
        )
        data = corpus.blocks.map(count).cache()
        try:
            yield cls(data, corpus.encoder, sets, once)
        finally:
            data.release()

    def fingerprint(self) -> int:
        """A hash of all documents' counts, whatever their order and partitioning."""

        def add_up(blocks: Iterator[Counts]) -> np.ndarray:
            return np.array([block.keys.sum() for block in blocks], np.uint64).sum(keepdims=True)

        return int(self.data.sum(add_up)[0])

    def fit(
        self,
        settings: TopicSettings,
        local_limit: int,
        checkpoint: Checkpoint = NO_CHECKPOINT,
        started: Callable[[], Found] | None = None,
    ) -> FittedTopics:
        """Fit topics. Steps over at most `local_limit` non-zeros run on the driver."""
        seeds = Seeds.resolve(settings.seed_words, self.encoder, settings.k)
        data, totals = self.measured(settings, local_limit)
        settings = settings.suited_to(totals.counts[: totals.n_words])
        if settings.optimizer == "online":
            estimate = fit_online(data, totals, settings, local_limit, seeds, checkpoint, started)
        else:
            estimate = fit_textbook(data, totals, settings, checkpoint)
        return self.fitted(estimate, totals, settings, seeds)

    def measured(
        self, settings: TopicSettings, local_limit: int
    ) -> tuple[Partitions[Counts], Totals]:
        """The counts, on the driver if they are few, and their totals. Refuses what cannot fit."""
        if settings.word_weight == 0 and not len(self.sets):
            raise InputError(
                "No word set is frequent enough, and this model has no other features. Lower "
                "minSupport (--min-support), add documents, or fit HTM or LDA, which also use "
                "words."
            )
        n_words = len(self.encoder.vocabulary)
        progress.report("Counting")
        totals = Totals.of(self.data, n_words, n_words + len(self.sets))
        if not totals.counts.any():
            raise InputError(
                f"All counts of the {totals.documents:,} documents are zero. Check the features "
                "column, and the filters of the stage that made it."
            )
        is_small = totals.nonzeros <= local_limit
        size = ModelSize(len(totals.counts), settings.k)
        return size.placed(self.data, totals.n_bytes, is_small, local_limit > 0), totals

    def fitted(
        self, estimate: Estimate, totals: Totals, settings: TopicSettings, seeds: Seeds
    ) -> FittedTopics:
        """The model that an estimate on these features stands for."""
        summary = Summary(
            documents=totals.documents,
            empty_documents=totals.empty_documents,
            tokens=round(totals.counts[: totals.n_words].sum()),
            converged=estimate.converged,
            objectives=estimate.objectives,
        )
        return FittedTopics(
            self.encoder,
            self.sets,
            np.ascontiguousarray(estimate.counts),
            estimate.alpha,
            settings.beta,
            # Training's stress on common features would put many documents in general topics.
            seeds.stressed(totals.feature_weights(settings.word_weight)),
            estimate.shared_use,
            summary,
            self.sets_once_per_document,
            names=seeds.names,
            seeds=seeds,
        )


def fit_corpus(
    corpus: Corpus,
    settings: TopicSettings,
    mining: MiningSettings | None,
    local_limit: int,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> FittedTopics:
    """Fit topics over words and, given `mining`, over word sets."""
    # The search is the driver's longest task, and needs no sets. So where the driver has cores of
    # its own, it searches while the executors mine and count them.
    is_early = (
        mining
        and settings.optimizer == "online"
        and not (isinstance(corpus.blocks, LocalPartitions) or is_one_machine())
        and not checkpoint.has(PASSES)
    )

    def search_words() -> Found:
        seeds = Seeds.resolve(settings.seed_words, corpus.encoder, settings.k)
        with Features.of(corpus, None) as words:
            data, totals = words.measured(replace(settings, word_weight=1), local_limit)
            return search(data, totals, settings.suited_to(totals.counts), local_limit, seeds)

    with (
        progress.in_background(search_words) if is_early else nullcontext() as started,
        Features.of(corpus, mining, checkpoint) as features,
    ):
        return features.fit(settings, local_limit, checkpoint, started)


def encoder_of(words: list[str]) -> Encoder:
    """The encoder for a vocabulary made elsewhere: it matches words as they are."""
    terms = pa.array(words, pa.large_string())
    tokeniser = Tokeniser(NO_LANGUAGE, [], stem=False, strip_markup=True)
    return Encoder(tokeniser, NO_REPEATS, Vocabulary(terms, terms))
