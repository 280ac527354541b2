"""The articles of a MediaWiki XML dump."""

from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser
from xml.parsers.expat import ErrorString

from sparktopic.readers.records import Lines, MalformedError, Records

_LINES_PER_FEED = 2000


def parse_dump(lines: Lines) -> Records:
    """The last revision of each article, as wikitext. Redirects and other pages are left out."""
    root = None
    number = 0
    wikitext = ""
    for event, element in _events(lines):
        if root is None:
            root = element
        if event != "end":
            continue
        tag = element.tag.rpartition("}")[2]
        if tag == "revision":
            wikitext = element.findtext("{*}text") or ""
            element.clear()
        elif tag == "page":
            number += 1
            if _is_article(element, wikitext):
                identifier, title = element.findtext("{*}id"), element.findtext("{*}title")
                yield number, {"id": identifier, "text": wikitext, "title": title}
            wikitext = ""
            root.clear()


def _is_article(page: Element, wikitext: str) -> bool:
    redirects = page.find("{*}redirect") is not None or wikitext[:9].upper() == "#REDIRECT"
    return page.findtext("{*}ns", "0") == "0" and not redirects


def _events(lines: Lines) -> Iterator[Any]:
    parser: XMLPullParser = XMLPullParser(("start", "end"))
    try:
        while chunk := "".join(islice(lines, _LINES_PER_FEED)):
            parser.feed(chunk)
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()
    except ParseError as error:
        raise MalformedError(
            error.position[0],
            f"the XML is damaged or cut short ({ErrorString(error.code)}). Download it again.",
        ) from None
