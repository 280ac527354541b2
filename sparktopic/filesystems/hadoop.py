"""The file systems that a classic Spark session reaches through Hadoop."""

from __future__ import annotations

import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sparktopic.filesystems.places import COPY_BYTES, Place


class HadoopPlace(Place):
    """A URI, used through the Hadoop `FileSystem` in a Spark session's JVM."""

    def __init__(self, spark: Any, uri: str) -> None:
        self._spark = spark
        self._to_path = spark._jvm.org.apache.hadoop.fs.Path
        with _as_os_error():
            path = self._to_path(uri)
            self._system = path.getFileSystem(hadoop_settings(spark))
            self._path = self._system.makeQualified(path)

    def __str__(self) -> str:
        return self._path.toString()

    def __truediv__(self, name: str) -> Place:
        return HadoopPlace(self._spark, f"{self}/{name}")

    @property
    def parent(self) -> Place:
        return HadoopPlace(self._spark, (self._path.getParent() or self._path).toString())

    @property
    def name(self) -> str:
        return self._path.getName()

    def exists(self) -> bool:
        return self._call("exists")

    def is_folder(self) -> bool:
        return self._call("isDirectory")

    def names(self) -> list[str]:
        return sorted(status.getPath().getName() for status in self._call("listStatus"))

    def names_starting(self, prefix: str) -> list[str]:
        pattern = self._to_path(escape_glob(f"{str(self).rstrip('/')}/{prefix}") + "*")
        with _as_os_error():
            return sorted(
                each.getPath().getName() for each in self._system.globStatus(pattern) or ()
            )

    def size(self) -> int:
        return self._call("getFileStatus").getLen()

    def make_folder(self) -> None:
        self._change("mkdirs")

    def rename(self, target: Place) -> None:
        self._change("rename", self._to_path(str(target)))

    def remove(self) -> None:
        self._change("delete", True)

    def concatenate(self, parts: Sequence[Place]) -> None:
        copy = self._spark._jvm.org.apache.hadoop.io.IOUtils.copyBytes
        with _as_os_error(), closing(self._system.create(self._path)) as file:
            for part in parts:
                with closing(self._system.open(self._to_path(str(part)))) as source:
                    copy(source, file, COPY_BYTES, False)

    # Files pass through the driver's disk, because py4j would send their bytes as Base64 text.

    @contextmanager
    def reading(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "copy")
            with _as_os_error():
                self._system.copyToLocalFile(False, self._path, self._local(copy), True)
            yield copy

    @contextmanager
    def writing(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "copy")
            yield copy
            with _as_os_error():
                self._system.copyFromLocalFile(self._local(copy), self._path)

    def _local(self, path: Path) -> Any:
        return self._to_path(self._spark._jvm.java.net.URI(path.as_uri()))

    def _call(self, method: str, *arguments: Any) -> Any:
        with _as_os_error():
            return getattr(self._system, method)(self._path, *arguments)

    def _change(self, method: str, *arguments: Any) -> None:
        if not self._call(method, *arguments):
            raise OSError(f"the file system refused {method} on {self}")


@contextmanager
def _as_os_error() -> Iterator[None]:
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import PySparkException

    try:
        yield
    except Py4JJavaError as error:
        raise OSError(error.java_exception.toString()) from error
    except PySparkException as error:
        raise OSError(str(error).partition("\n")[0]) from error


def escape_glob(path: str) -> str:
    """The path as a Hadoop pattern that matches only itself."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def hadoop_settings(spark: Any) -> Any:
    """The Hadoop `Configuration` that a classic session reads and writes with."""
    return spark._jsparkSession.sessionState().newHadoopConf()


def classic_session() -> Any:
    """The running session, unless there is none or it is Spark Connect's."""
    # A process that has not imported pyspark has no session, and need not pay for the import.
    sql = sys.modules.get("pyspark.sql")
    spark = sql and (sql.SparkSession.getActiveSession() or sql.SparkSession._instantiatedSession)
    return spark if has_hadoop(spark) else None


def has_hadoop(spark: Any) -> bool:
    """Whether `spark` is a classic session, whose JVM and file systems are within reach."""
    return "_jsparkSession" in getattr(spark, "__dict__", ())


def default_file_system(spark: Any) -> str:
    """Where `spark`, which may be None, looks for a path that has no scheme."""
    return hadoop_settings(spark).get("fs.defaultFS") if has_hadoop(spark) else "file:///"
