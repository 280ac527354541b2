"""The `sweep` command."""

from typing import Annotated

import typer

from sparktopic.cli.display import Result, table
from sparktopic.cli.model_options import ModelOptions
from sparktopic.cli.options import CorpusOptions, MiningOptions, SparkOptions, TextOptions
from sparktopic.cli.topics import topic_table


def sweep(
    source: CorpusOptions,
    options: ModelOptions,
    text: TextOptions,
    mining: MiningOptions,
    cluster: SparkOptions,
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Draw the measures: .png, .svg or .pdf.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the plot.")] = False,
) -> Result:
    """Compare numbers of topics, such as --topics 5,10,20, and recommend one."""
    from sparktopic.charts import check_chart
    from sparktopic.topics.sweeping import checked_counts

    estimator = options.estimator(text, mining, cluster)
    if estimator.isSet("k") and isinstance(estimator.getK(), int) and not cluster.settings:
        checked_counts([estimator.getK()])
    documents = source.load(cluster, plot, local_limit=text.local_limit)
    if plot:
        check_chart(plot, overwrite)
    found = estimator.sweep(documents)
    rows = [
        (
            row["k"],
            f"{row['perplexity']:,.1f}",
            *(f"{row[name]:.3f}" for name in ("npmi", "diversity", "quality")),
            row["flagged"],
            "recommended" if row["k"] == found.best else "",
        )
        for row in found.rows
    ]
    headers = ["topics", "perplexity", "npmi", "diversity", "quality", "flagged", ""]
    best = next(each.topics for each in found.candidates if each.k == found.best)
    parts = [topic_table(best), table(headers, rows), found.reason]
    if plot:
        found.plot(plot, overwrite)
        parts.append(f"Drew the measures in {plot}.")
    parts.append(f"Next: sparktopic fit CORPUS --topics {found.best} --out MODEL")
    return Result({"best": found.best, "reason": found.reason, "rows": found.rows}, parts)
