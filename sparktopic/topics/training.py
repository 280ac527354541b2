"""From a corpus, or from counts, to fitted topics."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.mining.matching import Matcher
from sparktopic.mining.miner import MiningSettings, mine
from sparktopic.mining.ordering import in_reading_order
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import Partitions
from sparktopic.text.corpus import Corpus
from sparktopic.text.encoder import Encoder
from sparktopic.text.languages import NO_LANGUAGE
from sparktopic.text.repeats import NO_REPEATS
from sparktopic.text.tokeniser import Tokeniser
from sparktopic.text.vocabulary import Vocabulary
from sparktopic.topics.counts import Counts, count_features
from sparktopic.topics.fitted import FittedTopics, Summary
from sparktopic.topics.online import fit_online, surplus_topics
from sparktopic.topics.rows import padded_width
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.statistics import Totals
from sparktopic.topics.textbook import fit_textbook

_NO_SETS = WordSets.empty(2)


def fit_corpus(
    corpus: Corpus, settings: TopicSettings, mining: MiningSettings | None, local_limit: int
) -> FittedTopics:
    """Fit topics over words and, given `mining`, over word sets."""
    n_words = len(corpus.vocabulary)
    sets = _NO_SETS
    if mining:
        sets = in_reading_order(mine(corpus.blocks, n_words, mining), corpus.blocks)
    if settings.word_weight == 0 and not len(sets):
        raise InputError(
            "No word set is frequent enough, and this model has no other features. Lower "
            "minSupport (--min-support), add documents, or fit HTM or LDA, which also use words."
        )
    once = not (mining and mining.plain)
    matcher = Matcher(sets) if len(sets) else None
    count: Callable[..., Counts] = partial(
        count_features, n_words=n_words, matcher=matcher, once_per_document=once
    )
    data = corpus.blocks.map(count).cache()
    try:
        fitted = fit_counts(data, corpus.encoder, settings, local_limit, sets)
    finally:
        data.release()
    return replace(fitted, sets_once_per_document=once)


def fit_counts(
    data: Partitions[Counts],
    encoder: Encoder,
    settings: TopicSettings,
    local_limit: int,
    sets: WordSets = _NO_SETS,
) -> FittedTopics:
    """Fit topics to cached counts of the encoder's words, and of `sets`."""
    n_words = len(encoder.vocabulary)
    _check_size(n_words + len(sets), settings.k, data.result_limit)
    progress.report("Counting")
    totals = Totals.of(data, n_words, n_words + len(sets))
    if not totals.counts.any():
        raise InputError(
            f"All counts of the {totals.documents:,} documents are zero. Check the features "
            "column, and the filters of the stage that made it."
        )
    fit = fit_online if settings.optimizer == "online" else fit_textbook
    estimate = fit(data, totals, settings, local_limit)
    summary = Summary(
        documents=totals.documents,
        empty_documents=totals.empty_documents,
        tokens=round(totals.counts[:n_words].sum()),
        converged=estimate.converged,
        objectives=estimate.objectives,
    )
    counts = np.ascontiguousarray(estimate.counts)
    return FittedTopics(
        encoder,
        sets,
        counts,
        estimate.alpha,
        settings.beta,
        estimate.weights,
        estimate.shared_use,
        summary,
    )


def encoder_of(words: list[str]) -> Encoder:
    """The encoder for a vocabulary made elsewhere: it matches words as they are."""
    terms = pa.array(words, pa.large_string())
    tokeniser = Tokeniser(NO_LANGUAGE, [], stem=False, strip_markup=True)
    return Encoder(tokeniser, NO_REPEATS, Vocabulary(terms, terms))


def _check_size(n_features: int, k: int, result_limit: float) -> None:
    megabytes = 1.05 * 8 * n_features * padded_width(surplus_topics(k)) / 2**20
    if megabytes * 2**20 > result_limit:
        raise InputError(
            f"The statistics of {k:,} topics over {n_features:,} words and sets take "
            f"{megabytes:,.0f} MB, and spark.driver.maxResultSize lets the driver receive "
            f"{result_limit / 2**20:,.0f} MB. Raise that setting (--conf), or lower k (--topics), "
            "vocabSize (--max-vocab) or maxSets (--max-sets)."
        )
