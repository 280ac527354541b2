"""The commands `fit`, `topics`, `transform` and `evaluate topics`."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Table

from sparktopic import progress
from sparktopic.cli.display import Result, table
from sparktopic.cli.options import (
    CorpusOptions,
    MiningOptions,
    OutTable,
    Overwrite,
    SparkOptions,
    TextOptions,
    start_spark_for,
)
from sparktopic.errors import InputError

if TYPE_CHECKING:
    from sparktopic.topics.fitted import FittedTopics

_MODELS = ("htm", "satm", "plsa", "lda")
_SETS_SHOWN = 3
_model = partial(typer.Option, rich_help_panel="Topic model", show_default=False)

ModelPath = Annotated[str, typer.Argument(metavar="MODEL", help="A folder that `fit` wrote.")]


@dataclass(frozen=True)
class ModelOptions:
    model: Annotated[str, _model(help="htm, satm, plsa or lda. Default: htm.")] = "htm"
    topics: Annotated[int | None, _model(help="The number of topics. Default: 32.")] = None
    max_iter: Annotated[
        int | None, _model(help="Most passes over all documents. Default: 100.")
    ] = None
    tol: Annotated[
        float | None, _model(help="Stop when a pass changes perplexity less. Default: by size.")
    ] = None
    optimizer: Annotated[
        str | None, _model(help="online, or em for textbook EM. Default: online.")
    ] = None
    alpha: Annotated[
        float | None, _model(help="The prior on a document's topics; 0 for none. Default: 0.1.")
    ] = None
    learn_alpha: Annotated[
        bool | None, _model(help="Learn an alpha for each topic. Default: yes.")
    ] = None
    beta: Annotated[
        float | None, _model(help="The prior on a topic's words; 0 for none. Default: 0.01.")
    ] = None
    word_weight: Annotated[
        float | None, _model(help="HTM's weight on words, against sets. Default: 0.65.")
    ] = None

    def estimator(self, params: dict[str, Any], has_settings: bool) -> Any:
        """The estimator. A settings file may hold options for other models, which are skipped."""
        from sparktopic.topics import estimators

        if self.model.lower() not in _MODELS:
            raise InputError(f"--model is {self.model!r}. Choose one of {', '.join(_MODELS)}.")
        estimator = getattr(estimators, self.model.upper())()
        params = params | {
            "k": self.topics,
            "maxIter": self.max_iter,
            "tol": self.tol,
            "optimizer": self.optimizer,
            "docConcentration": self.alpha,
            "optimizeDocConcentration": self.learn_alpha,
            "topicConcentration": self.beta,
            "wordWeight": self.word_weight,
        }
        for name, value in params.items():
            if estimator.hasParam(name):
                estimator.setParams(**{name: value})
            elif value is not None and not has_settings:
                raise InputError(
                    f"--model {self.model} has no setting {name}, so that option would do nothing. "
                    "Leave it out, or choose --model htm."
                )
        estimator.check()
        return estimator


def fit(
    source: CorpusOptions,
    out: Annotated[str, typer.Option(metavar="MODEL", help="The folder to save the model in.")],
    options: ModelOptions,
    text: TextOptions,
    mining: MiningOptions,
    cluster: SparkOptions,
    overwrite: Overwrite = False,
) -> Result:
    """Fit a topic model to a corpus, save it, and print its topics."""
    from sparktopic import storage

    params = text.params(cluster) | mining.params() | {"seed": cluster.seed}
    estimator = options.estimator(params, has_settings=cluster.settings is not None)
    spark = cluster.start()
    storage.check_writable(out, overwrite)
    model = estimator.fit(source.read(spark, cluster.seed))
    progress.report("Saving")
    model.save(out, overwrite)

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
    saved = f"{ending} after {data['passes']} full passes. Saved the model in {out}."
    return Result(data, [_topic_table(described), sizes, saved])


def topics(
    path: ModelPath,
    top: Annotated[int, typer.Option(help="How many words and word sets to list.")] = 10,
) -> Result:
    """Print a model's topics. A local model needs no Spark and no Java."""
    described = _load(path).describe(top)
    return Result({"topics": described}, [_topic_table(described)])


def transform(
    path: ModelPath,
    source: CorpusOptions,
    out: OutTable,
    cluster: SparkOptions,
    prefix: Annotated[
        str, typer.Option(help="Goes before the added columns' names, if the input has those.")
    ] = "",
    overwrite: Overwrite = False,
) -> Result:
    """Add each document's topic mixture, and its main topic, to a corpus."""
    from sparktopic.readers import restore_columns
    from sparktopic.tables import check_table, write_table
    from sparktopic.topics.fitted import ASSIGNMENT

    spark = cluster.start()
    model = _load_for_text(path)
    model.setParams(**{f"{field.name}Col": prefix + field.name for field in ASSIGNMENT})
    check_table(spark, out, overwrite)
    documents = source.read(spark, cluster.seed)
    if cluster.partitions:
        documents = documents.repartition(cluster.partitions)
    progress.report("Inferring topics")
    count = write_table(restore_columns(model.transform(documents)), out, overwrite)
    return Result({"documents": count, "out": out}, [f"Wrote {count:,} documents to {out}."])


def evaluate(path: ModelPath, source: CorpusOptions, cluster: SparkOptions) -> Result:
    """Score a model on a corpus: perplexity, coherence (NPMI) and diversity."""
    spark = cluster.start()
    model = _load_for_text(path)
    scores = model.evaluate(source.read(spark, cluster.seed), cluster.seed, cluster.partitions)
    rows = [
        ("perplexity", f"{scores['perplexity']:,.1f}", "of half of each document; lower is better"),
        ("npmi", f"{scores['npmi']:.3f}", "of the top 10 words, -1 to 1; higher is better"),
        ("diversity", f"{scores['diversity']:.3f}", "share of distinct words among the top 25"),
        ("absent words", scores["absent_words"], "top words that the corpus lacks"),
    ]
    return Result(scores, [table(["measure", "value", ""], rows)])


def _load(path: str) -> "FittedTopics":
    from sparktopic.topics.fitted import FittedTopics

    start_spark_for(path)
    return FittedTopics.load(path)


def _load_for_text(path: str) -> Any:
    """The model, with the default columns whichever it was fitted on."""
    from sparktopic.topics.model import TopicModel

    return TopicModel(_load(path))


def _topic_table(described: list[dict[str, Any]]) -> Table:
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
