"""From a corpus to language models: which predictors each one has, and fitting its weights."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property

import numpy as np

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.language.associations import Associations
from sparktopic.language.followers import MOST_WORDS, Pattern
from sparktopic.language.gate import Gate
from sparktopic.language.mixture import Mixture
from sparktopic.language.ngrams import CloseRules, TopicalCloseRules, Unigram
from sparktopic.language.pair_selection import close_pairs
from sparktopic.language.questions import Predictor, Questions
from sparktopic.language.settings import CACHE, LanguageSettings
from sparktopic.language.splitting import hold_out
from sparktopic.language.tallies import Tallies
from sparktopic.language.triggers import Triggers
from sparktopic.mining.miner import mine
from sparktopic.mining.sets import WordSets
from sparktopic.text.blocks import Block
from sparktopic.text.corpus import Corpus
from sparktopic.topics.training import Features

HELD_OUT_SHARE = 0.1
HELD_OUT_TOKENS = 200_000
_MOST_SVD_PAIRS = 100_000


class Trainer:
    """Fits models that share one split of the corpus, and whatever they can of the work.

    Topics and sets come from the documents that are not held out. So do the counts while the
    weights are fitted; the finished model has the counts of all documents.
    """

    def __init__(
        self,
        corpus: Corpus,
        rest: Corpus,
        held: Block,
        settings: LanguageSettings,
        local_limit: int,
    ) -> None:
        self._rest, self._held = rest, Questions.own_words(held)
        self._settings, self._local_limit = settings, local_limit
        self._n_words = len(corpus.vocabulary)
        sizes = self._n_words, corpus.sizes.tokens, settings.max_rules
        self._all, self._some = Tallies(corpus.blocks, *sizes), Tallies(rest.blocks, *sizes)
        self._sets: dict[int, WordSets] = {}
        self._associations: dict[tuple[str, int], Associations] = {}

    @classmethod
    @contextmanager
    def of(cls, corpus: Corpus, settings: LanguageSettings, local_limit: int) -> Iterator[Trainer]:
        if len(corpus.vocabulary) > MOST_WORDS:
            raise InputError(
                f"The vocabulary has {len(corpus.vocabulary):,} words, and a language model holds "
                f"at most {MOST_WORDS:,}. Lower vocabSize (--max-vocab)."
            )
        seed = settings.topics.seed
        rest, held = hold_out(corpus.blocks, HELD_OUT_SHARE, HELD_OUT_TOKENS, seed)
        try:
            yield cls(corpus, replace(corpus, blocks=rest.cache()), held, settings, local_limit)
        finally:
            rest.release()

    def fit(self, name: str, size: int | None = None) -> Mixture:
        """The model `name`, with sets of at most `size` words or as the settings have it."""
        size = size or self._settings.mining.max_size
        if name in ("unigram", "bigram"):
            return self._assemble(name, size, self._all)
        self._prepare(name.removesuffix(CACHE), size)
        answers = self._assemble(name, size, self._some).answers(self._held)
        progress.report(f"Fitting the weights of {name}")
        gate = Gate.fit(self._held, answers, self._settings.topics.seed)
        return replace(self._assemble(name, size, self._all), gate=gate)

    def _prepare(self, base: str, size: int) -> None:
        """Count while the topics are fitted: each leaves cores or executors idle at times."""
        if base not in ("aplm", "satm", "htm"):
            return

        def count() -> None:
            for tallies in (self._some, self._all):
                tallies.count([(1,), *self._close_patterns(size)])

        with progress.in_background(count) as counted:
            self._associate(base, size)
            counted()

    def _assemble(self, name: str, size: int, tallies: Tallies) -> Mixture:
        base, n_words = name.removesuffix(CACHE), self._n_words
        predictors: list[Predictor] = [Unigram.of(tallies.unigram)]
        if base not in ("unigram", "plsa"):
            predictors = [tallies.bigram]
            if name != "bigram":
                # The gate can smooth the bigram anew. The baselines with a gate can do so too.
                predictors += [
                    Unigram.of(tallies.continuations),
                    CloseRules(tallies.followers((1,)), n_words),
                ]
        if name != base:
            predictors.append(Triggers.cache(n_words))
        if base not in ("plsa", "aplm", "bowp", "satm", "htm"):
            return Mixture(tuple(predictors))

        found = self._associate(base, size)
        if base == "plsa":
            predictors.append(found.unigram(tallies.unigram))
        else:
            pairs = self._selected_pairs if base == "bowp" else tallies.pairs
            predictors += self._close_rules(found, 2 if base == "bowp" else size, tallies)
            predictors.append(Triggers.of_pairs(pairs, found.lifts))
        if base == "htm":
            predictors.append(found.unigram(tallies.continuations))
        return Mixture(tuple(predictors), found.rules(tallies.unigram))

    def _close_rules(self, found: Associations, size: int, tallies: Tallies) -> list[Predictor]:
        """Rules from the last word and, if wanted, from the one before and from the last few."""
        rules: list[Predictor] = []
        if found.lifts.shape[1] > 1:
            rules.append(TopicalCloseRules.of(tallies.followers((1,)), found.lifts))
        for pattern in self._close_patterns(size):
            followers = tallies.followers(pattern)
            if len(pattern) == 1:
                rules.append(TopicalCloseRules.of(followers, found.lifts))
            else:
                rules.append(CloseRules(followers, self._n_words))
        return rules

    def _close_patterns(self, size: int) -> list[Pattern]:
        runs = (tuple(range(1, words)) for words in range(3, size + 1))
        return [(2,), *runs] if self._settings.close_rules else []

    def _associate(self, base: str, size: int) -> Associations:
        if (base, size) not in self._associations:
            self._associations[base, size] = self._fit_associations(base, size)
        return self._associations[base, size]

    def _fit_associations(self, base: str, size: int) -> Associations:
        topics, mining = self._settings.topics, self._settings.mining
        if base == "bowp":
            pairs = self._selected_pairs.take(
                np.arange(len(self._selected_pairs))[:_MOST_SVD_PAIRS]
            )
            return Associations.of_svd(
                self._rest.blocks, pairs, self._n_words, topics.k, topics.seed
            )
        sets = WordSets.empty(2) if base == "plsa" else self._mined(size)
        if base == "aplm":
            return Associations.without_topics(sets, self._n_words)
        if base == "plsa":
            topics = replace(topics, alpha=(0.0,), beta=0.0)
        if base != "htm" or not len(sets):
            # Where there is no set, as in a tiny corpus, SATM's topics too come from words.
            topics = replace(topics, word_weight=0.0 if len(sets) else 1.0)
        with Features.counted(self._rest, sets, not mining.plain) as features:
            fitted = features.fit(topics, self._local_limit)
        return Associations.of_topics(fitted, topics.word_weight)

    def _mined(self, size: int) -> WordSets:
        if size not in self._sets:
            settings = replace(self._settings.mining, max_size=size)
            self._sets[size] = mine(self._rest.blocks, self._n_words, settings)
        return self._sets[size]

    @cached_property
    def _selected_pairs(self) -> WordSets:
        candidates, seed = self._some.pairs, self._settings.topics.seed
        progress.report("Selecting pairs by LSA")
        with Features.of(self._rest, None) as words:
            return candidates.take(close_pairs(words.data, self._n_words, candidates, seed))
