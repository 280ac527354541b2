"""Putting the words of sets in the order in which people write them: "new york", not "york new"."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.mining.sets import WordSets
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block
from sparktopic.text.strings import integers


def in_reading_order(sets: WordSets, blocks: Partitions[Block]) -> WordSets:
    """The same sets. A word moves forward for each other that it leads more than it follows."""
    words = sets.words.astype(np.int64)
    pairs = words[:, :, None] << 32 | words[:, None, :]
    wanted = pa.array(pairs[pairs >= 0]).unique()

    def add_up(items: Iterator[Block]) -> np.ndarray:
        counts = np.zeros(len(wanted) + 1, np.int64)
        for block in items:
            neighbours = block.tokens[:-1].astype(np.int64) << 32 | block.tokens[1:]
            neighbours[block.sentence_offsets[1:-1] - 1] = -1
            found = integers(pc.index_in(neighbours, wanted), len(wanted))
            counts += np.bincount(found, minlength=len(counts))
        counts[-1] = 0
        return counts

    leads = blocks.sum(add_up)[integers(pc.index_in(pairs.ravel(), wanted))].reshape(pairs.shape)
    ranks = np.sign(leads.transpose(0, 2, 1) - leads).sum(axis=2)
    order = np.argsort(np.where(words < 0, words.shape[1], ranks), axis=1, kind="stable")
    return replace(sets, words=np.take_along_axis(sets.words, order, axis=1))
