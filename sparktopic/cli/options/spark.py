"""The options about Spark, and whether a command needs it."""

import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sparktopic import progress
from sparktopic.cli.settings_file import apply_settings
from sparktopic.errors import InputError
from sparktopic.filesystems import classic_session, default_file_system, is_uri

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_spark = partial(typer.Option, rich_help_panel="Spark", show_default=False)

_SPARK_VARIABLES = {
    "MASTER",
    "PYSPARK_GATEWAY_PORT",
    "PYSPARK_SUBMIT_ARGS",
    "SPARK_CONF_DIR",
    "SPARK_HOME",
    "SPARK_REMOTE",
}

CheckpointFolder = Annotated[
    str | None,
    _spark(metavar="DIR", help="Keep finished steps here, and resume from them after a failure."),
]
LocalLimit = Annotated[
    int | None,
    _spark(help="Most non-zeros in a step on the driver; 0 for none. Default: 5 million."),
]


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
        return only_spark_reaches(*paths) or bool(self._is_named() or self.conf or _is_running())

    def is_plain_local(self) -> bool:
        """Whether the running Spark was asked for as no more than this machine's cores and disk."""
        spark = classic_session()
        if spark is None or self.conf or self.partitions or not self._is_named():
            return False
        is_local = spark.sparkContext.master.partition("[")[0] == "local"
        return is_local and default_file_system(spark).startswith("file:")

    def _is_named(self) -> bool:
        return bool(self.master or os.environ.keys() & _SPARK_VARIABLES)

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


def only_spark_reaches(*paths: str | None) -> bool:
    return any(path.startswith("table:") or _is_remote(path) for path in paths if path)


def _is_running() -> bool:
    sql = sys.modules.get("pyspark.sql")
    return bool(sql and sql.SparkSession.getActiveSession())


def _is_remote(path: str) -> bool:
    return is_uri(path) and not path.startswith("file:")
