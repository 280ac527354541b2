"""Fitted spaces as a `pyspark.ml` stage."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.ml import Model
from pyspark.sql import functions as F

from sparktopic.embeddings import metrics
from sparktopic.embeddings.spaces import KIND, FittedSpaces
from sparktopic.frames import Frame, add_columns, column_names, find_column
from sparktopic.params import FittedStage, Setting, Stage
from sparktopic.readers.columns import column
from sparktopic.text.encoder import as_column

_RESULT = pa.struct({"similarity": pa.float64()})


class HasPairColumns(Stage):
    """What `transform` reads and adds."""

    word1Col = Setting(str, "word1", "the column of each pair's first word")
    word2Col = Setting(str, "word2", "the column of each pair's second word")
    context1Col = Setting(str, "context1", "the column of the first word's context, or the pair's")
    context2Col = Setting(str, "context2", "the column of the second word's context")
    similarityCol = Setting(str, "similarity", "the output column of similarities")
    metric = Setting(str, metrics.DEFAULT, f"one of {', '.join(metrics.NAMES)}")


class TopicWord2VecModel(Model, HasPairColumns, FittedStage):  # type: ignore[type-arg]
    """What `TopicWord2Vec` fits. All but `transform` is `FittedSpaces`, and needs no Spark."""

    _MAPPED = True

    _FITTED, _KIND = FittedSpaces, KIND
    fitted: FittedSpaces

    def __init__(self, fitted: FittedSpaces) -> None:
        super().__init__()
        self.fitted = fitted

    @property
    def vocabulary(self) -> list[str]:
        """The words that have a vector, commonest first."""
        return self.fitted.vocabulary

    def topics(self, k: int | None = None, top: int = 10) -> pd.DataFrame:
        """The topics of one model, with the size of each one's space or why it has none."""
        return pd.DataFrame(self.fitted.group(k).describe(top))

    def vector(self, word: str, topic: int | None = None, k: int | None = None) -> np.ndarray:
        """See `FittedSpaces.vector`."""
        return self.fitted.vector(word, topic, k)

    def similarity(
        self,
        word1: str,
        word2: str,
        context: str | None = None,
        context2: str | None = None,
        metric: str | None = None,
        k: int | None = None,
    ) -> float | None:
        """See `FittedSpaces.similarity`. The default metric is the Param's."""
        name = metric or self._value("metric")
        return self.fitted.similarity(word1, word2, context, context2, name, k)

    def neighbours(self, word: str, top: int = 10) -> list[dict[str, Any]]:
        """See `FittedSpaces.neighbours`."""
        return self.fitted.neighbours(word, top)

    neighbors = neighbours

    def senses(
        self, word: str, context: str | None = None, top: int = 10, k: int | None = None
    ) -> list[dict[str, Any]]:
        """See `FittedSpaces.senses`."""
        return self.fitted.senses(word, context, top, k)

    def evaluate(self, pairs: pd.DataFrame, k: int | None = None) -> dict[str, Any]:
        """See `FittedSpaces.evaluate`."""
        return self.fitted.evaluate(pairs, k)

    def with_ratings(self, pairs: pd.DataFrame) -> TopicWord2VecModel:
        """See `FittedSpaces.with_ratings`."""
        return self._copyValues(TopicWord2VecModel(self.fitted.with_ratings(pairs)))

    def _transform(self, dataset: Frame) -> Any:
        present = [name.lower() for name in column_names(dataset)]
        params = ["word1Col", "word2Col"] + [
            param
            for param in ("context1Col", "context2Col")
            if self._value(param) and (self.isSet(param) or self._value(param) in present)
        ]
        names = [find_column(dataset, self._value(param), param) for param in params]
        metric = metrics.Metric(self._value("metric"))
        spaces = self.fitted.global_only() if metric.name == "global" else replace(self.fitted)
        score = partial(_score, spaces=spaces, metric=metric.name, width=len(names))
        score(pa.array([[""] * len(names)]))  # an unsuitable metric fails now, not in a later job

        packed = "_" * (1 + max(map(len, present)))
        outputs = {"similarity": self._value("similarityCol")}
        if isinstance(dataset, pd.DataFrame):
            rows = pd.arrays.ArrowExtensionArray(_as_rows([dataset[name] for name in names]))
            scored = add_columns(dataset.assign(**{packed: rows}), packed, score, _RESULT, outputs)
            return scored.drop(columns=packed)
        values = F.array(*(column(name).cast("string") for name in names))
        scored = add_columns(dataset.withColumn(packed, values), packed, score, _RESULT, outputs)
        return scored.drop(packed)

    def __repr__(self) -> str:
        counts, (words, dimensions) = [g.k for g in self.fitted.groups], self.fitted.vectors.shape
        return f"TopicWord2VecModel(k={counts}, words={words}, dimensions={dimensions})"


def _as_rows(columns: list[pd.Series]) -> pa.Array:
    values = pa.concat_arrays([as_column(each).cast(pa.large_string()) for each in columns])
    by_row = np.arange(len(values)).reshape(len(columns), -1).T.ravel()
    return pa.ListArray.from_arrays(
        np.arange(0, len(values) + 1, len(columns)), values.take(by_row)
    )


def _score(rows: pa.Array, spaces: FittedSpaces, metric: str, width: int) -> pa.StructArray:
    """The similarity of each list of two words and up to two contexts."""
    values = rows.flatten()
    columns = [values.take(np.arange(place, len(values), width)) for place in range(width)]
    found = pa.array(spaces.similarities(*columns, metric=metric), from_pandas=True)
    return pa.StructArray.from_arrays([found], fields=list(_RESULT))
