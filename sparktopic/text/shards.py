"""Dealing rows out to shards, ahead of a shuffle."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sparktopic.text.blocks import offsets_of

_ROWS_PER_SHARD = 10_000_000


def count_shards(rows: int, cores: int) -> int:
    """Enough shards to use every core, and to keep each one's rows in memory."""
    return max(cores, -(-rows // _ROWS_PER_SHARD))


def by_shard(table: pa.Table, hashes: np.ndarray, shards: int) -> Iterator[tuple[int, pa.Table]]:
    """Each shard that has rows, with a copy of them (a pickled slice would hold all rows)."""
    for shard, rows in by_key((hashes % np.uint64(shards)).astype(np.int32), shards):
        yield shard, table.take(rows)


def by_key(keys: np.ndarray, count: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each key in `range(count)` that occurs in `keys`, with the indices at which it does."""
    # NumPy sorts integers of up to 16 bits in linear time.
    order = np.argsort(keys.astype(np.min_scalar_type(count)), kind="stable")
    offsets = offsets_of(np.bincount(keys, minlength=count))
    for key in np.flatnonzero(np.diff(offsets)).tolist():
        yield key, order[offsets[key] : offsets[key + 1]]
