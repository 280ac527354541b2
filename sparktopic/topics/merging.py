"""Merging surplus topics. EM from too many topics misses few, and merging repairs the splits."""

import numpy as np

# How strongly merging spares topics that documents are really about. 0 is Ward's method.
_SPARING = 1.5


def merge_plan(counts: np.ndarray, focus: np.ndarray, k: int) -> np.ndarray:
    """int64 (n_topics,): which of `k` groups each topic joins, merging the cheapest pair first.

    counts : (n_words, n_topics), expected counts
    focus : (n_topics,), a topic's mean share of the documents that its tokens are in

    A pair costs Ward's criterion on the Hellinger distance between its topics, times their focus:
    a topic spread thinly over many documents is a manner of writing, and is given up first.
    """
    topics = np.array(counts.T, np.float32, order="C") + np.float32(1e-12)
    sizes, focus = topics.sum(axis=1, dtype=np.float64), np.maximum(focus, 1e-3)
    roots = np.sqrt(topics / sizes.astype(np.float32)[:, None])
    overlaps = roots @ roots.T
    groups = np.arange(len(topics))
    for _ in range(len(topics) - k):
        costs = np.maximum(1 - overlaps, 0) * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
        costs *= np.outer(focus, focus) ** _SPARING
        merged = groups != np.arange(len(topics))
        costs[merged] = costs[:, merged] = costs[np.tril_indices(len(topics))] = np.inf
        kept, gone = np.unravel_index(costs.argmin(), costs.shape)
        focus[kept] = np.average(focus[[kept, gone]], weights=sizes[[kept, gone]])
        topics[kept] += topics[gone]
        sizes[kept] += sizes[gone]
        roots[kept] = np.sqrt(topics[kept] / np.float32(sizes[kept]))
        overlaps[kept] = overlaps[:, kept] = roots @ roots[kept]
        groups[groups == gone] = kept
    return np.unique(groups, return_inverse=True)[1]
