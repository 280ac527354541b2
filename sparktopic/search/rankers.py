"""The rankers: how a shard's documents score for some queries.

A hit scores above its ranker's `floor`. Every number here was chosen on Cranfield and CACM,
as `benchmarks/search_tuning.py` describes.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from sparktopic.errors import InputError
from sparktopic.search import scoring
from sparktopic.search.queries import Queries, Terms
from sparktopic.search.shard import Shard

DEFAULT = "default"


@dataclass(frozen=True)
class Feedback:
    """A relevance model: the best `terms` of the best `documents` take `share` of the query.

    A document weighs its score, as a share of the best one, to the power `sharpness`, and its
    counts are divided by its length to the power `length_power`. A document with the same topics
    as these gains `topic_weight` times the best score.
    """

    documents: int = 10
    terms: int = 50
    share: float = 0.6
    sharpness: float = 4.0
    length_power: float = 0.0
    topic_weight: float = 0.0


@dataclass(frozen=True)
class Bm25:
    """Lucene's BM25. With a `model`, it is applied to counts plus those that topics expect.

    expansion : how many words the topics add to a document of average length, as a share of it
    set_weight : the weight of BM25 over the query's word sets
    burstiness : a word also weighs its mean count in the documents that hold it, to this power
    """

    k1: float = 1.5
    b: float = 0.6
    model: str | None = None
    expansion: float = 0.0
    set_weight: float = 0.0
    burstiness: float = 0.0
    feedback: Feedback | None = None
    floor: ClassVar[float] = 0.0

    def scores(self, shard: Shard, queries: Queries, which: slice) -> np.ndarray:
        """float32 (len(which), n_documents); 0 where nothing matches."""
        words, sets, totals = queries.words, queries.sets, queries.totals
        relative = shard.lengths * np.float32(totals.documents / totals.words)
        norms = np.maximum(self.k1 * (1 - self.b + self.b * relative), np.float32(1e-6))
        scores = np.zeros((which.stop - which.start, len(shard)), np.float32)

        def weights_of(terms: Terms, own: slice, burstiness: float) -> np.ndarray:
            weights = terms.weights[own] * idf(terms.documents[own], totals.documents)
            if burstiness:
                weights *= (terms.occurrences[own] / terms.documents[own]) ** burstiness
            return weights

        def add_matches(terms: Terms, weight: float, burstiness: float) -> None:
            offsets = terms.offsets[which.start : which.stop + 1]
            own = slice(offsets[0], offsets[-1])
            weights = weight * weights_of(terms, own, burstiness)
            scoring.add_bm25(
                *shard.postings, offsets - offsets[0], terms.keys[own], weights, norms, scores
            )

        earlier = queries.earlier.pop(shard.first, None)
        if earlier is not None:
            scores = earlier
        elif self.model is None:
            add_matches(words, 1.0, self.burstiness)
        else:
            added = (self.expansion * np.sqrt(relative))[:, None]
            for row, own in enumerate(words.spans(which)):
                counts = shard.lifts(self.model, words.phi[own]) * added
                counts *= (words.occurrences[own] / totals.documents).astype(np.float32)
                counts += shard.counts(words.keys[own])
                counts /= counts + norms[:, None]
                scores[row] = np.einsum("dq,q->d", counts, weights_of(words, own, self.burstiness))
        if self.set_weight and earlier is None:
            add_matches(sets, self.set_weight, 0.0)
        if self.feedback and queries.added is None and len(queries) == 1:
            queries.earlier[shard.first] = scores
        if queries.added is not None:
            add_matches(queries.added, 1.0, self.burstiness)
        if self.model and queries.topics is not None:
            scores += shard.overlaps(self.model, queries.topics[which])
        return scores


@dataclass(frozen=True)
class Likelihood:
    """The log-likelihood of the query under each document's model, less that under the corpus's.

    prior, per_word : a document's counts are smoothed by `prior` words of background, and by
        `per_word` more for each distinct word in it. 0 and 1 give Witten-Bell
    by_documents : whether the background counts a word's documents, not its occurrences
    per_follower : the same as `per_word` for bigrams; None for a unigram model
    topic_share : the share of the words' background that comes from the document's topics
    set_weight, set_prior, set_topic_share : the weight of the word sets' log-likelihood, their
        smoothing in documents of average size, and the share of that which comes from `model`
    """

    prior: float = 200.0
    per_word: float = 4.0
    by_documents: bool = True
    per_follower: float | None = None
    model: str | None = None
    topic_share: float = 0.0
    set_weight: float = 0.0
    set_prior: float = 4.0
    set_topic_share: float = 0.0
    feedback: None = None
    floor: ClassVar[float] = -np.inf

    def scores(self, shard: Shard, queries: Queries, which: slice) -> np.ndarray:
        """float32 (len(which), n_documents); -inf for a query with no known word."""
        scores = np.full((which.stop - which.start, len(shard)), -np.inf, np.float32)
        spans = zip(queries.words.spans(which), queries.sets.spans(which), strict=True)
        for row, (words, sets) in enumerate(spans):
            if words.start < words.stop:
                of_sets = self._sets(shard, queries, sets) if sets.start < sets.stop else 0
                scores[row] = self._words(shard, queries, words) + self.set_weight * of_sets
        return scores

    def _words(self, shard: Shard, queries: Queries, own: slice) -> np.ndarray:
        words, totals = queries.words, queries.totals
        background = words.occurrences[own] / totals.words
        if self.by_documents:
            background = words.documents[own] / totals.distinct
        prior = (self.prior + self.per_word * np.maximum(shard.distinct, 1))[:, None]
        ratios = shard.counts(words.keys[own]) / background
        ratios += prior * self._smoothing(shard, words, own, self.topic_share)
        ratios /= shard.lengths[:, None] + prior
        if self.per_follower is not None:
            pairs, followed, distinct = scoring.followers(
                *shard.postings[:3], shard.tokens, shard.token_offsets, words.keys[own]
            )
            # A word that nothing follows leaves the unigram as it is.
            prior = self.per_follower * np.maximum(distinct, 1, dtype=np.float64)
            ratios = (pairs / background + prior * ratios) / (followed + prior)
        return (np.log(ratios) * words.weights[own]).sum(axis=1)

    def _sets(self, shard: Shard, queries: Queries, own: slice) -> np.ndarray:
        sets, totals = queries.sets, queries.totals
        prior = self.set_prior * totals.sets / totals.documents
        ratios = shard.counts(sets.keys[own]) / (sets.occurrences[own] / totals.sets)
        ratios += prior * self._smoothing(shard, sets, own, self.set_topic_share)
        ratios /= shard.set_counts[:, None] + prior
        return (np.log(ratios) * sets.weights[own]).sum(axis=1)

    def _smoothing(self, shard: Shard, terms: Terms, own: slice, share: float) -> np.ndarray | int:
        if self.model is None or not share:
            return 1
        return 1 - share + share * shard.lifts(self.model, terms.phi[own])


Ranker = Bm25 | Likelihood

_UNIGRAM = Likelihood()
_BIGRAM = Likelihood(per_follower=256.0)
RANKERS: dict[str, Ranker] = {
    DEFAULT: Bm25(
        k1=1.2,
        model="htm",
        expansion=1.0,
        set_weight=0.1,
        burstiness=0.25,
        feedback=Feedback(documents=3, terms=30, share=0.3, sharpness=16.0, topic_weight=0.3),
    ),
    "bm25": Bm25(),
    "bm25+feedback": Bm25(k1=1.2, feedback=Feedback()),
    "unigram": _UNIGRAM,
    "bigram": _BIGRAM,
    "witten-bell": Likelihood(0.0, 1.0, by_documents=False, per_follower=1.0),
    "plsa": replace(_UNIGRAM, model="plsa", topic_share=0.06),
    "aplm": replace(_BIGRAM, set_weight=0.1),
    "bowp": replace(_BIGRAM, model="bowp", set_weight=0.2, set_topic_share=0.3),
    "satm": replace(_BIGRAM, model="satm", set_weight=0.2, set_prior=16.0, set_topic_share=0.3),
    "htm": replace(
        _UNIGRAM, model="htm", prior=400.0, topic_share=0.2, set_weight=0.1, set_topic_share=0.1
    ),
}


def ranker_named(name: str | Ranker) -> Ranker:
    """One of `RANKERS`, in any letter case. A ranker with other settings stands for itself."""
    if isinstance(name, Ranker):
        return name
    if str(name).lower() not in RANKERS:
        raise InputError(f"ranker (--ranker) is {name!r}. Choose one of {', '.join(RANKERS)}.")
    return RANKERS[name.lower()]


def idf(documents: np.ndarray, n_documents: int) -> np.ndarray:
    """float32: Lucene's inverse document frequency, which is always positive."""
    return np.log((n_documents + 1) / (documents + 0.5)).astype(np.float32)
