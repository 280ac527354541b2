"""Removing what is in a text but is not language: tags, addresses and encoded data."""

import html

import pyarrow as pa
import pyarrow.compute as pc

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
_BLOCK_END = r"</(?i:p|div|li|tr|h[1-6]|title|blockquote)>"
_ENTITY = r"&(?:#[0-9]+|#[xX][0-9a-fA-F]+|[A-Za-z][A-Za-z0-9]+);"


def strip_markup(texts: pa.Array) -> pa.Array:
    """Texts without tags, URLs, mail addresses or encoded data, and with entities decoded."""
    raw = texts.cast(pa.large_binary())
    raw = pc.replace_substring_regex(raw, _BLOCK_END, "\n\n")
    raw = pc.replace_substring_regex(raw, _NOT_LANGUAGE, " ")
    raw = pc.replace_substring_regex(raw, _ENCODED, " ")
    escaped = pc.match_substring_regex(raw, _ENTITY)
    texts = raw.view(pa.large_string())
    if not pc.any(escaped).as_py():
        return texts
    decoded = list(map(html.unescape, texts.filter(escaped).to_pylist()))
    return pc.replace_with_mask(texts, escaped, pa.array(decoded, pa.large_string()))
