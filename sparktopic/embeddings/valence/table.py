"""Every word's valence in general and in each topic. Scoring needs this, and no vectors."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from sparktopic.embeddings.groups import LEAST_POSTERIOR
from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.embeddings.valence.expressions import Phrases
from sparktopic.embeddings.valence.look_up import LookUp
from sparktopic.jit import kernel
from sparktopic.text.blocks import Block


@dataclass(frozen=True, eq=False)
class ValenceTable:
    """Entries are the words of the spaces, then the lexicon's other words, phrases and symbols.

    reader : the tokeniser and one topic model, with the entries as its words and no vectors
    ratings : float32 (n_entries,), the lexicon's own scores, or NaN
    general : float32 (n_entries,), valence outside any topic; NaN if unknown
    counted : bool (n_entries,), false for stop words and numbers that are not rated
    roles : uint8 (n_entries,), as modifiers
    symbols : int32, the entries that are found between words
    shift_rows : int32 (n_entries,), rows of `shifts`; row 0, all zeros, is for words in no topic
    shifts : float32 (n_rows, k), valence in each topic, less `general`
    summary : `rated`, `rated_in_spaces` and the lexicon's `scale`
    """

    reader: FittedSpaces
    phrases: Phrases
    summary: dict[str, Any]
    ratings: np.ndarray
    general: np.ndarray
    counted: np.ndarray
    roles: np.ndarray
    symbols: np.ndarray
    shift_rows: np.ndarray
    shifts: np.ndarray

    @cached_property
    def look_up(self) -> LookUp:
        return LookUp(self.reader)

    def in_context(self, block: Block, mixtures: np.ndarray) -> np.ndarray:
        """float64 (n_tokens,): the valence of entries, given their sentences' topic `mixtures`."""
        weights = np.where(mixtures > LEAST_POSTERIOR, mixtures, 0).astype(np.float32)
        return _in_context(
            block.tokens,
            block.sentence_offsets,
            weights,
            self.general,
            self.shift_rows,
            self.shifts,
        )

    def to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The JSON and the arrays that `from_saved` reads."""
        reader, arrays = self.reader.to_saved()
        arrays |= {"phrase_runs": self.phrases.runs, "phrase_entries": self.phrases.entries}
        for name in _ARRAYS:
            array = getattr(self, name)
            # The saved format refuses NaN.
            arrays[name] = np.nan_to_num(array, nan=_SAVED_NAN) if name in _WITH_NAN else array
        return {"reader": reader, "summary": self.summary}, arrays

    @classmethod
    def from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> ValenceTable:
        own = {name: arrays[name] for name in _ARRAYS}
        own |= {name: np.where(own[name] == _SAVED_NAN, np.nan, own[name]) for name in _WITH_NAN}
        phrases = Phrases(arrays["phrase_runs"], arrays["phrase_entries"])
        return cls(FittedSpaces.from_saved(meta["reader"], arrays), phrases, meta["summary"], **own)


_ARRAYS = [field.name for field in fields(ValenceTable) if field.type == "np.ndarray"]
_WITH_NAN = ("ratings", "general")
_SAVED_NAN = 1e6


@kernel
def _in_context(
    tokens: np.ndarray,
    sentence_offsets: np.ndarray,
    weights: np.ndarray,
    general: np.ndarray,
    shift_rows: np.ndarray,
    shifts: np.ndarray,
) -> np.ndarray:
    """`general` plus the mean of `shifts` under each sentence's `weights`; NaN for token -1."""
    values = np.full(len(tokens), np.nan)
    for sentence in range(len(sentence_offsets) - 1):
        total = weights[sentence].sum()
        for at in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            entry = tokens[at]
            if entry >= 0:
                row, shift = shift_rows[entry], np.float32(0)
                for topic in range(weights.shape[1]):
                    shift += weights[sentence, topic] * shifts[row, topic]
                values[at] = general[entry] + (shift / total if total else 0)
    return values
