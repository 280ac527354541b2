"""Choosing sets by PKL within a budget."""

import numpy as np

from sparktopic.mining.sets import WordSets


def cutoffs(sets: WordSets, places: int) -> np.ndarray:
    """float64 (n_sets,): the PKL that is in the last of `places` among each set's size."""
    sizes, by_size = sets.sizes, np.full(sets.words.shape[1] + 1, -np.inf)
    for size in np.flatnonzero(np.bincount(sizes) > places):
        by_size[size] = np.partition(sets.pkl[sizes == size], -places)[-places]
    return by_size[sizes]


def best_of_each_size(sets: WordSets, places: int) -> WordSets:
    """At most `places` sets of each size, best first."""
    sets = sets.take(sets.pkl >= cutoffs(sets, places)).best_first()
    return sets.take(_ranks(sets.sizes) < places)


def within_budget(sets: WordSets, budget: int) -> WordSets:
    """At most `budget` sets, best first. Each size gets half as many as the size below.

    Sizes take places in turn, as parties take seats, so what one cannot use passes to the others.
    """
    sets = sets.best_first()
    sizes = sets.sizes
    turns = (_ranks(sizes) + 1) << sizes
    return sets.take(np.sort(np.lexsort((sizes, turns))[:budget]))


def _ranks(sizes: np.ndarray) -> np.ndarray:
    """How many earlier sets have the same size."""
    ranks = np.empty(len(sizes), np.int64)
    for size, count in enumerate(np.bincount(sizes)):
        ranks[sizes == size] = np.arange(count)
    return ranks
