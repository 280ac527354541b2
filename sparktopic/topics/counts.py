"""The sparse documents × features matrix that EM reads. Features are words, then word sets."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba.cpython.unsafe import numbers

from sparktopic.documents import DENSE, SPARSE, VECTOR
from sparktopic.errors import InputError
from sparktopic.hashing import hash_rows
from sparktopic.jit import kernel
from sparktopic.mining.matching import Matcher
from sparktopic.text.blocks import Block, even_runs, offsets_of
from sparktopic.text.strings import integers

# Its type hints describe the call that builds the code, not the call that kernels make.
trailing_zeros: Any = numbers.trailing_zeros


@dataclass(frozen=True)
class Counts:
    """Some documents' rows, in CSR form.

    indptr : int64 (n_documents + 1,)
    ids : int32 (nnz,), ascending in a row
    values : float32 (nnz,), positive
    keys : uint64 (n_documents,), a hash of each document's words, to draw samples by
    """

    indptr: np.ndarray
    ids: np.ndarray
    values: np.ndarray
    keys: np.ndarray

    def __len__(self) -> int:
        return len(self.keys)

    @classmethod
    def of_rows(cls, indptr: np.ndarray, ids: np.ndarray, values: np.ndarray) -> Counts:
        ids, values = ids.astype(np.int32), values.astype(np.float32)
        entries = ids.astype(np.int64) << 32 | values.view(np.int32)
        return cls(indptr, ids, values, hash_rows(entries, indptr, 0))

    def take(self, rows: np.ndarray) -> Counts:
        """The documents where the mask `rows` is true."""
        lengths = np.diff(self.indptr)
        entries = np.repeat(rows, lengths)
        indptr = offsets_of(lengths[rows])
        return Counts(indptr, self.ids[entries], self.values[entries], self.keys[rows])

    def below(self, n_features: int) -> Counts:
        """These documents with only the first `n_features` features."""
        keep = self.ids < n_features
        if keep.all():
            return self
        return Counts(offsets_of(keep)[self.indptr], self.ids[keep], self.values[keep], self.keys)

    def draws(self, seed: int) -> np.ndarray:
        """A number in [0, 1) for each document, which depends on its words and `seed` alone."""
        hashes = hash_rows(self.keys, np.arange(len(self) + 1), seed % (1 << 63))
        return (hashes >> np.uint64(11)) / (1 << 53)

    def split(self, pieces: int) -> Iterator[Counts]:
        """`pieces` runs of documents, with about the same number of non-zeros."""
        for first, last in even_runs(self.indptr, pieces):
            indptr = self.indptr[first : last + 1]
            entries = slice(indptr[0], indptr[-1])
            keys = self.keys[first:last]
            yield Counts(indptr - indptr[0], self.ids[entries], self.values[entries], keys)

    def __reduce__(self) -> tuple[Callable[..., Counts], tuple[Any, ...]]:
        """Pickle in the smallest types: Spark sends cached counts to Python in every pass."""
        return _widened, (self.indptr, _narrowed(self.ids), _narrowed(self.values), self.keys)


def _narrowed(array: np.ndarray) -> np.ndarray:
    if array.max(initial=0) >= 1 << 16:
        return array
    narrow = array.astype(np.uint8 if array.max(initial=0) < 1 << 8 else np.uint16)
    return narrow if np.array_equal(narrow, array) else array


def _widened(indptr: np.ndarray, ids: np.ndarray, values: np.ndarray, keys: np.ndarray) -> Counts:
    return Counts(indptr, ids.astype(np.int32), values.astype(np.float32), keys)


def count_features(
    block: Block, n_words: int, matcher: Matcher | None = None, once_per_document: bool = True
) -> Counts:
    """How often each document holds each word, and each of the matcher's sets."""
    size = int(block.tokens.max(initial=0)) + 1
    words = Counts.of_rows(*_count_words(block.tokens, block.token_offsets, size))
    if matcher is None:
        return words
    indptr, set_ids, set_values = matcher.count(block, once_per_document)
    lengths = np.column_stack([np.diff(words.indptr), np.diff(indptr)]).ravel()
    is_word = np.repeat(np.tile([True, False], block.n_documents), lengths)
    ids, values = np.empty(len(is_word), np.int32), np.empty(len(is_word), np.float32)
    ids[is_word], values[is_word] = words.ids, words.values
    ids[~is_word], values[~is_word] = set_ids + n_words, set_values
    return Counts(words.indptr + indptr, ids, values, words.keys)


@kernel
def _count_words(
    tokens: np.ndarray, offsets: np.ndarray, n_words: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The CSR arrays of the documents `tokens[offsets[i]:offsets[i + 1]]`.

    A bit for each word that was seen, and one for each 64 of those, list them with no sorting.
    """
    indptr = np.zeros(len(offsets), np.int64)
    ids, values = np.empty(len(tokens), np.int32), np.empty(len(tokens), np.int32)
    counts = np.zeros(n_words, np.int32)
    words, groups = np.zeros(n_words // 64 + 1, np.int64), np.zeros(n_words // 4096 + 1, np.int64)
    size = 0
    for document in range(len(offsets) - 1):
        for position in range(offsets[document], offsets[document + 1]):
            word = np.int64(tokens[position])
            counts[word] += 1
            words[word >> 6] |= 1 << (word & 63)
            groups[word >> 12] |= 1 << (word >> 6 & 63)
        for high in range(len(groups)):
            while groups[high]:
                group = high << 6 | trailing_zeros(groups[high])
                groups[high] &= groups[high] - 1
                while words[group]:
                    word = group << 6 | trailing_zeros(words[group])
                    words[group] &= words[group] - 1
                    ids[size], values[size], counts[word] = word, counts[word], 0
                    size += 1
        indptr[document + 1] = size
    return indptr, ids[:size], values[:size]


def count_vectors(column: pa.Array) -> tuple[Counts, set[int]]:
    """The rows of a column of Spark Vectors or lists of numbers, and their sizes."""
    if pa.types.is_null(column.type):
        column = pa.nulls(len(column), pa.list_(pa.float64()))
    if not is_vectors(column.type):
        raise InputError(
            f"The features column holds {column.type}, not vectors of counts. For text or tokens, "
            "set inputCol in place of featuresCol."
        )
    sparse = np.zeros(len(column), bool)
    lists = column
    if pa.types.is_struct(column.type):
        kinds, sparse_sizes, indices, lists = column.flatten()
        sparse = integers(kinds, DENSE) == SPARSE
    values = lists.flatten().cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    if not ((values >= 0) & (values < 1e15)).all():
        raise InputError(
            "The features column holds a negative, missing or infinite value. Topic models need "
            "counts, such as those of CountVectorizer."
        )
    sizes = integers(pc.list_value_length(lists), 0)
    lengths, indptr = sizes.copy(), offsets_of(sizes)
    ids = np.arange(len(values)) - np.repeat(indptr[:-1], lengths)
    if sparse.any():
        ids[np.repeat(sparse, lengths)] = integers(indices.flatten())
        sizes[sparse] = integers(sparse_sizes)[sparse]
    present = values.astype(np.float32) > 0
    counts = Counts.of_rows(offsets_of(present)[indptr], ids[present], values[present])
    return counts, set(np.unique(sizes[sizes > 0]).tolist())


def is_vectors(kind: pa.DataType) -> bool:
    """Whether a column of this type holds Spark Vectors or lists of numbers."""
    if pa.types.is_struct(kind):
        return [field.name for field in kind] == [field.name for field in VECTOR]
    inner = getattr(kind, "value_type", pa.null())
    return pa.types.is_integer(inner) or pa.types.is_floating(inner)
