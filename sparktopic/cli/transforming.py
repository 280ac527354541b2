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


def check_out(cluster: SparkOptions, out: str, overwrite: bool, *paths: str) -> None:
    """Refuse `--out TABLE` before the work, with Spark started if it is wanted."""
    from sparktopic.tables import check_table

    if cluster.is_wanted(out, *paths):
        cluster.start()
    check_table(out, overwrite)


def write_transformed(
    make_stage: Callable[[], Any],
    model: str,
    source: CorpusOptions,
    cluster: SparkOptions,
    out: str,
    overwrite: bool,
) -> Result:
    """Write the corpus with the columns of a stage, made once `model` is within reach."""
    from sparktopic.readers import restore_columns
    from sparktopic.tables import write_table

    check_out(cluster, out, overwrite, model, source.corpus)
    stage = make_stage()
    documents = source.load(cluster, out, model=model)
    if hasattr(type(documents), "repartition"):
        from sparktopic.cluster import spread_in_order

        documents = spread_in_order(documents, cluster.partitions)
    progress.report("Applying the model")
    count = write_table(restore_columns(stage.transform(documents)), out, overwrite)
    return Result({"documents": count, "out": out}, [f"Wrote {count:,} documents to {out}."])


def prefixed(stage: Any, prefix: str, outputs: list[str]) -> Any:
    """The stage, with `prefix` before the names of its `outputs`."""
    return stage.setParams(**{f"{name}Col": prefix + name for name in outputs})
