"""Files of seed words: a line or a row for each topic."""

import json
import re
from pathlib import Path

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.delimited import split_rows
from sparktopic.readers.records import MalformedError
from sparktopic.readers.sheets import name_key, read_lines

_NAME_KEYS = ("topic", "name", "label", "topicname", "topicid", "id", "group", "category", "theme")
_WORDS_KEY = re.compile(r"(seed|seedword|word|keyword|term)s?\d*")
_NAMED = re.compile(r"(?:[-*] )?(.+?)\s*[:=：](?!.*[:=])(.*)")
_WORD = re.compile(r"[^\s,;|\"“”\[\]、，]+")
_FORMAT = "Write a line such as `Oil: crude barrel opec` for each topic"


def read_seed_words(path: PathLike) -> list[tuple[str, list[str]]]:
    """Each topic's name, which may be empty, and its words. Lines with one name are one topic."""
    lines = read_lines(path)
    if Path(path).suffix.lower() == ".json":
        entries = _from_json(path, "".join(lines))
    else:
        lines = ["\n" if re.match(r'\s*"?(#|```)', line) else line for line in lines]
        entries = _from_table(path, lines) or _from_lines(path, lines)
    topics: dict[object, tuple[str, list[str]]] = {}
    for place, (name, text) in enumerate(entries):
        name = " ".join(name.strip().strip("\"'").split())
        found = [word for each in _WORD.findall(text) if (word := each.strip("'"))]
        topics.setdefault(name.casefold() or place, (name, []))[1].extend(found)
    for name, words in topics.values():
        if not words:
            raise InputError(f"{str(path)!r} gives the topic {name!r} no words. {_FORMAT}.")
    if not topics:
        raise InputError(f"{str(path)!r} holds no seed words. {_FORMAT}.")
    return list(topics.values())


def _from_json(path: PathLike, text: str) -> list[tuple[str, str]]:
    try:
        document = json.loads(text)
        pairs = document.items() if isinstance(document, dict) else (("", x) for x in document)
        return [(name, x if isinstance(x, str) else " ".join(x)) for name, x in pairs]
    except (ValueError, TypeError) as error:
        raise InputError(
            f'{str(path)!r} is not JSON such as {{"Oil": ["crude", "barrel"]}}: {error}.'
        ) from None


def _from_table(path: PathLike, lines: list[str]) -> list[tuple[str, str]]:
    """The rows below a header that has a column of names and one or more of words."""
    for start, line in enumerate(lines):
        keys = [name_key(cell) for cell in re.split(r"[\t;,|]", line)]
        names = [keys.index(key) for key in _NAME_KEYS if key in keys]
        words = [place for place, key in enumerate(keys) if _WORDS_KEY.fullmatch(key)]
        if names and words:
            try:
                rows = split_rows(lines[start:], "\t;,|") or []
            except MalformedError as error:
                raise InputError(f"Cannot read {str(path)!r}: {error.problem}") from None
            entries, name = [], ""
            for _, cells in rows[1:]:
                if re.search(r"\w", "".join(cells)):
                    # A sheet often has a topic's name in the first of its rows only.
                    name = "".join(cells[names[0] : names[0] + 1]).strip() or name
                    unnamed = [
                        x for x in range(words[0], len(cells)) if not "".join(keys[x : x + 1])
                    ]
                    chosen = [cells[x] for x in sorted({*words, *unnamed}) if x < len(cells)]
                    entries.append((name, " ".join(chosen)))
            return entries
    return []


def _from_lines(path: PathLike, lines: list[str]) -> list[tuple[str, str]]:
    """`name: words` on every line below any title, or else words alone."""
    filled = [(number, x.strip()) for number, x in enumerate(lines, 1) if re.search(r"\w", x)]
    if not any(_NAMED.match(line) for _, line in filled):
        for number, line in filled:
            if re.search(r"[\t;,|]\s*\S", line):
                raise InputError(
                    f"In line {number} of {str(path)!r} it is not clear whether the first value "
                    f"is a topic's name or a word. {_FORMAT}, or add the header `topic,words`."
                )
        return [("", line) for _, line in filled]
    entries: list[tuple[str, str]] = []
    for place, (number, line) in enumerate(filled):
        if named := _NAMED.match(line):
            entries.append((named[1], named[2]))
        elif entries and line.startswith(("- ", "* ")):
            entries.append((entries[-1][0], line[2:]))
        elif place:
            raise InputError(
                f"Line {number} of {str(path)!r} has no topic's name, and others do. {_FORMAT}."
            )
    return entries
