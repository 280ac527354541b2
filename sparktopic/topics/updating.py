"""Continuing from a fitted model on new documents. Topics and words keep their ids."""

import warnings
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from sparktopic import progress
from sparktopic.errors import InputError, InputWarning
from sparktopic.mining.miner import MiningSettings, mine
from sparktopic.mining.ordering import in_reading_order
from sparktopic.mining.rows import first_equal
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import Partitions
from sparktopic.text.corpus import Corpus, measured
from sparktopic.text.encoder import Encoder
from sparktopic.text.other_language import suspected_language
from sparktopic.text.repeats import find_repeats
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokenised
from sparktopic.text.vocabulary import default_min_df, extend_vocabulary
from sparktopic.topics.estep import padded
from sparktopic.topics.exploration import SETTLING_STEPS, Exploration, sample_share
from sparktopic.topics.fitted import FittedTopics
from sparktopic.topics.mstep import random_counts
from sparktopic.topics.online import finish, with_sets
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.state import State
from sparktopic.topics.training import Features

_NEW_SETS = 10_000


@dataclass(frozen=True)
class UpdateSettings:
    """add_topics : new topics, for subjects that the model lacks
    memory : how much an earlier document counts, beside a new one
    min_df : the fewest new documents with a word that joins; None goes by their number
    """

    add_topics: int = 0
    memory: float = 1.0
    min_df: float | None = None
    max_new_words: int = 10_000
    max_iter: int = TopicSettings.max_iter
    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in (
            ("addTopics (--add-topics)", self.add_topics),
            ("maxNewWords (--max-new-words)", self.max_new_words),
        ):
            if not (isinstance(value, Integral) and value >= 0):
                raise InputError(f"{name} is {value!r}. Give a whole number, 0 or more.")
        if not 0.001 <= self.memory <= 1:
            raise InputError(
                f"memory (--memory) is {self.memory}, but it is how much an earlier document "
                "counts beside a new one. Give a number from 0.001 to 1."
            )
        TextSettings(min_df=self.min_df)

    def topic_settings(self, fitted: FittedTopics) -> TopicSettings:
        alpha = [*fitted.alpha, *[np.median(fitted.alpha)] * self.add_topics]
        return TopicSettings(
            len(alpha), alpha, fitted.beta, False, max_iter=self.max_iter, seed=self.seed
        )


def update_from_text(
    fitted: FittedTopics, parts: Partitions[Tokenised], settings: UpdateSettings, local_limit: int
) -> FittedTopics:
    """Continue on parts that the model's tokeniser made. New words and sets follow the old."""
    old = fitted.encoder
    progress.report("Tokenising")
    parts = parts.cache()
    try:
        parts, sizes = measured(parts, old.tokeniser, local_limit)
        floor = max(
            default_min_df(sizes.documents), min(2, default_min_df(fitted.summary.documents))
        )
        text = TextSettings(
            **fitted.filters, min_df=floor if settings.min_df is None else settings.min_df
        )
        repeats = old.repeats
        if text.drop_repeated:
            found = find_repeats(parts, sizes.documents, sizes.sentences, sizes.tokens)
            repeats = np.union1d(repeats, found)
        vocabulary = extend_vocabulary(
            old.vocabulary,
            settings.max_new_words,
            parts,
            repeats,
            text,
            sizes.documents,
            sizes.spellings,
        )
        if other := suspected_language(vocabulary.words[fitted.n_words :], old.tokeniser.language):
            message = f"The new documents seem to be {other.title()}, and its stop words will enter"
            warnings.warn(f"{message} topics. Fit each language apart.", InputWarning, stacklevel=2)
        encoder = Encoder(old.tokeniser, repeats, vocabulary)
        corpus = Corpus.encoded(parts, encoder, sizes, local_limit)
        try:
            sets = _more_sets(fitted, corpus) if len(fitted.sets) else fitted.sets
            with Features.counted(corpus, sets, fitted.sets_once_per_document) as features:
                return update(fitted, features, settings, local_limit)
        finally:
            corpus.release()
    finally:
        parts.release()


def update(
    fitted: FittedTopics, features: Features, update: UpdateSettings, local_limit: int
) -> FittedTopics:
    """EM on the new documents, whose counts are added to those of the earlier ones."""
    settings = update.topic_settings(fitted)
    data, totals = features.measured(settings, local_limit)
    n_words, added, share = totals.n_words, update.add_topics, sample_share(totals)
    is_old = np.zeros(len(totals.counts), bool)
    is_old[: fitted.n_words] = is_old[n_words : n_words + len(fitted.sets)] = True
    earlier = padded(np.zeros((len(is_old), settings.k), np.float32))
    earlier[is_old, : fitted.k] = update.memory * fitted.counts
    weights = _weights(fitted, is_old, n_words)

    counts = np.zeros_like(earlier[:n_words])
    if added:
        start = random_counts(totals.counts[:n_words] * share, added, settings.seed)
        counts[:, fitted.k : settings.k] = start[:, :added]
    # SATM gives words no weight, but the search reads nothing else.
    searched = fitted.seeds.stressed(np.ones(n_words, np.float32))
    state = State(
        counts,
        settings.first_alpha(settings.k),
        searched,
        n_words,
        settings,
        fitted.seeds,
        earlier[:n_words] * np.float32(share),
    )
    with Exploration.of(data, totals, settings, local_limit) as exploration:
        exploration.settle(state, SETTLING_STEPS)
        together = exploration.shared_use(state)
    together[: fitted.k, : fitted.k] += update.memory * fitted.shared_use
    state = replace(state, counts=state.counts / np.float32(share), prior=earlier[:n_words])
    state = replace(with_sets(data, state, len(is_old)), prior=earlier, weights=weights)

    new = features.fitted(finish(data, totals, state, together), totals, settings, fitted.seeds)
    sums = {
        name: getattr(fitted.summary, name) + getattr(new.summary, name)
        for name in ("documents", "empty_documents", "tokens")
    }
    return replace(
        new,
        counts=new.counts + earlier[:, : settings.k],
        summary=replace(new.summary, **sums),
        weights=weights,
        names=fitted.names,
        filters=fitted.filters,
    )


def _more_sets(fitted: FittedTopics, corpus: Corpus) -> WordSets:
    """The model's sets, then the best new ones that are as frequent as its rarest."""
    old, width = fitted.sets, fitted.sets.words.shape[1]
    mining = MiningSettings(width, plain=not fitted.sets_once_per_document)
    found = mine(corpus.blocks, len(corpus.vocabulary), mining)
    rows = np.sort(np.concatenate([old.words, found.words]), axis=1)
    starts = np.arange(len(rows)) * width
    is_new = first_equal(rows.ravel(), starts, starts + width)[len(old) :] >= len(old)
    chosen = np.flatnonzero(is_new & (found.counts >= old.counts.min()))[:_NEW_SETS]
    return WordSets.concatenate([old, in_reading_order(found.take(chosen), corpus.blocks)])


def _weights(fitted: FittedTopics, is_old: np.ndarray, n_words: int) -> np.ndarray:
    """Old features keep their weights, and a new word or set gets the usual one of its kind."""
    weights = np.zeros(len(is_old), np.float32)
    weights[is_old] = fitted.weights
    for kind in slice(n_words), slice(n_words, None):
        if not is_old[kind].all():
            weights[kind][~is_old[kind]] = np.median(weights[kind][is_old[kind]])
    return weights
