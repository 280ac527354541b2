"""Groups of options that several commands take. None leaves a setting at the library's default."""

from sparktopic.cli.options.corpus import CorpusOptions, OptionalCorpus
from sparktopic.cli.options.output import OptionalOutTable, OutTable, Overwrite
from sparktopic.cli.options.spark import CheckpointFolder, LocalLimit, SparkOptions, start_spark_for
from sparktopic.cli.options.words import MiningOptions, TextOptions

__all__ = [
    "CheckpointFolder",
    "CorpusOptions",
    "LocalLimit",
    "MiningOptions",
    "OptionalCorpus",
    "OptionalOutTable",
    "OutTable",
    "Overwrite",
    "SparkOptions",
    "TextOptions",
    "start_spark_for",
]
