"""Topics as lists of words, from the small files in which people and other tools keep them."""

import json
import re
from pathlib import Path
from typing import Any

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.delimited import split_rows
from sparktopic.readers.records import MalformedError
from sparktopic.readers.sheets import name_key, read_lines

_TOPIC_NAMES = ("topic", "topicid", "id", "name", "label")
_LIST_NAMES = ("words", "topwords", "keywords", "representation", "terms", "word", "term")
_NUMBERED_NAME = re.compile(r"(word|term)\d+")
_ROWS_ABOVE_HEADER = 10
_SHORT_HEADER = 3
_MOST_BYTES = 20 << 20
# What comes before a line's words: a name and a colon, or numbers such as an id and a weight.
_LINE_START = re.compile(
    r"[^:,;\t]*:(?=\s)|(?i:topic\W{0,2}\d+)|\s*(?:-?\d[\d.]*(?:[eE]-?\d+)?\)?(?:[\s,;|]+|$))+"
)


def read_topic_lists(path: PathLike) -> Any:
    """One list for each topic, from JSON, a table with a header, or a line for each topic."""
    file = Path(path).expanduser()
    if file.is_file() and file.stat().st_size > _MOST_BYTES:
        raise InputError(
            f"{path} is too large to be lists of top words. Give the topics first, in at most "
            f"{_MOST_BYTES >> 20} MB, and then the corpus."
        )
    lines = read_lines(path)
    if file.suffix.lower() == ".json":
        try:
            return json.loads("".join(lines))
        except ValueError as error:
            raise InputError(f"{path} is not JSON: {error}. Correct it.") from None
    lists = _from_table(path, lines)
    if lists is None:
        lists = _from_lines(path, lines)
    if not any(len(words) > 1 for words in lists):
        raise InputError(
            f"{path} holds no topic of two or more words. Put each topic's words on one line."
        )
    return lists


def _from_table(path: PathLike, lines: list[str]) -> list[list[str]] | None:
    """The topics below a header: a list in one cell, a word in each column, or one in each row."""
    try:
        rows = [(line, list(map(str.strip, row))) for line, row in split_rows(lines, "\t;,|") or ()]
    except MalformedError as error:
        raise error.in_file(str(path)) from None
    for place, (_, header) in enumerate(rows[:_ROWS_ABOVE_HEADER]):
        names = list(map(name_key, header))
        topic = next((names.index(name) for name in _TOPIC_NAMES if name in names), None)
        columns = [index for index, name in enumerate(names) if _NUMBERED_NAME.fullmatch(name)]
        # A topic's own words may be "topic" and "word", but no number stands below them.
        below = "".join(cell for _, row in rows[place + 1 :][:1] for cell in row[topic:][:1])
        is_header = len(header) <= _SHORT_HEADER or below.lstrip("-").isdecimal()
        if not columns and topic is not None and is_header:
            columns = [names.index(name) for name in _LIST_NAMES if name in names][:1]
        if not columns:
            continue
        lists: dict[Any, list[str]] = {}
        one_in_a_row = topic is not None and names[columns[0]] in ("word", "term")
        for line, row in rows[place + 1 :]:
            if any(row[len(header) :]):
                raise InputError(
                    f"Cannot read {path}, line {line}: it has more values than the header. Put a "
                    'list that holds the separator in "".'
                )
            cells = dict(enumerate(row))
            given = [cells.get(column, "") for column in columns]
            words = given if one_in_a_row or len(given) > 1 else _words(given[0])
            key = cells.get(topic or 0) if one_in_a_row else line
            lists.setdefault(key, []).extend(filter(None, map(_bare, words)))
        return [words for words in lists.values() if words]
    return None


def _from_lines(path: PathLike, lines: list[str]) -> list[list[str]]:
    lists = []
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith(("#", "```")):
            continue
        start = _LINE_START.match(line)
        words = _words(line[start.end() if start else 0 :])
        if len(words) == 1 and len(lines) > 1:
            raise InputError(
                f"Cannot read {path}, line {number}: a topic needs two or more words. Put each "
                "topic's words on one line, and start a title with #."
            )
        if words:
            lists.append(words)
    return lists


def _words(text: str) -> list[str]:
    """Words between commas or the like, which lets them be phrases, or else between spaces."""
    if weighted := re.findall(r'\*"([^"]+)"', text):  # gensim prints 0.1*"oil" + 0.05*"price"
        return weighted
    words = list(filter(None, map(_bare, re.split(r"[,;|\t]", text))))
    return words if len(words) != 1 else list(filter(None, map(_bare, words[0].split())))


def _bare(word: str) -> str:
    return word.strip().strip("[]\"' ")
