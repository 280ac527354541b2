"""Models of how much likelier a word or word set is in one document than in the corpus.

That ratio, the lift, is 1 + θ·φ: the document's sparse row of θ times the feature's row of φ. A
query needs only its own rows of φ, so no documents × words matrix is ever made.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
from scipy import sparse

from sparktopic import progress
from sparktopic.jit import kernel
from sparktopic.language.lsa import inverse_document_frequencies, latent_vectors
from sparktopic.language.pair_selection import close_pairs
from sparktopic.partitions import Partitions
from sparktopic.search.ensemble import Ensemble
from sparktopic.search.settings import IndexSettings
from sparktopic.text.blocks import offsets_of
from sparktopic.topics.counts import Counts
from sparktopic.topics.estep import Parameters, mixtures
from sparktopic.topics.mstep import topics_of
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.state import State
from sparktopic.topics.statistics import Totals
from sparktopic.topics.training import Features

# A topic with a smaller share of a document is not stored, and counts as the corpus at large.
_LEAST_SHARE = 0.01
_MIXTURE_ITERATIONS = 10
# Entries of a dense θ that are held at a time.
_CELLS = 1 << 19
_PSEUDO_COUNT = 0.01
_LARGEST_LIFT = float(np.finfo(np.float16).max)
_PAIR_RANK = 32


@dataclass(frozen=True)
class Factors:
    """φ, of shape (n_words + n_sets, width), and the function from documents' counts to θ."""

    phi: np.ndarray
    theta: Callable[[Counts], sparse.csr_array]


def fit_factors(
    features: Features, members: Sequence[TopicSettings], settings: IndexSettings, limit: int
) -> dict[str, Factors]:
    """The models by the name of their ranker. `limit` is localLimit."""
    data, totals = features.measured(members[0], limit)
    with Ensemble.of(data, totals, members[0], limit) as ensemble:
        progress.report("Fitting topic models", 0, len(members))
        models = []
        for state in ensemble.fit(members):
            models.append(_of_topics(state, totals))
            progress.report("Fitting topic models", len(models), len(members))
            if len(models) <= 2:
                single = state
        factors = {"htm": _averaged(models)}
        if not settings.paper_rankers:
            return factors
        plans = {
            "plsa": replace(single.settings, word_weight=1.0, alpha=(0.0,), beta=0.0),
            "satm": replace(single.settings, word_weight=0.0 if len(features.sets) else 1.0),
        }
        for done, (name, plan) in enumerate(plans.items()):
            with progress.as_step("Fitting the models of plsa and satm", done, len(plans)):
                factors[name] = _of_topics(ensemble.refitted(single, plan), totals)
        progress.report("Factorising word pairs")
        chosen = close_pairs(ensemble.sample, ensemble.n_common, features.sets, settings.seed)
    return factors | {"bowp": _of_pairs(data, totals, chosen, settings.seed, limit)}


def _averaged(models: Sequence[Factors]) -> Factors:
    """The mean of topic models is one model with all their topics."""
    thetas = [model.theta for model in models]
    return Factors(np.hstack([model.phi for model in models]), partial(_mean, thetas))


def _mean(
    thetas: Sequence[Callable[[Counts], sparse.csr_array]], counts: Counts
) -> sparse.csr_array:
    return sparse.hstack([theta(counts) for theta in thetas], "csr") / len(thetas)


def _of_topics(state: State, totals: Totals) -> Factors:
    k, n_words = len(state.alpha), state.n_words
    lifts = np.empty((len(state.counts), k), np.float32)
    _lifts(state.counts[:n_words], lifts[:n_words])
    _lifts(state.counts[n_words:], lifts[n_words:])
    # Arrow rounds to float16 several times faster than NumPy.
    phi = pa.array(lifts.ravel()).cast(pa.float16()).to_numpy().reshape(lifts.shape)
    topics = topics_of(state.counts, n_words, k, state.settings.beta)
    weights = totals.feature_weights(state.settings.word_weight)
    return Factors(phi, partial(_mixtures, Parameters(topics, state.alpha, weights)))


@kernel
def _lifts(counts: np.ndarray, out: np.ndarray) -> None:
    """Fill `out`, float32 (n, k), with p(feature | topic) / p(feature) - 1, from padded counts."""
    k = out.shape[1]
    sizes = np.full(k, _PSEUDO_COUNT * max(len(counts), 1))
    for feature in range(len(counts)):
        for topic in range(k):
            sizes[topic] += counts[feature, topic]
    scales = sizes.sum() / sizes
    for feature in range(len(counts)):
        mass = k * _PSEUDO_COUNT
        for topic in range(k):
            mass += counts[feature, topic]
        for topic in range(k):
            lift = (counts[feature, topic] + _PSEUDO_COUNT) * scales[topic] * (1 / mass)
            out[feature, topic] = min(lift - 1, _LARGEST_LIFT)


def _mixtures(parameters: Parameters, counts: Counts) -> sparse.csr_array:
    pieces = counts.split(len(counts) * parameters.width // _CELLS + 1)
    thetas = (mixtures(piece, parameters, _MIXTURE_ITERATIONS) for piece in pieces)
    return sparse.vstack(list(map(_main_shares, thetas)), "csr")


def _main_shares(theta: np.ndarray) -> sparse.csr_array:
    kept = np.flatnonzero(theta >= _LEAST_SHARE)
    starts = kept.searchsorted(np.arange(len(theta) + 1) * theta.shape[1])
    shares = theta.ravel()[kept].astype(np.float32)
    return sparse.csr_array((shares, kept % theta.shape[1], starts), theta.shape)


def _of_pairs(
    data: Partitions[Counts], totals: Totals, chosen: np.ndarray, seed: int, limit: int
) -> Factors:
    """BoWP: the lift of a chosen set is its entry in the truncated SVD, over its mean entry."""
    rows = totals.n_words + np.flatnonzero(chosen)
    columns = np.full(len(totals.counts), -1, np.int32)
    columns[rows] = np.arange(len(rows))
    # With no pair, one column of zeros stands in.
    n_pairs, nonzeros = max(len(rows), 1), totals.frequencies[rows].sum()
    pairs = data.map(partial(_renumbered, columns))
    if nonzeros <= limit:
        pairs = pairs.to_driver(8 * nonzeros + 16 * totals.documents)
    pairs = pairs.cache()
    try:
        weights = inverse_document_frequencies(pairs, n_pairs)
        vectors = latent_vectors(pairs, weights, _PAIR_RANK, seed) * (weights > 0)[:, None]

        def add_up(blocks: Iterator[Counts]) -> np.ndarray:
            return sum((_unit_rows(each, weights).sum(axis=0) for each in blocks), 0 * weights)

        means = pairs.sum(add_up) / totals.documents
    finally:
        pairs.release()
    sizes = np.linalg.norm(vectors, axis=0)
    basis = np.divide(vectors, sizes, np.zeros_like(vectors), where=sizes > 1e-4)
    phi = np.zeros((len(columns), basis.shape[1]), np.float32)
    phi[rows] = (basis / np.maximum(means, 1e-12)[:, None])[: len(rows)]
    return Factors(phi, partial(_projected, columns, weights, basis, means @ basis))


def _renumbered(columns: np.ndarray, counts: Counts) -> Counts:
    """Each feature as its entry in `columns`, without those that have -1."""
    ids = columns[counts.ids]
    kept = ids >= 0
    return Counts(offsets_of(kept)[counts.indptr], ids[kept], counts.values[kept], counts.keys)


def _unit_rows(counts: Counts, weights: np.ndarray) -> sparse.csr_array:
    """The matrix that `latent_vectors` factorises."""
    values = np.log1p(counts.values, dtype=np.float64) * weights[counts.ids]
    rows = np.repeat(np.arange(len(counts)), np.diff(counts.indptr))
    values /= np.sqrt(np.bincount(rows, values**2, len(counts)).clip(1e-300))[rows]
    return sparse.csr_array((values, counts.ids, counts.indptr), (len(counts), len(weights)))


def _projected(
    columns: np.ndarray, weights: np.ndarray, basis: np.ndarray, mean: np.ndarray, counts: Counts
) -> sparse.csr_array:
    return sparse.csr_array(_unit_rows(_renumbered(columns, counts), weights) @ basis - mean)
