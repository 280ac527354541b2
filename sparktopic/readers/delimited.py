"""CSV and TSV. Every value stays text, as it was typed; an empty cell is null."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from sparktopic.readers.names import ID_NAMES, TEXT_NAMES
from sparktopic.readers.records import Lines, MalformedError, Records, distinct_names

_LINES_TO_JUDGE = 200
_MAX_TITLE_ROWS = 10
_QUOTING = 'Put a value that holds a separator, a line break or a quote in "", doubling its quotes.'

#: The line a row starts at, and its cells.
Row = tuple[int, list[str]]


class Layout(NamedTuple):
    """How a table is written."""

    separator: str
    #: The number of lines above the first row.
    skip: int
    width: int


def parse_table(lines: Lines, separators: str = ",;\t|", header: bool = True) -> Records:
    """The rows below the header, split at whichever of `separators` fits the first lines."""
    csv.field_size_limit(2**31 - 1)
    head = list(islice(lines, _LINES_TO_JUDGE))
    layout = _find_layout(head, separators, header)
    if layout is None:
        return
    rows = _rows(chain(head[layout.skip :], lines), layout)
    names = distinct_names(next(rows)[1] if header else [""] * layout.width)
    for number, (line, cells) in enumerate(_without_blanks(rows, len(names)), 1):
        if len(cells) < len(names) or any(cells[len(names) :]):
            raise MalformedError(
                line,
                f"the record has {len(cells)} values, but line {layout.skip + 1} "
                f"has {len(names)}. {_QUOTING}",
            )
        yield number, {name: cell or None for name, cell in zip(names, cells, strict=False)}


def _without_blanks(rows: Iterator[Row], width: int) -> Iterator[Row]:
    """Drop blank rows. Between the rows of a single column, they are empty documents."""
    held: list[Row] = []
    for line, cells in rows:
        if width == 1 and not cells:
            held.append((line, [""]))
        elif width == 1 or any(map(str.strip, cells)):
            yield from held
            held.clear()
            yield line, cells


def _rows(lines: Lines, layout: Layout) -> Iterator[Row]:
    if layout.separator == "\t":
        return _tab_rows(lines, layout)
    return _quoted_rows(lines, layout)


def _quoted_rows(lines: Lines, layout: Layout) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=layout.separator, strict=True)
    line = layout.skip + 1
    try:
        for cells in reader:
            yield line, cells
            line = layout.skip + reader.line_num + 1
    except csv.Error:
        raise MalformedError(
            line, f"a quoted value is not closed, or has a lone quote inside. {_QUOTING}"
        ) from None


def _tab_rows(lines: Lines, layout: Layout) -> Iterator[Row]:
    """Spreadsheets quote the cells of a TSV file; most other tools write quotes as plain text.

    A row is read as quoted if that gives a whole row, and swallows no lines that are rows.
    """
    ahead: deque[str] = deque()
    taken: list[str] = []

    def take() -> str:
        line = ahead.popleft() if ahead else next(lines, "")
        if line:
            taken.append(line)
        return line

    number = layout.skip + 1
    while line := take():
        cells = line.rstrip("\r\n").split("\t") if line.strip("\r\n") else []
        used = 1
        if any(cell.startswith('"') for cell in cells):
            with suppress(csv.Error):
                quoted = next(csv.reader(chain([line], iter(take, "")), "excel-tab", strict=True))
                all_rows = all(each.count("\t") == layout.width - 1 > 0 for each in taken)
                if len(taken) == 1 or not all_rows:
                    cells, used = quoted, len(taken)
        yield number, cells
        number += used
        ahead.extendleft(reversed(taken[used:]))
        taken.clear()


def _find_layout(head: list[str], separators: str, header: bool) -> Layout | None:
    """The likeliest separator and first row. None if the file is blank."""
    scored = [each for separator in separators for each in _layouts(head, separator, header)]
    return max(scored, key=lambda each: each[0])[1] if scored else None


def _layouts(
    head: list[str], separator: str, header: bool
) -> Iterator[tuple[tuple[float, ...], Layout]]:
    """Each row that could be the first, with a score. Only a title may stand above it."""
    reader = csv.reader(head, delimiter=separator)
    rows: list[tuple[int, list[str]]] = []
    skip = 0
    for cells in reader:
        if any(map(str.strip, cells)):
            rows.append((skip, cells))
        skip = reader.line_num
    title_width = 0
    for index, (skip, cells) in enumerate(rows[: _MAX_TITLE_ROWS if header else 1]):
        width = len(cells)
        filled = max(at for at, cell in enumerate(cells, 1) if cell.strip())
        named = any(cell.strip().lower() in (*TEXT_NAMES, *ID_NAMES) for cell in cells)
        below = [len(other) == width for _, other in rows[index + 1 :]]
        fits = sum(below) / len(below) if below else float(index == 0)
        is_table = width > 1 and fits > 0.5
        if filled > title_width and (index == 0 or named or (is_table and title_width <= 1)):
            padded_title = filled == 1 < width and not named
            score = (named, is_table and not padded_title, -index, fits, width)
            yield score, Layout(separator, skip, width)
        title_width = max(title_width, 1 if cells[0].startswith("#") else filled)
