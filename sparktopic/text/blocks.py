"""The block of token ids that every later stage works on."""

from dataclasses import dataclass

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
