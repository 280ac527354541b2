"""The tuned schedule: a search on a sample, then full passes over words and sets."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sparktopic import progress
from sparktopic.checkpoints import NO_CHECKPOINT, Checkpoint
from sparktopic.partitions import Partitions
from sparktopic.topics.counts import Counts
from sparktopic.topics.estep import UNIT, padded
from sparktopic.topics.exploration import Exploration, sample_share
from sparktopic.topics.mstep import PASSES, Estimate, blend, has_settled
from sparktopic.topics.seeds import Seeds
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.state import State, set_reliability
from sparktopic.topics.statistics import Batch, Totals

# The topics of a search, and their shared use.
Found = tuple[State, np.ndarray]


def fit_online(
    data: Partitions[Counts],
    totals: Totals,
    settings: TopicSettings,
    local_limit: int,
    seeds: Seeds,
    checkpoint: Checkpoint,
    started: Callable[[], Found] | None = None,
) -> Estimate:
    """Fit topics. `started` waits for the same `search`, if that is already running."""
    if saved := checkpoint.load(PASSES):
        meta, arrays = saved
        together, alpha, weights = arrays["shared_use"], arrays["alpha"], arrays["weights"]
        state = State(padded(arrays["counts"]), alpha, weights, totals.n_words, settings, seeds)
        state.objectives = meta["objectives"]
        state.latest, state.prior = (
            padded(arrays[name]) if name in arrays else None for name in ("latest", "prior")
        )
        progress.report(f"Resuming after {len(state.objectives)} full passes")
    else:
        state, together = (
            started() if started else search(data, totals, settings, local_limit, seeds)
        )
        state = over_all_features(data, totals, state, settings)
        _keep(checkpoint, state, together)
    return finish(data, totals, state, together, checkpoint)


def search(
    data: Partitions[Counts],
    totals: Totals,
    settings: TopicSettings,
    local_limit: int,
    seeds: Seeds,
) -> Found:
    """Find topics in the words. Steps over at most `local_limit` non-zeros run on the driver."""
    with Exploration.of(data, totals, settings, local_limit) as exploration:
        state = exploration.merged(exploration.explore(seeds), settings.k)
        return state, exploration.shared_use(state)


def over_all_features(
    data: Partitions[Counts], totals: Totals, found: State, settings: TopicSettings
) -> State:
    """The start of the full passes, from what the search `found`, which is left as it is."""
    n_words = totals.n_words
    weights = totals.feature_weights(settings.word_weight)
    state = with_sets(data, found, len(weights))
    if settings.has_alpha:
        weights[:n_words] *= found.weights
        weights[n_words:] *= set_reliability(totals)
    if state.prior is not None:
        state.prior /= np.float32(sample_share(totals))
    alpha = found.alpha if settings.has_alpha else np.zeros(settings.k)
    return replace(state, alpha=alpha, weights=weights, settings=settings)


def with_sets(data: Partitions[Counts], found: State, n_features: int) -> State:
    """A new state in which each set has no weight, and the topics of the documents it is in."""
    n_words = found.n_words
    rows = (0, n_features - n_words), (0, 0)
    state = replace(
        found,
        counts=np.pad(found.counts, rows),
        weights=np.pad(found.weights, rows[0]),
        prior=None if found.prior is None else np.pad(found.prior, rows),
        objectives=[],
    )
    if n_features > n_words:
        progress.report("Placing word sets")
        expected = state.e_step(data, Batch()).expected
        blend(state.counts[n_words:], 0.0, expected[n_words:], 1 / UNIT)
    return state


def finish(
    data: Partitions[Counts],
    totals: Totals,
    state: State,
    together: np.ndarray,
    checkpoint: Checkpoint = NO_CHECKPOINT,
) -> Estimate:
    """Run the full passes. `together` is the topics' shared use."""
    tolerance = state.settings.tolerance(totals.word_nonzeros)
    counts = state.converge(data, tolerance, lambda: _keep(checkpoint, state, together))
    converged = has_settled(state.objectives, tolerance)
    return Estimate(counts, state.alpha, together, state.objectives, converged)


def _keep(checkpoint: Checkpoint, state: State, together: np.ndarray) -> None:
    arrays = {"alpha": state.alpha, "weights": state.weights, "shared_use": together}
    for name, counts in ("counts", state.counts), ("latest", state.latest), ("prior", state.prior):
        if counts is not None:
            arrays[name] = counts[:, : len(state.alpha)]
    checkpoint.save(PASSES, {"objectives": state.objectives}, arrays)
