"""Paths on the local disk or a Hadoop file system, behind one interface."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from sparktopic.errors import InputError

PathLike = str | os.PathLike[str]
WORKSPACE_PREFIX = ".sparktopic-"

# One letter before the colon is a Windows drive.
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):/")
_LITTER = re.compile(r"\..+\.crc|\.DS_Store|\.sparktopic(-[0-9a-f]{12}){1,2}")
_COPY_BYTES = 1 << 20


class Place(ABC):
    """A file or folder that may not exist yet. Failures are `OSError`; `str` gives its path."""

    @abstractmethod
    def __truediv__(self, name: str) -> Place: ...

    @property
    @abstractmethod
    def parent(self) -> Place:
        """The folder that holds it."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The last part of the path."""

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def is_folder(self) -> bool: ...

    @abstractmethod
    def names(self) -> list[str]:
        """The sorted names of all that is directly in this folder."""

    @abstractmethod
    def names_starting(self, prefix: str) -> list[str]:
        """Those `names` that start with `prefix`, quickly; none if this is no folder."""

    @abstractmethod
    def size(self) -> int:
        """The length of this file in bytes."""

    @abstractmethod
    def make_folder(self) -> None:
        """Create this folder and its parents."""

    @abstractmethod
    def rename(self, target: Place) -> None:
        """Move to `target`, which does not exist and is on the same file system."""

    @abstractmethod
    def remove(self) -> None:
        """Delete this file, or this folder with all that it holds."""

    @abstractmethod
    def concatenate(self, parts: Sequence[Place]) -> None:
        """Create this file from the bytes of `parts`, which are on the same file system."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Path]:
        """This file on the local disk, for as long as the block lasts."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Path]:
        """A local path whose content is this file's once the block ends."""

    def contents(self) -> list[str]:
        """`names`, less checksums, folder settings and the scratch space of a killed run."""
        return [name for name in self.names() if not _LITTER.fullmatch(name)]


class LocalPlace(Place):
    """A path on this machine, used without Spark, Java or Hadoop."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __str__(self) -> str:
        return str(self.path)

    def __truediv__(self, name: str) -> Place:
        return LocalPlace(self.path / name)

    @property
    def parent(self) -> Place:
        return LocalPlace(self.path.parent)

    @property
    def name(self) -> str:
        return self.path.name

    def exists(self) -> bool:
        return self.path.exists()

    def is_folder(self) -> bool:
        return self.path.is_dir()

    def names(self) -> list[str]:
        return sorted(entry.name for entry in self.path.iterdir())

    def names_starting(self, prefix: str) -> list[str]:
        return (
            [name for name in self.names() if name.startswith(prefix)] if self.is_folder() else []
        )

    def size(self) -> int:
        return self.path.stat().st_size

    def make_folder(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)

    def rename(self, target: Place) -> None:
        self.path.rename(str(target))

    def remove(self) -> None:
        if self.path.is_dir():
            shutil.rmtree(self.path)
        else:
            self.path.unlink()

    def concatenate(self, parts: Sequence[Place]) -> None:
        with self.path.open("wb") as file:
            for part in parts:
                with part.reading() as path, path.open("rb") as source:
                    shutil.copyfileobj(source, file, _COPY_BYTES)

    def reading(self) -> AbstractContextManager[Path]:
        return nullcontext(self.path)

    def writing(self) -> AbstractContextManager[Path]:
        self.parent.make_folder()
        return nullcontext(self.path)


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
                    copy(source, file, _COPY_BYTES, False)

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


def locate(path: PathLike) -> Place:
    """The place that `path` names.

    As in Spark, a path without a scheme is on the active session's default file system. That is
    the local disk unless a cluster says otherwise, and also when there is no session.
    """
    text = os.fspath(path)
    if not text:
        raise InputError("The path is empty. Give the name of a file or folder.")
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() == "file":
        return LocalPlace(Path(url2pathname(urlparse(text).path)).resolve())
    spark = classic_session()
    if not scheme and (spark is None or _default_is_local(spark)):
        return LocalPlace(Path(text).expanduser().resolve())
    if spark is None:
        raise InputError(
            f"{text} is not on the local disk, and only a classic Spark session can reach it. "
            "Start one first, or use a local path."
        )
    with explained(f"reach {text}"):
        return HadoopPlace(spark, text)


def classic_session() -> Any:
    """The running session, unless there is none or it is Spark Connect's."""
    # A process that has not imported pyspark has no session, and need not pay for the import.
    sql = sys.modules.get("pyspark.sql")
    spark = sql and (sql.SparkSession.getActiveSession() or sql.SparkSession._instantiatedSession)
    return spark if has_hadoop(spark) else None


def has_hadoop(spark: Any) -> bool:
    """Whether `spark` is a classic session, whose JVM and file systems are within reach."""
    return "_jsparkSession" in getattr(spark, "__dict__", ())


def _default_is_local(spark: Any) -> bool:
    return hadoop_settings(spark).get("fs.defaultFS").startswith("file:")


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn a file system's failure to do `action` into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot {action}: {error}. Check the path, its permissions and the free space."
        ) from error


def is_vacant(place: Place) -> bool:
    """Whether nothing, or only an empty folder, is at `place`."""
    return not place.exists() or (place.is_folder() and not place.contents())


def require_overwrite(place: object, overwrite: bool) -> None:
    """Refuse to go on and replace what is at `place`, unless `overwrite` allows it."""
    if not overwrite:
        raise InputError(
            f"{place} already exists. Choose another name, or add --overwrite (in Python, "
            "overwrite=True)."
        )
