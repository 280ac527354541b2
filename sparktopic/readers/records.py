"""What every parser yields and raises. A parser takes lines of text and knows nothing of Spark."""

from collections.abc import Iterable, Iterator
from typing import Any

from sparktopic.errors import InputError

#: A record's number in its file, from 1, and its values by column name.
Record = tuple[int, dict[str, Any]]
Records = Iterator[Record]
#: Lines with their line ends.
Lines = Iterator[str]


class MalformedError(Exception):
    """A fault at a line, counted from 1 in what the parser was given."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line = line
        self.problem = problem

    def in_file(self, name: str, lines_before: int = 0) -> InputError:
        """The error for the user, given the file and the lines above those that were parsed."""
        return InputError(f"Cannot read {name!r}, line {lines_before + self.line}: {self.problem}")


def distinct_names(names: Iterable[str]) -> list[str]:
    """Column names that Spark, which ignores letter case, can tell apart."""
    taken: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        stem = candidate = name.strip() or f"column{position}"
        copy = 1
        while candidate.lower() in taken:
            copy += 1
            candidate = f"{stem}_{copy}"
        taken[candidate.lower()] = candidate
    return list(taken.values())


def with_title(title: str, body: str) -> str:
    """The title as the first paragraph, unless the body already opens with it."""
    words = title.split()
    if body.split(maxsplit=len(words))[: len(words)] == words:
        return body
    return f"{title}\n\n{body}" if body else title
