"""Users' text made fit to pass on: one line, no mail address or phone number, and short."""

import re

MAIL, PHONE = "[email]", "[phone]"
#: `shown` reads no further than this many characters.
READ = 2000
# An address or number that was cut at `READ` is not recognised, and lies within this many.
_CUT_OFF = 100

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\ufeff]")
_AT = r"(?:[@＠]|%40|&\#64;|\ ?[\[(]at[\])]\ ?)"
_HOST = r"(?:(?:[\w-]+\.)*[^\W\d][\w-]*|\d+(?:\.\d+){3})"
_MAIL = re.compile(rf"(?<![\w.+%!=-])[\w.+%!=-]+(?:'[\w.+-]+)?{_AT}{_HOST}", re.I)
_CUE = (
    r"\b(?:tel|tlf|tfno|t[eé]l[eé](?:phone|fono?)|phone|ph|fax|voice|call|dial|mobile?|m[oó]vil"
    r"|cell|whatsapp|sms)\b(?:\W{1,3}(?:me|us|him|her|them|back|at|on|is|no|number)\b){0,3}"
    r"[ .:\#=)]{0,4}"
)
_PHONE = re.compile(
    rf"""
    (?P<cue>{_CUE})?
    (?<![0-9A-Za-z$€£])(?<!\d[.,/-])
    (?:
        (?P<figure>                                        # dates, decimals and ranges of years
            \d{{4}}[-/.][01]?\d[-/.][0-3]?\d | [0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d
            | [0-3]\d[-/][0-3]\d[-/]\d\d | \+?\d+\.\d{{1,8}} | (?:19|20)\d\d-(?:19|20)\d\d
        )
        | \(?(?:\+\ ?|(?<!\w-)00[1-9])\d(?:[ .()/-]{{0,3}}\d){{7,14}}   # +44 (0)20 7946 0958
        | (?:1[ .-]?)?\((?:\d{{2,3}}|0\d{{3,4}})\)[ -]?\d{{3,5}}[ .-]{{0,3}}\d{{3,4}}
        | (?:1[ .-])?[2-9]\d\d[ ./-]\d{{3}}[ .-]\d{{4}}              # 415-555-0132
        | (?<!\w-)0[1-9](?:[ ./-]?\d){{7,10}}                         # 020 7946 0958
        | \d{{3}}-\d{{3,4}}-\d{{4}} | [6-9]\d\d(?:[ .-]\d\d){{3}}    # 912 34 56 78
        | (?<!\w-)[2-9]\d\d-\d\d(?![05]0)\d\d                        # 555-0132, not 500-1000
        | (?(cue)\(?\d(?:[ .()/-]{{0,3}}\d){{6,14}}|(?!))            # any digits after "call"
    )
    (?:/\d{{3}}-\d{{4}})?                                  # a second line
    (?!\d|[.,-]\d)
    """,
    re.I | re.X,
)
_DASHES = str.maketrans(dict.fromkeys("‐‑‒", "-"))


def mask(text: str) -> str:
    """`text` with mail addresses and phone numbers replaced. Figures and dates stay."""

    def replace(found: re.Match[str]) -> str:
        return found[0] if found["figure"] else (found["cue"] or "") + PHONE

    return _PHONE.sub(replace, _MAIL.sub(MAIL, text.translate(_DASHES)))


def shown(text: str, length: int) -> str:
    """`text` on one line, masked, and then cut to about `length` characters."""
    if len(text) <= length and text.isalpha():
        return text
    masked = mask(" ".join(_INVISIBLE.sub("", text[:READ]).split()))
    is_whole = len(text) < READ
    if is_whole and len(masked) <= length:
        return masked
    cut = (masked if is_whole else masked[:-_CUT_OFF])[:length]
    at_word = cut.rpartition(" ")[0]
    return (at_word if len(at_word) > 0.8 * length else cut).rstrip(".,;: ") + "…"
