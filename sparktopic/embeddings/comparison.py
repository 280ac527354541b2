"""Some pairs of words, and what the spaces say about them. Metrics are made of these parts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from sparktopic.embeddings.contexts import Contexts
from sparktopic.embeddings.cosines import row_cosines
from sparktopic.errors import InputError
from sparktopic.text.encoder import as_column

if TYPE_CHECKING:
    from sparktopic.embeddings.groups import TopicGroup
    from sparktopic.embeddings.spaces import FittedSpaces

_PAIRS_AT_ONCE = 50_000
_PAIRS_WITH_CONTEXT_AT_ONCE = 5_000


@dataclass(frozen=True, eq=False)
class Comparison:
    """words : int32 (n_pairs, 2), -1 for an unknown word."""

    spaces: FittedSpaces
    words: np.ndarray
    contexts: Contexts | None

    @cached_property
    def overall(self) -> np.ndarray:
        """float64 (n_pairs,): the cosine in the global space, NaN if there is none."""
        return row_cosines(self.spaces.vectors, *self.words.T)

    def by_topic(self, group: TopicGroup) -> np.ndarray:
        """float64 (n_pairs, k): the cosine in each topic that holds both words, else NaN."""
        rows = self.rows(group)
        return row_cosines(group.vectors, *rows.transpose(1, 0, 2).reshape(2, -1)).reshape(
            -1, group.k
        )

    def rows(self, group: TopicGroup) -> np.ndarray:
        """int64 (n_pairs, 2, k): each word's row in `group.vectors` for each topic, or -1."""
        distinct, places = self._distinct
        return group.rows(distinct)[places]

    def uses(self, group: TopicGroup) -> np.ndarray:
        """float32 (n_pairs, 2, k): each word's uses in the topics that hold it."""
        distinct, places = self._distinct
        return group.uses(distinct)[places]

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        distinct, places = np.unique(self.words.ravel(), return_inverse=True)
        return distinct, places.reshape(self.words.shape)


def compare(
    spaces: FittedSpaces, first: Any, second: Any, context1: Any = None, context2: Any = None
) -> Iterator[Comparison]:
    """Batches of the pairs in lists, Series or Arrow arrays of one length. There is one or more."""
    given = [None if each is None else _strings(each) for each in (context1, context2)]
    both = [_strings(first), _strings(second)]
    lengths = sorted({len(each) for each in (*both, *given) if each is not None})
    if len(lengths) > 1:
        raise InputError(
            f"The lists of words and contexts have {' and '.join(map(str, lengths))} entries. "
            "Give one entry for each pair in all of them."
        )
    words = spaces.ids(pa.concat_arrays(both)).reshape(2, -1).T
    texts = [pa.nulls(len(words), pa.large_string()) if each is None else each for each in given]
    has_context = any(each is not None for each in given)
    step = _PAIRS_WITH_CONTEXT_AT_ONCE if has_context else _PAIRS_AT_ONCE
    for start in range(0, max(len(words), 1), step):
        rows = slice(start, start + step)
        contexts = Contexts(spaces, texts[0][rows], texts[1][rows]) if has_context else None
        yield Comparison(spaces, words[rows], contexts)


def columns_of(pairs: Any) -> list[Any]:
    """What `compare` takes, from a pandas DataFrame like those that `read_pairs` makes."""
    if not {"word1", "word2"} <= set(getattr(pairs, "columns", ())):
        raise InputError(
            "The pairs are not a table with the columns word1 and word2. Give a pandas DataFrame "
            "that has them, such as sparktopic.read_pairs makes of a file."
        )
    contexts = [pairs.get(name) for name in ("context1", "context2")]
    present = [each if each is not None and each.notna().any() else None for each in contexts]
    return [pairs["word1"], pairs["word2"], *present]


def _strings(values: Any) -> pa.Array:
    column = as_column(values)
    if column.null_count == len(column):
        return pa.nulls(len(column), pa.large_string())
    if pa.types.is_nested(column.type):
        raise InputError(f"Words and contexts are strings, not {column.type}. Join the tokens.")
    return column.cast(pa.large_string())
