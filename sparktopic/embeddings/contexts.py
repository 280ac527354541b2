"""The texts that a pair's words occur in."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from sparktopic.embeddings.cosines import add_rows
from sparktopic.embeddings.lines import keep_chances
from sparktopic.embeddings.sentences import original_of, term_block
from sparktopic.embeddings.weights import unit
from sparktopic.jit import kernel
from sparktopic.text.blocks import Block

if TYPE_CHECKING:
    from sparktopic.embeddings.groups import TopicGroup
    from sparktopic.embeddings.spaces import FittedSpaces

# A context word counts as it does in training: less if it is frequent, and less if it is far.
_SUBSAMPLE = 1e-5
_HALF_WEIGHT_DISTANCE = 10


class Contexts:
    """Two texts for each pair, either of which may be null. Each is tokenised once.

    Results have the shape (n_pairs, 2, ...), except for the joined texts.
    """

    def __init__(self, spaces: FittedSpaces, first: pa.Array, second: pa.Array) -> None:
        self._spaces = spaces
        in_turn = np.arange(2 * len(first)).reshape(2, -1).T.ravel()
        self._part = spaces.tokenise(pa.concat_arrays([first, second]).take(in_turn))

    def joined_mixtures(self, group: TopicGroup) -> np.ndarray:
        """float64 (n_pairs, k): the topics of the two texts as one."""
        terms = self._terms
        joined = Block(terms.tokens, terms.sentence_offsets, terms.document_offsets[::2].copy())
        return group.mixtures_of_terms(joined)

    def mixtures(self, group: TopicGroup) -> np.ndarray:
        """float64 (n_pairs, 2, k)."""
        return group.mixtures_of_terms(self._terms).reshape(-1, 2, group.k)

    def vectors(self, words: np.ndarray) -> np.ndarray:
        """float32 (n_pairs, 2, dimensions): the direction of the words around each of `words`.

        It is all zeros for a text with no other known word.
        """
        spaces, offsets = self._spaces, original_of(self._part).block.token_offsets
        tokens = spaces.token_ids(self._part)
        distances = _distances(tokens, offsets, words.ravel())
        weights = keep_chances(spaces.counts, _SUBSAMPLE)[tokens] * (distances > 0)
        weights = weights / (1 + distances / _HALF_WEIGHT_DISTANCE)
        sums = np.zeros((words.size, spaces.vectors.shape[1]), np.float32)
        texts = np.repeat(np.arange(words.size), np.diff(offsets))
        add_rows(sums, texts, spaces.vectors, tokens, weights)
        return unit(sums).reshape(len(words), 2, sums.shape[1])

    @cached_property
    def _terms(self) -> Block:
        return term_block(self._part, self._spaces.group().model.encoder.vocabulary)


@kernel
def _distances(tokens: np.ndarray, offsets: np.ndarray, words: np.ndarray) -> np.ndarray:
    """How far each token is from the nearest use of its text's word; one number if it has none."""
    distances = np.empty(len(tokens), np.int64)
    for text in range(len(words)):
        start, end = offsets[text], offsets[text + 1]
        last = start - (1 << 30)
        for position in range(start, end):
            last = position if tokens[position] == words[text] else last
            distances[position] = position - last
        if last < start:
            distances[start:end] = 1
        for position in range(end - 2, start - 1, -1):
            distances[position] = min(distances[position], distances[position + 1] + 1)
    return distances
