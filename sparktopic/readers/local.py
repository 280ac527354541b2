"""Files that Python can open, on the driver and on every executor."""

from __future__ import annotations

import glob
import io
import os
import pickle
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

import pyarrow as pa

from sparktopic.errors import InputError, input_errors_from_executors
from sparktopic.filesystems import escape_glob
from sparktopic.readers.decoding import (
    DECOMPRESSORS,
    HEAD_BYTES,
    LONGEST_LINE,
    TOO_LONG,
    count_lines,
)
from sparktopic.readers.store import (
    PIECE_BYTES,
    TABLE_LOGS,
    File,
    Piece,
    Store,
    Task,
    is_bookkeeping,
    not_found,
)

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

# Opening a file takes about as long as reading this many bytes.
_OPENING_BYTES = 16 << 10
# Up to this size the driver counts lines sooner than a Spark job would.
_COUNT_BYTES = 512 << 20
_SAMPLE_BYTES = 2 << 20
_COUNT = pa.schema({"lines": pa.int64()})


class _Span(NamedTuple):
    """The lines of a file that start from byte `start` and before `end`; all if `end` is None."""

    file: File
    start: int = 0
    end: int | None = None
    lines_before: int = 0


class LocalStore(Store):
    """A local file, folder or pattern. Listing it and reading its start need no Spark job."""

    files_to_sniff = 16

    def __init__(
        self, spark: SparkSession | None, source: str, piece_bytes: int = PIECE_BYTES
    ) -> None:
        self._spark = spark
        self._piece_bytes = piece_bytes
        self.source = source
        path = Path(os.path.abspath(Path(source).expanduser()))  # noqa: PTH100 (keeps links)
        try:
            self.is_folder, self.is_file = path.is_dir(), path.is_file()
            root, matches = _match(path, source)
            self.root = root.as_posix()
            found = dict(each for match in matches for each in self._walk(match, frozenset()))
            if not self.is_file:
                for folder in {folder for match in matches for folder in match.parents}:
                    self._note_table(name for name in TABLE_LOGS if (folder / name).is_dir())
            start = len(self.root.rstrip("/")) + 1
            self.files = sorted(File(path, path[start:], size) for path, size in found.items())
        except OSError as error:
            raise InputError(
                f"Cannot read {error.filename!r}: {error.strerror}. Correct that, or move it away."
            ) from None

    def _walk(self, path: Path, above: frozenset[Path]) -> Iterator[tuple[str, int]]:
        """The files in `path` with their sizes, through links but not round in circles."""
        if not path.is_dir():
            yield path.as_posix(), path.stat().st_size
        elif (real := path.resolve()) not in above:
            folder, children = path.as_posix().rstrip("/"), list(os.scandir(path))
            self._note_table(child.name for child in children)
            for child in (each for each in children if not is_bookkeeping(each.name)):
                if child.is_dir():
                    yield from self._walk(path / child.name, above | {real})
                else:
                    yield f"{folder}/{child.name}", child.stat().st_size

    def _note_table(self, names: Iterable[str]) -> None:
        for name in TABLE_LOGS.keys() & names:
            self.table_format = TABLE_LOGS[name]

    def spark_path(self, path: str) -> str:
        return "file:///" + escape_glob(path).lstrip("/")

    def head(self, file: File) -> bytes:
        with _open(_Span(file)) as stream:
            try:
                return stream.read(HEAD_BYTES)
            except (OSError, EOFError, zlib.error):
                return b""  # The parser reports the damage.

    def unpacked_size(self) -> float:
        """About how many bytes the files hold, going by the start of the largest packed one."""
        packed = [file for file in self.files if file.compression]
        if not packed:
            return self.size
        largest, ratio = max(packed, key=lambda file: file.size), 1.0
        with (
            suppress(OSError, EOFError, zlib.error),  # The parser reports the damage.
            Path(largest.path).open("rb") as raw,
            DECOMPRESSORS[largest.compression](raw) as stream,
        ):
            ratio = len(stream.read(_SAMPLE_BYTES)) / max(1, raw.tell())
        return self.size + (ratio - 1) * sum(file.size for file in packed)

    def pieces(self) -> Iterator[Piece]:
        """Every file, opened in this process."""
        return _pieces(map(_Span, self.files))

    def map_pieces(self, task: Task, schema: pa.Schema, cut_at_lines: bool) -> DataFrame:
        spans = self._line_spans if cut_at_lines else [_Span(file) for file in self.files]
        return self._map_spans(lambda group: task(_pieces(group)), spans, schema)

    @cached_property
    def _line_spans(self) -> list[_Span]:
        """Large plain files in spans. Their lines are counted, so that ids are line numbers."""
        step = self._piece_bytes
        whole, cut = [], []
        for file in self.files:
            if file.compression or file.size <= step:
                whole.append(_Span(file))
            else:
                cut += [_Span(file, start, start + step) for start in range(0, file.size, step)]
        if not cut:
            return whole
        if len(cut) * step <= _COUNT_BYTES:
            counts = [batch[0].to_pylist() for batch in _count_lines(cut)]
        else:
            with input_errors_from_executors():
                counts = self._map_spans(_count_lines, cut, _COUNT).collect()
        before = 0
        for span, (lines,) in zip(cut, counts, strict=True):
            before = before if span.start else 0
            whole.append(span._replace(lines_before=before))
            before += lines
        return sorted(whole, key=lambda span: (span.file, span.start))

    def _map_spans(
        self,
        function: Callable[[list[_Span]], Iterator[pa.RecordBatch]],
        spans: list[_Span],
        schema: pa.Schema,
    ) -> DataFrame:
        """Run one task for each group of spans, in order."""
        from pyspark.sql.pandas.types import from_arrow_schema

        # Packed, so that a task unpacks only its own paths.
        groups = [zlib.compress(pickle.dumps(each), 1) for each in self._groups(spans)]

        def run(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                for index in batch.column(0).to_pylist():
                    yield from function(pickle.loads(zlib.decompress(groups[index])))

        assert self._spark is not None
        indices = self._spark.range(len(groups), numPartitions=len(groups))
        return indices.mapInArrow(run, from_arrow_schema(schema))

    def _groups(self, spans: list[_Span]) -> Iterator[list[_Span]]:
        room = 0
        group: list[_Span] = []
        for span in spans:
            if group and room <= 0:
                yield group
                group = []
            if not group:
                room = self._piece_bytes
            group.append(span)
            room -= (span.end or span.file.size) - span.start + _OPENING_BYTES
        yield group


def _match(path: Path, source: str) -> tuple[Path, list[Path]]:
    """The folder that names start from, and the files and folders that `path` stands for."""
    if source and path.exists():
        if not path.is_dir() and not path.is_file():
            raise InputError(f"{source!r} is a pipe or a device. Save its content to a file.")
        return (path if path.is_dir() else path.parent), [path]
    root = next(folder for folder in path.parents if folder.is_dir())
    pattern = path.relative_to(root).as_posix()
    names = [
        name
        for each in (_alternatives(pattern) if source else ())
        for name in glob.glob(each, root_dir=root, recursive=True)  # noqa: PTH207
    ]
    matches = [root / name for name in names if not any(map(is_bookkeeping, Path(name).parts))]
    if not matches:
        raise not_found(source)
    return root, matches


def _alternatives(pattern: str) -> list[str]:
    """Spell out each `{a,b}`, which Spark's patterns have and Python's lack."""
    found = re.search(r"\{([^{}]*)\}", pattern)
    if not found:
        return [pattern]
    before, after = pattern[: found.start()], pattern[found.end() :]
    return [each for word in found[1].split(",") for each in _alternatives(before + word + after)]


def _pieces(spans: Iterable[_Span]) -> Iterator[Piece]:
    for span in spans:
        with _open(span) as stream:
            yield Piece(span.file.name, span.lines_before, stream, span.file.size)


def _count_lines(spans: list[_Span]) -> Iterator[pa.RecordBatch]:
    for piece in _pieces(spans):
        yield pa.record_batch([[count_lines(piece.stream.read())]], _COUNT)


@contextmanager
def _open(span: _Span) -> Iterator[IO[bytes]]:
    try:
        stream = DECOMPRESSORS.get(span.file.compression, open)(span.file.path, "rb")
    except OSError as error:
        raise InputError(
            f"Cannot open {span.file.path!r}: {error.strerror}. The driver and every executor "
            "must be able to read it; on a cluster, put the corpus on shared storage."
        ) from None
    with stream:
        yield stream if span.end is None else io.BytesIO(_lines_in(stream, span.start, span.end))


def _lines_in(stream: IO[bytes], start: int, end: int) -> bytes:
    if start:
        stream.seek(start - 1)
        stream.readline(end - start + 1)
    data = stream.read(max(0, end - stream.tell()))
    if not data or data.endswith(b"\n"):
        return data
    if len(rest := stream.readline(LONGEST_LINE)) == LONGEST_LINE:
        raise InputError(f"Cannot read {stream.name!r} at byte {end:,}: {TOO_LONG}")
    return data + rest
