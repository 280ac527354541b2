"""Dealing the rows of Arrow tables out to shards by a hash, ahead of a shuffle."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

_ROWS_PER_SHARD = 10_000_000


def count_shards(rows: int, cores: int) -> int:
    """Enough shards to use every core, and to keep each one's rows in memory."""
    return max(cores, -(-rows // _ROWS_PER_SHARD))


def by_shard(table: pa.Table, hashes: np.ndarray, shards: int) -> Iterator[tuple[int, pa.Table]]:
    """Each shard that has rows, with a copy of them (a pickled slice would hold all rows)."""
    shard_of = (hashes % np.uint64(shards)).astype(np.min_scalar_type(shards))
    order = np.argsort(shard_of, kind="stable")
    for shard, rows in enumerate(np.split(order, np.cumsum(np.bincount(shard_of)))):
        if len(rows):
            yield shard, table.take(rows)
