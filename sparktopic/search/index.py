"""A built index: its shards, and the part of bounded size that every query needs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from sparktopic import filesystems, storage
from sparktopic.errors import InputError
from sparktopic.filesystems import LocalPlace, PathLike, Place
from sparktopic.mining.matching import Matcher
from sparktopic.mining.sets import WordSets
from sparktopic.search.shard import Shard
from sparktopic.search.terms import positions
from sparktopic.spool import spooled
from sparktopic.text.tokeniser import Tokeniser

KIND = "search index"
_SHARD, _MODEL = "shard-", "phi-"


@dataclass(frozen=True)
class RemoteShards:
    """Shards on a Hadoop file system. Executors read them; iterating fetches one at a time."""

    places: list[Place]

    def __iter__(self) -> Iterator[Shard]:
        for place in self.places:
            with filesystems.explained(f"read {place}"), place.reading() as path:
                content = path.read_bytes()
            yield Shard(content)


@dataclass(frozen=True, eq=False)
class Index:
    """`models` has φ for each model in `factors`. Its rows are `word_keys`, then `sets`.

    from_tokens : whether the documents were the user's own tokens, which queries must match
    """

    tokeniser: Tokeniser
    from_tokens: bool
    documents: int
    word_keys: np.ndarray
    sets: WordSets
    models: Mapping[str, np.ndarray]
    shards: Iterable[Shard]

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.sets)

    @cached_property
    def _by_key(self) -> tuple[np.ndarray, np.ndarray]:
        keys = np.concatenate([self.word_keys, np.arange(len(self.sets), dtype=np.uint64)])
        order = np.argsort(keys)
        return keys[order], np.append(order, -1)

    def features(self, keys: np.ndarray) -> np.ndarray:
        """int64: each key's row of φ, or -1 for a word that the models do not know."""
        known, rows = self._by_key
        return rows[positions(known, keys)]

    def phi(self, model: str, keys: np.ndarray) -> np.ndarray:
        """Each key's row of a model's φ. An unknown word has zeros, and so a lift of 1."""
        rows = self.features(keys)
        return np.where((rows >= 0)[:, None], self.models[model][rows], 0)

    @property
    def n_bytes(self) -> int:
        """The size of the shards."""
        if isinstance(self.shards, RemoteShards):
            return sum(place.size() for place in self.shards.places)
        return sum(shard.buffer.size for shard in self.shards)

    def on_disk(self) -> Index:
        """The same index with its shards read one by one into a memory-mapped temporary file."""
        ends = [0]

        def contents() -> Iterator[np.ndarray]:
            for shard in self.shards:
                ends.append(ends[-1] + shard.buffer.size)
                yield np.frombuffer(shard.buffer, np.uint8)

        whole = spooled(contents(), np.uint8)
        return replace(self, shards=list(map(Shard, np.split(whole, ends[1:-1]))))

    @classmethod
    def load(cls, path: PathLike) -> Index:
        """Read a saved `SearchIndexModel`. A local one is memory-mapped, and needs no pyspark."""
        return cls.from_saved(*storage.load(path, KIND, mapped=True))

    def to_saved(self) -> tuple[dict[str, Any], Iterator[tuple[str, Any]]]:
        """The JSON and, one at a time, the arrays that `from_saved` reads."""
        meta = {
            "tokeniser": asdict(self.tokeniser),
            "from_tokens": self.from_tokens,
            "documents": self.documents,
        }
        arrays = {"word_keys": self.word_keys, **self.sets.to_saved()}
        arrays |= {_MODEL + name: phi for name, phi in self.models.items()}
        shards = ((f"{_SHARD}{shard.first:010}", shard.buffer) for shard in self.shards)
        return meta, chain(arrays.items(), shards)

    @classmethod
    def from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> Index:
        places = [arrays[name] for name in sorted(arrays) if name.startswith(_SHARD)]
        is_local = isinstance(places[0], LocalPlace)
        return cls(
            Tokeniser(**meta["tokeniser"]),
            meta["from_tokens"],
            meta["documents"],
            arrays["word_keys"],
            WordSets.from_saved(arrays),
            {name.removeprefix(_MODEL): arrays[name] for name in arrays if name.startswith(_MODEL)},
            list(map(_mapped, places)) if is_local else RemoteShards(places),
        )


def _mapped(place: LocalPlace) -> Shard:
    """The mapping outlives the open file, so many shards use up no file descriptors."""
    with filesystems.explained(f"read {place}"), pa.memory_map(str(place)) as file:
        try:
            return Shard(file.read_buffer())
        except (pa.ArrowException, StopIteration):
            raise InputError(f"{place} is damaged. Copy or build the index again.") from None
