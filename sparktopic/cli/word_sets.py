"""The `mine` command."""

from typing import Annotated

import typer

from sparktopic import progress
from sparktopic.cli.display import Result, table
from sparktopic.cli.options import (
    CorpusOptions,
    MiningOptions,
    OutTable,
    Overwrite,
    SparkOptions,
    TextOptions,
)
from sparktopic.cli.transforming import check_out

_SHOWN = 10


def mine(
    source: CorpusOptions,
    out: OutTable,
    mining: MiningOptions,
    text: TextOptions,
    cluster: SparkOptions,
    every: Annotated[
        bool, typer.Option("--all", help="Every frequent set, with its plain sentence count.")
    ] = False,
    overwrite: Overwrite = False,
) -> Result:
    """Find the sets of words that share sentences far more often than by chance."""
    import pandas as pd
    import pyarrow as pa

    from sparktopic.mining.estimator import WordSetMiner
    from sparktopic.mining.miner import SET_LIMIT
    from sparktopic.tables import write_table

    miner = WordSetMiner(**text.params(cluster), **mining.params())
    miner.check()
    check_out(cluster, out, overwrite, source.corpus)
    # Spark streams the sets to the table, where pandas would hold them all as Python objects.
    is_many = every and (mining.max_sets or 0) > SET_LIMIT
    documents = source.load(cluster, out, local_limit=0 if is_many else text.local_limit)
    if every:
        sets, shown = miner.frequentSets(documents), []
    else:
        model = miner.fit(documents)
        sets = model.sets
        best = model.best(_SHOWN)
        rows = [(" ".join(row["words"]), row["count"], f"{row['pkl']:.4f}") for row in best]
        shown = [table(["words", "sentences", "PKL"], rows)] if rows else []
    if isinstance(sets, pd.DataFrame) and sets.empty:  # pandas has forgotten the words' type.
        sets = sets.astype({"words": pd.ArrowDtype(pa.list_(pa.string()))})
    progress.report("Writing")
    count = write_table(sets, out, overwrite)
    return Result(
        {"word_sets": count, "out": out}, [*shown, f"Wrote {count:,} word sets to {out}."]
    )
