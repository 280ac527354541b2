"""From batches of documents to a table's entries and a topic model's words.

Most of the work on a batch of short texts is for its distinct words. So those that the table holds
are hashed and stemmed once, for all batches.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from sparktopic.embeddings.sentences import term_ids
from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.text.blocks import Block
from sparktopic.text.strings import hash_strings


def is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string())


class LookUp:
    """`reader` has the entries as its words."""

    def __init__(self, reader: FittedSpaces) -> None:
        self._reader = reader
        self._vocabulary = reader.group().model.encoder.vocabulary
        self._entries = pd.Index(hash_strings(reader.words))
        self._terms = pd.Index(hash_strings(self._vocabulary.terms))

    def __call__(self, column: pa.Array, with_terms: bool) -> tuple[Block, np.ndarray | None]:
        """Every token as an entry and, on request, as the topic model's id; -1 if it is none."""
        if not is_text(column):  # a user's own tokens are not yet normalised, and never stemmed
            part = self._reader.tokenise(column)
            entries = self._reader.ids(part.spellings)
            found = replace(part.block, tokens=entries[part.block.tokens])
            return found, term_ids(part, self._vocabulary) if with_terms else None
        part = self._reader.tokeniser.original(column)
        entries = self._entries.get_indexer(hash_strings(part.spellings)).astype(np.int32)
        found = replace(part.block, tokens=entries[part.block.tokens])
        if not with_terms:
            return found, None
        terms, others = self._term_of_entry[entries], np.flatnonzero(entries < 0)
        terms[others] = self._terms_of(part.spellings.take(others))
        return found, terms[part.block.tokens]

    @cached_property
    def _term_of_entry(self) -> np.ndarray:
        return self._terms_of(self._reader.words)

    def _terms_of(self, words: pa.Array) -> np.ndarray:
        keep, stems = self._reader.tokeniser.terms(words)
        terms = np.full(len(words), -1, np.int32)
        terms[keep] = self._terms.get_indexer(hash_strings(stems))
        return terms
