"""Models of how much likelier a word or word set is in one document than in the corpus.

That ratio, the lift, is 1 + θ·φ: the document's sparse row of θ times the feature's row of φ. A
query needs only its own rows of φ, so no documents × words matrix is ever made.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from sparktopic import progress
from sparktopic.language.lsa import inverse_document_frequencies, latent_vectors
from sparktopic.language.pair_selection import select_pairs
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import Partitions
from sparktopic.search.settings import IndexSettings
from sparktopic.text.corpus import Corpus
from sparktopic.topics.counts import Counts
from sparktopic.topics.fitted import FittedTopics
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.training import Features

# A topic with a smaller share of a document is not stored, and counts as the corpus at large.
_LEAST_SHARE = 0.01
_PSEUDO_COUNT = 0.01
_PAIR_RANK = 32


@dataclass(frozen=True)
class Factors:
    """φ, of shape (n_words + n_sets, width), and the function from documents' counts to θ."""

    phi: np.ndarray
    theta: Callable[[Counts], sparse.csr_array]


def fit_factors(
    corpus: Corpus, features: Features, settings: IndexSettings, limit: int
) -> dict[str, Factors]:
    """The models by the name of their ranker. `limit` is localLimit."""
    n_words, sets, data = len(corpus.vocabulary), features.sets, features.data
    members = settings.ensemble(corpus.sizes.documents, corpus.sizes.tokens)
    plans = {"htm": members}
    if settings.paper_rankers:
        single = members[:2][-1]
        plans["plsa"] = [replace(single, word_weight=1.0, alpha=(0.0,), beta=0.0)]
        plans["satm"] = [replace(single, word_weight=0.0 if len(sets) else 1.0)]
    total, done = sum(map(len, plans.values())), 0

    def fit(member: TopicSettings) -> FittedTopics:
        nonlocal done
        progress.report("Fitting topic models", done, total)
        done += 1
        with progress.listening(lambda *_: None):
            return features.fit(member, limit)

    factors = {name: _averaged(list(map(fit, plan))) for name, plan in plans.items()}
    if settings.paper_rankers:
        progress.report("Factorising word pairs")
        pairs = select_pairs(corpus.blocks, n_words, sets, seed=settings.seed)
        chosen = np.isin(_pair_keys(sets), _pair_keys(pairs)) & (sets.sizes == 2)
        factors["bowp"] = _latent(data, np.append(np.zeros(n_words, bool), chosen), settings.seed)
    return factors


def _averaged(models: Sequence[FittedTopics]) -> Factors:
    """The mean of topic models is one model with all their topics."""
    return Factors(np.hstack([_lifts(model) for model in models]), partial(_mixtures, models))


def _lifts(model: FittedTopics) -> np.ndarray:
    """float16: p(feature | topic) / p(feature) - 1."""
    lifts = model.counts + np.float32(_PSEUDO_COUNT)
    for part in np.split(lifts, [model.n_words]):
        topics = part.sum(axis=0, dtype=np.float64)
        part /= part.sum(axis=1, keepdims=True)
        part *= topics.sum() / np.maximum(topics, _PSEUDO_COUNT)
    return np.minimum(lifts - 1, np.finfo(np.float16).max).astype(np.float16)


def _mixtures(models: Sequence[FittedTopics], counts: Counts) -> sparse.csr_array:
    def shares(model: FittedTopics) -> sparse.csr_array:
        theta = model.mixtures(counts)
        return sparse.csr_array(np.where(theta < _LEAST_SHARE, 0, theta / len(models)))

    return sparse.hstack(list(map(shares, models)), "csr")


def _pair_keys(sets: WordSets) -> np.ndarray:
    return sets.words[:, 0].astype(np.int64) << 32 | sets.words[:, 1]


def _latent(data: Partitions[Counts], chosen: np.ndarray, seed: int) -> Factors:
    """BoWP: the lift of a chosen pair is its entry in the truncated SVD, over its mean entry."""
    weights = inverse_document_frequencies(data, len(chosen)) * chosen
    vectors = latent_vectors(data, weights, _PAIR_RANK, seed) * (weights > 0)[:, None]
    sizes = np.linalg.norm(vectors, axis=0)
    basis = np.divide(vectors, sizes, np.zeros_like(vectors), where=sizes > 1e-4)

    def add_up(blocks: Iterator[Counts]) -> np.ndarray:
        sums = (np.append(_unit_rows(each, weights).sum(axis=0), len(each)) for each in blocks)
        return sum(sums, np.zeros(len(weights) + 1))

    totals = data.sum(add_up)
    means = totals[:-1] / totals[-1]
    phi = (basis / np.maximum(means, 1e-12)[:, None]).astype(np.float32)
    return Factors(phi, partial(_projected, weights, sparse.csr_array(basis), means @ basis))


def _unit_rows(counts: Counts, weights: np.ndarray) -> sparse.csr_array:
    """The matrix that `latent_vectors` factorises."""
    values = np.log1p(counts.values, dtype=np.float64) * weights[counts.ids]
    rows = np.repeat(np.arange(len(counts)), np.diff(counts.indptr))
    values /= np.sqrt(np.bincount(rows, values**2, len(counts)).clip(1e-300))[rows]
    return sparse.csr_array((values, counts.ids, counts.indptr), (len(counts), len(weights)))


def _projected(
    weights: np.ndarray, basis: sparse.csr_array, mean: np.ndarray, counts: Counts
) -> sparse.csr_array:
    return sparse.csr_array((_unit_rows(counts, weights) @ basis).toarray() - mean)
