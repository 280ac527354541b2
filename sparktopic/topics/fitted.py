"""A fitted topic model. It needs neither Spark nor Java."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from sparktopic import storage
from sparktopic.documents import as_documents
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.mining.matching import Matcher
from sparktopic.mining.sets import WordSets
from sparktopic.partitions import in_threads
from sparktopic.text.blocks import Block
from sparktopic.text.encoder import Encoder, pieces
from sparktopic.topics import description
from sparktopic.topics.counts import Counts, count_features, count_vectors, is_vectors
from sparktopic.topics.estep import Parameters, mixtures, padded
from sparktopic.topics.mstep import SMALLEST_COUNT, topics_of
from sparktopic.topics.seeds import NO_SEEDS, Seeds

if TYPE_CHECKING:
    import pandas as pd

KIND = "topic model"
_ARRAYS = ("counts", "alpha", "weights", "shared_use")
ASSIGNMENT = pa.struct(
    {
        "topicDistribution": pa.list_(pa.float64()),
        "topic": pa.int32(),
        "topicLabel": pa.string(),
        "topicProbability": pa.float64(),
    }
)


@dataclass(frozen=True)
class Summary:
    """How fitting went. `objectives` has the objective per token before each full pass."""

    documents: int
    empty_documents: int
    tokens: int
    converged: bool
    objectives: list[float]


@dataclass(frozen=True, eq=False)
class FittedTopics:
    """Topics over the encoder's words and over `sets`.

    counts : float32 (n_words + n_sets, k), expected counts
    alpha : float64 (k,), and beta : the priors, as pseudo-counts
    weights : float32 (n_words + n_sets,), how much a feature counts towards a document's mixture
    shared_use : float64 (k, k), how much the same documents use two topics
    names : what people have called some topics, in place of their labels
    filters : the `TextSettings` that also apply to the words that an update adds
    choice : why k was chosen, if a sweep chose it
    """

    encoder: Encoder
    sets: WordSets
    counts: np.ndarray
    alpha: np.ndarray
    beta: float
    weights: np.ndarray
    shared_use: np.ndarray
    summary: Summary
    sets_once_per_document: bool = True
    names: Mapping[int, str] = field(default_factory=dict)
    seeds: Seeds = NO_SEEDS
    filters: Mapping[str, Any] = field(default_factory=dict)
    choice: str = ""

    @property
    def k(self) -> int:
        return len(self.alpha)

    @property
    def n_words(self) -> int:
        return len(self.encoder.vocabulary)

    @cached_property
    def vocabulary(self) -> list[str]:
        """The words, each in its commonest spelling."""
        return self.encoder.vocabulary.words.to_pylist()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the topics, and of how they read text."""
        digest = hashlib.sha256(np.ascontiguousarray(self.counts).data)
        digest.update(repr((self.beta, self.encoder.tokeniser, self.vocabulary)).encode())
        return digest.hexdigest()[:32]

    def word_probabilities(self) -> np.ndarray:
        """float64 (n_words, k): p(word | topic)."""
        smoothed = self.counts[: self.n_words].astype(np.float64) + max(self.beta, SMALLEST_COUNT)
        return smoothed / smoothed.sum(axis=0)

    def top_words(self, top: int) -> np.ndarray:
        """int64 (k, top): each topic's likeliest words; ties go in alphabetical order."""
        if top < 1:
            raise InputError(f"top (--top) is {top}, which would list no word. Give 1 or more.")
        return description.top_rows(self.counts[: self.n_words], top, self.vocabulary)

    @cached_property
    def labels(self) -> list[str]:
        """Each topic's name, or else a few words, from its word sets if the model has any."""
        made = description.labels(self.counts, self.vocabulary, self.sets)
        return [self.names.get(topic, label) for topic, label in enumerate(made)]

    def describe(self, top: int = 10) -> list[dict[str, Any]]:
        """For each topic: its `topic` id, `label`, `share`, `words`, `word_sets` and `flag`."""
        words, word_counts = self.vocabulary, self.counts[: self.n_words]
        shares = description.shares(word_counts)
        top_words = self.top_words(top)
        top_sets = description.top_sets(self.counts[self.n_words :], self.sets, top)
        flags = description.flags(word_counts, self.shared_use)
        return [
            {
                "topic": topic,
                "label": self.labels[topic],
                "share": float(shares[topic]),
                "words": [words[word] for word in top_words[topic]],
                "word_sets": [[words[word] for word in ids] for ids in top_sets[topic]],
                "flag": flags[topic],
            }
            for topic in range(self.k)
        ]

    def topics(self, top: int = 10) -> pd.DataFrame:
        """`describe` as a table."""
        import pandas as pd

        return pd.DataFrame(self.describe(top))

    def infer(self, documents: Any) -> np.ndarray:
        """float64 (n, k): the mixtures of texts, token lists, Vectors or a matrix of counts.

        A document with no known word gets the prior.
        """
        cut = pieces([as_documents(documents)])
        found = in_threads(lambda piece: self.mixtures(self.count(piece)), cut)
        return np.concatenate([np.empty((0, self.k)), *found])

    def mixtures(self, counts: Counts) -> np.ndarray:
        """float64 (n, k): the mixtures of documents that are already counted."""
        return mixtures(counts, self._parameters)

    def assign(self, column: pa.Array) -> pa.StructArray:
        """The `ASSIGNMENT` of each document. With no known word, it has only the prior."""
        counts = self.count(column)
        theta = self.mixtures(counts)
        empty = np.diff(counts.indptr) == 0
        topic = pa.array(theta.argmax(axis=1), pa.int32(), mask=empty)
        offsets = np.arange(len(theta) + 1, dtype=np.int32) * self.k
        arrays = [
            pa.ListArray.from_arrays(offsets, theta.ravel()),
            topic,
            pa.array(self.labels, pa.string()).take(topic),
            pa.array(theta.max(axis=1), mask=empty),
        ]
        return pa.StructArray.from_arrays(arrays, fields=list(ASSIGNMENT))

    def count(self, column: pa.Array) -> Counts:
        """The features of a column of texts, token lists or count vectors."""
        if not is_vectors(column.type):
            return self.count_block(self.encoder(column))
        counts, sizes = count_vectors(column)
        if sizes - {self.n_words}:
            raise InputError(
                f"A vector has {min(sizes - {self.n_words}):,} entries, and the model has "
                f"{self.n_words:,} words. Count with the vocabulary that the model was fitted on."
            )
        return counts

    def count_block(self, block: Block) -> Counts:
        """The features of documents that are already encoded."""
        return count_features(block, self.n_words, self._matcher, self.sets_once_per_document)

    def without_sets(self) -> FittedTopics:
        """The same topics over words alone."""
        counts, weights = self.counts[: self.n_words], self.weights[: self.n_words]
        return replace(self, sets=WordSets.empty(2), counts=counts, weights=weights)

    @cached_property
    def _parameters(self) -> Parameters:
        phi = topics_of(padded(self.counts), self.n_words, self.k, self.beta)
        return Parameters(phi, self.alpha, self.weights)

    @cached_property
    def _matcher(self) -> Matcher | None:
        return Matcher(self.sets) if len(self.sets) else None

    def _repr_html_(self) -> str:
        from sparktopic.reporting.notebook import topics_html

        return topics_html(self)

    def __getstate__(self) -> dict[str, Any]:
        """Executors get the labels, and derive the other cached values."""
        state = {each.name: getattr(self, each.name) for each in fields(self)}
        return state | {"labels": self.labels}

    @classmethod
    def load(cls, path: PathLike) -> FittedTopics:
        """Read a saved `TopicModel`. A local path does not even import pyspark."""
        return cls.from_saved(*storage.load(path, KIND))

    def to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The JSON and the arrays that `from_saved` reads."""
        tokeniser, arrays = self.encoder.to_saved()
        meta = {
            "tokeniser": tokeniser,
            "beta": self.beta,
            "sets_once_per_document": self.sets_once_per_document,
            "summary": asdict(self.summary),
            "names": dict(self.names),
            "seeds": self.seeds.to_saved(),
            "filters": dict(self.filters),
            "choice": self.choice,
        }
        arrays |= self.sets.to_saved()
        return meta, arrays | {name: getattr(self, name) for name in _ARRAYS}

    @classmethod
    def from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> FittedTopics:
        return cls(
            Encoder.from_saved(meta["tokeniser"], arrays),
            WordSets.from_saved(arrays),
            arrays["counts"],
            arrays["alpha"],
            meta["beta"],
            arrays["weights"],
            arrays["shared_use"],
            Summary(**meta["summary"]),
            meta["sets_once_per_document"],
            {int(topic): name for topic, name in meta.get("names", {}).items()},
            Seeds.from_saved(meta["seeds"]) if "seeds" in meta else NO_SEEDS,
            meta.get("filters", {}),
            meta.get("choice", ""),
        )
