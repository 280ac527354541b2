"""From the bytes of files to records with their default ids. A fault is named by file and line."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from sparktopic.readers import bulk, decoding
from sparktopic.readers.formats import Format
from sparktopic.readers.records import MalformedError, Records
from sparktopic.readers.schema import RECORD_ID, numbered
from sparktopic.readers.store import Piece

# Arrow gains nothing on a smaller file.
_BULK_BYTES = 64 << 10
_CHUNK_BYTES = 8 << 20
_LINE_BYTES = 64 << 20
_READ_BYTES = 1 << 16

Values = dict[str, Any]


def read_records(
    pieces: Iterable[Piece], format: Format, encoding: str, per_piece: int | None = None
) -> Iterator[Values]:
    """The pieces' records, one by one."""
    decode = decoding.decode_whole if format.by_file else decoding.decode_lines
    for piece in pieces:
        records = islice(format.parse(decode(piece.stream, encoding)), per_piece)
        yield from _with_ids(records, piece, None if format.by_file else piece.lines_before)


def read_quickly(
    pieces: Iterable[Piece],
    format: Format,
    encoding: str,
    suits: Callable[[pa.Table], bool] = lambda table: True,
) -> Iterator[Values | pa.Table]:
    """As `read_records`, with runs of records as tables where Arrow reads one that `suits`."""
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    for piece in pieces:
        if not (is_utf8 and piece.size >= _BULK_BYTES and (format.bulk or format.by_file)):
            yield from read_records([piece], format, encoding)
        elif format.bulk:
            yield from _in_bulk(piece, format, format.bulk(), suits)
        else:
            yield from _whole(piece, format)


def _whole(piece: Piece, format: Format) -> Iterator[Values | pa.Table]:
    """A long document, without the round trip through a Python string."""
    name = _printable(piece.name)
    try:
        with decoding.damage_at(1):
            data = piece.stream.read()
        decoding.check_start(data, "utf-8")
        text = bulk.as_value(bulk.without_marks(data)).cast(pa.string())
    except MalformedError as error:
        raise error.in_file(name) from None
    except (pa.ArrowException, OverflowError):
        yield from read_records([piece._replace(stream=io.BytesIO(data))], format, "utf-8")
    else:
        del data
        yield pa.table({"text": text, RECORD_ID: [name]})


def _in_bulk(
    piece: Piece, format: Format, parser: bulk.Bulk, suits: Callable[[pa.Table], bool]
) -> Iterator[Values | pa.Table]:
    stream, data = piece.stream, b""
    lines = count = piece.lines_before
    is_start = True
    while True:
        try:
            with decoding.damage_at(1):
                more = stream.read(_CHUNK_BYTES)
                ending = stream.readline(_LINE_BYTES)
            data = b"".join([data, more, ending])
            if is_start:
                decoding.check_start(data, "utf-8")
        except MalformedError as error:
            raise error.in_file(_printable(piece.name), lines) from None
        if not data:
            return
        end = parser.end(data)
        table = _table(parser, data[:end]) if len(ending) < _LINE_BYTES else None
        if table is None or not suits(table):
            break
        yield table.append_column(RECORD_ID, numbered(_printable(piece.name), count, len(table)))
        count, lines = count + len(table), lines + decoding.count_lines(data, end)
        data, is_start = data[end:], False
    rest = decoding.joined(chain([data], iter(partial(stream.read, _READ_BYTES), b"")))
    parse = format.parse if is_start else parser.resumed(format.parse)
    records = parse(decoding.decode_lines(rest, "utf-8", is_start=False))
    yield from _with_ids(records, piece._replace(lines_before=lines), count)


def _table(parser: bulk.Bulk, data: bytes) -> pa.Table | None:
    data = bulk.without_marks(data if data.endswith(b"\n") else data + b"\n")
    with suppress(pa.ArrowException, UnicodeError):
        bulk.as_value(data).cast(pa.string())
        return parser.table(data)
    return None


def _with_ids(records: Records, piece: Piece, before: int | None) -> Iterator[Values]:
    """`before` records of the file are above these. None: the file is the record."""
    name = _printable(piece.name)
    try:
        for number, record in records:
            record[RECORD_ID] = name if before is None else f"{name}:{before + number}"
            yield record
    except MalformedError as error:
        raise error.in_file(name, piece.lines_before) from None


def _printable(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name.encode(errors="backslashreplace").decode()
