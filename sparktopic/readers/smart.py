"""The SMART format of Cranfield, CACM, CISI and MEDLARS."""

import re
from collections import defaultdict
from typing import Any

from sparktopic.readers.records import Lines, MalformedError, Records, with_title

RECORD_START = re.compile(r"\.I\s+(\S+)\s*$")
_FIELD_START = re.compile(r"\.([A-HJ-Z])\s*$")
_FIELDS = {
    "A": "authors",
    "B": "source",
    "C": "categories",
    "K": "keywords",
    "N": "entry",
    "T": "title",
    "W": "abstract",
    "X": "citations",
}


def parse_smart(lines: Lines) -> Records:
    """Records that start at `.I id`. The text is the title and the abstract."""
    count = 0
    identifier = field = ""
    fields: defaultdict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(lines, 1):
        if found := RECORD_START.match(line):
            if count:
                yield count, _record(identifier, fields)
            count, identifier, field = count + 1, found[1], "abstract"
            fields.clear()
        elif not count:
            if line.strip():
                raise MalformedError(number, "a SMART file must start with a line such as '.I 1'.")
        elif found := _FIELD_START.match(line):
            field = _FIELDS.get(found[1], found[1].lower())
        else:
            fields[field].append(line.rstrip())
    if count:
        yield count, _record(identifier, fields)


def _record(identifier: str, fields: dict[str, list[str]]) -> dict[str, Any]:
    values = {name: "\n".join(lines).strip() for name, lines in fields.items()}
    text = with_title(values.get("title", ""), values.get("abstract", ""))
    return {"id": identifier, "text": text, **values}
