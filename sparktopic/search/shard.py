"""A shard of the index: all that is needed to score its documents, in one Arrow buffer."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sparktopic.search import scoring


class Totals(NamedTuple):
    """Sums over documents: of one each, their words, their distinct words and their word sets."""

    documents: int
    words: int
    distinct: int
    sets: int


class Shard:
    """Documents in the order of their ids. Their numbers in the whole index start at `first`.

    ids, titles, snippets : Arrow strings (n_documents,)
    distinct, set_counts : int64 (n_documents,), its different words, and its matches of word sets
    keys : uint64 (n_keys,), ascending; spellings : Arrow strings; occurrences : int64
    plain_keys, accented_keys : uint64, as `accents.accented` gives them
    postings : for each key, int64 offsets into int32 documents and uint16 counts
    tokens : int32, indices into `keys`, without minor words; token_offsets : int64
    """

    def __init__(self, buffer: pa.Buffer | bytes) -> None:
        self.buffer = pa.py_buffer(buffer)
        batch = pa.ipc.open_stream(self.buffer).read_next_batch()
        columns = {name: batch[name].values for name in batch.schema.names}
        self._arrays = arrays = {
            name: values if pa.types.is_large_string(values.type) else values.to_numpy()
            for name, values in columns.items()
        }
        self.first = int(arrays["first"][0])
        self.ids, self.titles, self.snippets = arrays["id"], arrays["title"], arrays["snippet"]
        self.distinct, self.set_counts = arrays["distinct"], arrays["set_counts"]
        self.keys, self.spellings = arrays["keys"], arrays["spellings"]
        self.occurrences = arrays["occurrences"]
        none = np.empty(0, np.uint64)  # in an index from before accents were paired
        self.plain_keys = arrays.get("plain_keys", none)
        self.accented_keys = arrays.get("accented_keys", none)
        self.postings = (arrays["keys"], arrays["starts"], arrays["rows"], arrays["counts"])
        self.tokens, self.token_offsets = arrays["tokens"], arrays["token_offsets"]

    def __len__(self) -> int:
        return len(self.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return Shard, (self.buffer,)

    @staticmethod
    def pack(arrays: Mapping[str, Any]) -> pa.Buffer:
        """One row, with a list for each array, which is read back without a copy."""
        batch = pa.record_batch(
            [pa.LargeListArray.from_arrays([0, len(each)], each) for each in arrays.values()],
            list(arrays),
        )
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        return sink.getvalue()

    @cached_property
    def lengths(self) -> np.ndarray:
        """float32 (n_documents,): the words of each, apart from minor ones."""
        return np.diff(self.token_offsets).astype(np.float32)

    @cached_property
    def totals(self) -> Totals:
        sums = int(self.distinct.sum()), int(self.set_counts.sum())
        return Totals(len(self), len(self.tokens), *sums)

    def counts(self, keys: np.ndarray) -> np.ndarray:
        """float32 (n_documents, len(keys)): how often each document holds each key."""
        counts = np.zeros((len(self), len(keys)), np.float32)
        scoring.fill_counts(*self.postings, keys, counts)
        return counts

    def lifts(self, model: str, phi: np.ndarray) -> np.ndarray:
        """float32 (n_documents, len(phi)): the lift of the features with these rows of φ."""
        starts, topics, shares = self.theta(model)
        return scoring.lifts(starts, topics, shares, phi)

    def overlaps(self, model: str, topics: np.ndarray) -> np.ndarray:
        """float32 (len(topics), n_documents): each row of weights times √θ."""
        starts, own, shares = self.theta(model)
        return scoring.overlaps(starts, own, shares, topics)

    def theta(self, model: str) -> list[np.ndarray]:
        """A model's θ in CSR form: int64 starts, uint32 topics and float32 shares."""
        return [self._arrays[f"{model}_{name}"] for name in ("starts", "topics", "shares")]

    def own(self, numbers: np.ndarray) -> np.ndarray:
        """The rows of those among the ascending document `numbers` that are in this shard."""
        start, end = numbers.searchsorted([self.first, self.first + len(self)])
        return numbers[start:end] - self.first

    def texts(self, rows: np.ndarray) -> pa.LargeListArray:
        """The `tokens` of each of these documents."""
        return pa.LargeListArray.from_arrays(self.token_offsets, self.tokens).take(rows)
