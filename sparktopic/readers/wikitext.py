"""The prose of a wiki page."""

import re

import mwparserfromhell

# Building a syntax tree is slow, and most of a page's markup is in parts that are thrown away.
# These patterns cut those parts out, and the parser reads what is left.
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_NOT_PROSE = re.compile(
    r"<(ref|references|math|chem|gallery|imagemap|timeline|score|source|syntaxhighlight|table)\b"
    r"[^<>]*?(?:/\s*>|>.*?</\1\s*>)",
    re.I | re.S,
)
_TEMPLATE_EDGE = re.compile(r"(?P<open>\{\{)|\}\}")
_TABLE_EDGE = re.compile(r"^[ :]*(?:(?P<open>\{\|)|\|\})", re.M)
# Categories and other languages: "Prefix:Name" on a line without prose, in a wiki of any language.
_PAGE_LINKS = re.compile(r"^(?: *\[\[[^\[\]|:]+:\S[^\[\]]*\]\])+ *$", re.M)
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]|:]*\|)?([^\[\]|:]*)\]\]")
_HEADING = re.compile(r"^=+[^\n]*=[ \t]*$", re.M)
_LIST_ITEM = re.compile(r"^[*#:;]+ *", re.M)
_EMPHASIS_OR_SWITCH = re.compile(r"''+|__[A-Z]+__")
_LINE_BREAK = re.compile(r"<br\s*/?>", re.I)
_MEDIA_FILE = re.compile(r"[^:]+:.*\.\w{3,4}\s*$")
_EMPTY_BRACKETS = re.compile(r" ?\([ ,;]*\)")
_BLANK_LINES = re.compile(r"\n\s*\n\s*")


def plain_text(wikitext: str) -> str:
    """Paragraphs and list items, without templates, tables, notes, headings or pictures."""
    text = _NOT_PROSE.sub("", _COMMENT.sub("", wikitext))
    text = _without_nested(_without_nested(text, _TEMPLATE_EDGE), _TABLE_EDGE)
    text = _LIST_ITEM.sub("\n", _HEADING.sub("", _PAGE_LINKS.sub("", text)))
    text = _PLAIN_LINK.sub(r"\1", _LINE_BREAK.sub(" ", _EMPHASIS_OR_SWITCH.sub("", text)))
    code = mwparserfromhell.parse(text, skip_style_tags=True)
    for link in code.filter_wikilinks():
        if _MEDIA_FILE.match(str(link.title)):
            link.text = ""
    return _BLANK_LINES.sub("\n\n", _EMPTY_BRACKETS.sub("", code.strip_code())).strip()


def _without_nested(text: str, edges: re.Pattern[str]) -> str:
    """Cut out each span from an opening edge to the edge that closes it."""
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for edge in edges.finditer(text):
        if edge["open"]:
            opened.append(edge.start())
        elif opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, edge.end()))
    starts = [0, *(end for _, end in spans)]
    ends = [*(start for start, _ in spans), len(text)]
    return "".join(text[start:end] for start, end in zip(starts, ends, strict=True))
