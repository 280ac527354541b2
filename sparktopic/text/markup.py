"""Removing what is in a text but is not language: tags, addresses and encoded data."""

import html
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.jit import kernel
from sparktopic.text.strings import string_bytes

# RE2 patterns, matched on bytes. RE2 takes linear time on any input.
_ATTRIBUTES = r"""(?:\s+[\w:.-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+)(?:\s+[a-z-]+)?)*"""
_URL_TAIL = r"[!#-;=?-~]+[\w/=]"
_DOMAIN = r"[\w-]+(?:\.[\w-]+)"
_NOT_LANGUAGE = "|".join(
    [
        r"(?is:<script\b.*?</script>|<style\b.*?</style>|<!--.*?-->|<!doctype[^>]*>|<\?xml[^>]*>)",
        rf"</?[A-Za-z][\w:-]*{_ATTRIBUTES}\s*/?>",
        r"\[/?(?i:b|i|u|url|img|quote|code|color|size)(?:=[^\]\s]*)?\]",  # forum tags
        r"\x1b\[[0-9;]*[A-Za-z]",  # a terminal's colour codes
        r"\]\([^\s()]+\)",  # the target of a Markdown link
        rf"(?i:https?|s?ftps?|file|s3a?|hdfs)://{_URL_TAIL}",
        rf"\b(?i:www\.|mailto:|data:image/){_URL_TAIL}",
        rf"[\w.+%!$=-]+@{_DOMAIN}+",
        rf"\b{_DOMAIN}*\.(?:com|org|net|edu|gov)\b(?:/{_URL_TAIL})?",
    ]
)
# Uuencoded lines and base64. In one pattern with the others, the counted repeats would multiply
# the states of RE2's automaton and slow it eightfold.
_ENCODED = r"(?m:^M[ -`]{60}\r?$)|[A-Za-z0-9+/]{60,}"
# Each needs this many bytes in a row of one kind, which few texts have and which is quick to see.
_RUN = 60
_RUN_CLASSES = b"[ -`]", b"[A-Za-z0-9+/]"
_RUN_KINDS = np.array([[bool(re.match(c, bytes([x]))) for x in range(256)] for c in _RUN_CLASSES])
_BLOCK_END = r"</(?i:p|div|li|tr|h[1-6]|title|blockquote)>"
_ENTITY = r"&(?:#[0-9]+|#[xX][0-9a-fA-F]+|[A-Za-z][A-Za-z0-9]+);"


def strip_markup(texts: pa.Array) -> pa.Array:
    """Texts without tags, URLs, mail addresses or encoded data, and with entities decoded."""
    raw = texts.cast(pa.large_binary())
    raw = pc.replace_substring_regex(raw, _BLOCK_END, "\n\n")
    raw = pc.replace_substring_regex(raw, _NOT_LANGUAGE, " ")
    suspects = _with_long_run(*string_bytes(raw.view(pa.large_string())), _RUN_KINDS)
    if suspects.any():
        cleaned = pc.replace_substring_regex(raw.filter(suspects), _ENCODED, " ")
        raw = pc.replace_with_mask(raw, suspects, cleaned)
    escaped = pc.match_substring_regex(raw, _ENTITY)
    texts = raw.view(pa.large_string())
    if not pc.any(escaped).as_py():
        return texts
    decoded = list(map(html.unescape, texts.filter(escaped).to_pylist()))
    return pc.replace_with_mask(texts, escaped, pa.array(decoded, pa.large_string()))


@kernel
def _with_long_run(data: np.ndarray, offsets: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """bool (n_texts,): which have `_RUN` bytes in a row of one of the `kinds`, bool (n, 256)."""
    found = np.zeros(len(offsets) - 1, np.bool_)
    for text in range(len(found)):
        for kind in range(len(kinds)):
            start = offsets[text]
            while not found[text] and start + _RUN <= offsets[text + 1]:
                at = start + _RUN - 1
                while at >= start and kinds[kind, data[at]]:
                    at -= 1
                found[text], start = at < start, at + 1
    return found
