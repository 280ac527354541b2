"""Spaces as word2vec's text and binary files, and as gensim's `KeyedVectors`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.embeddings.cosines import widened
from sparktopic.embeddings.groups import TopicGroup
from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.errors import InputError

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2"}
_ROWS_PER_WRITE = 4096


@dataclass(frozen=True)
class WordVectors:
    """One space, commonest word first. vectors : float16 (n_words, dimensions)."""

    words: list[str]
    counts: np.ndarray
    vectors: np.ndarray

    @classmethod
    def of_global(cls, spaces: FittedSpaces) -> WordVectors:
        return cls(spaces.vocabulary, spaces.counts, spaces.vectors)

    @classmethod
    def of_topic(cls, spaces: FittedSpaces, group: TopicGroup, topic: int) -> WordVectors:
        """Only the words that the topic trained."""
        if not 0 <= topic < group.k:
            raise InputError(
                f"There is no topic {topic}. Set topic (--topic) from 0 to {group.k - 1}, or all."
            )
        space = group[topic]
        if not len(space.words):
            raise InputError(
                f"Topic {topic} has no space: {group.notes[topic]}. Leave out topic (--topic) for "
                "the global space, on which it falls back."
            )
        order = np.argsort(-space.counts, kind="stable")
        words = spaces.words.take(space.words[order]).to_pylist()
        return cls(words, space.counts[order], space.vectors[order])

    def keyed_vectors(self) -> Any:
        from gensim.models import KeyedVectors

        made = KeyedVectors(self.vectors.shape[1])
        made.add_vectors(self.words, self.vectors.astype(np.float32))
        made.expandos["count"] = np.rint(self.counts).astype(np.int64)
        return made

    def write(self, path: Path, binary: bool, suffix: str = "") -> None:
        """Compressed if `suffix` says so, since that is what readers go by."""
        keys = _keys(self.words)
        encode = _binary_rows if binary else _text_rows
        with pa.output_stream(path, _COMPRESSIONS.get(suffix.lower())) as file:
            file.write(b"%d %d\n" % self.vectors.shape)
            for start in range(0, len(keys), _ROWS_PER_WRITE):
                rows = slice(start, start + _ROWS_PER_WRITE)
                values = encode(self.vectors[rows])
                file.write(b"".join(map(b"%b %b\n".__mod__, zip(keys[rows], values, strict=True))))


def _keys(words: list[str]) -> list[bytes]:
    """White space ends a word in these files, so a user's token gets `_`, and stays distinct."""
    taken, keys = set(words), []
    for word in words:
        key = re.sub(r"\s", "_", word)
        while key != word and key in taken:
            key += "_"
        taken.add(key)
        keys.append(key.encode())
    return keys


def _binary_rows(vectors: np.ndarray) -> list[bytes]:
    return [row.tobytes() for row in widened(vectors).astype("<f4", copy=False)]


@cache
def _digits() -> pa.Array:
    """For the bits of each float16, the shortest digits that read back as the same float32."""
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    return pa.array(halves.astype(np.float32)).cast(pa.string())


def _text_rows(vectors: np.ndarray) -> list[bytes]:
    numbers = _digits().take(vectors.view(np.uint16).ravel())
    rows = pa.ListArray.from_arrays(np.arange(len(vectors) + 1) * vectors.shape[1], numbers)
    return pc.binary_join(rows, " ").cast(pa.binary()).to_pylist()
