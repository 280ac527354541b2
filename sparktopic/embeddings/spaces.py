"""Fitted topic spaces. They need neither Spark, Java nor gensim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic import storage
from sparktopic.embeddings.sentences import original_of, term_ids, word_ids
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.text.blocks import Block
from sparktopic.text.encoder import as_column
from sparktopic.text.strings import integers
from sparktopic.text.tokeniser import Tokenised, Tokeniser
from sparktopic.topics.counts import count_features
from sparktopic.topics.fitted import FittedTopics

KIND = "set of topic spaces"
_GROUP_ARRAYS = ("spans", "words", "counts", "vectors")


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

    def mixtures(self, part: Tokenised) -> np.ndarray:
        """float64 (n_documents, k): the topics of `FittedSpaces.tokenise`'s documents.

        A document with no word that the topic model knows gets the prior.
        """
        terms = term_ids(part, self.model.encoder.vocabulary)
        return self.mixtures_of_terms(original_of(part).block.without_negatives(terms))

    def mixtures_of_terms(self, block: Block) -> np.ndarray:
        """The same, for a block of the topic model's word ids."""
        return self._over_words.mixtures(count_features(block, self.model.n_words))

    @cached_property
    def _over_words(self) -> FittedTopics:
        return self.model.without_sets()


@dataclass(frozen=True, eq=False)
class FittedSpaces:
    """A global space, and a group of topic spaces for each number of topics.

    words : Arrow strings, unstemmed and with stop words, by falling count; an id is a position
    counts : int64 (n_words,), uses in the corpus
    vectors : float16 (n_words, dimensions), the global space; rows have length one
    groups : by rising number of topics
    aligned : whether topics were adapted from the global space, so that vectors from different
        spaces can be compared. Spaces trained from scratch each have axes of their own.
    summary : facts about the training run
    """

    words: pa.Array
    counts: np.ndarray
    vectors: np.ndarray
    groups: list[TopicGroup]
    aligned: bool = True
    summary: dict[str, Any] = field(default_factory=dict)

    @property
    def tokeniser(self) -> Tokeniser:
        return self.groups[0].model.encoder.tokeniser

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.words.to_pylist()

    def group(self, k: int | None = None) -> TopicGroup:
        """The group with `k` topics; by default, the one with most."""
        for group in reversed(self.groups):
            if k in (None, group.k):
                return group
        counts = ", ".join(str(group.k) for group in self.groups)
        raise InputError(
            f"These spaces have no model with {k} topics. Set k (--topics) to one of: {counts}."
        )

    def ids(self, words: Any) -> np.ndarray:
        """int32 ids of a list or array of words, as written or else normalised; -1 if unknown."""
        distinct = as_column(words).cast(pa.large_string()).fill_null("").dictionary_encode()
        written = distinct.dictionary
        normalised = self.tokeniser.normalise(pc.utf8_trim_whitespace(written))
        both = pc.index_in(pa.concat_arrays([written, normalised]), self.words)
        found = pc.coalesce(both[: len(written)], both[len(written) :])
        return integers(found)[integers(distinct.indices)]

    def tokenise(self, documents: Any) -> Tokenised:
        """Texts or token lists, tokenised as the corpus was. `.original` has every word."""
        return self.tokeniser(as_column(documents), original=True)

    def token_ids(self, part: Tokenised) -> np.ndarray:
        """int32: the word id of each token of `part.original.block`, or -1."""
        return word_ids(part, self.words)

    def mixtures(self, documents: Any, k: int | None = None) -> np.ndarray:
        """float64 (n, k): the topic mixtures of texts or token lists."""
        return self.group(k).mixtures(self.tokenise(documents))

    @classmethod
    def load(cls, path: PathLike) -> FittedSpaces:
        """Read saved spaces. On a local path they are memory-mapped."""
        return cls.from_saved(*storage.load(path, KIND, mapped=True))

    def to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The JSON and the arrays that `from_saved` reads."""
        arrays = {"words": self.words, "counts": self.counts, "vectors": self.vectors}
        groups = []
        for group in self.groups:
            model, model_arrays = group.model.to_saved()
            groups.append({"k": group.k, "model": model, "notes": group.notes})
            arrays |= {f"k{group.k}-model-{name}": each for name, each in model_arrays.items()}
            arrays |= {f"k{group.k}-{name}": getattr(group, name) for name in _GROUP_ARRAYS}
        return {"groups": groups, "aligned": self.aligned, "summary": self.summary}, arrays

    @classmethod
    def from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> FittedSpaces:
        groups = [_saved_group(group, arrays) for group in meta["groups"]]
        words = arrays["words"].cast(pa.large_string())
        return cls(
            words, arrays["counts"], arrays["vectors"], groups, meta["aligned"], meta["summary"]
        )


def _saved_group(meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> TopicGroup:
    prefix = f"k{meta['k']}-model-"
    # The topic model is small, and its kernels are compiled for writable arrays.
    model_arrays = {
        name.removeprefix(prefix): array.copy() if isinstance(array, np.ndarray) else array
        for name, array in arrays.items()
        if name.startswith(prefix)
    }
    model = FittedTopics.from_saved(meta["model"], model_arrays)
    own = {name: arrays[f"k{meta['k']}-{name}"] for name in _GROUP_ARRAYS}
    return TopicGroup(model, notes=meta["notes"], **own)
