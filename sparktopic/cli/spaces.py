"""The commands `embed`, `similarity`, `neighbours` and `evaluate similarity`."""

import math
import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import sparktopic
from sparktopic import progress
from sparktopic.cli.display import Result, table
from sparktopic.cli.options import (
    CheckpointFolder,
    CorpusOptions,
    Overwrite,
    SparkOptions,
    TextOptions,
)
from sparktopic.cli.space_options import MetricOptions, SpaceOptions, SpacesPath, TopicCount, load
from sparktopic.cli.transforming import check_out
from sparktopic.errors import InputError

if TYPE_CHECKING:
    from sparktopic.embeddings.spaces import FittedSpaces

_option = partial(typer.Option, show_default=False)


def embed(
    source: CorpusOptions,
    out: Annotated[str, typer.Option(metavar="SPACES", help="The folder to save the spaces in.")],
    options: SpaceOptions,
    text: TextOptions,
    cluster: SparkOptions,
    overwrite: Overwrite = False,
    checkpoint: CheckpointFolder = None,
) -> Result:
    """Train a global word2vec space and one for each topic, and save them."""
    from sparktopic import storage
    from sparktopic.embeddings.estimator import TopicWord2Vec

    params = text.params(cluster) | options.params(cluster.settings is not None)
    estimator = TopicWord2Vec(**params, seed=cluster.seed, checkpoint=checkpoint)
    estimator.check()
    paths = out, checkpoint, estimator.getOrDefault("initialVectors")
    documents = source.load(cluster, *paths, model=options.model, local_limit=text.local_limit)
    estimator.setTopicModel(options.model)
    storage.check_writable(out, overwrite)
    model = estimator.fit(documents)
    progress.report("Saving")
    model.save(out, overwrite, source.text_column)

    spaces = model.fitted
    words, dimensions = spaces.vectors.shape
    described = [{"k": group.k} | each for group in spaces.groups for each in group.describe()]
    data = spaces.summary | {"vocabulary": words, "dimensions": dimensions, "out": out}
    rows = [
        (
            each["k"],
            each["topic"],
            each["label"],
            f"{each['space_words']:,}" if each["space_words"] else f"none: {each['note']}",
        )
        for each in described
    ]
    sizes = (
        f"{data['documents']:,} documents, {data['tokens']:,} tokens. The global space has "
        f"{words:,} words and {dimensions} dimensions. Saved the spaces in {out}."
    )
    shown = table(["topics", "topic", "label", "words in its space"], rows)
    return Result(data | {"topics": described}, [shown, sizes])


def similarity(
    path: SpacesPath,
    options: MetricOptions,
    cluster: SparkOptions,
    words: Annotated[list[str] | None, typer.Argument(metavar="[W1 W2]", help="Two words.")] = None,
    context: Annotated[
        list[str] | None,
        _option(metavar="TEXT", help="The pair's context. Give it twice for one for each word."),
    ] = None,
    pairs: Annotated[
        str | None,
        _option(metavar="FILE", help="Pairs in a file, or a folder, URI or table:NAME for Spark."),
    ] = None,
    out: Annotated[
        str | None, _option(metavar="TABLE", help="Where the pairs go. Default: print them.")
    ] = None,
    overwrite: Overwrite = False,
) -> Result:
    """How similar two words are, or each pair in a file. One pair needs no Spark and no Java."""
    if pairs and not words and not context:
        return _similarities(path, options, pairs, out, cluster, overwrite)
    if pairs or out or not words or len(words) != 2 or len(context or ()) > 2:
        raise InputError(
            "Give either two words, with --context at most twice, or --pairs FILE with --out "
            "TABLE. A file's contexts go in its columns context1 and context2."
        )
    spaces = options.prepare(path)
    first, second = [*(context or ()), None, None][:2]
    value = spaces.similarity(words[0], words[1], first, second, options.metric)
    unknown = [word for word in words if value is None and spaces.ids([word])[0] < 0]
    data = {"word1": words[0], "word2": words[1], "metric": options.metric, "similarity": value}
    said = list(map(spaces.why_unknown, unknown)) or [_number(value)]
    return Result(data | {"unknown": unknown}, said)


def _similarities(
    path: str,
    options: MetricOptions,
    pairs: str,
    out: str | None,
    cluster: SparkOptions,
    overwrite: bool,
) -> Result:
    is_large = bool(re.match(r"table:|\w\w+:/", pairs)) or Path(pairs).is_dir() or "*" in pairs
    if out is None:
        if is_large:
            raise InputError(f"Spark scores {pairs}, and needs a place for it. Add --out TABLE.")
        scored = _scored_file(options.prepare(path), pairs, options.metric)
        rows = list(zip(scored["word1"], scored["word2"], scored["similarity"], strict=True))
        records = [
            {"word1": first, "word2": second, "similarity": None if math.isnan(value) else value}
            for first, second, value in rows
        ]
        shown = ((each["word1"], each["word2"], _number(each["similarity"])) for each in records)
        return Result({"pairs": records}, [table(["word1", "word2", "similarity"], shown)])

    from sparktopic.tables import write_table

    check_out(cluster, out, overwrite, path, pairs)
    spaces = options.prepare(path)
    progress.report("Scoring pairs")
    if is_large:
        from sparktopic.embeddings.model import TopicWord2VecModel
        from sparktopic.readers import read_table

        frame = read_table(cluster.start(), pairs)
        frame = frame.repartition(cluster.partitions) if cluster.partitions else frame
        frame = TopicWord2VecModel(spaces).setParams(metric=options.metric).transform(frame)
    else:
        frame = _scored_file(spaces, pairs, options.metric)
    count = write_table(frame, out, overwrite)
    return Result({"pairs": count, "out": out}, [f"Wrote {count:,} pairs to {out}."])


def _scored_file(spaces: "FittedSpaces", path: str, metric: str) -> Any:
    from sparktopic.embeddings.comparison import columns_of

    pairs = sparktopic.read_pairs(path)
    values = spaces.similarities(*columns_of(pairs), metric=metric)
    return pairs.dropna(axis="columns", how="all").assign(similarity=values)


def neighbours(
    path: SpacesPath,
    word: Annotated[str, typer.Argument(metavar="WORD")],
    context: Annotated[
        str | None, _option(metavar="TEXT", help="Show the sense that the word has in this text.")
    ] = None,
    top: Annotated[int, typer.Option(help="How many neighbours to list for each sense.")] = 10,
    topics: TopicCount = None,
) -> Result:
    """Show a word's senses and their neighbours. Local spaces need no Spark and no Java."""
    spaces = load(path)
    senses, overall = spaces.senses(word, context, top, topics), spaces.neighbours(word, top)
    in_context = "probability" in senses[0]
    rows = [
        (
            f"{sense['share']:.0%}",
            sense["label"],
            ", ".join(map(str, sense["topics"])),
            " ".join(each["word"] for each in sense["neighbours"]),
        )
        for sense in (senses[:1] if in_context else senses)
    ]
    if in_context:
        last = f"The sense in use, of {len(senses)}; probability {senses[0]['probability']:.0%}."
    else:
        last = "In the global space: " + " ".join(each["word"] for each in overall)
        last += "" if context is None else "\nThe context has no other word that the spaces know."
    shown = table(["uses", "sense", "topics", "neighbours"], rows)
    return Result({"word": word, "senses": senses, "global": overall}, [shown, last])


def evaluate(
    path: SpacesPath,
    pairs: Annotated[
        Path, typer.Argument(metavar="PAIRS", help="Rated pairs, such as MEN, WS-353 or SCWS.")
    ],
    topics: TopicCount = None,
) -> Result:
    """Correlate each similarity metric with people's ratings."""
    found = load(path).evaluate(sparktopic.read_pairs(pairs), topics)
    rows = [
        (name + " (cross-validated)" * (name == "lr"), _number(each["spearman"], 3))
        for name, each in found["metrics"].items()
    ]
    covered = (
        f"Over the {found['covered']:,} of {found['pairs']:,} rated pairs with two known words "
        f"(coverage {found['coverage']:.1%})."
    )
    return Result(found, [table(["metric", "spearman"], rows), covered])


def _number(value: float | None, digits: int = 4) -> str:
    return "undefined" if value is None else f"{value:.{digits}f}"
