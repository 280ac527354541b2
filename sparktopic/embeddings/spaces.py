"""Fitted topic spaces. They need neither Spark, Java nor gensim."""

from __future__ import annotations

import difflib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic import storage
from sparktopic.embeddings import evaluation, metrics, senses
from sparktopic.embeddings.comparison import columns_of, compare
from sparktopic.embeddings.groups import TopicGroup
from sparktopic.embeddings.regression import Regression, all_features
from sparktopic.embeddings.sentences import word_ids
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.text.encoder import as_column
from sparktopic.text.strings import integers
from sparktopic.text.tokeniser import Tokenised, Tokeniser

if TYPE_CHECKING:
    import pandas as pd

KIND = "set of topic spaces"
_WORDS_TO_SUGGEST_FROM = 20_000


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
    regression : the weights of the metric `lr`, after `with_ratings`
    """

    words: pa.Array
    counts: np.ndarray
    vectors: np.ndarray
    groups: list[TopicGroup]
    aligned: bool = True
    summary: dict[str, Any] = field(default_factory=dict)
    regression: Regression | None = None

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

    def only(self, k: int | None) -> FittedSpaces:
        """These spaces with just the group of `k` topics, or with all if `k` is None."""
        if k is None or self.groups == [self.group(k)]:
            return self
        return replace(self, groups=[self.group(k)], regression=None)

    def global_only(self) -> FittedSpaces:
        """These spaces with no topic's vectors, to send to executors that need none."""
        return replace(self, groups=[self.groups[0].without_vectors()], regression=None)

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

    def vector(self, word: str, topic: int | None = None, k: int | None = None) -> np.ndarray:
        """float32 (dimensions,): the word's global vector, or its vector in one topic."""
        found = self._id(word)
        if topic is None:
            return self.vectors[found].astype(np.float32)
        group = self.group(k)
        holders = np.flatnonzero(group.uses(np.array([found]))[0]).tolist()
        if topic not in holders:
            raise InputError(
                f"Topic {topic} has no vector for {word!r}. Choose one of the topics that have, "
                f"{holders}, or none for the global space."
            )
        return group.vectors[group.rows(np.array([found]))[0, topic]].astype(np.float32)

    def similarity(
        self,
        word1: str,
        word2: str,
        context: str | None = None,
        context2: str | None = None,
        metric: str = metrics.DEFAULT,
        k: int | None = None,
    ) -> float | None:
        """The similarity of two words; None if one is unknown.

        `context` is the pair's or, with `context2`, the first word's.
        """
        texts = [None if text is None else [text] for text in (context, context2)]
        (value,) = self.similarities([word1], [word2], *texts, metric=metric, k=k).tolist()
        return None if np.isnan(value) else value

    def similarities(
        self,
        words1: Any,
        words2: Any,
        contexts1: Any = None,
        contexts2: Any = None,
        *,
        metric: str = metrics.DEFAULT,
        k: int | None = None,
    ) -> np.ndarray:
        """float64 (n,): `similarity` for lists, Series or Arrow arrays; NaN in place of None."""
        score = metrics.Metric(metric)
        batches = compare(self.only(k), words1, words2, contexts1, contexts2)
        return np.concatenate([score(pairs) for pairs in batches])

    def with_ratings(self, pairs: pd.DataFrame) -> FittedSpaces:
        """These spaces with the metric `lr` fitted to a table of `word1`, `word2` and `score`."""
        rows = all_features(compare(self, *columns_of(pairs)))
        return replace(self, regression=Regression.fit(rows, evaluation.scores_of(pairs)))

    def evaluate(self, pairs: pd.DataFrame, k: int | None = None) -> dict[str, Any]:
        """Each metric's Spearman correlation with such a table's scores, and the coverage."""
        return evaluation.evaluate(self.only(k), pairs)

    def neighbours(self, word: str, top: int = 10) -> list[dict[str, Any]]:
        """The `word` and `similarity` of the nearest words in the global space."""
        return senses.neighbours(self, self._id(word), top)

    neighbors = neighbours

    def senses(
        self, word: str, context: str | None = None, top: int = 10, k: int | None = None
    ) -> list[dict[str, Any]]:
        """Each sense's `topics`, `label`, `share` of the word's uses, and `neighbours`.

        The commonest comes first. With a context that has another known word, each
        has a `probability`, and the sense in use comes first.
        """
        return senses.senses(self, self._id(word), self.group(k), top, context)

    def why_unknown(self, word: str) -> str:
        """What to tell someone who asked about a word that has no vector."""
        close = difflib.get_close_matches(
            word.lower(), self.words[:_WORDS_TO_SUGGEST_FROM].to_pylist(), 3, 0.8
        )
        advice = f"Did you mean {' or '.join(map(repr, close))}?"
        return f"{word!r} has no vector: it is not one word that the corpus uses often enough. " + (
            advice if close else "Try another form, or train with a lower minCount (--min-count)."
        )

    def _id(self, word: str) -> int:
        (found,) = self.ids([word]).tolist()
        if found < 0:
            raise InputError(self.why_unknown(str(word)))
        return found

    def _repr_html_(self) -> str:
        from sparktopic.reporting.notebook import spaces_html

        return spaces_html(self)

    @classmethod
    def load(cls, path: PathLike) -> FittedSpaces:
        """Read saved spaces. On a local path they are memory-mapped."""
        return cls.from_saved(*storage.load(path, KIND, mapped=True))

    def to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The JSON and the arrays that `from_saved` reads."""
        arrays = {"words": self.words, "counts": self.counts, "vectors": self.vectors}
        groups = []
        for group in self.groups:
            group_meta, group_arrays = group.to_saved()
            groups.append(group_meta)
            arrays |= group_arrays
        meta = {"groups": groups, "aligned": self.aligned, "summary": self.summary}
        if self.regression:
            meta["regression"] = asdict(self.regression)
        return meta, arrays

    @classmethod
    def from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> FittedSpaces:
        groups = [TopicGroup.from_saved(group, arrays) for group in meta["groups"]]
        words = arrays["words"].cast(pa.large_string())
        regression = Regression(**meta["regression"]) if "regression" in meta else None
        counts, vectors = arrays["counts"], arrays["vectors"]
        return cls(words, counts, vectors, groups, meta["aligned"], meta["summary"], regression)
