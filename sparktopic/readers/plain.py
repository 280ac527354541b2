"""Text with no structure."""

from sparktopic.readers.records import Lines, Records


def parse_lines(lines: Lines) -> Records:
    """One document per line. A blank line is an empty document."""
    for number, line in enumerate(lines, 1):
        yield number, {"text": line.rstrip("\r\n")}


def parse_whole(lines: Lines) -> Records:
    """The whole file as one document."""
    yield 1, {"text": "".join(lines)}
