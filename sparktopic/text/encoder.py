"""Turning new text into word ids exactly as a corpus was."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.errors import InputError
from sparktopic.text.blocks import Block, even_runs, offsets_of
from sparktopic.text.repeats import mask_repeats
from sparktopic.text.strings import integers
from sparktopic.text.tokeniser import Tokenised, Tokeniser
from sparktopic.text.vocabulary import Vocabulary

# Larger pieces look at each distinct word less often; smaller ones need less memory.
_PIECE_BYTES = 24 << 20


@dataclass(frozen=True)
class Encoder:
    """A tokeniser, the hashes of the repeated sentences to drop, and a vocabulary."""

    tokeniser: Tokeniser
    repeats: np.ndarray
    vocabulary: Vocabulary

    def __call__(self, column: pa.Array) -> Block:
        """The block of a column of texts or tokens, one document for each row."""
        return self.encode(self.tokeniser(column))

    def encode(self, part: Tokenised) -> Block:
        """The block of documents that are already tokenised."""
        # The last entry maps a masked token, -1, to itself.
        ids = np.append(self.vocabulary.ids(part.terms)[part.term_of], np.int32(-1))
        return part.block.without_negatives(ids[mask_repeats(part, self.repeats)])

    def to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The JSON and the arrays that `from_saved` reads."""
        vocabulary = self.vocabulary
        arrays = {"terms": vocabulary.terms, "words": vocabulary.words, "repeats": self.repeats}
        return asdict(self.tokeniser), arrays

    @classmethod
    def from_saved(cls, tokeniser: Mapping[str, Any], arrays: Mapping[str, Any]) -> Encoder:
        terms, words = (arrays[name].cast(pa.large_string()) for name in ("terms", "words"))
        return cls(Tokeniser(**tokeniser), np.array(arrays["repeats"]), Vocabulary(terms, words))


def as_column(documents: Any) -> pa.Array:
    """A list, pandas Series or Arrow array of texts or token lists, as one Arrow array."""
    if isinstance(documents, str):
        raise InputError("Give a list of documents, not one string: put it in square brackets.")
    try:
        if not isinstance(documents, pa.Array | pa.ChunkedArray):
            documents = pa.array(documents, from_pandas=True)
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(
            f"The documents are not all texts, or all lists of tokens: {error}. "
            "Convert or remove the others."
        ) from None
    if pa.types.is_dictionary(documents.type) or pa.types.is_string(documents.type):
        documents = documents.cast(pa.large_string())
    return documents.combine_chunks() if isinstance(documents, pa.ChunkedArray) else documents


def pieces(columns: Iterable[pa.Array], at_least: int = 1) -> Iterator[pa.Array]:
    """The same rows, joined or cut into arrays of a size that suits the tokeniser."""
    waiting: list[pa.Array] = []
    size = 0
    for column in columns:
        waiting.append(column)
        size += column.nbytes
        if size >= _PIECE_BYTES * 2 // 3:
            yield from _cut(waiting, at_least)
            waiting, size = [], 0
    if waiting:
        yield from _cut(waiting, at_least)


def _cut(columns: list[pa.Array], multiple: int) -> Iterator[pa.Array]:
    column = pa.concat_arrays(columns) if len(columns) > 1 else columns[0]
    count = multiple * max(1, -(-column.nbytes // (_PIECE_BYTES * multiple)))
    sizes = np.ones(len(column), np.int32)
    if column.type in (pa.string(), pa.large_string()):
        sizes += integers(pc.binary_length(column), 0)
    for first, last in even_runs(offsets_of(sizes), count):
        if first < last:
            yield column[first:last]
