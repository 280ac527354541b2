"""The corpora, and the token counts that every tool trains on."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from peers.text import Text

from sparktopic.text.blocks import offsets_of
from sparktopic.text.corpus import Corpus
from sparktopic.text.encoder import Encoder
from sparktopic.text.settings import TextSettings
from sparktopic.topics.counts import Counts, count_features

_SEED = 7
_HELD_OUT = 0.1


@dataclass(frozen=True)
class Source:
    """A corpus's place in the data folder, and the size of the models fitted to it."""

    path: str
    k: int
    max_vocab: int = TextSettings().max_vocab


SOURCES = {
    "20newsgroups": Source("20newsgroups.parquet", 20, 20_000),
    "reuters": Source("reuters21578.parquet", 20),
    "enwiki": Source("enwiki", 64),
}


@dataclass(frozen=True)
class Task:
    """What a tool is given: documents in random order, none of them empty."""

    counts: Counts
    n_words: int
    k: int
    seed: int = 0

    @classmethod
    def of(cls, given: "Task | Text") -> tuple["Task", dict[str, list[str]]]:
        """The task and, if it is made from text now, its words for `Clock.start`."""
        if isinstance(given, Task):
            return given, {}
        matrix, words = given.counted()
        matrix = matrix[matrix.getnnz(axis=1) > 0]
        counts = Counts(matrix.indptr, matrix.indices, matrix.data, np.empty(matrix.shape[0]))
        return cls(counts, len(words), given.k, given.seed), {"words": words}

    def rows(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each document's word ids and their whole counts."""
        cuts = self.counts.indptr[1:-1]
        values = self.counts.values.astype(np.int32)
        return list(zip(np.split(self.counts.ids, cuts), np.split(values, cuts), strict=True))


@dataclass(frozen=True)
class Split:
    """A corpus counted by our tokeniser. `labels` belong to the training documents."""

    task: Task
    held_out: Counts
    labels: pd.Series | None
    encoder: Encoder
    n_blocks: int

    def describe(self) -> dict[str, int]:
        return {
            "k": self.task.k,
            "vocabulary": self.task.n_words,
            "training_documents": len(self.task.counts),
            "training_tokens": int(self.task.counts.values.sum(dtype=np.float64)),
            "held_out_documents": len(self.held_out),
        }


def add_size_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--documents", type=int, help="use only this many, to try the script out")


def read(path: Path, documents: int | None = None) -> pd.DataFrame:
    """The rows in a fixed random order: online learners suffer on rows sorted by label."""
    return pd.read_parquet(path).sample(frac=1, random_state=_SEED, ignore_index=True)[:documents]


def split(data: Path, name: str, documents: int | None = None) -> Split:
    """Hold out a tenth; from the test rows if there are any, as defaults were tuned on the rest."""
    source = SOURCES[name]
    frame = read(data / source.path, documents)
    # One partition keeps the rows in order.
    corpus = Corpus.from_texts(frame["text"], TextSettings(max_vocab=source.max_vocab), 1)
    n_words = len(corpus.vocabulary)
    blocks = [count_features(block, n_words) for block in corpus.blocks.collect()]
    counts = _joined(blocks)

    candidates = frame.index[frame["split"] == "test"] if "split" in frame else frame.index
    chosen = np.random.default_rng(_SEED).choice(candidates, round(_HELD_OUT * len(frame)), False)
    held_out = frame.index.isin(chosen)
    training = ~held_out & (np.diff(counts.indptr) > 0)
    labels = frame["label"][training] if "label" in frame else None
    task = Task(counts.take(training), n_words, source.k)
    return Split(task, counts.take(held_out), labels, corpus.encoder, len(blocks))


def _joined(blocks: list[Counts]) -> Counts:
    indptr = offsets_of(np.concatenate([np.diff(block.indptr) for block in blocks]))
    ids, values, keys = (
        np.concatenate([getattr(block, name) for block in blocks])
        for name in ("ids", "values", "keys")
    )
    return Counts(indptr, ids, values, keys)
