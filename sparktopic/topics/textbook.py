"""Textbook EM, as in the paper: one E-step and one M-step a pass, with θ carried between passes."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sparktopic import progress
from sparktopic.checkpoints import Checkpoint
from sparktopic.partitions import Partitions
from sparktopic.topics.counts import Counts
from sparktopic.topics.estep import UNIT, Inference, Parameters, mixtures, padded
from sparktopic.topics.mstep import PASSES, Estimate, blend, has_settled, random_counts, topics_of
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.statistics import Batch, Statistics, Totals, shared_use, uniform_theta

# A block, and its documents' θ in any scale.
_Carried = tuple[Counts, np.ndarray]


def fit_textbook(
    data: Partitions[Counts], totals: Totals, settings: TopicSettings, checkpoint: Checkpoint
) -> Estimate:
    """Fit topics. The objective, the likelihood plus the priors' terms, never falls."""
    k, alpha = settings.k, settings.first_alpha(settings.k)
    tolerance = settings.tolerance(totals.word_nonzeros)
    weights = totals.feature_weights(settings.word_weight)
    saved = checkpoint.load(PASSES)
    counts = padded(saved[1]["counts"]) if saved else random_counts(totals.counts, k, settings.seed)
    objectives: list[float] = saved[0]["objectives"] if saved else []

    def current() -> Parameters:
        return Parameters(topics_of(counts, totals.n_words, k, settings.beta), alpha, weights)

    parameters = current()
    carried = data.map(partial(_resume if saved else _start, parameters=parameters))
    try:
        while len(objectives) < settings.max_iter and not has_settled(objectives, tolerance):
            progress.report("Full passes", len(objectives))
            statistics = Statistics(carried.sum(partial(_add_up, parameters=parameters)))
            prior = settings.beta * (weights @ np.log(parameters.phi[:, :k], dtype=np.float64))
            objectives.append((statistics.log_likelihood + float(prior.sum())) / statistics.mass)
            before = carried
            carried = before.map(partial(_advance, parameters=parameters)).checkpoint()
            before.release()
            blend(counts, 0.0, statistics.expected, 1 / UNIT)
            parameters = current()
            checkpoint.save(PASSES, {"objectives": objectives}, {"counts": counts[:, :k]})
    finally:
        carried.release()
    together = shared_use(data, Batch(), parameters, Inference(iterations=10))
    converged = has_settled(objectives, tolerance)
    return Estimate(counts[:, :k], alpha, together, objectives, converged)


def _start(block: Counts, parameters: Parameters) -> _Carried:
    return block, uniform_theta(len(block), parameters)


def _resume(block: Counts, parameters: Parameters) -> _Carried:
    """A checkpoint has no θ, so it is estimated again."""
    return block, padded(mixtures(block, parameters))


def _step(carried: _Carried, parameters: Parameters, statistics: Statistics) -> _Carried:
    block, theta = carried[0], carried[1].copy()
    statistics.add(block, np.arange(len(block)), parameters, Inference(iterations=0), theta)
    return block, theta + parameters.alpha_row()


def _advance(carried: _Carried, parameters: Parameters) -> _Carried:
    return _step(carried, parameters, Statistics.zeros(parameters))


def _add_up(items: Iterator[_Carried], parameters: Parameters) -> np.ndarray:
    statistics = Statistics.zeros(parameters)
    for item in items:
        theta = item[1][:, : len(parameters.alpha)].astype(np.float64)
        log_theta = np.log(theta / theta.sum(axis=1, keepdims=True))
        statistics.add_likelihoods((log_theta * parameters.alpha).sum(axis=1))
        _step(item, parameters, statistics)
    return statistics.array
