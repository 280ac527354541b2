"""A topic model, and the space of each of its topics."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sparktopic.embeddings.sentences import term_block
from sparktopic.text.blocks import Block
from sparktopic.text.tokeniser import Tokenised
from sparktopic.topics.fitted import FittedTopics

#: The paper's candidate topics of a context have a posterior above this.
LEAST_POSTERIOR = 0.01
_ROWS = ("words", "counts", "vectors")


@dataclass(frozen=True)
class Space:
    """The words that one topic trained. Any other word falls back on the global space.

    words : int32 (n,), ascending word ids
    counts : float32 (n,), each word's uses in the topic's sentences
    vectors : float16 (n, dimensions), of length one
    """

    words: np.ndarray
    counts: np.ndarray
    vectors: np.ndarray

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """int64: each word's row in `vectors`, or -1 if the topic does not hold it."""
        if not len(self.words):
            return np.full(np.shape(ids), -1)
        rows = np.minimum(np.searchsorted(self.words, ids), len(self.words) - 1)
        return np.where(self.words[rows] == ids, rows, -1)


@dataclass(frozen=True, eq=False)
class TopicGroup:
    """A topic model and the `Space` of each of its topics: `group[topic]`.

    spans : int64 (k, 2), the rows that each topic has in `words`, `counts` and `vectors`
    notes : for each topic, why it has no space, or ""
    """

    model: FittedTopics
    spans: np.ndarray
    words: np.ndarray
    counts: np.ndarray
    vectors: np.ndarray
    notes: list[str]

    @property
    def k(self) -> int:
        return self.model.k

    def __getitem__(self, topic: int) -> Space:
        rows = slice(*self.spans[topic])
        return Space(self.words[rows], self.counts[rows], self.vectors[rows])

    def rows(self, ids: np.ndarray) -> np.ndarray:
        """int64 (n, k): each word's row in `vectors` for each topic, or -1."""
        rows = np.column_stack([self[topic].rows(ids) for topic in range(self.k)])
        return np.where(rows < 0, -1, rows + self.spans[:, 0])

    def uses(self, ids: np.ndarray) -> np.ndarray:
        """float32 (n, k): each word's uses in the topics that hold it."""
        rows = self.rows(ids)
        uses = np.zeros(rows.shape, np.float32)
        uses[rows >= 0] = self.counts[rows[rows >= 0]]
        return uses

    def describe(self, top: int = 10) -> list[dict[str, Any]]:
        """The model's topics, each with its `space_words` and, if there are none, a `note`."""
        sizes = np.diff(self.spans).ravel().tolist()
        return [
            topic | {"space_words": size, "note": note}
            for topic, size, note in zip(self.model.describe(top), sizes, self.notes, strict=True)
        ]

    def mixtures(self, part: Tokenised) -> np.ndarray:
        """float64 (n_documents, k): the topics of `FittedSpaces.tokenise`'s documents.

        A document with no word that the topic model knows gets the prior.
        """
        return self.mixtures_of_terms(term_block(part, self.model.encoder.vocabulary))

    def mixtures_of_terms(self, block: Block) -> np.ndarray:
        """The same, for a block of the topic model's word ids."""
        return self._over_words.mixtures(self._over_words.count_block(block))

    def without_vectors(self) -> TopicGroup:
        """The topic model alone, to send to executors that need no more."""
        empty: dict[str, Any] = {name: np.array(getattr(self, name)[:0]) for name in _ROWS}
        return replace(self, spans=np.zeros_like(self.spans), **empty)

    def to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The JSON and the arrays that `from_saved` reads. The arrays' names start with k."""
        model, model_arrays = self.model.to_saved()
        arrays = {f"k{self.k}-model-{name}": each for name, each in model_arrays.items()}
        arrays |= {f"k{self.k}-{name}": getattr(self, name) for name in ("spans", *_ROWS)}
        return {"k": self.k, "model": model, "notes": self.notes}, arrays

    @classmethod
    def from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> TopicGroup:
        prefix = f"k{meta['k']}-model-"
        # The topic model is small, and its kernels are compiled for writable arrays.
        model_arrays = {
            name.removeprefix(prefix): array.copy() if isinstance(array, np.ndarray) else array
            for name, array in arrays.items()
            if name.startswith(prefix)
        }
        model = FittedTopics.from_saved(meta["model"], model_arrays)
        own = {name: arrays[f"k{meta['k']}-{name}"] for name in ("spans", *_ROWS)}
        return cls(model, notes=meta["notes"], **own)

    @cached_property
    def _over_words(self) -> FittedTopics:
        return self.model.without_sets()
