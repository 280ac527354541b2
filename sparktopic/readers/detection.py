"""Telling a source's format from its files' names and first bytes."""

import json
import re

from sparktopic.errors import InputError
from sparktopic.readers.decoding import HEAD_BYTES, check_start, note_if_utf8
from sparktopic.readers.formats import FORMATS
from sparktopic.readers.names import TEXT_NAMES
from sparktopic.readers.records import MalformedError
from sparktopic.readers.smart import RECORD_START
from sparktopic.readers.store import File, Store

_BY_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".orc": "orc",
    ".avro": "avro",
}
_ADVICE = {
    "Unpack it first; only gzip (.gz) and bzip2 (.bz2) files are read as they are.": (
        ".7z .lz4 .rar .tar .tgz .xz .zip .zst"
    ),
    "Save the sheet as CSV (UTF-8).": ".ods .xls .xlsx",
    "Convert it to plain text.": ".doc .docx .epub .odt .pdf .pptx .rtf",
    "It holds no text.": ".gif .jpeg .jpg .mp3 .mp4 .png",
}
_UNREADABLE = {suffix: advice for advice, names in _ADVICE.items() for suffix in names.split()}
# Declarations, comments and one enclosing element may come before the first document.
_PROLOGUE = r"(?:\s*<[?!][^>]*>)*\s*(?:<[\w:-]+[^>]*>\s*)??"
_BY_START = {
    "mediawiki": re.compile(_PROLOGUE + r"<mediawiki\b"),
    "reuters": re.compile(_PROLOGUE + r"<REUTERS\b"),
    "semeval": re.compile(_PROLOGUE + r"<instance\s"),
    "wikiextractor": re.compile(r'\s*<doc id="[^"]*"[^>]* (?:url|title)="'),
    "trec": re.compile(_PROLOGUE + r"<doc[\s>]", re.I),
}
_SPARK_PART = re.compile(r"(.*/)?part-\d+[^/]*")
# Spark's own "text" source replaces bad bytes without a word, so that name means ours.
_ALIASES = {"text": "lines", "txt": "lines", "ndjson": "jsonl", "sgml": "trec"}
_SAVED = {"manifest.json", "meta.json", "metadata/part-00000"}


def choose_format(store: Store, format: str | None, encoding: str) -> str:
    """The format that was asked for, if it suits the store, or else the one its files show."""
    format = format and format.lower()
    if logged := store.table_format:
        if format not in (None, logged) or not store.is_folder:
            raise InputError(
                f"{store.source!r} belongs to a {logged} table, whose files also hold deleted "
                f"rows. Name the table's own folder, with --format {logged}."
            )
        return logged
    if {file.name for file in store.files} >= _SAVED:
        raise InputError(
            f"{store.source!r} is a saved model or index, not a corpus. Check the order of the "
            "arguments: a model comes before the corpus."
        )
    if not store.size:
        raise InputError(f"{store.source!r} is empty. Name a file or folder that holds documents.")
    format = _ALIASES.get(format, format) if format else detect_format(store, encoding)
    if format in FORMATS:
        _check_encoding(store, encoding)
    return format


def detect_format(store: Store, encoding: str) -> str:
    """The one format of all the store's files."""
    examples: dict[str, File] = {}
    unnamed: dict[str, list[File]] = {}
    for file in store.files:
        if (suffix := file.suffix) in _UNREADABLE:
            aside = "" if store.is_file else " Or leave it out with a pattern: 'FOLDER/**/*.txt'."
            raise InputError(f"Cannot read {file.name!r}. {_UNREADABLE[suffix]}{aside}")
        if suffix in _BY_SUFFIX:
            examples.setdefault(_BY_SUFFIX[suffix], file)
        elif file.size:
            unnamed.setdefault(suffix, []).append(file)
    for file in _to_sniff(list(unnamed.values()), store.files_to_sniff):
        examples.setdefault(sniff(file, store.head(file), encoding, store.is_file), file)
    if "json" in examples:
        examples.pop("jsonl", None)
    if len(examples) > 1:
        kinds = ", ".join(f"{file.name!r} ({name})" for name, file in examples.items())
        raise InputError(
            f"{store.source!r} holds files of different formats: {kinds}. Choose some with a "
            "pattern such as 'FOLDER/*.csv', or read them all one way with --format."
        )
    return next(iter(examples), "lines" if store.is_file else "files")


def _check_encoding(store: Store, encoding: str) -> None:
    """Warn about some of the files that are UTF-8, if another encoding was named."""
    if encoding != "utf-8":
        for file in _to_sniff([store.files], store.files_to_sniff):
            note_if_utf8(file.name, store.head(file), encoding)


def _to_sniff(groups: list[list[File]], count: int) -> list[File]:
    """Up to `count` files: one of each suffix, then others spread over the source."""
    files = [file for group in groups for file in group]
    spread = [*files[-1:], *files[:: len(files) // count + 1]]
    return list(dict.fromkeys([group[0] for group in groups] + spread))[:count]


def sniff(file: File, head: bytes, encoding: str, alone: bool) -> str:
    """The format of a file whose suffix does not settle it. `alone`: it is the whole source."""
    if head.startswith(b"PAR1\x15"):
        return "parquet"
    try:
        check_start(head, encoding)
    except MalformedError as error:
        raise error.in_file(file.name) from None
    # Only to recognise the format: the parser decodes strictly.
    text = head.decode(encoding, "replace").removeprefix("\ufeff").lstrip()
    first = re.split(r"[\r\n]", text, maxsplit=1)[0]
    for name, start in _BY_START.items():
        if start.match(text):
            return name
    if RECORD_START.match(first):
        return "smart"
    if _is_object(first) or (first.startswith('{"') and first == text and len(head) == HEAD_BYTES):
        return "jsonl"
    if file.suffix == ".json":
        return "json"
    if alone and (file.suffix == ".xml" or text.startswith("<?xml")):
        raise InputError(
            f"{file.name!r} is XML, but neither TREC documents nor a MediaWiki dump. "
            "Convert it to CSV or JSON Lines, or read it as text with --format lines."
        )
    cells = [cell.strip('" ').lower() for cell in re.split("[\t,;]", first)]
    if len(cells) > 1 and TEXT_NAMES & set(cells) and not re.search("[,;] ", first):
        return "csv"
    return "lines" if alone or _SPARK_PART.fullmatch(file.name) else "files"


def _is_object(line: str) -> bool:
    try:
        return line.startswith("{") and isinstance(json.loads(line, strict=False), dict)
    except ValueError:
        return False
