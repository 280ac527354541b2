"""The command `export`."""

from functools import partial
from typing import Annotated

import typer

from sparktopic.cli.display import Result
from sparktopic.cli.options import Overwrite, start_spark_for
from sparktopic.cli.space_options import TopicCount

_option = partial(typer.Option, show_default=False)


def export(
    source: Annotated[
        str, typer.Argument(metavar="MODEL_OR_SPACES", help="A folder that `fit` or `embed` wrote.")
    ],
    to: Annotated[
        str,
        _option(metavar="FORMAT", help="csv, csv-words, pyldavis, word2vec or word2vec-binary."),
    ],
    out: Annotated[str, _option(metavar="PATH", help="A file; a folder with --topic all.")],
    top: Annotated[int | None, _option(help="Words of each topic in a table. Default: 10.")] = None,
    topic: Annotated[
        str | None, _option(metavar="N|all", help="Whose vectors. Default: the global space's.")
    ] = None,
    topics: TopicCount = None,
    overwrite: Overwrite = False,
) -> Result:
    """Write topics or word vectors for a spreadsheet, pyLDAvis, gensim or another tool."""
    from sparktopic.exporting import formats

    start_spark_for(source)
    start_spark_for(out)
    files = formats.export(source, to, out, top=top, topic=topic, k=topics, overwrite=overwrite)
    written = out if files == [out] else f"{len(files):,} files in {out}"
    return Result({"out": out, "files": files}, [f"Wrote {written}."])
