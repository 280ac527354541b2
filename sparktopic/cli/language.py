"""The commands `language fit`, `language score`, `language next` and `evaluate language`."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sparktopic import progress
from sparktopic.cli.display import Result, table
from sparktopic.cli.options import (
    CorpusOptions,
    MiningOptions,
    OptionalCorpus,
    OptionalOutTable,
    Overwrite,
    SparkOptions,
    TextOptions,
    start_spark_for,
)
from sparktopic.cli.transforming import Prefix, prefixed, write_transformed
from sparktopic.errors import InputError

if TYPE_CHECKING:
    from sparktopic.language.predictor import WordPredictor

_option = partial(typer.Option, show_default=False)
_model = partial(_option, rich_help_panel="Language model")
_SIZES = range(2, 7)

ModelPath = Annotated[str, typer.Argument(metavar="LM", help="A folder that `language fit` wrote.")]


@dataclass(frozen=True)
class LanguageOptions:
    topics: Annotated[int | None, _model(help="The number of topics. Default: 32.")] = None
    word_weight: Annotated[
        float | None, _model(help="HTM's weight on words, against sets. Default: 0.65.")
    ] = None
    max_iter: Annotated[
        int | None, _model(help="Most passes of the topic model. Default: 100.")
    ] = None
    close_rules: Annotated[
        bool | None, _model(help="Add rules over the last few words. Default: yes.")
    ] = None
    max_rules: Annotated[
        int | None, _model(help="Most entries in each table of followers. Default: 2 million.")
    ] = None

    def params(
        self, text: TextOptions, mining: MiningOptions, cluster: SparkOptions
    ) -> dict[str, Any]:
        """The estimator's Params."""
        return {
            **text.params(cluster),
            **mining.params(),
            "k": self.topics,
            "wordWeight": self.word_weight,
            "maxIter": self.max_iter,
            "closeRules": self.close_rules,
            "maxRules": self.max_rules,
            "seed": cluster.seed,
        }


@dataclass(frozen=True)
class LanguageTextOptions(TextOptions):
    drop_repeated: Annotated[
        bool | None,
        _option(
            help="Train without sentences that many documents repeat. Default: no.",
            rich_help_panel="Words",
        ),
    ] = None


def fit(
    source: CorpusOptions,
    out: Annotated[str, typer.Option(metavar="LM", help="The folder to save the model in.")],
    options: LanguageOptions,
    text: LanguageTextOptions,
    mining: MiningOptions,
    cluster: SparkOptions,
    model: Annotated[
        str,
        _model(help="unigram, plsa, bigram, aplm, bowp, satm or htm; add +cache. Default: htm."),
    ] = "htm",
    overwrite: Overwrite = False,
) -> Result:
    """Fit a language model to a corpus, and save it."""
    from sparktopic import storage
    from sparktopic.language.estimator import LanguageModel

    estimator = LanguageModel(model=model, **options.params(text, mining, cluster))
    estimator.check()
    corpus = source.load(cluster, out, local_limit=text.local_limit)
    storage.check_writable(out, overwrite)
    made = estimator.fit(corpus)
    progress.report("Saving")
    made.save(out, overwrite, source.text_column)
    name, documents, words = made.fitted.name, made.fitted.documents, len(made.vocabulary)
    data = {"model": name, "documents": documents, "vocabulary": words, "out": out}
    sizes = f"{documents:,} documents, with a vocabulary of {words:,} words"
    return Result(data, [f"Fitted {name} to {sizes}. Saved the model in {out}."])


def score(
    path: ModelPath,
    source: OptionalCorpus,
    cluster: SparkOptions,
    out: OptionalOutTable = None,
    text: Annotated[
        list[str] | None, _option(help="A text to score, with no Spark. Repeatable.")
    ] = None,
    prefix: Prefix = "",
    overwrite: Overwrite = False,
) -> Result:
    """Add each document's perplexity to a corpus, or score a few texts."""
    if bool(source.corpus) == bool(text) or bool(source.corpus) != bool(out):
        raise InputError(
            "It is not clear what to score. Give either a CORPUS and --out TABLE, or "
            '--text "A sentence.".'
        )
    if not out:
        return _score_texts(_load(path), text or [])

    from sparktopic.language.model import FittedLanguageModel
    from sparktopic.language.predictor import SCORES

    def model() -> Any:
        return prefixed(FittedLanguageModel(_load(path)), prefix, [field.name for field in SCORES])

    return write_transformed(model, path, source, cluster, out, overwrite)


def next_words(
    path: ModelPath,
    text: Annotated[str, typer.Argument(metavar="[TEXT]", help="The document so far.")] = "",
    top: Annotated[int, typer.Option(help="How many words to list.")] = 10,
) -> Result:
    """Print the likeliest next words. A local model needs no Spark and no Java."""
    predictor = _load(path)
    best = predictor.next_words(text, top)
    history = [word for word, _ in predictor.word_probabilities(text)]
    data = {"history": history, "next": [{"word": word, "probability": p} for word, p in best]}
    shown = table(["word", "probability"], ((word, f"{p:.4f}") for word, p in best))
    unknown = ["The model knows no word of the text, so these are a document's first words."]
    return Result(data, [shown, *(unknown if text.strip() and not history else [])])


def evaluate(
    source: CorpusOptions,
    options: LanguageOptions,
    text: LanguageTextOptions,
    mining: MiningOptions,
    cluster: SparkOptions,
    test: Annotated[
        str | None,
        _option(metavar="CORPUS", help="The documents to score. Default: a tenth of CORPUS."),
    ] = None,
    models: Annotated[
        str | None, _model(help="Models with commas between. Default: the paper's, and two caches.")
    ] = None,
    plot: Annotated[
        str | None,
        _option(metavar="FILE", help="Draw perplexity against set size 2 to 6: .png, .svg, .pdf."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace what is at --plot.")
    ] = False,
) -> Result:
    """Fit language models, and compare their perplexities on the same test words."""
    from sparktopic import charts
    from sparktopic.language.estimator import LanguageModel
    from sparktopic.language.settings import PAPER_TABLE, model_name

    listed = [name for name in (models or "").split(",") if name.strip()]
    names = list(map(model_name, listed or PAPER_TABLE))
    estimator = LanguageModel(**options.params(text, mining, cluster))
    estimator.check()
    training, tested = source.load(cluster, plot, local_limit=text.local_limit), None
    if plot:
        charts.check_chart(plot, overwrite)
    if test:
        tested = replace(source, corpus=test, where=None, sample=None).load(cluster)
    data = estimator.compare(training, tested, names, _SIZES if plot else ())

    rows = [(n, f"{p:,.1f}", f"{data['ratio'][n]:.3f}") for n, p in data["perplexity"].items()]
    parts: list[Any] = [
        table(["model", "perplexity", "ratio to the bigram"], rows),
        f"Trained on {data['training_documents']:,} documents, with a vocabulary of "
        f"{data['vocabulary']:,} words. Scored {data['scored_words']:,} words of "
        f"{data['test_documents']:,} test documents; {data['unknown_share']:.1%} of their words "
        "are unknown, and were skipped.",
    ]
    if plot:
        lines = {name: data["by_size"][name] for name in ("satm", "htm")}
        panel = charts.Panel("most words in a set", "perplexity", _SIZES, lines)
        charts.write_chart(plot, "Perplexity by set size", [panel], overwrite)
        parts.append(f"Drew perplexity against set size in {plot}.")
    return Result(data, parts)


def _load(path: str) -> "WordPredictor":
    from sparktopic.language.predictor import WordPredictor

    start_spark_for(path)
    return WordPredictor.load(path)


def _score_texts(predictor: "WordPredictor", texts: list[str]) -> Result:
    from sparktopic.documents import as_documents

    scores = predictor.scores(as_documents(texts)).to_pylist()
    found = [{"text": text, **row} for text, row in zip(texts, scores, strict=True)]
    rows = [
        (
            "" if row["perplexity"] is None else f"{row['perplexity']:,.1f}",
            *(row[name] for name in ("scoredWords", "unknownWords", "text")),
        )
        for row in found
    ]
    return Result({"texts": found}, [table(["perplexity", "scored", "unknown", "text"], rows)])
