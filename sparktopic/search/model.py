"""A search index as a `pyspark.ml` model."""

from __future__ import annotations

from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
from pyspark.ml import Model

from sparktopic.errors import InputError
from sparktopic.frames import Frame, add_columns
from sparktopic.params import FittedStage, Setting, Stage
from sparktopic.search.index import KIND, Index, RemoteShards
from sparktopic.search.rankers import DEFAULT
from sparktopic.search.searcher import HIT, Searcher
from sparktopic.text.params import HasInputCol

_HITS = pa.struct({"output": pa.list_(HIT)})
# `transform` sends the whole index to each executor.
_MOST_BYTES = 1 << 30


class HasHits(Stage):
    outputCol = Setting(str, "hits", "the output column of each query's hits")
    ranker = Setting(str, DEFAULT, "the name of the ranker that `transform` uses")
    top = Setting(int, 10, "the most hits that `transform` gives a query, a whole number")


class SearchIndexModel(Model, FittedStage, HasInputCol, HasHits):  # type: ignore[type-arg]
    """A built index. `transform` takes queries, and adds each one's hits, best first."""

    _FITTED, _KIND, _MAPPED = Index, KIND, True

    def __init__(self, fitted: Index) -> None:
        super().__init__()
        self.fitted = fitted
        self._searcher: Searcher | None = None

    @property
    def searcher(self) -> Searcher:
        if self._searcher is None:
            self._searcher = Searcher(self.fitted)
        return self._searcher

    def search(self, query: str | list[str], *args: Any, **options: Any) -> pd.DataFrame:
        """See `Searcher.search`."""
        return self.searcher.search(query, *args, **options)

    def like(self, *args: Any, **options: Any) -> pd.DataFrame:
        """See `Searcher.like`."""
        return self.searcher.like(*args, **options)

    def run(self, queries: Any, *args: Any, **options: Any) -> pd.DataFrame:
        """See `Searcher.run`."""
        return self.searcher.run(queries, *args, **options)

    def _transform(self, dataset: Frame) -> Any:
        index, ranker, top = self.fitted, self._value("ranker"), self._value("top")
        if not isinstance(dataset, pd.DataFrame) and index.n_bytes > _MOST_BYTES:
            raise InputError(
                f"transform sends the index to every executor, and this one has "
                f"{index.n_bytes / 1e9:.1f} GB. Use Searcher(path, spark).run(queries), which "
                "spreads its shards over them."
            )
        searcher = Searcher(index.on_disk() if isinstance(index.shards, RemoteShards) else index)
        searcher.checked(ranker, top)
        function = partial(_hits, searcher, ranker, top)
        outputs = {"output": self._value("outputCol")}
        return add_columns(dataset, self._text_column(dataset), function, _HITS, outputs)


def _hits(searcher: Searcher, ranker: str, top: int, texts: pa.Array) -> pa.StructArray:
    return pa.StructArray.from_arrays([searcher.hit_lists(texts, ranker, top)], fields=list(_HITS))
