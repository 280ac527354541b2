"""From batches of documents to a table's entries and a topic model's words.

Most of the work on a batch of short texts is for its distinct words. So those that the table holds
are hashed and stemmed once, for all batches.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from sparktopic.embeddings.sentences import original_of, term_ids
from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.text import languages
from sparktopic.text.blocks import Block
from sparktopic.text.strings import hash_strings


def is_text(column: pa.Array) -> bool:
    return column.type in (pa.string(), pa.large_string())


class LookUp:
    """`reader` has the entries as its words."""

    def __init__(self, reader: FittedSpaces) -> None:
        self._reader = reader
        self._vocabulary = reader.group().model.encoder.vocabulary
        self._unstemmed = replace(reader.tokeniser, stem=False, stop_stems=())
        self._entries = pd.Index(hash_strings(reader.words))
        self._terms = pd.Index(hash_strings(self._vocabulary.terms))

    def __call__(self, column: pa.Array, with_terms: bool) -> tuple[Block, np.ndarray | None]:
        """Every token as an entry and, on request, as the topic model's id; -1 if it is none."""
        part = self._unstemmed(column, original=True)
        spellings, block = original_of(part).spellings, original_of(part).block
        if is_text(column):
            entries = self._entries.get_indexer(hash_strings(spellings)).astype(np.int32)
        else:  # a user's own tokens are not yet normalised, and never stemmed
            entries = self._reader.ids(spellings)
        found = replace(block, tokens=entries[block.tokens])
        if not with_terms:
            return found, None
        if not is_text(column):
            return found, term_ids(part, self._vocabulary)
        assert part.kept_as is not None
        terms = np.where(part.kept_as >= 0, self._term_of_entry[entries], -1)
        others = np.flatnonzero((part.kept_as >= 0) & (entries < 0))
        terms[others] = self._terms_of(spellings.take(others))
        return found, terms[block.tokens]

    @cached_property
    def _term_of_entry(self) -> np.ndarray:
        return self._terms_of(self._reader.words)

    def _terms_of(self, words: pa.Array) -> np.ndarray:
        tokeniser = self._reader.tokeniser
        if tokeniser.stem:
            words = pa.array(languages.stem(words.to_pylist(), tokeniser.language), words.type)
        return self._terms.get_indexer(hash_strings(words)).astype(np.int32)
