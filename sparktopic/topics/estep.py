"""The E-step: each document's topic mixture, and the expected counts that follow from it.

Statistics are whole multiples of `1 / UNIT`, held in float64. Adding them is exact up to 8.6
billion tokens for one word in one topic, so no order of documents or partitions changes a bit.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sparktopic.jit import kernel
from sparktopic.topics.approximations import log
from sparktopic.topics.counts import Counts
from sparktopic.topics.rows import (
    add_rounded,
    aligned_rows,
    load,
    maximum,
    padded_width,
    prefetch,
    store,
    total,
    width_tag,
)

UNIT = float(1 << 20)
# Keeps θ away from zero, where EM would be stuck, and from denormal numbers, which are slow.
SMALLEST_PRIOR = 1e-9

# Rows are fetched from memory this many entries before they are needed.
_AHEAD = 8
_MIXTURE_ITERATIONS = 100
_MIXTURE_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Parameters:
    """What an E-step reads.

    phi : float32 (n_features, width), p(feature | topic), positive; zero in the padding
    alpha : float64 (n_topics,), pseudo-counts added to each document's topic counts
    weights : float32 (n_features,), how much one occurrence of a feature counts towards θ
    """

    phi: np.ndarray
    alpha: np.ndarray
    weights: np.ndarray

    @property
    def width(self) -> int:
        return self.phi.shape[1]

    def alpha_row(self) -> np.ndarray:
        return padded(np.maximum(self.alpha, SMALLEST_PRIOR)[None])


@dataclass(frozen=True)
class Inference:
    """How θ is estimated in training.

    iterations : plain EM updates of θ
    refinements : further updates in which each feature sees θ without `leave_out` occurrences of
        itself, so that the other words decide its topic
    """

    iterations: int
    refinements: int = 0
    leave_out: float = 0.0


def padded(matrix: np.ndarray) -> np.ndarray:
    """A float32 copy with rows as wide as the kernels need, filled up with zeros."""
    rows = aligned_rows(len(matrix), padded_width(matrix.shape[1]))
    rows[:, : matrix.shape[1]] = matrix
    return rows


def expect(
    counts: Counts,
    rows: np.ndarray,
    parameters: Parameters,
    inference: Inference,
    theta: np.ndarray,
    expected: np.ndarray,
) -> np.ndarray:
    """Add the expected counts of the documents `rows` to `expected`; return their log-likelihoods.

    rows : int64 (n,)
    theta : float32 (n, width); holds a positive start, and receives the topic counts
    expected : float64 (n_features, width), in units of 1 / UNIT
    """
    return _expect(
        counts.indptr,
        counts.ids,
        counts.values,
        rows,
        parameters.phi,
        parameters.alpha_row(),
        parameters.weights,
        inference.iterations,
        inference.refinements,
        inference.leave_out,
        theta,
        expected,
        width_tag(parameters.width),
    )


def mixtures(
    counts: Counts,
    parameters: Parameters,
    iterations: int = _MIXTURE_ITERATIONS,
    tolerance: float = _MIXTURE_TOLERANCE,
) -> np.ndarray:
    """float64 (n_documents, n_topics): θ from a uniform start. An empty document gets the prior."""
    theta = _mixtures(
        counts.indptr,
        counts.ids,
        counts.values,
        parameters.phi,
        parameters.alpha_row(),
        parameters.weights,
        iterations,
        tolerance,
        width_tag(parameters.width),
    )[:, : len(parameters.alpha)].astype(np.float64)
    return theta / theta.sum(axis=1, keepdims=True)


@kernel
def _gather(
    ids: np.ndarray,
    values: np.ndarray,
    phi: np.ndarray,
    weights: np.ndarray,
    near: np.ndarray,
    mass: np.ndarray,
    tag: tuple[int, ...],
) -> int:
    """Copy a document's rows of φ to `near` and its weighted counts to `mass`.

    Returns how many entries to iterate over: those up to the last that has any weight.
    """
    used = 0
    for entry in range(len(ids)):
        prefetch(phi, ids[min(entry + _AHEAD, len(ids) - 1)], tag)
        store(near, entry, load(phi, ids[entry], tag))
        mass[entry] = values[entry] * weights[ids[entry]]
        if mass[entry] > 0:
            used = entry + 1
    return used


@kernel
def _topic_counts(near: np.ndarray, mass: np.ndarray, used: int, theta, tag: tuple[int, ...]):  # type: ignore[no-untyped-def]
    """The row of Σ mass · p(topic | feature), given the row θ in any scale."""
    factor = theta * 0
    for entry in range(used):
        row = load(near, entry, tag)
        factor = factor + row * (mass[entry] / total(row * theta))
    return theta * factor


@kernel
def _longest(indptr: np.ndarray) -> int:
    longest = 0
    for row in range(len(indptr) - 1):
        longest = max(longest, indptr[row + 1] - indptr[row])
    return longest


@kernel
def _expect(
    indptr: np.ndarray,
    ids: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    phi: np.ndarray,
    alpha_row: np.ndarray,
    weights: np.ndarray,
    iterations: int,
    refinements: int,
    leave_out: float,
    thetas: np.ndarray,
    expected: np.ndarray,
    tag: tuple[int, ...],
) -> np.ndarray:
    longest = _longest(indptr)
    near = aligned_rows(longest, phi.shape[1])
    posteriors = aligned_rows(longest, phi.shape[1])
    mass = np.empty(longest, np.float32)
    own = np.empty(longest, np.float32)
    likelihoods = np.empty(len(rows), np.float64)
    alpha = load(alpha_row, 0, tag)
    for index in range(len(rows)):
        start, end = indptr[rows[index]], indptr[rows[index] + 1]
        used = _gather(ids[start:end], values[start:end], phi, weights, near, mass, tag)
        theta = load(thetas, index, tag)
        for _ in range(iterations):
            theta = _topic_counts(near, mass, used, theta, tag) + alpha

        counts = theta * 0
        scale = np.float32(1) / total(theta)
        for entry in range(end - start):
            joint = load(near, entry, tag) * theta
            evidence = total(joint)
            posterior = joint * (np.float32(1) / evidence)
            store(posteriors, entry, posterior)
            counts = counts + posterior * mass[entry]
            own[entry] = evidence * scale
        likelihood = 0.0
        # A short document has too few other words to spare more than the one occurrence.
        spared = np.float32(min(leave_out, 1 + total(counts) / 20))
        for entry in range(used):
            likelihood += np.float64(mass[entry]) * log(own[entry])
        for entry in range(used):
            own[entry] = spared * mass[entry] / max(values[start + entry], np.float32(1))
        likelihoods[index] = likelihood

        for _ in range(refinements):
            theta, counts = counts + alpha, counts * 0
            for entry in range(used):
                others = maximum(theta - load(posteriors, entry, tag) * own[entry], alpha)
                joint = load(near, entry, tag) * others
                posterior = joint * (np.float32(1) / total(joint))
                store(posteriors, entry, posterior)
                counts = counts + posterior * mass[entry]

        for entry in range(end - start):
            prefetch(expected, ids[min(start + entry + _AHEAD, end - 1)], tag)
            share = load(posteriors, entry, tag) * (values[start + entry] * np.float32(UNIT))
            add_rounded(expected, ids[start + entry], share)
        store(thetas, index, counts)
    return likelihoods


@kernel
def _mixtures(
    indptr: np.ndarray,
    ids: np.ndarray,
    values: np.ndarray,
    phi: np.ndarray,
    alpha_row: np.ndarray,
    weights: np.ndarray,
    iterations: int,
    tolerance: float,
    tag: tuple[int, ...],
) -> np.ndarray:
    longest = _longest(indptr)
    near = aligned_rows(longest, phi.shape[1])
    mass = np.empty(longest, np.float32)
    thetas = aligned_rows(len(indptr) - 1, phi.shape[1])
    alpha = load(alpha_row, 0, tag)
    for row in range(len(thetas)):
        start, end = indptr[row], indptr[row + 1]
        used = _gather(ids[start:end], values[start:end], phi, weights, near, mass, tag)
        if not used and end > start and weights[ids[start]] == 0:
            # SATM gives words no weight, but they are all that a document without sets has.
            used = end - start
            for entry in range(used):
                mass[entry] = values[start + entry]
        theta = maximum(alpha * 0, 1)
        for _ in range(iterations):
            before, theta = theta, _topic_counts(near, mass, used, theta, tag) + alpha
            if total(maximum(theta - before, before - theta)) < tolerance * total(theta):
                break
        store(thetas, row, theta)
    return thetas
