"""What the commands that add columns to a corpus share."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from sparktopic import progress
from sparktopic.cli.display import Result
from sparktopic.cli.options import CorpusOptions, SparkOptions

Prefix = Annotated[
    str, typer.Option(help="Goes before the added columns' names, if the input has those.")
]


def write_transformed(
    make_stage: Callable[[], Any],
    source: CorpusOptions,
    cluster: SparkOptions,
    out: str,
    overwrite: bool,
) -> Result:
    """Write the corpus with the columns of a stage, made once Spark can reach its files."""
    from sparktopic.readers import restore_columns
    from sparktopic.tables import check_table, write_table

    spark = cluster.start()
    check_table(spark, out, overwrite)
    stage = make_stage()
    documents = source.read(spark, cluster.seed)
    if cluster.partitions:
        documents = documents.repartition(cluster.partitions)
    progress.report("Applying the model")
    count = write_table(restore_columns(stage.transform(documents)), out, overwrite)
    return Result({"documents": count, "out": out}, [f"Wrote {count:,} documents to {out}."])


def prefixed(stage: Any, prefix: str, outputs: list[str]) -> Any:
    """The stage, with `prefix` before the names of its `outputs`."""
    return stage.setParams(**{f"{name}Col": prefix + name for name in outputs})
