"""Answering queries. A local index needs neither Spark nor Java."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.partitions import local_cores
from sparktopic.search import columns
from sparktopic.search.index import Index, RemoteShards
from sparktopic.search.passes import Passes
from sparktopic.search.queries import Queries, Terms, ids_and_texts, parse, words_of
from sparktopic.search.rankers import DEFAULT, RANKERS, Ranker, ranker_named
from sparktopic.search.run_files import write_run
from sparktopic.search.terms import Words
from sparktopic.text.encoder import as_column

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

HIT = pa.struct({"id": pa.string(), "score": pa.float64(), "title": pa.string()})
# Hits that are held at a time, and the most queries in one pass.
_BATCH_HITS, _BATCH_QUERIES = 2_000_000, 2_000
# A document stands for a query of its most telling words.
_LIKE_TERMS = 50


class Searcher:
    """Searches a saved index, in this process or, given `spark`, on the executors.

    An index on a remote file system is always searched on Spark.
    """

    def __init__(self, index: PathLike | Index, spark: SparkSession | None = None) -> None:
        self.index = index if isinstance(index, Index) else Index.load(index)
        self._distributed = None
        if spark is not None or isinstance(self.index.shards, RemoteShards):
            from sparktopic.search.executors import distributed

            self._distributed = distributed(self.index, spark)
        self._passes = Passes(self.index, self._distributed)

    @classmethod
    def load(cls, path: PathLike, spark: SparkSession | None = None) -> Searcher:
        return cls(path, spark)

    def __len__(self) -> int:
        return self.index.documents

    def close(self) -> None:
        """Free the executors' copies of the shards."""
        if self._distributed is not None:
            self._distributed.release()

    @property
    def rankers(self) -> list[str]:
        """The names of the rankers that this index can run."""
        return [name for name in RANKERS if self._can_run(self._ranker(name))]

    def search(
        self, query: str | list[str], ranker: str | Ranker = DEFAULT, top: int = 10
    ) -> pd.DataFrame:
        """The best documents for a text or a list of tokens. There are none if no word is known.

        The columns are `rank`, `id`, `score`, `title`, `snippet`, and the query's `words` and
        `word_sets` that the document holds.
        """
        chosen = self.checked(ranker, top)
        words = self._words(as_column([query]))
        spellings = dict(zip(words.keys.tolist(), words.spellings.to_pylist(), strict=True))
        return self._explained(parse(self.index, words, True), spellings, chosen, top)

    def unknown_words(self, query: str | list[str]) -> list[str]:
        """The query's words that no document has, and that a search so ignores."""
        words = self._words(as_column([query]))
        unknown = (self._passes.frequencies(words.keys) == 0) & ~words.minor
        return words.spellings.filter(unknown).to_pylist()

    def like(
        self,
        id: Any = None,
        text: str | list[str] | None = None,
        ranker: str | Ranker = DEFAULT,
        top: int = 10,
    ) -> pd.DataFrame:
        """As `search`, the documents most like a `text`, or the others most like the one `id`."""
        chosen = self.checked(ranker, top)
        if (id is None) == (text is None):
            raise InputError("Give either the id of an indexed document or a text, and not both.")
        number = None
        if text is not None:
            words = self._words(as_column([text]))
            tokens = words.block.tokens[~words.minor[words.block.tokens]]
            keys, spellings = words.keys[tokens], words.spellings.take(tokens).to_pylist()
        elif (number := self._passes.number_of(str(id).strip())) is not None:
            (row,) = self._passes.rows(np.array([number]), columns.spelt_texts).to_pylist()
            keys, spellings = np.array(row["keys"], np.uint64), row["spellings"]
        else:
            raise InputError(f"No indexed document has the id {id!r:.80}. Results show the ids.")
        terms = self._passes.telling(Terms.of([(keys, np.ones(len(keys)))]), _LIKE_TERMS)
        named = dict(zip(keys.tolist(), spellings, strict=True))
        return self._explained(Queries(terms, Terms.none(1)), named, chosen, top, number)

    def run(self, queries: Any, ranker: str | Ranker = DEFAULT, top: int = 1000) -> pd.DataFrame:
        """`query`, `id`, `rank` and `score` of each query's hits.

        `queries` is a DataFrame of `id` and `text`, a dict of texts by id, or a list of texts,
        which are numbered from 1.
        """
        return pa.concat_tables(self._batches(queries, ranker, top)).to_pandas()

    def write_run(
        self,
        queries: Any,
        target: PathLike,
        ranker: str = DEFAULT,
        top: int = 1000,
        overwrite: bool = False,
    ) -> dict[str, int]:
        """Write `run` as a TREC file, batch by batch. Counts the queries `answered`, and `hits`."""
        counts = {"answered": 0, "hits": 0}

        def counted(table: pa.Table) -> pa.Table:
            counts["answered"] += int((table["rank"].to_numpy() == 1).sum())
            counts["hits"] += len(table)
            return table

        hits = map(counted, self._batches(queries, ranker, top))
        write_run(hits, target, ranker.lower(), overwrite)
        return counts

    def hit_lists(self, texts: pa.Array, ranker: str | Ranker, top: int) -> pa.ListArray:
        """A list of `HIT`s for each text. It takes one thread, as a Spark task should."""
        lengths, hits = [np.zeros(1, np.int64)], [pa.array([], HIT)]
        for _, found, table in self._answers(texts, self.checked(ranker, top), top, columns.titled):
            lengths.append(found.sum(axis=1))
            fields = [table[field.name].combine_chunks().cast(field.type) for field in HIT]
            hits.append(pa.StructArray.from_arrays(fields, fields=list(HIT)))
        offsets = np.concatenate(lengths).cumsum().astype(np.int32)
        return pa.ListArray.from_arrays(offsets, pa.concat_arrays(hits))

    def checked(self, ranker: str | Ranker, top: int) -> Ranker:
        """The ranker, if this index can run it and `top` is a number of hits."""
        chosen = self._ranker(ranker)
        if not isinstance(top, Integral) or top < 1:
            raise InputError(f"top (--top) is {top!r}, but it is a number of hits. Give 1 or more.")
        if not self._can_run(chosen):
            wanted = "paperRankers (--paper-rankers)"
            raise InputError(
                "The index was built without the model of this ranker. Build it again with "
                f"{wanted if self.index.models else 'numModels (--models) above 0'}, or choose "
                f"{', '.join(self.rankers)}."
            )
        return chosen

    def _ranker(self, name: str | Ranker) -> Ranker:
        chosen = ranker_named(name)
        return RANKERS["bm25"] if chosen is RANKERS[DEFAULT] and not self.index.models else chosen

    def _can_run(self, ranker: Ranker) -> bool:
        """An index with no model has no word sets either."""
        models = self.index.models
        return ranker.model in (None, *models) and bool(models or not ranker.set_weight)

    def _words(self, texts: pa.Array) -> Words:
        return self._passes.respelt(words_of(self.index, texts))

    def _batches(self, queries: Any, ranker: str | Ranker, top: int) -> Iterator[pa.Table]:
        ids, texts = ids_and_texts(queries)
        chosen = self.checked(ranker, top)
        for start, found, hits in self._answers(texts, chosen, top, columns.ids, local_cores()):
            query, rank = np.nonzero(found)
            arrays = [ids.take(start + query), hits["id"], rank + 1, hits["score"]]
            yield pa.table(arrays, ["query", "id", "rank", "score"])

    def _answers(
        self, texts: pa.Array, ranker: Ranker, top: int, fetch: columns.Fetch, threads: int = 1
    ) -> Iterator[tuple[int, np.ndarray, pa.Table]]:
        """For each batch: its first query, which ranks have a hit, and those hits."""
        step = max(1, min(_BATCH_QUERIES, _BATCH_HITS // min(top, len(self))))
        for start in range(0, len(texts), step):
            progress.report("Searching", start, len(texts))
            words = self._words(texts[start : start + step])
            queries = parse(self.index, words, bool(ranker.set_weight))
            numbers, scores = self._passes.best(queries, ranker, top, threads)
            found = scores > -np.inf
            hits = self._passes.rows(numbers[found], fetch)
            yield start, found, hits.append_column("score", [scores[found].astype(np.float64)])

    def _explained(
        self,
        query: Queries,
        spellings: Mapping[int, str],
        ranker: Ranker,
        top: int,
        without: int | None = None,
    ) -> pd.DataFrame:
        (numbers,), (scores,) = self._passes.best(query, ranker, top + (without is not None))
        kept = np.flatnonzero((scores > -np.inf) & (numbers != without))[:top]
        keys = list(dict.fromkeys(query.words.keys.tolist()))
        sets = {
            key: [spellings[word] for word in self.index.word_keys[ids[ids >= 0]].tolist()]
            for key in query.sets.keys.tolist()
            for ids in [self.index.sets.words[key]]
        }
        wanted = np.array([*keys, *sets], np.uint64)
        hits = self._passes.rows(numbers[kept], partial(columns.described, keys=wanted)).to_pydict()
        held = hits.pop("held")
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(kept) + 1),
                "id": hits.pop("id"),
                "score": scores[kept].astype(np.float64),
                **hits,
                "words": [[spellings[key] for key in row if key not in sets] for row in held],
                "word_sets": [[sets[key] for key in row if key in sets] for row in held],
            }
        )
