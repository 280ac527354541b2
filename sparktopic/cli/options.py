"""Groups of options that several commands take. None leaves a setting at the library's default."""

import os
import re
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sparktopic import progress
from sparktopic.cli.settings_file import apply_settings
from sparktopic.errors import InputError

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

_spark = partial(typer.Option, rich_help_panel="Spark", show_default=False)
_input = partial(typer.Option, rich_help_panel="Input", show_default=False)
_words = partial(typer.Option, rich_help_panel="Words", show_default=False)
_sets = partial(typer.Option, rich_help_panel="Word sets", show_default=False)

_SPARK_VARIABLES = {
    "MASTER",
    "PYSPARK_GATEWAY_PORT",
    "PYSPARK_SUBMIT_ARGS",
    "SPARK_CONF_DIR",
    "SPARK_HOME",
    "SPARK_REMOTE",
}
# A corpus is read into this process up to this many bytes, and this share of the memory.
_IN_MEMORY_BYTES, _IN_MEMORY_SHARE = 1 << 30, 1 / 16

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace what is at --out.")]
CheckpointFolder = Annotated[
    str | None,
    _spark(metavar="DIR", help="Keep finished steps here, and resume from them after a failure."),
]
LocalLimit = Annotated[
    int | None,
    _spark(help="Most non-zeros in a step on the driver; 0 for none. Default: 5 million."),
]
_table = partial(
    typer.Option, metavar="TABLE", help="A .csv or .jsonl file, a .parquet folder or table:NAME."
)
OutTable = Annotated[str, _table()]
OptionalOutTable = Annotated[str | None, _table(show_default=False)]


@dataclass(frozen=True)
class SparkOptions:
    master: Annotated[
        str | None, _spark(help="The Spark master. Default: the environment's, else all cores.")
    ] = None
    conf: Annotated[
        list[str] | None, _spark(metavar="KEY=VALUE", help="A Spark property. Repeatable.")
    ] = None
    partitions: Annotated[
        int | None, _spark(min=1, help="How many partitions to spread the documents over.")
    ] = None
    seed: Annotated[int, _spark(help="The random seed. Default: 0.")] = 0
    settings: Annotated[
        Path | None,
        _spark(is_eager=True, callback=apply_settings, help="A TOML file of options, as in conf/."),
    ] = None

    def is_wanted(self, *paths: str | None) -> bool:
        """Whether these options, spark-submit, the environment, a session or a path need Spark."""
        if any(path.startswith("table:") or _is_remote(path) for path in paths if path):
            return True
        in_environment = os.environ.keys() & _SPARK_VARIABLES
        return bool(self.master or self.conf or in_environment or _is_running())

    def start(self) -> "SparkSession":
        properties = {}
        for entry in self.conf or ():
            key, equals, value = entry.partition("=")
            if not (key and equals):
                raise InputError(f"--conf {entry!r} names no property. Write it as KEY=VALUE.")
            properties[key.strip()] = value.strip()
        if not _is_running():
            progress.report("Starting Spark")
        from sparktopic import session

        return session.start(self.master, properties)


def start_spark_for(path: str) -> None:
    """Start Spark if `path` is a URI that only Hadoop's file systems can read."""
    if _is_remote(path):
        SparkOptions().start()


def _is_running() -> bool:
    sql = sys.modules.get("pyspark.sql")
    return bool(sql and sql.SparkSession.getActiveSession())


def _is_remote(path: str) -> bool:
    return bool(re.match(r"(?!file:)[A-Za-z][\w+.-]+:/", path))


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
        self, cluster: SparkOptions, *paths: str | None, local_limit: int | None = None
    ) -> Any:
        """The documents: in pandas if nothing calls for Spark, and otherwise on it.

        `paths` are the command's other files.
        """
        needs_spark = (
            cluster.is_wanted(self.corpus, *paths)
            or local_limit == 0
            or self.where
            or self.sample is not None
            or self.corpus.startswith("file:")
        )
        if not needs_spark:
            from sparktopic.memory import total_memory
            from sparktopic.readers.in_memory import read_in_memory

            progress.report("Reading")
            documents = read_in_memory(
                self.corpus,
                min(_IN_MEMORY_BYTES, _IN_MEMORY_SHARE * total_memory()),
                text_column=self.text_column,
                id_column=self.id_column,
                format=self.format,
                encoding=self.encoding,
            )
            if documents is not None:
                return documents
        return self.read(cluster.start(), cluster.seed)

    def read(self, spark: "SparkSession", seed: int) -> "DataFrame":
        from sparktopic.readers import read_corpus

        progress.report("Reading")
        options = dict(vars(self))
        return read_corpus(spark, options.pop("corpus"), **options, seed=seed)


@dataclass(frozen=True)
class OptionalCorpus(CorpusOptions):
    corpus: Annotated[
        str,
        typer.Argument(
            metavar="[CORPUS]", help="A file, folder, glob, URI or table:NAME.", show_default=False
        ),
    ] = ""


@dataclass(frozen=True)
class TextOptions:
    language: Annotated[
        str | None,
        _words(help="For stop words and stemming, or none. Default: english, or as found."),
    ] = None
    stop_words: Annotated[
        list[str] | None,
        _words(help="More words to drop: a file of them, or words with commas between."),
    ] = None
    default_stop_words: Annotated[
        bool | None, _words(help="Drop the language's stop words. Default: yes.")
    ] = None
    stem: Annotated[bool | None, _words(help="Stem words. Default: yes.")] = None
    strip_markup: Annotated[
        bool | None, _words(help="Drop tags, URLs and mail addresses. Default: yes.")
    ] = None
    drop_repeated: Annotated[
        bool | None, _words(help="Drop sentences that many documents repeat. Default: yes.")
    ] = None
    min_df: Annotated[
        float | None, _words(help="Fewest documents with a word, or their share. Default: 1 to 5.")
    ] = None
    max_df: Annotated[
        float | None, _words(help="Most documents with a word, or their share. Default: all.")
    ] = None
    max_vocab: Annotated[int | None, _words(help="Most words to keep. Default: 50,000.")] = None
    local_limit: LocalLimit = None

    def params(self, spark: SparkOptions) -> dict[str, Any]:
        """The estimator's Params."""
        from sparktopic.readers.word_lists import read_words

        return {
            "language": self.language,
            "stopWords": [word for entry in self.stop_words or () for word in read_words(entry)],
            "defaultStopWords": self.default_stop_words,
            "stem": self.stem,
            "stripMarkup": self.strip_markup,
            "dropRepeated": self.drop_repeated,
            "minDF": self.min_df,
            "maxDF": self.max_df,
            "vocabSize": self.max_vocab,
            "localLimit": self.local_limit,
            "partitions": spark.partitions,
        }


@dataclass(frozen=True)
class MiningOptions:
    max_size: Annotated[int | None, _sets(help="Most words in a set, 2 to 6. Default: 4.")] = None
    min_support: Annotated[
        int | None, _sets(help="Fewest sentences with a set. Default: by corpus size.")
    ] = None
    max_sets: Annotated[int | None, _sets(help="Most sets. Default: by corpus size.")] = None
    min_documents: Annotated[
        int | None, _sets(help="Fewest documents with a set. Default: by corpus size.")
    ] = None
    plain_sets: Annotated[
        bool | None, _sets(help="Count and choose sets as the paper does. Default: no.")
    ] = None

    def params(self) -> dict[str, Any]:
        """The estimator's Params."""
        return {
            "maxSize": self.max_size,
            "minSupport": self.min_support,
            "maxSets": self.max_sets,
            "minDocuments": self.min_documents,
            "plainSets": self.plain_sets,
        }
