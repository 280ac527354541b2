"""Queries as TREC, SMART and BEIR publish them, or a user's own table or list."""

import html
import re
from functools import partial
from pathlib import Path

import pandas as pd

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.delimited import parse_table
from sparktopic.readers.json_records import parse_json
from sparktopic.readers.runs import QUERY_NAMES
from sparktopic.readers.sheets import Sheet, name_key, parse_sheet, read_lines, read_sheet, sheet_of
from sparktopic.readers.smart import RECORD_START, parse_smart

_TEXT_NAMES = ("text", "query", "querytext", "queries", "question", "title", "claim")
_ID_NAMES = ("id", *(name for name in QUERY_NAMES if name != "query"), "num", "number", "no")
_TOPIC = re.compile(r"<(?:top|topic)(\s[^<>]*)?>", re.I)
# Most of a topic's tags are never closed, so a field ends at the next tag.
_FIELD = re.compile(r"<([a-z][\w-]*)[^<>]*>((?:[^<]|<(?![/a-z]))*)", re.I)
_LABEL = re.compile(r"^\s*(?:Number|Topic|Description|Narrative|Summary|Concept\(s\))\s*:", re.I)
_NUMBERED = re.compile(r"\s*(\w*\d)[.:)]?\s+(\S.*)")
_COMMENT = re.compile(r"# |```")
_FEWEST_NUMBERED = 3


def read_queries(
    path: PathLike, field: str | None = None, by_position: bool = False, encoding: str | None = None
) -> pd.DataFrame:
    """`id` and `text` of each query, in the file's order.

    `field` names the column or TREC field to search for, or several joined by `+`. Queries are
    numbered from 1 if the file gives no ids, or with `by_position`.
    """
    sheet = _sheet(path, field, encoding)
    texts = sheet.cells[_text_columns(sheet, field)].agg(" ".join, axis=1).str.split().str.join(" ")
    own = sheet.named(_ID_NAMES)
    if own is None or by_position:
        ids = pd.Series(range(1, len(texts) + 1), texts.index).astype(str)
    else:
        ids = sheet.words(own)
        sheet.refuse(
            ids.duplicated() & (texts != ""),
            own,
            "is also the id of an earlier query. Give each its own, or pass --by-position.",
        )
    queries = pd.DataFrame({"id": ids, "text": texts})[texts != ""]
    if queries.empty:
        raise InputError(f"All queries in {sheet.source!r} are empty. Name another --query-field.")
    return queries.reset_index(drop=True)


def _sheet(path: PathLike, field: str | None, encoding: str | None) -> Sheet:
    suffixes = {suffix.lower() for suffix in Path(path).suffixes}
    if ".parquet" in suffixes:
        return read_sheet(path, ())
    lines = ["\n" if _COMMENT.match(line) else line for line in read_lines(path, encoding)]
    filled = [line.strip() for line in lines if line.strip()]
    first = filled[0] if filled else ""
    if RECORD_START.match(first):
        return parse_sheet(path, parse_smart, lines)
    if suffixes & {".json", ".jsonl"} or re.match(r'[\[\s]*(\{\s*("|$)|\[$)', first):
        return parse_sheet(path, parse_json, lines)
    if first.startswith("<") and _TOPIC.search(text := "".join(lines)):
        return _topics(path, text)
    text_names = {*_TEXT_NAMES, *map(name_key, (field or "").split("+"))} - {""}
    if any(_is_header(line, text_names) for line in filled[:10]):
        return parse_sheet(path, parse_table, lines)
    if name_key(first) in text_names:
        return (
            parse_sheet(path, parse_table, lines) if ".csv" in suffixes else _list(path, filled[1:])
        )
    if filled and (suffixes & {".csv", ".tsv"} or _has_tabs(filled)):
        return _without_header(path, lines)
    return _list(path, filled)


def _has_tabs(lines: list[str]) -> bool:
    filled = [line.strip() for line in lines if line.strip()]
    return 2 * sum("\t" in line for line in filled) > len(filled)


def _is_header(line: str, text_names: set[str]) -> bool:
    names = set(map(name_key, re.split(r"[,;\t|]", line)))
    return bool(names & text_names and names & set(_ID_NAMES))


def _without_header(path: PathLike, lines: list[str]) -> Sheet:
    """Ids and texts, unless the first row names a column of texts."""
    has_tabs = _has_tabs(lines)
    parse = partial(parse_table, separators="\t" if has_tabs else ";,", header=False)
    cells = parse_sheet(path, parse, lines).cells
    sheet = sheet_of(path, cells.loc[:, (cells != "").any() | (cells.columns < 2)])
    if set(map(name_key, sheet.cells.iloc[0])) & {*_TEXT_NAMES, "id"}:
        return Sheet(sheet.source, sheet.cells.iloc[0].tolist(), sheet.cells.iloc[1:])
    # A comma may be part of a query, and a tab is not.
    is_divided = has_tabs or not sheet.cells[0].str.contains(" ").any()
    has_ids = len(sheet.columns) == 2 and is_divided and not sheet.is_numeric(1)
    if len(sheet.columns) > 1 and not has_ids:
        raise InputError(
            f"It is not clear which column of {sheet.source!r} holds the queries. Add a header "
            "that names them 'id' and 'text', or save one query a line in a .txt file."
        )
    return Sheet(sheet.source, ["id", "text"] if has_ids else ["text"], sheet.cells)


def _list(path: PathLike, lines: list[str]) -> Sheet:
    """One query a line. If every line starts with its own number, that is its id."""
    numbered = {found[1]: found[2] for line in lines if (found := _NUMBERED.fullmatch(line))}
    table = pd.DataFrame({"text": lines})
    if len(numbered) == len(lines) >= _FEWEST_NUMBERED:
        table = pd.DataFrame(numbered.items(), columns=["id", "text"])
    return sheet_of(path, table.set_axis(table.index + 1))


def _topics(path: PathLike, text: str) -> Sheet:
    _, *pieces = _TOPIC.split(text)
    topics = []
    for attributes, content in zip(pieces[::2], pieces[1::2], strict=True):
        topic = dict(re.findall(r"""(number|id)\s*=\s*["']([^"']*)""", attributes or ""))
        for name, value in _FIELD.findall(content):
            topic.setdefault(name.lower(), html.unescape(_LABEL.sub("", value)))
        topics.append(topic)
    return sheet_of(path, pd.DataFrame(topics, range(1, len(topics) + 1)))


def _text_columns(sheet: Sheet, field: str | None) -> list[int]:
    choices = [[name_key(name)] for name in field.split("+")] if field else [list(_TEXT_NAMES)]
    columns = [column for keys in choices if (column := sheet.named(keys)) is not None]
    if len(columns) < len(choices):
        wanted = f"no field {field!r}" if field else "no field named 'text' or 'query'"
        raise InputError(
            f"The queries in {sheet.source!r} have {wanted}. Their fields are "
            f"{', '.join(map(repr, sheet.names[:20]))}. Name one with --query-field."
        )
    return columns
