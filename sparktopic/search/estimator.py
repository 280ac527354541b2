"""Building a search index, as a `pyspark.ml` estimator."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd
from pyspark.ml import Estimator

from sparktopic import progress, storage
from sparktopic.filesystems import PathLike
from sparktopic.frames import Frame, column_names, find_column, map_rows
from sparktopic.mining.estimator import HasMining
from sparktopic.params import Setting
from sparktopic.readers.names import TITLE_NAMES
from sparktopic.search.building import build_index
from sparktopic.search.collection import checked_rows, tokenised_shards
from sparktopic.search.index import Index
from sparktopic.search.model import HasHits, SearchIndexModel
from sparktopic.search.rankers import ranker_named
from sparktopic.search.settings import IndexSettings
from sparktopic.text.corpus import Corpus
from sparktopic.text.params import HasText, in_any_language
from sparktopic.text.tokeniser import Tokeniser

_DEFAULT = IndexSettings()


class SearchIndex(Estimator[SearchIndexModel], HasText, HasMining, HasHits):
    """Indexes documents, and fits the topic models that rank them.

    The limits on the vocabulary apply to those models only: every word can be found.
    """

    idCol = Setting(str, "id", "the column of the documents' ids")
    titleCol = Setting(str, None, "the column of titles; '' for none")
    k = Setting(int, None, "the number of topics in the largest models, a whole number")
    numModels = Setting(
        int, None, "the number of topic models to average (0 for BM25 alone), a whole number"
    )
    paperRankers = Setting(
        bool, _DEFAULT.paper_rankers, "whether to fit the models of the rankers plsa, satm and bowp"
    )
    shardSize = Setting(float, _DEFAULT.shard_bytes / 1e6, "the megabytes of text in a shard")
    seed = Setting(int, _DEFAULT.seed, "the random seed, a whole number")

    def check(self) -> None:
        """Raise now what `fit` would raise about the Params."""
        self._text_settings()
        self._mining_settings()
        self._index_settings()
        ranker_named(self._value("ranker"))

    @in_any_language
    def build(self, dataset: Frame, path: PathLike, overwrite: bool = False) -> SearchIndexModel:
        """`fit` and `save` in one, shard by shard, so the index need not fit the driver's disk."""
        storage.check_writable(path, overwrite)
        with self._building(dataset) as index:
            self._copyValues(SearchIndexModel(index)).save(path, overwrite)
        return SearchIndexModel.load(path)

    @classmethod
    def load(cls, path: PathLike) -> Any:
        """What was saved at `path`: a built index, as a `SearchIndexModel`, or an estimator."""
        if storage.saved_kind(path) == cls._kind():
            return super().load(path)
        return SearchIndexModel.load(path)

    @in_any_language
    def _fit(self, dataset: Frame) -> SearchIndexModel:
        with self._building(dataset) as index:
            return self._copyValues(SearchIndexModel(index.on_disk()))

    @contextmanager
    def _building(self, dataset: Frame) -> Iterator[Index]:
        self.check()
        # Rare words help topics to rank, and vocabSize still bounds the models.
        text, settings = self._text_settings(minDF=1), self._index_settings()
        if settings.models == 0:
            text = replace(text, drop_repeated=False)
        limit = self._value("localLimit")
        tokeniser = Tokeniser.from_settings(text)
        dataset, names = self._columns(dataset)
        progress.report("Tokenising")
        tables = map_rows(dataset, names, checked_rows, self._value("partitions")).cache()
        try:
            parts = tokenised_shards(tables, tokeniser, settings.shard_bytes).cache()
            corpus = Corpus.build(parts, tokeniser, text, limit)
        finally:
            tables.release()
        try:
            yield build_index(corpus, settings, self._mining_settings(), limit)
        finally:
            corpus.release()

    def _columns(self, dataset: Frame) -> tuple[Frame, dict[str, str]]:
        """A pandas DataFrame with no id column is known by its index."""
        present = [name.lower() for name in column_names(dataset)]
        if isinstance(dataset, pd.DataFrame) and not self.isSet("idCol") and "id" not in present:
            dataset = dataset.assign(id=dataset.index.to_flat_index().map(str))
        names = {
            "id": find_column(dataset, self._value("idCol"), "idCol"),
            "text": self._text_column(dataset),
        }
        usual = next((name for name in TITLE_NAMES if name in present), "")
        if title := self._value("titleCol") if self.isSet("titleCol") else usual:
            names["title"] = find_column(dataset, title, "titleCol (--title-column)")
        return dataset, names

    def _index_settings(self) -> IndexSettings:
        return IndexSettings(
            k=self._value("k"),
            models=self._value("numModels"),
            paper_rankers=self._value("paperRankers"),
            shard_bytes=self._value("shardSize") * 1e6,
            seed=self._value("seed"),
        )
