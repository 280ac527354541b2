"""The options that name a corpus, and reading it: in this process, or on Spark."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

from sparktopic import progress
from sparktopic.cli.options.spark import SparkOptions, only_spark_reaches

_input = partial(typer.Option, rich_help_panel="Input", show_default=False)

# A corpus is read into this process up to this many bytes, and this share of the memory.
_IN_MEMORY_BYTES, _IN_MEMORY_SHARE = 1 << 30, 1 / 16
# Under a local master, it is up to this many bytes. Spark would move such a corpus to the driver
# anyway, after first jobs that take longer than the whole command does without them.
_SMALL_BYTES = 32 << 20


@dataclass(frozen=True)
class CorpusOptions:
    corpus: Annotated[
        str, typer.Argument(metavar="CORPUS", help="A file, folder, glob, URI or table:NAME.")
    ]
    text_column: Annotated[
        list[str] | None, _input(help="The column of text or tokens. Repeat it to join several.")
    ] = None
    id_column: Annotated[
        str | None, _input(help="Default: id, else the file and the record's number.")
    ] = None
    format: Annotated[
        str | None, _input(help="Such as csv, jsonl, lines, files, trec. Default: from the files.")
    ] = None
    encoding: Annotated[str | None, _input(help="Of text files. Default: utf-8.")] = None
    where: Annotated[str | None, _input(help="A SQL condition that documents must meet.")] = None
    sample: Annotated[float | None, _input(help="The fraction of documents to use.")] = None

    def load(
        self,
        cluster: SparkOptions,
        *paths: str | None,
        model: str | None = None,
        local_limit: int | None = None,
    ) -> Any:
        """The documents: in pandas if nothing calls for Spark, and otherwise on it.

        `model` is the saved model that is to read them, and `paths` the command's other files.
        """
        from sparktopic import storage

        paths = *paths, model
        needs_spark = (
            only_spark_reaches(self.corpus, *paths)
            or local_limit == 0
            or self.where
            or self.sample is not None
            or self.corpus.startswith("file:")
        )
        spark = cluster.start() if needs_spark or cluster.is_wanted() else None
        options: dict[str, Any] = {
            "text_column": self.text_column,
            "id_column": self.id_column,
            "format": self.format,
            "encoding": self.encoding,
            "fitted_on": storage.text_columns(model) if model else (),
        }
        progress.report("Reading")
        if spark is None or (not needs_spark and local_limit is None and cluster.is_plain_local()):
            from sparktopic.memory import total_memory
            from sparktopic.readers.in_memory import read_in_memory

            most_bytes = min(
                _SMALL_BYTES if spark else _IN_MEMORY_BYTES, _IN_MEMORY_SHARE * total_memory()
            )
            if (documents := read_in_memory(self.corpus, most_bytes, **options)) is not None:
                return documents
            spark = cluster.start()
            progress.report("Reading")
        from sparktopic.readers import read_corpus

        return read_corpus(
            spark, self.corpus, where=self.where, sample=self.sample, seed=cluster.seed, **options
        )


@dataclass(frozen=True)
class OptionalCorpus(CorpusOptions):
    corpus: Annotated[
        str,
        typer.Argument(
            metavar="[CORPUS]", help="A file, folder, glob, URI or table:NAME.", show_default=False
        ),
    ] = ""
