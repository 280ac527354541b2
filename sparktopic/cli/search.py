"""The `index`, `search` and `evaluate retrieval` commands."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sparktopic.cli.display import Result, table
from sparktopic.cli.options import (
    CorpusOptions,
    MiningOptions,
    Overwrite,
    SparkOptions,
    TextOptions,
    start_spark_for,
)
from sparktopic.errors import InputError

if TYPE_CHECKING:
    from sparktopic.search.searcher import Searcher

_option = partial(typer.Option, show_default=False)
_batch = partial(_option, rich_help_panel="A file of queries")
_Encoding = Annotated[str | None, _option(help="Of the queries or judgements. Default: utf-8.")]
_RANKERS = "default, bm25, bm25+feedback, unigram, bigram, witten-bell, plsa, aplm, bowp, satm, htm"
_MATCHES_SHOWN = 8


def index(
    source: CorpusOptions,
    out: Annotated[str, typer.Option(metavar="INDEX", help="The folder to save the index in.")],
    text: TextOptions,
    mining: MiningOptions,
    cluster: SparkOptions,
    title_column: Annotated[
        str | None, _option(help="Searched and shown. Default: title, headline or subject.")
    ] = None,
    topics: Annotated[
        int | None, _option(help="Topics in the largest models. Default: by corpus size.")
    ] = None,
    models: Annotated[
        int | None,
        _option(help="Topic models to average, or 0 for BM25 alone. Default: 12 to 3, by size."),
    ] = None,
    paper_rankers: Annotated[
        bool | None, _option(help="Also fit the models of plsa, satm and bowp. Default: yes.")
    ] = None,
    shard_size: Annotated[
        float | None, _option(help="Megabytes of text in a shard. Default: 32.")
    ] = None,
    overwrite: Overwrite = False,
) -> Result:
    """Build a search index of a corpus, with the topic models that rank its documents."""
    from sparktopic.search.estimator import SearchIndex

    estimator = SearchIndex(
        **text.params(cluster),
        **mining.params(),
        titleCol=title_column,
        k=topics,
        numModels=models,
        paperRankers=paper_rankers,
        shardSize=shard_size,
        seed=cluster.seed,
    )
    estimator.check()
    documents = source.load(cluster, out, local_limit=text.local_limit)
    built = estimator.build(documents, out, overwrite).fitted
    data = {
        "documents": built.documents,
        "vocabulary": len(built.word_keys),
        "word_sets": len(built.sets),
        "topics": built.models["htm"].shape[1] if built.models else 0,
        "out": out,
    }
    summary = "Indexed {documents:,} documents in {out}."
    if built.models:
        summary += (
            " The models have {topics:,} topics in all, over {vocabulary:,} words and "
            "{word_sets:,} word sets."
        )
    return Result(data, [summary.format(**data)])


@dataclass(frozen=True)
class BatchOptions:
    queries: Annotated[
        str | None, _batch(metavar="FILE", help="TREC, SMART, BEIR, a table, or a query a line.")
    ] = None
    out: Annotated[str | None, _batch(metavar="RUN", help="The TREC run to write.")] = None
    query_field: Annotated[
        str | None, _batch(help="Such as desc or title+desc. Default: text, query or title.")
    ] = None
    by_position: Annotated[
        bool, _batch("--by-position", help="Number the queries from 1, whatever their ids.")
    ] = False
    encoding: _Encoding = None
    overwrite: Overwrite = False


def search(
    path: Annotated[str, typer.Argument(metavar="INDEX", help="A folder that `index` saved.")],
    batch: BatchOptions,
    cluster: SparkOptions,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]", show_default=False)] = None,
    ranker: Annotated[str, typer.Option(help=f"One of {_RANKERS}.")] = "default",
    top: Annotated[
        int | None, _option(help="The most hits for a query. Default: 10, and 1,000 in a run.")
    ] = None,
    like: Annotated[
        str | None, _option(metavar="ID", help="Find documents like the one with this id.")
    ] = None,
    like_text: Annotated[
        str | None, _option(metavar="TEXT", help="Find documents like this text.")
    ] = None,
    spark: Annotated[
        bool | None,
        _option(help="Search on executors. Default: with --master, or if the index needs it."),
    ] = None,
) -> Result:
    """Search an index for a query, for documents like one, or for each query in a file."""
    if sum(each is not None for each in (query, batch.queries, like, like_text)) != 1:
        raise InputError("Give exactly one of a query in quotes, --queries, --like or --like-text.")
    if (batch.queries is None) != (batch.out is None):
        raise InputError("--queries FILE and --out RUN go together: add one, or remove the other.")
    from sparktopic.search.rankers import ranker_named

    ranker_named(ranker)
    if batch.queries is not None and batch.out is not None:
        from sparktopic.readers.queries import read_queries

        queries = read_queries(batch.queries, batch.query_field, batch.by_position, batch.encoding)
        searcher = _open(path, cluster, spark, batch)
        depth = 1000 if top is None else top
        counts = searcher.write_run(queries, batch.out, ranker, depth, batch.overwrite)
        lines = [f"Wrote {counts['hits']:,} hits for {len(queries):,} queries to {batch.out}."]
        if unanswered := len(queries) - counts["answered"]:
            lines.append(f"{unanswered:,} of them have no hit: no document has any of their words.")
        return Result({"queries": len(queries), **counts, "out": batch.out}, lines)

    searcher, depth = _open(path, cluster, spark, batch), 10 if top is None else top
    if query is None:
        hits = searcher.like(like, like_text, ranker, depth).to_dict("records")
    else:
        hits = searcher.search(query, ranker, depth).to_dict("records")
    shown = table(["rank", "id", "score", "document", "matched"], map(_hit_row, hits))
    nothing = "No hits: no document has any of these words."
    unknown = searcher.unknown_words(query) if query else []
    ignored = [f"No document has: {', '.join(unknown)}."] if hits and unknown else []
    data = {"ranker": ranker.lower(), "hits": hits, "unknown": unknown}
    return Result(data, [shown if hits else nothing, *ignored])


def _open(path: str, cluster: SparkOptions, spark: bool | None, batch: BatchOptions) -> "Searcher":
    """Unlike other commands, ignore an installed Spark for as long as the index is on this disk."""
    from sparktopic.search.index import Index, RemoteShards
    from sparktopic.search.searcher import Searcher
    from sparktopic.single_files import check_file

    if spark is None and (cluster.master or (batch.out and "PYSPARK_GATEWAY_PORT" in os.environ)):
        spark = True
    # Spark's settings may decide which file system a path is on.
    if spark or cluster.conf or (cluster.is_wanted(path) and not Path(path).exists()):
        cluster.start()
    if batch.out is not None:
        start_spark_for(batch.out)
        check_file(batch.out, batch.overwrite)
    loaded = Index.load(path)
    if spark is None and batch.out:
        from sparktopic.memory import total_memory

        spark = loaded.n_bytes > total_memory()
    elif spark is False and isinstance(loaded.shards, RemoteShards):
        loaded = loaded.on_disk()
    return Searcher(loaded, cluster.start() if spark else None)


def _hit_row(hit: Any) -> tuple[Any, ...]:
    matched = [*hit["words"], *("+".join(words) for words in hit["word_sets"])]
    more = f" and {len(matched) - _MATCHES_SHOWN} more" if len(matched) > _MATCHES_SHOWN else ""
    listed = ", ".join(matched[:_MATCHES_SHOWN]) + more or "(related words only)"
    return hit["rank"], hit["id"], f"{hit['score']:.3f}", hit["title"] or hit["snippet"], listed


def evaluate(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="TREC runs.")],
    qrels: Annotated[str, typer.Option(metavar="FILE", help="TREC, SMART or BEIR judgements.")],
    by_position: Annotated[
        bool, _option("--by-position", help="The judgements number the queries from 1.")
    ] = False,
    grades: Annotated[
        str | None,
        _option(help="Which are better, higher or lower; or all: every listed one is relevant."),
    ] = None,
    allow_missing: Annotated[
        bool, _option("--allow-missing", help="Score a run even if many ids do not match.")
    ] = False,
    per_query: Annotated[bool, _option("--per-query", help="List each query's scores.")] = False,
    plot: Annotated[
        str | None, _option(metavar="FILE", help="Precision-recall curves: .png, .svg or .pdf.")
    ] = None,
    encoding: _Encoding = None,
    overwrite: Annotated[bool, _option("--overwrite", help="Replace what is at --plot.")] = False,
) -> Result:
    """Score runs as trec_eval -c does, and test each against the first."""
    from sparktopic.charts import check_chart
    from sparktopic.readers.judgements import read_judgements
    from sparktopic.search.evaluation import MEASURES, evaluate_retrieval

    if plot:
        check_chart(plot, overwrite)
    judgements = read_judgements(qrels, grades, encoding)
    scores = evaluate_retrieval(runs, judgements, by_position, allow_missing)
    if plot:
        scores.plot(plot, overwrite)
    means = scores.runs.astype(object).where(scores.runs.notna(), None).to_dict("records")
    data = {"runs": means, "queries": judgements["query"].nunique(), "notes": []}

    def cells(row: Any) -> list[str]:
        return [f"{row[measure]:.4f}" for measure in MEASURES]

    parts: list[Any] = []
    if per_query:
        data["per_query"] = scores.queries.to_dict("records")
        rows = ([row["run"], row["query"], *cells(row)] for row in data["per_query"])
        parts.append(table(["run", "query", *MEASURES], rows))
    tests = ["" if row["p_value"] is None else f"{row['p_value']:.2g}" for row in means]
    summary = ([row["run"], *cells(row), test] for row, test in zip(means, tests, strict=True))
    parts += [table(["run", *MEASURES, "p"], summary), f"Means over {data['queries']:,} queries."]
    if any(tests):
        parts.append("p is from a paired t-test of average precision against the first run.")
    return Result(data, [*parts, *([f"Drew the curves in {plot}."] if plot else [])])
