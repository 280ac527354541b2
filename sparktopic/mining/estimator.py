"""Mining as a `pyspark.ml` estimator."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.ml import Estimator, Model
from pyspark.sql import DataFrame, SparkSession

from sparktopic.cluster import to_frame
from sparktopic.frames import Frame, add_columns
from sparktopic.mining.matching import Matcher
from sparktopic.mining.miner import MiningSettings, frequent_sets, mine
from sparktopic.mining.ordering import in_reading_order
from sparktopic.mining.sets import WordSets
from sparktopic.params import Setting, Stage
from sparktopic.partitions import LocalPartitions
from sparktopic.text.blocks import offsets_of
from sparktopic.text.encoder import Encoder
from sparktopic.text.params import HasInputCol, HasText, in_any_language

_DEFAULT = MiningSettings()
_WORDS = pa.list_(pa.string())
_SCHEMA = pa.schema({"words": _WORDS, "count": pa.int64(), "pkl": pa.float64()})
_MATCHES = pa.struct({"output": pa.list_(_WORDS)})


class HasMining(Stage):
    """Which word sets to mine. Limits that are not set follow the size of the corpus."""

    maxSize = Setting(int, _DEFAULT.max_size, "the most words in a set, a whole number from 2 to 6")
    minSupport = Setting(int, None, "the fewest sentences that hold a set, a whole number")
    maxSets = Setting(int, None, "the most sets to choose, a whole number")
    minDocuments = Setting(int, None, "the fewest documents that hold a set, a whole number")
    plainSets = Setting(
        bool, _DEFAULT.plain, "whether to count and choose sets as the paper does, with no cleaning"
    )

    def _mining_settings(self) -> MiningSettings:
        names = ("maxSize", "minSupport", "maxSets", "minDocuments", "plainSets")
        return MiningSettings(*map(self._value, names))


class _HasOutputCol(HasInputCol):
    outputCol = Setting(str, "wordSets", "the output column of each document's word sets")


class WordSetModel(Model, _HasOutputCol):  # type: ignore[type-arg]
    """Mined word sets. `transform` adds those that each document holds, best first."""

    def __init__(self, encoder: Encoder, found: WordSets, as_pandas: bool = False) -> None:
        super().__init__()
        self._encoder, self._found, self._as_pandas = encoder, found, as_pandas

    @property
    def sets(self) -> Any:
        """`words`, `count` and `pkl`, best first.

        A Spark DataFrame, or a pandas one if that was fitted or there is no Spark session.
        """
        table = _table(self._found, self._encoder)
        spark = SparkSession.getActiveSession()
        if self._as_pandas or spark is None:
            return table.to_pandas()
        return to_frame(spark, LocalPartitions([table]), _SCHEMA)

    def best(self, count: int) -> list[dict[str, Any]]:
        """The first rows of `sets`, without Spark."""
        return _table(self._found, self._encoder)[:count].to_pylist()

    def _transform(self, dataset: Frame) -> Any:
        encoder, matcher = self._encoder, Matcher(self._found)
        words = _table(self._found, encoder)["words"].combine_chunks()

        def match(column: pa.Array) -> pa.StructArray:
            indptr, ids, _ = matcher.count(encoder(column), once_per_document=True)
            held = pa.ListArray.from_arrays(indptr.astype(np.int32), words.take(ids))
            return pa.StructArray.from_arrays([held], fields=list(_MATCHES))

        outputs = {"output": self._value("outputCol")}
        return add_columns(dataset, self._text_column(dataset), match, _MATCHES, outputs)

    @classmethod
    def _kind(cls) -> str:
        return "word set model"

    def _to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        tokeniser, arrays = self._encoder.to_saved()
        return {"tokeniser": tokeniser}, arrays | self._found.to_saved()

    @classmethod
    def _from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> WordSetModel:
        return cls(Encoder.from_saved(meta["tokeniser"], arrays), WordSets.from_saved(arrays))


class WordSetMiner(Estimator[WordSetModel], HasText, HasMining, _HasOutputCol):
    """Finds the sets of words that share sentences far more often than by chance."""

    def check(self) -> None:
        """Raise now what `fit` would raise about the Params."""
        self._text_settings()
        self._mining_settings()

    @in_any_language
    def _fit(self, dataset: Frame) -> WordSetModel:
        text, mining = self._text_settings(), self._mining_settings()
        corpus = self._corpus(dataset, text)
        try:
            found = mine(corpus.blocks, len(corpus.vocabulary), mining)
            found = in_reading_order(found, corpus.blocks)
        finally:
            corpus.release()
        as_pandas = isinstance(dataset, pd.DataFrame)
        return self._copyValues(WordSetModel(corpus.encoder, found, as_pandas))

    @in_any_language
    def frequentSets(self, dataset: Frame) -> Any:
        """Every frequent set with its plain sentence count, in the kind of DataFrame given.

        Repeated sentences and rare words stay, unless their Params are set.
        """
        text = self._text_settings(dropRepeated=False, minDF=1.0, vocabSize=2**31 - 1)
        mining = self._mining_settings()
        corpus = self._corpus(dataset, text)
        try:
            found = frequent_sets(corpus.blocks, len(corpus.vocabulary), mining)
            tables = found.map(partial(_table, encoder=corpus.encoder))
            if isinstance(dataset, DataFrame):
                return to_frame(dataset.sparkSession, tables, _SCHEMA)
            return pa.concat_tables([_SCHEMA.empty_table(), *tables.collect()]).to_pandas()
        finally:
            corpus.release()


def _table(sets: WordSets, encoder: Encoder) -> pa.Table:
    words = encoder.vocabulary.words.take(sets.words[sets.words >= 0]).cast(pa.string())
    lists = pa.ListArray.from_arrays(offsets_of(sets.sizes).astype(np.int32), words)
    return pa.table([lists, sets.counts, sets.pkl], schema=_SCHEMA)
