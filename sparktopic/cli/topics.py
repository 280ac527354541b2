"""The commands `fit`, `topics` and `transform`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Table

from sparktopic import progress
from sparktopic.cli.display import Result, table
from sparktopic.cli.model_options import ModelOptions
from sparktopic.cli.options import (
    CheckpointFolder,
    CorpusOptions,
    MiningOptions,
    OutTable,
    Overwrite,
    SparkOptions,
    TextOptions,
    start_spark_for,
)
from sparktopic.cli.transforming import Prefix, prefixed, write_transformed

if TYPE_CHECKING:
    from sparktopic.topics.fitted import FittedTopics

_SETS_SHOWN = 3

ModelPath = Annotated[str, typer.Argument(metavar="MODEL", help="A folder that `fit` wrote.")]
OutModel = Annotated[str, typer.Option(metavar="MODEL", help="The folder to save the model in.")]


def fit(
    source: CorpusOptions,
    out: OutModel,
    options: ModelOptions,
    text: TextOptions,
    mining: MiningOptions,
    cluster: SparkOptions,
    overwrite: Overwrite = False,
    checkpoint: CheckpointFolder = None,
) -> Result:
    """Fit a topic model to a corpus, save it, and print its topics."""
    from sparktopic import storage

    estimator = options.estimator(text, mining, cluster).setParams(checkpoint=checkpoint)
    documents = source.load(cluster, out, checkpoint, local_limit=text.local_limit)
    storage.check_writable(out, overwrite)
    return saved(estimator.fit(documents), out, overwrite, source.text_column)


def saved(model: Any, out: str, overwrite: bool, text_columns: list[str] | None) -> Result:
    """Save a model that has just been trained, and describe it."""
    progress.report("Saving")
    model.save(out, overwrite, text_columns)

    fitted, summary = model.fitted, model.summary
    described = fitted.describe()
    data = {
        "documents": summary.documents,
        "empty_documents": summary.empty_documents,
        "vocabulary": fitted.n_words,
        "word_sets": len(fitted.sets),
        "converged": summary.converged,
        "passes": len(summary.objectives),
        "out": out,
        "topics": described,
    }
    ending = "Converged" if summary.converged else "Stopped at --max-iter, before converging,"
    sizes = (
        f"{summary.documents:,} documents ({summary.empty_documents:,} with no known word), "
        f"{fitted.n_words:,} words, {len(fitted.sets):,} word sets."
    )
    where = f"{ending} after {data['passes']} full passes. Saved the model in {out}."
    choice = {"choice": fitted.choice} if fitted.choice else {}
    return Result(data | choice, [topic_table(described), *choice.values(), sizes, where])


def topics(
    path: ModelPath,
    top: Annotated[int, typer.Option(help="How many words and word sets to list.")] = 10,
) -> Result:
    """Print a model's topics. A local model needs no Spark and no Java."""
    described = load_topics(path).describe(top)
    return Result({"topics": described}, [topic_table(described)])


def transform(
    path: ModelPath,
    source: CorpusOptions,
    out: OutTable,
    cluster: SparkOptions,
    prefix: Prefix = "",
    overwrite: Overwrite = False,
) -> Result:
    """Add each document's topic mixture, and its main topic, to a corpus."""
    from sparktopic.topics.fitted import ASSIGNMENT

    def model() -> Any:
        return prefixed(load_for_text(path), prefix, [field.name for field in ASSIGNMENT])

    return write_transformed(model, path, source, cluster, out, overwrite)


def load_topics(path: str) -> "FittedTopics":
    from sparktopic.topics.fitted import FittedTopics

    start_spark_for(path)
    return FittedTopics.load(path)


def load_for_text(path: str) -> Any:
    """The model, with the default columns whichever it was fitted on."""
    from sparktopic.topics.model import TopicModel

    return TopicModel(load_topics(path))


def topic_table(described: list[dict[str, Any]]) -> Table:
    headers = ["topic", "share", "label", "words", "word sets"]
    rows = [
        (
            each["topic"],
            f"{each['share']:.1%}",
            each["label"] + (f" ({each['flag']})" if each["flag"] else ""),
            " ".join(each["words"]),
            ", ".join("+".join(words) for words in each["word_sets"][:_SETS_SHOWN]),
        )
        for each in described
    ]
    shown = len(headers) if any(each["word_sets"] for each in described) else -1
    return table(headers[:shown], (row[:shown] for row in rows))
