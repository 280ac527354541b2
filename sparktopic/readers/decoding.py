"""From a file's bytes to its lines."""

import bz2
import codecs
import gzip
import io
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from sparktopic.errors import InputError, InputWarning
from sparktopic.readers.records import Lines, MalformedError

DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}

#: How much of a file's start is read to tell its format and encoding.
HEAD_BYTES = 1 << 16
#: Arrow and the JVM count a value's bytes in 32 bits.
LONGEST_LINE = 2**31 - 1
TOO_LONG = "the line is longer than 2 GB. Split it into several documents."

_JUDGED_BYTES = 8192
_DAMAGE = OSError, EOFError, zlib.error
_MARKS = re.compile(r"\ufeff(?<![^\r\n]\ufeff)")
# ISO-2022, as in Japanese and Korean mail, spells its characters with ASCII's bytes.
_SHIFT = re.compile(r"\x1b\$[@B()]")
_BINARY_SIGNATURES = ("%PDF-", "PK\x03\x04", "{\\rtf")
_NOT_TEXT = (
    "this is not a plain text file. Convert it to text, or leave it out with a pattern such as "
    "'FOLDER/**/*.txt'. If it is UTF-16 text, pass --encoding utf-16-le or utf-16-be."
)


def checked_encoding(encoding: str | None) -> str:
    """The encoding to read with."""
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(
            f"There is no text encoding named {encoding!r}. "
            "Give --encoding a name such as utf-8, cp1252, latin-1, utf-16 or shift_jis."
        ) from None
    return encoding or "utf-8"


def has_byte_newlines(encoding: str) -> bool:
    """Whether a file in this encoding can be cut after any newline byte."""
    return b"a\n".decode(encoding, "replace") == "a\n"


def decode_lines(stream: IO[bytes], encoding: str, is_start: bool = True) -> Lines:
    """The stream's lines, without a byte-order mark. No byte is replaced or left out."""
    count = 0
    try:
        buffered = io.BufferedReader(stream, _JUDGED_BYTES)  # type: ignore[type-var]
        if is_start:
            check_start(buffered.peek(), encoding)
        read_line = partial(io.TextIOWrapper(buffered, encoding, newline="").readline, LONGEST_LINE)
        for count, line in enumerate(iter(read_line, ""), 1):
            if len(line) == LONGEST_LINE:
                raise MalformedError(count, TOO_LONG)
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise _undecodable(error, count + 1, encoding) from None
    except _DAMAGE as error:
        raise _damaged(error, count + 1) from None


def decode_whole(stream: IO[bytes], encoding: str) -> Lines:
    """All of `decode_lines` as one text."""
    with damage_at(1):
        data = stream.read()
    check_start(data, encoding)
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(data, final=True)
    except UnicodeError as error:
        raise _undecodable(error, 1, encoding) from None
    del data
    yield _MARKS.sub("", text) if "\ufeff" in text else text


@contextmanager
def damage_at(line: int) -> Iterator[None]:
    """Report a failure to read or decompress as a fault at `line`."""
    try:
        yield
    except _DAMAGE as error:
        raise _damaged(error, line) from None


def _damaged(error: Exception, line: int) -> MalformedError:
    return MalformedError(
        line, f"the file is damaged or cut short ({error}). Copy or download it again."
    )


def count_lines(data: bytes, end: int | None = None) -> int:
    """The line ends before byte `end`."""
    ends = data.count(b"\n", 0, end)
    return ends + data.count(b"\r", 0, end) - data.count(b"\r\n", 0, end) if b"\r" in data else ends


def check_start(head: bytes, encoding: str) -> None:
    """Refuse a file whose first bytes may well decode, but not to what was written."""
    head = head[:_JUDGED_BYTES]
    text = head.decode(encoding, "replace")
    if "\ufffd" in text[:2] and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise _undecodable(UnicodeError(), 1, encoding)
    for number, line in enumerate(text.split("\n", 2)[:2], 1):
        if _is_binary(line):
            raise MalformedError(number, _NOT_TEXT)
    # UTF-16 in other scripts has few NULs, but one beside every space and line break.
    gaps = text.count(" ") + text.count("\n") if "\0" in text else 0
    if gaps and len(re.findall(r"(?<=\0)[ \n]|[ \n](?=\0)", text)) == gaps:
        raise MalformedError(1, _NOT_TEXT)
    if _SHIFT.search(text):
        raise MalformedError(
            1, "the text is in ISO-2022. Pass --encoding iso2022_jp or iso2022_kr, or convert it."
        )


def note_if_utf8(name: str, head: bytes, encoding: str) -> None:
    """Warn if a file that starts with `head` is UTF-8, and `encoding` reads it differently.

    Most encodings accept any bytes, whereas other text is hardly ever valid UTF-8.
    """
    try:
        text = codecs.getincrementaldecoder("utf-8-sig")().decode(head)
        check_start(head, "utf-8")
    except (UnicodeError, MalformedError):
        return
    if not head.decode(encoding, "replace").removeprefix("\ufeff").startswith(text):
        warnings.warn(
            f"{name!r} looks like UTF-8, so reading it as {encoding} garbles some of its words. "
            "Leave out --encoding, or convert all files to UTF-8.",
            InputWarning,
            stacklevel=2,
        )


def _is_binary(line: str) -> bool:
    """A stray NUL does not make a line binary; many do."""
    return line.count("\0") > max(1, len(line) // 10) or line.startswith(_BINARY_SIGNATURES)


def _undecodable(error: UnicodeError, line: int, encoding: str) -> MalformedError:
    """Describe a failure in the chunk of bytes that starts in `line`."""
    if isinstance(error, UnicodeDecodeError):
        if b"\0\0\0" in error.object and not error.object.startswith((b"\xff\xfe", b"\xfe\xff")):
            return MalformedError(line, _NOT_TEXT)
        line += error.object.count(b"\n", 0, error.start)
    return MalformedError(
        line,
        f"the bytes are not {encoding} text. Name the file's encoding, such as --encoding cp1252 "
        "(Windows, Western Europe) or --encoding utf-16, or leave the file out if it is binary.",
    )


def joined(chunks: Iterator[bytes], limit: int | None = None) -> IO[bytes]:
    """Chunks of bytes as one stream, of at most `limit` bytes."""
    return io.BufferedReader(_Joined(chunks, limit))


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes], limit: int | None) -> None:
        self._chunks = chunks
        self._left = float("inf") if limit is None else limit
        self._held = bytearray()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while len(self._held) < len(buffer) and (chunk := next(self._chunks, b"")):
            self._held += chunk
        count = int(min(len(buffer), len(self._held), self._left))
        buffer[:count] = self._held[:count]
        del self._held[:count]
        self._left -= count
        return count
