"""Large UTF-8 files, parsed by Arrow a few megabytes at a time.

Arrow forgives what the formats' own parsers refuse, and cannot name a line. So it only gets chunks
that are plainly regular. From the first one that is not, the format's own parser takes over.
"""

import codecs
import io
import re
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.json
from pyarrow import types

from sparktopic.readers import delimited
from sparktopic.readers.decoding import decode_lines
from sparktopic.readers.records import Lines, Records, distinct_names
from sparktopic.readers.schema import RECORD_ID

_NEWLINES_TO_TRY = 100_000


class Bulk:
    """Reads the chunks of one file in order. This one gives a document for each line."""

    def end(self, data: bytes) -> int:
        """Where the last record ends in these whole lines, if that is not at their end."""
        return len(data)

    def table(self, data: bytes) -> pa.Table | None:
        """The records in whole lines of valid text, or None to leave them to the own parser."""
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        lines = pc.split_pattern(as_value(data).view(pa.string()), "\n").flatten()
        return pa.table({"text": lines[:-1]})

    def resumed(self, parse: Callable[[Lines], Records]) -> Callable[[Lines], Records]:
        """The parser for the lines after some chunks, given the one for a whole file."""
        return parse


def as_value(data: bytes) -> pa.Array:
    """A binary array whose one value is `data`, without a copy."""
    offsets = pa.array([0, len(data)], pa.int32()).buffers()[1]
    return pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(data)])


def _matches(data: bytes, pattern: str) -> bool:
    return pc.match_substring_regex(as_value(data), pattern)[0].as_py()


def without_marks(data: bytes) -> bytes:
    """Whole lines with no byte-order mark at their starts, as `decode_lines` gives them."""
    mark = codecs.BOM_UTF8
    if mark not in data:
        return data
    return data.removeprefix(mark).replace(b"\n" + mark, b"\n").replace(b"\r" + mark, b"\r")


class JsonLines(Bulk):
    """An object on every line, with no object inside it and one type for each key."""

    def __init__(self) -> None:
        # Columns that Arrow would take for times.
        self._texts: dict[str, pa.DataType] = {}

    def table(self, data: bytes) -> pa.Table | None:
        codes = np.frombuffer(data, np.uint8)
        ends = np.flatnonzero(codes == ord("\n"))
        in_crlf = codes[ends - 1] == ord("\r")
        if not (
            (codes[np.append(0, ends[:-1] + 1)] == ord("{")).all()
            and (codes[ends - 1 - in_crlf] == ord("}")).all()
            and (b"\r" not in data or data.count(b"\r") == in_crlf.sum())
        ):
            return None
        table = self._read(data)
        names = table.column_names
        if times := [field.name for field in table.schema if types.is_timestamp(field.type)]:
            self._texts |= dict.fromkeys(times, pa.string())
            table = self._read(data).select(names)
        # Arrow misplaces the nulls in lists.
        if any(map(types.is_list, table.schema.types)) and _matches(data, r"[\[,]\s*null"):
            return None
        table.validate(full=True)
        is_regular = (
            len(table) == len(ends)
            and distinct_names([*names, RECORD_ID]) == [*names, RECORD_ID]
            and all(map(_is_exact, table.columns))
        )
        return table if is_regular and names else None

    def _read(self, data: bytes) -> pa.Table:
        return pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(explicit_schema=pa.schema(self._texts)),
        )


def _is_exact(values: Any) -> bool:
    """Whether Arrow has read what Python would."""
    if types.is_list(values.type):
        return _is_exact(pc.list_flatten(values))
    if types.is_floating(values.type):  # Arrow rounds whole numbers that are too long.
        return not pc.any(pc.greater_equal(pc.abs(values), 2.0**63)).as_py()
    return values.type in (pa.string(), pa.int64(), pa.bool_(), pa.null())


class Delimited(Bulk):
    """Rows of one width, quoted as in RFC 4180."""

    def __init__(self, separators: str = delimited.SEPARATORS, header: bool = True) -> None:
        self._separators, self._header = separators, header
        self._layout: Any = None
        self._names: list[str] = []

    def end(self, data: bytes) -> int:
        end, quotes = len(data), data.count(b'"')
        for _ in range(_NEWLINES_TO_TRY):
            if not quotes % 2:
                break
            start = data.rfind(b"\n", 0, end - 1) + 1
            end, quotes = start, quotes - data.count(b'"', start, end)
        return len(data) if quotes % 2 or not end else end

    def table(self, data: bytes) -> pa.Table | None:
        is_first = self._layout is None
        if is_first:
            lines = decode_lines(io.BytesIO(data), "utf-8", is_start=False)
            head = list(islice(lines, delimited.LINES_TO_JUDGE))
            layout = delimited.find_layout(head, self._separators, self._header)
            if len(head) < delimited.LINES_TO_JUDGE or not layout:
                return None
            if layout.spaced or layout.used_width < layout.width:
                return None
            self._layout, data = layout, data[len("".join(head[: layout.skip]).encode()) :]
        if data.startswith(codecs.BOM_UTF8) or not _matches(data, self._pattern()):
            return None
        table = self._read(data)
        if is_first:
            cells = [(self._header and each[0].as_py()) or "" for each in table.columns]
            self._names, table = distinct_names(cells), table[int(self._header) :]
        if RECORD_ID in map(str.lower, self._names):
            return None
        table = table.rename_columns(self._names)
        if table.num_columns == 1:
            return None if table[0].null_count else table
        filled = (pc.invert(pc.utf8_is_space(each).fill_null(True)) for each in table.columns)
        kept = next(filled)
        while not pc.all(kept).as_py() and (more := next(filled, None)) is not None:
            kept = pc.or_(kept, more)
        return table if pc.all(kept).as_py() else table.filter(kept)

    def resumed(self, parse: Callable[[Lines], Records]) -> Callable[[Lines], Records]:
        return partial(delimited.parse_more, layout=self._layout, names=self._names)

    def _pattern(self) -> str:
        separator = re.escape(self._layout.separator) if self._layout.separator != "\t" else r"\t"
        # In TSV, quotes round a tab may be plain text.
        inside = r'[^"\t]' if self._layout.separator == "\t" else '[^"]'
        cell = rf'(?:"(?:{inside}|"")*"|[^"{separator}\r\n][^{separator}\r\n]*|)'
        return rf"^(?:{cell}(?:{separator}{cell})*\r?\n)*$"

    def _read(self, data: bytes) -> pa.Table:
        names = list(map(str, range(self._layout.width)))
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=len(names) > 1,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
