"""What `Passes.rows` can fetch of a shard's documents."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from sparktopic.search.shard import Shard

Columns = dict[str, pa.Array]
Fetch = Callable[[Shard, np.ndarray], Columns]


def ids(shard: Shard, rows: np.ndarray) -> Columns:
    return {"id": shard.ids.take(rows)}


def titled(shard: Shard, rows: np.ndarray) -> Columns:
    return ids(shard, rows) | {"title": shard.titles.take(rows)}


def described(shard: Shard, rows: np.ndarray, keys: np.ndarray) -> Columns:
    """Also the `snippet`, and which of `keys` are `held`."""
    hit, key = np.nonzero(shard.counts(keys)[rows])
    held = pa.LargeListArray.from_arrays(hit.searchsorted(np.arange(len(rows) + 1)), keys[key])
    return titled(shard, rows) | {"snippet": shard.snippets.take(rows), "held": held}


def texts(shard: Shard, rows: np.ndarray, model: str | None = None) -> Columns:
    """The `keys` of each document's words in their order, and a model's `topics` and `shares`."""
    tokens = shard.texts(rows)
    keys = shard.keys[tokens.values.to_numpy()]
    columns = {"keys": pa.LargeListArray.from_arrays(tokens.offsets, keys)}
    if model:
        starts, *theta = shard.theta(model)
        for name, values in zip(("topics", "shares"), theta, strict=True):
            columns[name] = pa.LargeListArray.from_arrays(starts, values).take(rows)
    return columns


def spelt_texts(shard: Shard, rows: np.ndarray) -> Columns:
    """The `keys`, and their `spellings`."""
    tokens = shard.texts(rows)
    spellings = pa.LargeListArray.from_arrays(tokens.offsets, shard.spellings.take(tokens.values))
    return texts(shard, rows) | {"spellings": spellings}
