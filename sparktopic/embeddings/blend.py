"""The default metric: the global space, the topics' spaces and the contexts together."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sparktopic.embeddings.comparison import Comparison
from sparktopic.embeddings.cosines import add_rows
from sparktopic.embeddings.weights import unit

if TYPE_CHECKING:
    from sparktopic.embeddings.groups import TopicGroup

_CONTEXT_WEIGHT = 0.25
_OVERLAP_WEIGHT = 0.1


def blend(pairs: Comparison) -> np.ndarray:
    """float64 (n_pairs,), in [-1, 1]. A context with no other known word counts as none."""
    plain = np.mean([_without_context(pairs, group) for group in pairs.spaces.groups], axis=0)
    if not pairs.contexts:
        return plain
    around = pairs.contexts.vectors(pairs.words)
    given = np.abs(around).sum(axis=2) > 0
    # A single context serves both words.
    sides = np.arange(len(given))[:, None], np.where(given, [0, 1], [1, 0])
    scores = []
    for group in pairs.spaces.groups:
        theta = pairs.contexts.mixtures(group)[sides]
        vectors = unit(_in_topics(pairs, group, theta) + _CONTEXT_WEIGHT * around[sides])
        cosine = np.einsum("nd,nd->n", vectors[:, 0], vectors[:, 1]).clip(-1, 1)
        overlap = np.sqrt(theta[:, 0] * theta[:, 1]).sum(axis=1)
        weight = _OVERLAP_WEIGHT * given.all(axis=1)
        scores.append((cosine + weight * overlap) / (1 + weight))
    in_context = (given[:, 0] | given[:, 1]) & ~np.isnan(plain)
    plain[in_context] = np.mean(scores, axis=0)[in_context]
    return plain


def _without_context(pairs: Comparison, group: TopicGroup) -> np.ndarray:
    """The mean of the global cosine and MaxSim."""
    best = np.fmax.reduce(pairs.by_topic(group), axis=1)
    return (pairs.overall + np.where(np.isnan(best), pairs.overall, best)) / 2


def _in_topics(pairs: Comparison, group: TopicGroup, theta: np.ndarray) -> np.ndarray:
    """float32 (n_pairs, 2, dimensions): halfway from the global vector to the topics' mean.

    The global vector stands in for a topic that lacks the word, or has axes of its own.
    """
    spaces, places = pairs.spaces, np.arange(pairs.words.size)
    rows = pairs.rows(group)
    shares = theta * ((rows >= 0) & spaces.aligned)
    sums = np.zeros((len(places), spaces.vectors.shape[1]), np.float32)
    add_rows(sums, places, spaces.vectors, pairs.words.ravel(), 2 - shares.sum(axis=2).ravel())
    add_rows(sums, np.repeat(places, group.k), group.vectors, rows.ravel(), shares.ravel())
    return unit(sums).reshape(len(rows), 2, sums.shape[1])
