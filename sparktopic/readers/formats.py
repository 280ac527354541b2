"""The formats that this package parses itself, by their `--format` names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sparktopic.readers.bulk import Bulk, Delimited, JsonLines
from sparktopic.readers.delimited import parse_table
from sparktopic.readers.json_records import parse_json, parse_json_lines
from sparktopic.readers.mediawiki import parse_dump
from sparktopic.readers.plain import parse_lines, parse_whole
from sparktopic.readers.records import Lines, Records
from sparktopic.readers.sgml import parse_reuters, parse_semeval, parse_trec, parse_wikiextractor
from sparktopic.readers.smart import parse_smart
from sparktopic.readers.wikitext import plain_text


@dataclass(frozen=True)
class Format:
    """A parser, and what the reader may assume about its records."""

    parse: Callable[[Lines], Records]
    #: The columns, all strings, where they are the same in every file.
    columns: tuple[str, ...] = ()
    #: Whether a file's first record has all of its columns.
    uniform: bool = False
    #: Whether records are numbered by line, and a file can be cut at any line.
    by_line: bool = False
    #: Whether a file is one record, which then has the file's name as its id.
    by_file: bool = False
    #: A slow step from the parsed `text` to the final one, worth spreading over all cores.
    refine: Callable[[str], str] | None = None
    #: Makes a faster reader for the regular parts of one large file.
    bulk: Callable[[], Bulk] | None = None


def _delimited(**options: Any) -> Format:
    return Format(partial(parse_table, **options), uniform=True, bulk=partial(Delimited, **options))


FORMATS = {
    "files": Format(parse_whole, ("text",), by_file=True),
    "lines": Format(parse_lines, ("text",), by_line=True, bulk=Bulk),
    "csv": _delimited(),
    "tsv": _delimited(separators="\t,;"),
    "csv-no-header": _delimited(header=False),
    "tsv-no-header": _delimited(separators="\t", header=False),
    "jsonl": Format(parse_json_lines, by_line=True, bulk=JsonLines),
    "json": Format(parse_json),
    "trec": Format(parse_trec),
    "reuters": Format(parse_reuters),
    "semeval": Format(parse_semeval, uniform=True),
    "smart": Format(parse_smart),
    "wikiextractor": Format(parse_wikiextractor, uniform=True),
    "mediawiki": Format(parse_dump, ("id", "text", "title"), refine=plain_text),
}
