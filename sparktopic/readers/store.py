"""The files of a source, wherever they are kept."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from posixpath import splitext
from typing import IO, TYPE_CHECKING, NamedTuple

import pyarrow as pa

from sparktopic.errors import InputError
from sparktopic.readers.decoding import DECOMPRESSORS

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

#: Larger files with a record per line are read by several tasks.
PIECE_BYTES = 32 << 20
GLOB_CHARACTERS = re.compile(r"[*?\[{]")
#: Folders that mark a table whose log says which rows exist, and the format that reads it.
TABLE_LOGS = {"_delta_log": "delta", ".hoodie": "hudi"}

_BOOKKEEPING = re.compile(
    r"\..*|_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_\w+"
    r"|__MACOSX|Thumbs\.db|desktop\.ini"
)


class File(NamedTuple):
    """A file to read."""

    #: The path or URI to open.
    path: str
    #: The path below the source's folder, with forward slashes.
    name: str
    size: int

    @property
    def compression(self) -> str:
        """The suffix that names the file's compression, or nothing."""
        suffix = splitext(self.name)[1].lower()
        return suffix if suffix in DECOMPRESSORS else ""

    @property
    def suffix(self) -> str:
        """The suffix that names the file's content."""
        return splitext(self.name.lower().removesuffix(self.compression))[1]


class Piece(NamedTuple):
    """The decompressed bytes of a file, or of some of its lines."""

    name: str
    lines_before: int
    stream: IO[bytes]
    #: Of the whole file, as it is stored.
    size: int = 0


Task = Callable[[Iterable[Piece]], Iterator[pa.RecordBatch]]


class Store(ABC):
    """The files that a source names, and a way to give their bytes to tasks."""

    #: The source as the user wrote it.
    source: str
    #: The folder that the files' names start from.
    root: str
    files: list[File]
    is_file: bool
    is_folder: bool
    #: The format of the logged table that the files belong to, if they do.
    table_format: str | None = None
    #: How many files are worth opening to tell the format.
    files_to_sniff: int

    @property
    def size(self) -> int:
        """Bytes in all files."""
        return sum(file.size for file in self.files)

    @abstractmethod
    def head(self, file: File) -> bytes:
        """Up to `HEAD_BYTES` from the start of the decompressed file."""

    @abstractmethod
    def map_pieces(self, task: Task, schema: pa.Schema, cut_at_lines: bool) -> "DataFrame":
        """What `task` makes of all the pieces, on the executors."""

    @abstractmethod
    def spark_path(self, path: str) -> str:
        """A file's path or the root, written so that Spark reads exactly that."""


def is_bookkeeping(name: str) -> bool:
    """Whether a file or folder is hidden, or is a marker that a tool left beside the data."""
    return bool(_BOOKKEEPING.fullmatch(name))


def not_found(source: str) -> InputError:
    """The error for a source that names nothing."""
    return InputError(
        f"No file or folder matches {source!r}. Check the path; for a table, write table:NAME."
    )


def require_visible_to_spark(files: Iterable[File]) -> None:
    """Refuse the files that Spark's own readers would pass over or fail to open."""
    for file in files:
        parts = file.name.split("/")
        if ":" in file.name or any(part[0] in "_." and "=" not in part for part in parts):
            raise InputError(
                f"Spark cannot read {file.name!r}: it skips names that start with '_' or '.', "
                "and fails on names with ':'. Rename the file or move it away."
            )
