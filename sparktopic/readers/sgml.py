"""Documents between tags: TREC, Reuters-21578, wikiextractor and SemEval.

None of them is XML. They have no root, bare ampersands, and tags that never close.
"""

import html
import re
from collections.abc import Iterator
from typing import Any

from sparktopic.readers.records import Lines, MalformedError, Records, with_title

# A value may hold its own quote character: wikiextractor does not escape titles.
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(["'])(.*?)\2(?=\s+[\w-]+\s*=|\s*$)""")
_OPENING_TAG = re.compile(r"<([a-z][\w-]*)(?:\s[^<>]*)?>", re.I)
_MARKUP = re.compile(r"<!--.*?-->|</?[a-z][\w:-]*(?:\s[^<>]*)?/?>|<[!?][^<>]*>", re.I | re.S)
_SCRIPT = re.compile(r"<(script|style)\b.*?</\1\s*>", re.I | re.S)
_PARAGRAPH = re.compile(r"\s*(?:</?p(?:\s[^<>]*)?>\s*)+", re.I)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.S)
_ENTITY = re.compile(r"&#?\w+;")
_TREC_ENTITIES = {"&hyph;": "-", "&blank;": " "}
_TREC_TITLES = ("title", "headline", "head", "hl", "ti", "doctitle")
_TREC_BODIES = ("leadpara", "lp", "text")
_TREC_HEADERS = re.compile(r"<(docno|docoldno|dochdr)>.*?</\1>", re.I | re.S)


def parse_trec(lines: Lines) -> Records:
    """`<DOC>` elements. Each child is a column, and `<DOCNO>` is the id."""
    for number, (line, attributes, content) in enumerate(_documents(lines, "doc"), 1):
        content = _CDATA.sub(lambda found: html.escape(found[1]), content)
        children = _children(content)
        if "text" in (nested := _children(children.get("body", ""))):
            del children["body"]
            children |= nested
        if "text" in children:
            fields = {name: _plain(value) for name, value in children.items()}
            body = "\n\n".join(filter(None, (fields.pop(name, "") for name in _TREC_BODIES)))
        else:  # A web page or a bare document: all but the headers is text.
            kept = ("docno", *_TREC_TITLES)
            fields = {name: _plain(children[name]) for name in kept if name in children}
            body = _plain(_TREC_HEADERS.sub("", content))
        fields = attributes | fields
        identifier = fields.pop("docno", None) or fields.pop("id", None) or fields.get("docid")
        if not identifier:
            raise MalformedError(line, "the document has no id. Give it a <DOCNO> element.")
        title = next((fields.pop(name) for name in _TREC_TITLES if name in fields), "")
        yield number, _document(identifier, title, body, fields)


def parse_reuters(lines: Lines) -> Records:
    """`<REUTERS>` stories. Categories such as `topics` are joined with commas."""
    for number, (line, attributes, content) in enumerate(_documents(lines, "reuters"), 1):
        if "newid" not in attributes:
            raise MalformedError(line, "the story has no id. Give it a NEWID attribute.")
        identifier = attributes.pop("newid")
        if "topics" in attributes:
            attributes["has_topics"] = attributes.pop("topics")
        children = _children(content.replace("</D><D>", ","))
        story = children.pop("text", "")
        # A story that was not divided into title and body has no children.
        children |= _children(story) or {"body": story}
        fields = attributes | {name: _plain(value) for name, value in children.items()}
        yield number, _document(identifier, fields.pop("title", ""), fields.pop("body", ""), fields)


def parse_wikiextractor(lines: Lines) -> Records:
    """`<doc id url title>` elements that hold plain text."""
    for number, (_, attributes, content) in enumerate(_documents(lines, "doc"), 1):
        yield number, attributes | {"text": _unescape(content).strip()}


def parse_semeval(lines: Lines) -> Records:
    """`<instance id>` elements, as in the headlines of SemEval-2007."""
    for number, (_, attributes, content) in enumerate(_documents(lines, "instance"), 1):
        yield number, attributes | {"text": _plain(content)}


def _document(identifier: str, title: str, body: str, others: dict[str, str]) -> dict[str, Any]:
    record = {"id": identifier, "text": with_title(title, body), "title": title or None}
    for name, value in others.items():
        record[f"{name}_2" if name in record else name] = value or None
    return record


def _documents(lines: Lines, tag: str) -> Iterator[tuple[int, dict[str, str], str]]:
    """The first line, attributes and content of each `tag` element."""
    boundary = re.compile(rf"<(/?){tag}(\s(?:[^>\"]|\"[^\"]*\")*|\s[^>]*)?>", re.I)
    opened_at = 0
    attributes: dict[str, str] = {}
    parts: list[str] = []

    def add(text: str, number: int) -> None:
        if opened_at:
            parts.append(text)
        elif _MARKUP.sub("", text).strip(" \t\r\n\x1a"):
            raise MalformedError(
                number, f"there is text outside any <{tag}> element. Wrap it in one, or remove it."
            )

    for number, line in enumerate(lines, 1):
        end = 0
        for found in boundary.finditer(line) if "<" in line else ():
            add(line[end : found.start()], number)
            end = found.end()
            if not found[1] and opened_at:
                raise _unclosed(opened_at, tag)
            if not found[1]:
                opened_at = number
                pairs = _ATTRIBUTE.findall(found[2] or "")
                attributes = {name.lower(): _unescape(value) for name, _, value in pairs}
            elif opened_at:
                yield opened_at, attributes, "".join(parts).replace("\r\n", "\n")
                opened_at = 0
                parts.clear()
        add(line[end:], number)
    if opened_at:
        raise _unclosed(opened_at, tag)


def _unclosed(line: int, tag: str) -> MalformedError:
    return MalformedError(
        line, f"this <{tag}> is never closed. Add </{tag}>, or copy the file again if it was cut."
    )


def _children(content: str) -> dict[str, str]:
    """The content of the outermost elements by lower-case name, with repeats as paragraphs."""
    children: dict[str, str] = {}
    unclosed = set()
    position = 0
    while opening := _OPENING_TAG.search(content, position):
        name, position = opening[1].lower(), opening.end()
        closing = name not in unclosed and re.compile(rf"</{name}\s*>", re.I).search(
            content, position
        )
        if not closing:
            unclosed.add(name)
            continue
        inner, position = content[position : closing.start()], closing.end()
        children[name] = f"{children[name].rstrip()}\n\n{inner}" if name in children else inner
    return children


def _plain(markup: str) -> str:
    if "<" in markup:
        markup = _MARKUP.sub(" ", _PARAGRAPH.sub("\n\n", _SCRIPT.sub(" ", markup)))
    return _unescape(markup).strip()


def _unescape(text: str) -> str:
    """Decode only whole entities: `html.unescape` alone would turn `R&notes` into `R¬es`."""
    return _ENTITY.sub(lambda found: _TREC_ENTITIES.get(found[0]) or html.unescape(found[0]), text)
