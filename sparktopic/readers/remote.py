"""Files that only Spark can open: HDFS, object stores, and whatever else Hadoop is set up for.

Spark's `text` source streams a file of any size as lines. Cast to binary they are the file's own
bytes, which tasks put together again for the same parsers as local files.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from sparktopic.filesystems import escape_glob, hadoop_settings, has_hadoop
from sparktopic.readers.decoding import HEAD_BYTES, joined
from sparktopic.readers.failures import refusals
from sparktopic.readers.native import file_name
from sparktopic.readers.store import (
    GLOB_CHARACTERS,
    PIECE_BYTES,
    TABLE_LOGS,
    File,
    Piece,
    Store,
    Task,
    is_bookkeeping,
    not_found,
    require_visible_to_spark,
)

_HEAD_LINES = 20


class RemoteStore(Store):
    """A URI of a file, a folder or a pattern."""

    files_to_sniff = 3

    def __init__(self, spark: SparkSession, source: str, piece_bytes: int = PIECE_BYTES) -> None:
        self._spark = spark
        self._piece_bytes = piece_bytes
        self.source = source
        advice = "Check the address, and that Spark has the connector and the right to read it."
        with refusals(f"Spark cannot list {source!r}", advice):
            uri, sizes = self._list_by_hadoop() if has_hadoop(spark) else self._list_by_scan()
        self.is_file = uri in sizes
        self.is_folder = not self.is_file and all(path.startswith(f"{uri}/") for path in sizes)
        self.root = uri if self.is_folder else uri.rpartition("/")[0]
        while GLOB_CHARACTERS.search(self.root) and not (self.is_file or self.is_folder):
            self.root = self.root.rpartition("/")[0]
        self.files = []
        for path, size in sorted(sizes.items()):
            name = path[len(self.root) + 1 :]
            if self.is_file or not any(map(is_bookkeeping, name.split("/"))):
                self.files.append(File(path, name, size))
            for log in TABLE_LOGS.keys() & name.split("/"):
                self.table_format = TABLE_LOGS[log]

    def _list_by_hadoop(self) -> tuple[str, dict[str, int]]:
        """The source as a full URI, and the size of each file, hidden ones included."""
        hadoop_path = self._spark._jvm.org.apache.hadoop.fs.Path  # type: ignore[union-attr]
        path = hadoop_path(self.source)
        system = path.getFileSystem(hadoop_settings(self._spark))
        path = system.makeQualified(path)
        matches = [system.getFileStatus(path)] if system.exists(path) else system.globStatus(path)
        if not matches:
            raise not_found(self.source)
        sizes = {}
        for match in matches:
            listing = system.listFiles(match.getPath(), True)
            while listing.hasNext():
                status = listing.next()
                sizes[status.getPath().toString()] = status.getLen()
        if path.toString() not in sizes:
            self._look_above(system, [match.getPath() for match in matches])
        return path.toString(), sizes

    def _look_above(self, system: Any, paths: list[Any]) -> None:
        """A pattern's matches, or one partition's folder, may lie inside a logged table."""
        seen = set()
        for path in paths:
            while (path := path.getParent()) is not None and path.toString() not in seen:
                seen.add(path.toString())
                for log, format in TABLE_LOGS.items():
                    # The right to read a folder need not extend to the folders above it.
                    with suppress(Py4JJavaError):
                        if system.exists(path.suffix(f"/{log}")):
                            self.table_format = format

    def _list_by_scan(self) -> tuple[str, dict[str, int]]:
        """Spark Connect has no file system client, so this sees only what Spark's readers see."""
        reader = self._spark.read.format("binaryFile").option("recursiveFileLookup", True)
        rows = reader.load(self.source).select("_metadata.file_path", "length").collect()
        return self.source.rstrip("/"), {unquote(path): size for path, size in rows}

    def spark_path(self, path: str) -> str:
        return escape_glob(path)

    def head(self, file: File) -> bytes:
        lines = self._lines([file], any_line_end=False).select("line").limit(_HEAD_LINES)
        with refusals(f"Spark cannot read {file.path!r}", "Check that the file is whole."):
            return b"\n".join(line for (line,) in lines.collect())[:HEAD_BYTES]

    def map_pieces(self, task: Task, schema: pa.Schema, cut_at_lines: bool) -> DataFrame:
        cut = cut_at_lines and any(file.size > self._piece_bytes for file in self.files)
        lines = self._lines([file for file in self.files if file.size], any_line_end=cut)
        lines = _with_lines_before(lines) if cut else lines.withColumn("before", F.lit(0))
        if empty := [(file.name,) for file in self.files if not file.size]:
            # Spark's scan has no row for an empty file.
            names = self._spark.createDataFrame(empty, "name string")
            lines = lines.unionByName(names.withColumn("before", F.lit(0)), True)
        tasks = self.size // self._piece_bytes + 1
        ordered = lines.repartition(tasks, "name", "before").sortWithinPartitions(
            "name", "before", "block", "position"
        )
        return ordered.select("name", "before", "size", "line").mapInArrow(
            lambda batches: task(_pieces(batches)), from_arrow_schema(schema)
        )

    def _lines(self, files: list[File], any_line_end: bool) -> DataFrame:
        require_visible_to_spark(files)
        paths = [self.spark_path(file.path) for file in files]
        scan = self._spark.read.text(
            paths, lineSep=None if any_line_end else "\n", recursiveFileLookup=True
        )
        return scan.select(
            file_name(self.root).alias("name"),
            F.col("_metadata.file_size").alias("size"),
            F.col("_metadata.file_block_start").alias("block"),
            F.monotonically_increasing_id().alias("position"),
            F.col("value").cast("binary").alias("line"),
        )


def _with_lines_before(lines: DataFrame) -> DataFrame:
    """Add the number of lines in the earlier blocks of each line's file."""
    running = F.sum("count").over(Window.partitionBy("name").orderBy("block"))
    blocks = lines.groupBy("name", "block").count()
    offsets = blocks.select("name", "block", (running - F.col("count")).alias("before"))
    return lines.join(offsets, ["name", "block"], "left")


def _pieces(batches: Iterable[pa.RecordBatch]) -> Iterator[Piece]:
    rows = (
        row
        for batch in batches
        for row in zip(*(each.to_pylist() for each in batch.columns), strict=True)
    )
    for (name, before, size), group in groupby(rows, itemgetter(0, 1, 2)):
        # Spark drops line ends. A plain file's size tells whether its last line had one.
        limit = None if File(name, name, size).compression else size
        chunks = (line + b"\n" for *_, line in group if line is not None)
        yield Piece(name, before, joined(chunks, limit), size or 0)
