"""Merging surplus topics. EM from too many topics misses few, and merging repairs the splits."""

from collections.abc import Sequence

import numpy as np

# How strongly merging spares topics that documents are really about,
_SPARING = 1.5
# and how strongly it prefers topics that the same documents use. 0 and 0 is Ward's method.
_KINSHIP = 2.0


def use_similarity(shared_use: np.ndarray) -> np.ndarray:
    """The cosines between topics' shares of the documents, from `statistics.shared_use`."""
    norms = np.sqrt(np.maximum(np.diagonal(shared_use), 1e-12))
    return shared_use / np.outer(norms, norms)


def merge_plan(
    counts: np.ndarray, shared_use: np.ndarray, k: int, fixed: Sequence[int] = ()
) -> np.ndarray:
    """int64 (n_topics,): which of `k` groups each topic joins, merging the cheapest pair first.

    counts : (n_words, n_topics), expected counts
    shared_use : (n_topics, n_topics), as `statistics.shared_use` gives it
    fixed : topics, all below k, that stay apart and give their groups their own numbers

    A pair costs Ward's criterion on the Hellinger distance between its topics. It costs less if
    the same documents use both, since they then are halves of one subject, and if they are spread
    thinly over many documents, since they then are manners of writing.
    """
    topics = np.array(counts.T, np.float32, order="C") + np.float32(1e-12)
    sizes, together = topics.sum(axis=1, dtype=np.float64), shared_use.copy()
    roots = np.sqrt(topics / sizes.astype(np.float32)[:, None])
    overlaps = roots @ roots.T
    groups = np.arange(len(topics))
    apart = np.isin(groups, fixed)
    for _ in range(len(topics) - k):
        focus = np.diagonal(together) / np.maximum(together.sum(axis=1), 1e-12)
        costs = np.maximum(1 - overlaps, 0) * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
        costs *= np.outer(focus, focus) ** _SPARING * (1 - use_similarity(together)) ** _KINSHIP
        merged = groups != np.arange(len(topics))
        costs[merged] = costs[:, merged] = costs[np.tril_indices(len(topics))] = np.inf
        costs[np.outer(apart, apart)] = np.inf
        kept, gone = np.unravel_index(costs.argmin(), costs.shape)
        together[kept] += together[gone]
        together[:, kept] += together[:, gone]
        together[gone] = together[:, gone] = 0
        topics[kept] += topics[gone]
        sizes[kept] += sizes[gone]
        roots[kept] = np.sqrt(topics[kept] / np.float32(sizes[kept]))
        overlaps[kept] = overlaps[:, kept] = roots @ roots[kept]
        groups[groups == gone] = kept
        apart[kept] |= apart[gone]
    groups = np.unique(groups, return_inverse=True)[1]
    numbers = np.full(k, -1)
    numbers[groups[list(fixed)]] = fixed
    numbers[numbers < 0] = np.setdiff1d(np.arange(k), fixed)
    return numbers[groups]
