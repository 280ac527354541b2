"""The word pairs of the bag-of-word-pairs model: equation 3 of Wu, Lee and Wang."""

import numpy as np

from sparktopic.language.lsa import inverse_document_frequencies, latent_vectors
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import Partitions
from sparktopic.topics.counts import Counts

# The paper's α.
_MIN_IDF = 1.0
_PAIRS_AT_ONCE = 1 << 12


def close_pairs(
    data: Partitions[Counts],
    n_words: int,
    sets: WordSets,
    seed: int,
    rank: int = 64,
    min_cosine: float = 0.2,
) -> np.ndarray:
    """bool (n_sets,): the pairs whose words are both specific, and close in the LSA space.

    `data` has cached counts of the first `n_words` words. Each word of a pair has an idf above α,
    and their rows of U·S have a cosine above `min_cosine` (β).
    """
    idf = inverse_document_frequencies(data, n_words)
    vectors = latent_vectors(data, idf, rank, seed)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    chosen = (sets.sizes == 2) & (sets.words.max(axis=1) < n_words)
    pairs = np.flatnonzero(chosen)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        rows = pairs[start : start + _PAIRS_AT_ONCE]
        first, second = sets.words[rows, :2].T
        cosines = np.einsum("ij,ij->i", vectors[first], vectors[second])
        chosen[rows] = (np.minimum(idf[first], idf[second]) > _MIN_IDF) & (cosines > min_cosine)
    return chosen
