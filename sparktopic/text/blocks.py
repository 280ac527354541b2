"""The block of token ids that every later stage works on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass(frozen=True)
class Block:
    """Some documents as word ids. No sentence is empty; a document may have no sentence.

    tokens : int32 (n_tokens,), ids in the vocabulary, in the order of the text
    sentence_offsets : int64 (n_sentences + 1,), where each sentence starts in `tokens`
    document_offsets : int64 (n_documents + 1,), each document's first sentence
    """

    tokens: np.ndarray
    sentence_offsets: np.ndarray
    document_offsets: np.ndarray

    @property
    def n_documents(self) -> int:
        return len(self.document_offsets) - 1

    @property
    def n_sentences(self) -> int:
        return len(self.sentence_offsets) - 1

    @property
    def token_offsets(self) -> np.ndarray:
        """int64 (n_documents + 1,), where each document starts in `tokens`."""
        return self.sentence_offsets[self.document_offsets]

    def without_negatives(self, tokens: np.ndarray) -> Block:
        """These documents with `tokens` in place of their own, and negative ones left out."""
        keep = tokens >= 0
        lengths = np.add.reduceat(keep, self.sentence_offsets[:-1], dtype=np.int64)
        return Block(
            tokens[keep],
            offsets_of(lengths[lengths > 0]),
            offsets_of(lengths > 0)[self.document_offsets],
        )

    def split(self, pieces: int) -> Iterator[Block]:
        """`pieces` runs of whole documents, with about the same number of tokens."""
        for first, last in even_runs(self.token_offsets, pieces):
            documents = self.document_offsets[first : last + 1]
            sentences = self.sentence_offsets[documents[0] : documents[-1] + 1]
            tokens = self.tokens[sentences[0] : sentences[-1]]
            yield Block(tokens, sentences - sentences[0], documents - documents[0])


def offsets_of(lengths: np.ndarray) -> np.ndarray:
    """int64 (n + 1,): where each of n runs with these lengths starts, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def even_runs(offsets: np.ndarray, pieces: int) -> list[tuple[int, int]]:
    """Cut the rows that `offsets` describes into `pieces` ranges of about equal size."""
    cuts = np.searchsorted(offsets, np.linspace(offsets[0], offsets[-1], pieces + 1)[1:-1])
    return list(pairwise([0, *cuts.tolist(), len(offsets) - 1]))
