"""The word pairs of the bag-of-word-pairs model: equation 3 of Wu, Lee and Wang."""

from functools import partial

import numpy as np

from sparktopic.language.lsa import inverse_document_frequencies, latent_vectors
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block
from sparktopic.topics.counts import count_features

_PAIRS_AT_ONCE = 1 << 16


def select_pairs(
    blocks: Partitions[Block],
    n_words: int,
    candidates: WordSets,
    min_idf: float = 1.0,
    min_cosine: float = 0.2,
    rank: int = 64,
    seed: int = 0,
) -> WordSets:
    """The pairs among `candidates` whose words are both specific, and close in the LSA space.

    Each word has an idf above `min_idf` (α), and their rows of U·S have a cosine above
    `min_cosine` (β). The pairs keep their order.
    """
    data = blocks.map(partial(count_features, n_words=n_words)).cache()
    try:
        idf = inverse_document_frequencies(data, n_words)
        vectors = latent_vectors(data, idf, rank, seed)
    finally:
        data.release()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    pairs = candidates.take(candidates.sizes == 2)
    words = pairs.words[:, :2]
    cosines = np.empty(len(pairs))
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        rows = slice(start, start + _PAIRS_AT_ONCE)
        cosines[rows] = np.einsum("ij,ij->i", vectors[words[rows, 0]], vectors[words[rows, 1]])
    return pairs.take((idf[words].min(axis=1) > min_idf) & (cosines > min_cosine))
