"""The `report` command."""

from pathlib import PurePosixPath
from typing import Annotated

import typer

from sparktopic.cli.display import Result, table
from sparktopic.cli.options import CorpusOptions, Overwrite, SparkOptions
from sparktopic.cli.topics import ModelPath, load_topics


def report(
    path: ModelPath,
    source: CorpusOptions,
    out: Annotated[str, typer.Option(metavar="PAGE.html", help="The file to write.")],
    cluster: SparkOptions,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Compare topics over its dates, or by its values."),
    ] = None,
    spaces: Annotated[
        str | None,
        typer.Option("--spaces", metavar="SPACES", help="A folder from `embed`, to show senses."),
    ] = None,
    senses: Annotated[
        list[str] | None,
        typer.Option(help="More words to show senses of: a file, or words with commas between."),
    ] = None,
    documents: Annotated[
        bool, typer.Option(help="Show each topic's typical documents: excerpts, titles and ids.")
    ] = True,
    title: Annotated[
        str | None, typer.Option(help="The page's heading. Default: from the corpus's name.")
    ] = None,
    title_column: Annotated[
        str | None, typer.Option(help="Of documents' titles. Default: title, headline or subject.")
    ] = None,
    overwrite: Overwrite = False,
) -> Result:
    """Write one HTML page about a model's topics, which works offline."""
    from sparktopic.readers.word_lists import read_words
    from sparktopic.reporting import page

    words = [word for entry in senses or () for word in read_words(entry)]
    corpus = source.load(cluster, out, spaces, model=path)
    page.check_page(out, overwrite)
    made = page.report(
        load_topics(path),
        corpus,
        out,
        by=by,
        spaces=spaces,
        senses=words,
        documents=documents,
        title=title or _default_title(source.corpus),
        titleCol=title_column,
        partitions=cluster.partitions,
        overwrite=overwrite,
    )
    keys = ("topic", "label", "share", "coherence", "flags")
    topics = [{key: each[key] for key in keys} for each in made.data["topics"]]
    groups = made.data["groups"]
    data = {
        "out": out,
        "bytes": len(made.html.encode()),
        "documents": made.data["documents"],
        "empty_documents": made.data["empty_documents"],
        "unknown_share": made.data["unknown_share"],
        "topics": topics,
        "groups": groups,
    }
    flagged = [(t["topic"], t["label"], "; ".join(t["flags"])) for t in topics if t["flags"]]
    wrote = (
        f"Wrote the report on {len(topics):,} topics and {data['documents']:,} documents to {out} "
        f"({data['bytes'] / 1e6:.1f} MB). Open it in a browser."
    )
    checks = [table(["topic", "label", "flag"], flagged)] if flagged else []
    return Result(data, [*checks, *([groups["note"]] if groups and groups["note"] else []), wrote])


def _default_title(corpus: str) -> str:
    """The last part of the corpus's name: its folders and host are not for the page's readers."""
    name = PurePosixPath(corpus.partition("?")[0].replace("\\", "/").removeprefix("table:")).name
    return f"Topics of {name}" if name and not set(name) & set("*[{") else "Topic report"
