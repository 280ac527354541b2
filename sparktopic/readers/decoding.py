"""From a file's bytes to its lines."""

import bz2
import gzip
import io
import zlib
from typing import IO, Any

from sparktopic.errors import InputError
from sparktopic.readers.records import Lines, MalformedError

DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}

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


def decode_lines(stream: IO[bytes], encoding: str) -> Lines:
    """The stream's lines, without a byte-order mark. No byte is replaced or left out."""
    count = 0
    try:
        for count, line in enumerate(io.TextIOWrapper(stream, encoding, newline=""), 1):
            if count <= 2 and _is_binary(line):
                raise MalformedError(count, _NOT_TEXT)
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise _undecodable(error, count + 1, encoding) from None
    except (OSError, EOFError, zlib.error) as error:
        raise MalformedError(
            count + 1, f"the file is damaged or cut short ({error}). Copy or download it again."
        ) from None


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
