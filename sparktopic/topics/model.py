"""The fitted model as a `pyspark.ml` stage."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pyspark.ml import Model
from pyspark.ml.linalg import DenseMatrix, DenseVector
from pyspark.sql import DataFrame, SparkSession

from sparktopic.errors import InputError
from sparktopic.frames import Frame, add_columns, column_names, find_column, map_column
from sparktopic.params import FittedStage, Setting
from sparktopic.text.params import HasInputCol, HasText
from sparktopic.topics import editing, provenance, quality, scoring, updating
from sparktopic.topics.fitted import ASSIGNMENT, KIND, FittedTopics, Summary
from sparktopic.topics.training import Features

_UPDATE = updating.UpdateSettings()


class HasTopicColumns(HasInputCol):
    """The columns that a topic model reads and adds. An empty name leaves an output out."""

    featuresCol = Setting(str, None, "the column of count vectors to read in place of inputCol")
    topicDistributionCol = Setting(str, "topicDistribution", "the output column of mixtures")
    topicCol = Setting(str, "topic", "the output column of each document's main topic")
    topicLabelCol = Setting(str, "topicLabel", "the output column of that topic's label")
    topicProbabilityCol = Setting(str, "topicProbability", "the output column of its probability")

    def _features_column(self, frame: Frame) -> str | None:
        """The column of count vectors, if one is set or, as in MLlib, there is only `features`."""
        if self._value("featuresCol"):
            return find_column(frame, self._value("featuresCol"), "featuresCol")
        names = [name.lower() for name in column_names(frame)]
        if "features" in names and "text" not in names and not self.isSet("inputCol"):
            return find_column(frame, "features", "featuresCol")
        return None


class TopicModel(Model, HasTopicColumns, FittedStage):  # type: ignore[type-arg]
    """What PLSA, LDA, SATM and HTM fit. Methods that MLlib's `LDAModel` has work as there."""

    _FITTED, _KIND = FittedTopics, KIND
    fitted: FittedTopics

    def __init__(self, fitted: FittedTopics) -> None:
        super().__init__()
        self.fitted = fitted

    @property
    def vocabulary(self) -> list[str]:
        """The words, each in its commonest spelling."""
        return self.fitted.vocabulary

    @property
    def labels(self) -> list[str]:
        """Each topic's name, or else a few of its words."""
        return self.fitted.labels

    @property
    def summary(self) -> Summary:
        return self.fitted.summary

    def topics(self, top: int = 10) -> pd.DataFrame:
        """One row for each topic: `topic`, `label`, `share`, `words`, `word_sets` and `flag`."""
        return self.fitted.topics(top)

    def infer(self, documents: Any) -> np.ndarray:
        """The (n, k) mixtures of a list of texts or token lists, computed in this process."""
        return self.fitted.infer(documents)

    def evaluate(
        self,
        dataset: Frame,
        seed: int = 0,
        partitions: int | None = None,
        *,
        top: int = quality.COHERENCE_WORDS,
        exactWindows: bool = False,
    ) -> dict[str, Any]:
        """Perplexity by document completion, coherence and diversity; see docs/quality.md."""
        name = self._input(dataset)
        return scoring.evaluate(self.fitted, dataset, name, seed, partitions, top, exactWindows)

    def rename(self, names: Mapping[editing.Topic, str]) -> TopicModel:
        """A new model in which these topics, given by id or label, have these names."""
        return self._with(editing.renamed(self.fitted, names))

    def merge(self, groups: Iterable[Iterable[editing.Topic]]) -> TopicModel:
        """A new model with each group as one topic, in its first's place. Later ids move down."""
        return self._with(editing.merged(self.fitted, groups))

    def update(
        self,
        dataset: Frame,
        *,
        inputCol: str | None = None,
        addTopics: int = _UPDATE.add_topics,
        memory: float = _UPDATE.memory,
        minDF: float | None = _UPDATE.min_df,
        maxNewWords: int = _UPDATE.max_new_words,
        maxIter: int = _UPDATE.max_iter,
        seed: int = _UPDATE.seed,
        partitions: int | None = None,
        localLimit: int = HasText.localLimit.default,
    ) -> TopicModel:
        """A new model that has also learned from `dataset`. Topics and words keep their ids."""
        settings = updating.UpdateSettings(addTopics, memory, minDF, maxNewWords, maxIter, seed)
        reader = self.copy().setParams(inputCol=inputCol, featuresCol=None) if inputCol else self
        fitted, name = self.fitted, reader._input(dataset)
        settings.topic_settings(fitted)
        if not reader._features_column(dataset):
            parts = map_column(dataset, name, fitted.encoder.tokeniser, partitions)
            return self._with(updating.update_from_text(fitted, parts, settings, localLimit))
        data = map_column(dataset, name, fitted.count, partitions).cache()
        try:
            features = Features(data, fitted.encoder, fitted.sets, fitted.sets_once_per_document)
            return self._with(updating.update(fitted, features, settings, localLimit))
        finally:
            data.release()

    def _with(self, fitted: FittedTopics) -> TopicModel:
        return self._copyValues(TopicModel(fitted))

    def getK(self) -> int:
        return self.fitted.k

    def vocabSize(self) -> int:
        return self.fitted.n_words

    def isDistributed(self) -> bool:
        return False

    def toLocal(self) -> TopicModel:
        return self

    def topicsMatrix(self) -> DenseMatrix:
        """(words, k); each column sums to one."""
        phi = self.fitted.word_probabilities()
        return DenseMatrix(phi.shape[0], phi.shape[1], phi.ravel(order="F"))

    def estimatedDocConcentration(self) -> DenseVector:
        return DenseVector(self.fitted.alpha)

    def describeTopics(self, maxTermsPerTopic: int = 10) -> DataFrame:
        """`topic`, `termIndices`, `termWeights` and `words`, in the active session."""
        spark = SparkSession.getActiveSession()
        if spark is None:
            raise InputError("describeTopics needs a Spark session. Start one, or call topics().")
        phi, words = self.fitted.word_probabilities(), self.vocabulary
        rows = [
            (topic, ids, phi[ids, topic].tolist(), [words[word] for word in ids])
            for topic, ids in enumerate(self.fitted.top_words(maxTermsPerTopic).tolist())
        ]
        schema = "topic int, termIndices array<int>, termWeights array<double>, words array<string>"
        return spark.createDataFrame(rows, schema)

    def logPerplexity(self, dataset: Frame) -> float:
        """The log of the perplexity that `evaluate` reports. Lower is better."""
        return self._completion(dataset).log_perplexity

    def logLikelihood(self, dataset: Frame) -> float:
        """The log-likelihood of half of each document, given the other half."""
        return self._completion(dataset).log_likelihood

    def _completion(self, dataset: Frame) -> quality.Completion:
        return scoring.completion(self.fitted, dataset, self._input(dataset))

    def _input(self, frame: Frame) -> str:
        return self._features_column(frame) or self._text_column(frame)

    def _transform(self, dataset: Frame) -> Any:
        outputs = {field.name: self._value(f"{field.name}Col") for field in ASSIGNMENT}
        name = self._input(dataset)
        note = provenance.note(self.fitted, name)
        result = add_columns(dataset, name, self.fitted.assign, ASSIGNMENT, outputs, note)
        provenance.keep_with(result, self.fitted)
        return result

    def __repr__(self) -> str:
        fitted = self.fitted
        return f"TopicModel(k={fitted.k}, words={fitted.n_words}, word_sets={len(fitted.sets)})"
