"""JSON Lines, and JSON files that hold objects or a list of them."""

import json
import re
from typing import Any

from sparktopic.readers.records import Lines, MalformedError, Records, distinct_names

# Not strict: a tab typed inside a string can only mean a tab.
_DECODER = json.JSONDecoder(strict=False)
_VALUE_START = re.compile(r"\S")
_ONE_PER_LINE = "Each line must hold one whole object; for a list of them, pass --format json."


def parse_json_lines(lines: Lines) -> Records:
    """One object per line, numbered by line. A blank line is no record."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                value = _DECODER.decode(line)
            except json.JSONDecodeError as error:
                raise _invalid(error, number, _ONE_PER_LINE) from None
            yield number, _fields(value, number)


def parse_json(lines: Lines) -> Records:
    """Every object at the top of the file, or in a list there. The file is held in memory."""
    text = "".join(lines)
    number = end = 0
    line = 1
    while start := _VALUE_START.search(text, end):
        line += text.count("\n", end, start.start())
        try:
            value, end = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise _invalid(error, error.lineno, "Correct it, or export the file again.") from None
        for item in value if isinstance(value, list) else [value]:
            number += 1
            yield number, _fields(item, line)
        line += text.count("\n", start.start(), end)


def _invalid(error: json.JSONDecodeError, line: int, advice: str) -> MalformedError:
    return MalformedError(line, f"this is not valid JSON ({error.msg}). {advice}")


def _fields(value: Any, line: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise MalformedError(
            line, f'a record must be an object such as {{"text": "..."}}, not {value!r:.40}.'
        )
    if "" in value or len(set(map(str.lower, value))) < len(value):
        return dict(zip(distinct_names(value), value.values(), strict=True))
    return value
