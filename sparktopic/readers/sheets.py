"""Small local tables of words and ratings, with or without a header."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.decoding import (
    DECOMPRESSORS,
    HEAD_BYTES,
    checked_encoding,
    decode_lines,
    note_if_utf8,
)
from sparktopic.readers.delimited import Row, split_rows
from sparktopic.readers.json_records import parse_json_lines
from sparktopic.readers.records import Lines, MalformedError, Records

# A semicolon goes before a comma, which may be a decimal mark.
_SEPARATORS = "\t;,|"
_MISSING = ("", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null", "\\n")
# A faulty score, which must not make its row pass for a header.
_DAMAGED_NUMBER = r"(?i)\d[.,]\d|^#|^[-+]?inf(?:inity)?$"
_ROWS_TO_JUDGE = 1000


@dataclass(frozen=True)
class Sheet:
    """A table's cells as stripped text, indexed by line, in columns numbered from 0.

    `names` is empty if there is no header.
    """

    source: str
    names: Sequence[str]
    cells: pd.DataFrame

    @property
    def columns(self) -> list[int]:
        return list(self.cells.columns)

    def named(self, keys: Sequence[str]) -> int | None:
        """The column that has the earliest of `keys` as its name, by `name_key`."""
        own = [name_key(name) for name in self.names]
        return next((own.index(key) for key in keys if key in own), None)

    def sample(self, column: int) -> pd.Series:
        """The column's first values that are not missing."""
        values = self.cells[column].iloc[:_ROWS_TO_JUDGE]
        return values[~_is_missing(values)]

    def is_numeric(self, column: int) -> bool:
        """Whether most of the column's values are numbers."""
        return bool(_numbers(self.sample(column)).notna().mean() > 0.5)

    def numbers(self, column: int) -> np.ndarray:
        """float64, with NaN for a missing value. A comma may be the decimal mark."""
        values = self.cells[column]
        numbers = _numbers(values)
        self.refuse(
            numbers.isna() & ~_is_missing(values), column, "is not a number. Correct or clear it."
        )
        if values.str.contains(".", regex=False).any():
            self.refuse(
                values.str.contains(",", regex=False),
                column,
                "has a comma, and other numbers have a point. Use one decimal mark.",
            )
        return numbers.to_numpy(np.float64)

    def words(self, column: int) -> pd.Series:
        """A column in which every row must have a value."""
        values = self.cells[column]
        self.refuse(values == "", column, "is empty. Fill it in, or remove the line.")
        return values

    def score_column(self, keys: Sequence[str], among: Sequence[int]) -> int | None:
        """The column named by `keys`, else the numeric one `among`; with no header, the first."""
        if (named := self.named(keys)) is not None:
            return named
        numeric = [column for column in among if self.is_numeric(column)]
        if len(numeric) > 1 and self.names:
            names = ", ".join(repr(self.names[column]) for column in numeric[:10])
            raise InputError(
                f"It is not clear which column of {self.source!r} holds the scores: {names}. "
                "Rename the right one to 'score'."
            )
        return numeric[0] if numeric else None

    def refuse(self, faulty: pd.Series, column: int, problem: str) -> None:
        """Stop at the first row that is `faulty`."""
        if faulty.any():
            line = faulty.idxmax()
            value = self.cells[column][line]
            subject = f"{value!r:.60} in column" if value else "column"
            raise MalformedError(line, f"{subject} {column + 1} {problem}").in_file(self.source)


def name_key(name: str) -> str:
    """A column's name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name.lower())


def read_lines(path: PathLike, encoding: str | None = None) -> list[str]:
    """The lines of a local text file, which may be compressed."""
    file = Path(path).expanduser()
    opened = partial(DECOMPRESSORS.get(file.suffix.lower(), open), file, "rb")
    try:
        with opened() as stream, _faults_in(path):
            lines = list(decode_lines(stream, checked_encoding(encoding)))
        if encoding:
            with opened() as stream:
                note_if_utf8(str(path), stream.read(HEAD_BYTES), encoding)
        return lines
    except OSError as error:
        raise InputError(
            f"Cannot open {str(path)!r}: {error.strerror}. Give the path of a local file."
        ) from None


def read_sheet(path: PathLike, header_keys: Collection[str], encoding: str | None = None) -> Sheet:
    """Read Parquet, JSON Lines, or text with tabs, semicolons, commas, bars or spaces.

    The first row of text is a header if it has a name above a column of numbers, or has no number
    and two of `header_keys`.
    """
    suffixes = [suffix.lower() for suffix in Path(path).suffixes]
    if ".parquet" in suffixes:
        return sheet_of(path, _read_parquet(path))
    lines = read_lines(path, encoding)
    if ".jsonl" in suffixes:
        return parse_sheet(path, parse_json_lines, lines)
    rows = _rows(path, lines)
    width = len(rows[0][1])
    columns = zip_longest(*(row for _, row in rows), fillvalue="")
    cells = _as_text(pd.DataFrame(dict(enumerate(columns)), [line for line, _ in rows]))
    whole = Sheet(str(path), (), cells)
    for column in whole.columns[width:]:
        whole.refuse(
            cells[column] != "",
            column,
            f'is past the {width} columns of line {rows[0][0]}. Put a value in "" if it holds '
            "the separator, or add the missing columns to that line.",
        )
    first = cells.iloc[0, :width]
    body = Sheet(str(path), first.tolist(), cells.iloc[1:, :width])
    is_name = _numbers(first).isna() & ~_is_missing(first) & ~first.str.contains(_DAMAGED_NUMBER)
    has_header = any(body.is_numeric(column) for column in first.index[is_name]) or (
        _numbers(first).isna().all()
        and sum(name_key(name) in header_keys for name in first) >= min(2, width)
    )
    if has_header and body.cells.empty:
        raise _no_rows(path)
    return body if has_header else Sheet(str(path), (), cells.iloc[:, :width])


def parse_sheet(path: PathLike, parse: Callable[[Lines], Records], lines: list[str]) -> Sheet:
    """The records that a corpus parser finds in the `lines` of `path`."""
    with _faults_in(path):
        records = dict(parse(iter(lines)))
    return sheet_of(path, pd.DataFrame(list(records.values()), list(records), dtype=object))


def sheet_of(source: PathLike, table: pd.DataFrame) -> Sheet:
    """A table that is already in memory."""
    if table.empty:
        raise _no_rows(source)
    cells = _as_text(table.set_axis(range(table.shape[1]), axis=1))
    return Sheet(str(source), [str(name) for name in table.columns], cells)


def _read_parquet(path: PathLike) -> pd.DataFrame:
    try:
        table = pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot read {str(path)!r} as Parquet: {error}. Give a local file or folder."
        ) from None
    return table.set_axis(range(1, len(table) + 1))


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(str).where(table.notna(), "").apply(lambda column: column.str.strip())


@contextmanager
def _faults_in(path: PathLike) -> Iterator[None]:
    try:
        yield
    except MalformedError as error:
        raise error.in_file(str(path)) from None


def _rows(path: PathLike, lines: list[str]) -> list[Row]:
    lines = ["\n" if line.startswith("```") else line for line in lines]
    with _faults_in(path):
        rows = split_rows(lines, _SEPARATORS)
    spaced = [(line, text.split()) for line, text in enumerate(lines, 1) if text.strip()]
    # In `word 1,5` the comma is a decimal mark.
    if rows is None or all(re.fullmatch(r"[^\t;,|]+ [-+]?\d+(,\d+)?\s*", x) for x in lines[:20]):
        rows = [row for row in spaced if row[1][0] != "#"]
    if not rows:
        raise _no_rows(path)
    return rows


def _no_rows(path: PathLike) -> InputError:
    return InputError(f"{str(path)!r} holds no rows. Check that it is the right file.")


def _is_missing(values: pd.Series) -> pd.Series:
    return values.str.lower().isin(_MISSING)


def _numbers(values: pd.Series) -> pd.Series:
    """NaN for all that is not a finite number."""
    plain = values.str.normalize("NFKC").str.replace("[−–]", "-", regex=True).str.replace(",", ".")
    numbers = pd.to_numeric(plain, errors="coerce").astype(np.float64)
    finite = np.isfinite(numbers)
    # Before pandas 3, `to_numeric` can get the last digit wrong, which would break or make ties.
    numbers[finite] = plain[finite].to_numpy(object).astype(np.float64)
    return numbers.where(finite)
