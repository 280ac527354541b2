"""Word sets with their topics, from a topic model, from an SVD, or with no topics at all."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from sparktopic.language.lsa import inverse_document_frequencies, latent_vectors
from sparktopic.language.ngrams import Unigram
from sparktopic.language.set_rules import SetRules
from sparktopic.mining.matching import Matcher
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block
from sparktopic.topics.counts import Counts
from sparktopic.topics.fitted import FittedTopics


@dataclass(frozen=True, eq=False)
class Associations:
    """How often each topic used each word and set.

    word_counts : (n_words, k), and set_counts : (n_sets, k), expected counts
    word_weight : the words' share of the evidence for θ; sets have the rest
    alpha : float64 (k,), the prior on θ; where it has zeros, the topics' sizes stand in
    """

    sets: WordSets
    word_counts: np.ndarray
    set_counts: np.ndarray
    word_weight: float
    alpha: np.ndarray

    @classmethod
    def of_topics(cls, topics: FittedTopics, word_weight: float) -> Associations:
        words, sets = np.split(topics.counts, [topics.n_words])
        return cls(topics.sets, words, sets, word_weight, topics.alpha)

    @classmethod
    def without_topics(cls, sets: WordSets, n_words: int) -> Associations:
        return cls(sets, np.ones((n_words, 1)), sets.counts[:, None], 0.0, np.ones(1))

    @classmethod
    def of_svd(
        cls, blocks: Partitions[Block], pairs: WordSets, n_words: int, k: int, seed: int
    ) -> Associations:
        """The positive and the negative half of each singular vector stand in for two topics.

        A pair's count is shared out by the squares of its entries, and a word has its pairs'.
        """
        if not len(pairs):
            return cls.without_topics(pairs, n_words)
        data = blocks.map(partial(_count_sets, matcher=Matcher(pairs))).cache()
        try:
            idf = inverse_document_frequencies(data, len(pairs))
            vectors = latent_vectors(data, idf, -(-k // 2), seed)
        finally:
            data.release()
        squares = np.hstack([vectors.clip(0), vectors.clip(max=0)]) ** 2
        counts = squares * (pairs.counts / squares.sum(axis=1).clip(1e-20))[:, None]
        word_counts = np.zeros((n_words, counts.shape[1]))
        for words in pairs.words.T[:2]:
            np.add.at(word_counts, words, counts)
        return cls(pairs, word_counts, counts, 0.0, np.zeros(counts.shape[1]))

    @cached_property
    def shares(self) -> np.ndarray:
        """float64 (k,), p(topic). It is also the one pseudo-count of each word and set."""
        sizes = self.word_counts.sum(axis=0, dtype=np.float64) + 1
        return sizes / sizes.sum()

    @cached_property
    def lifts(self) -> np.ndarray:
        """float32 (n_words, k), p(topic | word) / p(topic), which is p(word | topic) / p(word)."""
        smoothed = self.word_counts + self.shares
        lifts = smoothed / smoothed.sum(axis=1, keepdims=True) / self.shares
        return np.ascontiguousarray(lifts, np.float32)

    def unigram(self, background: np.ndarray) -> Unigram:
        """The distribution `background`, as each topic rescales it."""
        return Unigram.of(self.lifts * background[:, None])

    def rules(self, unigram: np.ndarray) -> SetRules:
        smoothed = self.set_counts + self.shares
        prior = self.alpha if self.alpha.all() else self.shares
        word_topics = self.unigram(unigram).probabilities
        return SetRules.of(
            self.sets, smoothed / smoothed.sum(axis=0), word_topics, prior, self.word_weight
        )


def _count_sets(block: Block, matcher: Matcher) -> Counts:
    return Counts.of_rows(*matcher.count(block, once_per_document=False))
