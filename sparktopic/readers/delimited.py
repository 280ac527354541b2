"""CSV and TSV. Every value stays text, as it was typed; an empty cell is null."""

import csv
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from sparktopic.readers.names import ID_NAMES, TEXT_NAMES
from sparktopic.readers.records import Lines, MalformedError, Records, distinct_names

SEPARATORS = ",;\t|"
LINES_TO_JUDGE = 200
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
    #: Whether a space follows each separator.
    spaced: bool
    #: `width`, less the columns at the right that have no name and no values.
    used_width: int


def parse_table(lines: Lines, separators: str = SEPARATORS, header: bool = True) -> Records:
    """The rows below the header, split at whichever of `separators` fits the first lines."""
    csv.field_size_limit(2**31 - 1)
    head = list(islice(lines, LINES_TO_JUDGE))
    layout = find_layout(head, separators, header)
    if layout is None:
        return
    rows = _rows(chain(head[layout.skip :], lines), layout)
    names = distinct_names((next(rows)[1] if header else [""] * layout.width)[: layout.used_width])
    yield from _records(rows, layout, names)


def parse_more(lines: Lines, layout: Layout, names: list[str]) -> Records:
    """Later rows of a table, with their lines and numbers counted from the first of them."""
    csv.field_size_limit(2**31 - 1)
    return _records(_rows(lines, layout._replace(skip=0)), layout, names)


def _records(rows: Iterator[Row], layout: Layout, names: list[str]) -> Records:
    for number, (line, cells) in enumerate(_without_blanks(rows, len(names)), 1):
        if len(cells) < len(names) or any(cells[len(names) :]):
            raise MalformedError(
                line,
                f"expected {len(names)} values, as in line {layout.skip + 1}, "
                f"but found {len(cells)}. {_QUOTING}",
            )
        yield number, {name: cell or None for name, cell in zip(names, cells, strict=False)}


def split_rows(lines: list[str], separators: str) -> list[Row] | None:
    """The rows below any title, a header among them, at the first separator that fits.

    Rows may differ in length. None if no separator divides the lines.
    """
    csv.field_size_limit(2**31 - 1)
    head = lines[:LINES_TO_JUDGE]
    found = [
        (not is_table, order, -fits, layout)
        for order, separator in enumerate(separators)
        for (_, is_table, _, fits, _), layout in _layouts(head, separator, header=True)
        if layout.width > 1
    ]
    if not found:
        return None
    layout = min(found)[-1]
    return list(_without_blanks(_rows(iter(lines[layout.skip :]), layout), layout.width))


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
    reader = csv.reader(
        lines, delimiter=layout.separator, skipinitialspace=layout.spaced, strict=True
    )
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


def find_layout(head: list[str], separators: str, header: bool) -> Layout | None:
    """The likeliest separator and first row. None if the file is blank."""
    scored = [each for separator in separators for each in _layouts(head, separator, header)]
    return max(scored, key=lambda each: each[0])[1] if scored else None


def _layouts(
    head: list[str], separator: str, header: bool
) -> Iterator[tuple[tuple[float, ...], Layout]]:
    """Each row that could be the first, with a score. Only a title may stand above it."""
    rows = _first_rows(head, separator, spaced=False)
    title_width = 0
    for index, (skip, cells) in enumerate(rows[: _MAX_TITLE_ROWS if header else 1]):
        spaced = header and len(cells) > 1 and all(cell[:1] == " " for cell in cells[1:])
        if spaced:
            below = [row for _, row in _first_rows(head[skip:], separator, spaced)[1:]]
        else:
            below = [row for _, row in rows[index + 1 :]]
        width, filled = len(cells), _filled(cells)
        named = any(cell.strip(' "').lower() in (*TEXT_NAMES, *ID_NAMES) for cell in cells)
        fits = sum(len(row) == width for row in below) / len(below) if below else float(not index)
        # A spreadsheet pads a title to the table's width, but fills only its first cell.
        is_table = filled > 1 and fits > 0.5
        if not index or (is_table and filled > title_width and (named or title_width <= 1)):
            used = min(width, max(map(_filled, [cells, *below]))) if header else width
            yield (
                (named, is_table, -index, fits, width),
                Layout(separator, skip, width, spaced, used),
            )
        title_width = max(title_width, 1 if cells[0].startswith("#") else filled)


def _first_rows(head: list[str], separator: str, spaced: bool) -> list[Row]:
    """The rows that are not blank, leniently parsed, each with the number of lines above it."""
    reader = csv.reader(head, delimiter=separator, skipinitialspace=spaced)
    rows = []
    skip = 0
    for cells in reader:
        if _filled(cells):
            rows.append((skip, cells))
        skip = reader.line_num
    return rows


def _filled(cells: list[str]) -> int:
    """The position, from 1, of the last cell that is not blank."""
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)
