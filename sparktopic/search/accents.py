"""Finding a word that a query spells with other accents than the documents, or with none.

A word's plain key is that of its spelling without accents. A shard pairs the keys of its accented
words with their plain keys.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.search.terms import Words
from sparktopic.text import languages
from sparktopic.text.strings import hash_strings
from sparktopic.text.tokeniser import Tokeniser

# The marks of the Latin, Greek and Cyrillic scripts, and letters that have theirs built in.
_MARKS = r"[\x{300}-\x{36f}]"
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}


def plain_keys(words: Words, tokeniser: Tokeniser) -> np.ndarray:
    """uint64, for each of `words.keys`. A minor word keeps its own."""
    keys = words.keys.copy()
    rows = np.flatnonzero(~np.array(pc.string_is_ascii(words.spellings), bool) & ~words.minor)
    if not len(rows):
        return keys
    marked = pc.utf8_normalize(words.spellings.take(rows), "NFD")
    plain = pc.replace_substring_regex(marked, _MARKS, "")
    for letter, base in _STROKED.items():
        plain = pc.replace_substring(plain, letter, base)
    changed = np.array(pc.not_equal(plain, marked), bool)
    plain = plain.filter(changed)
    if tokeniser.stem:
        plain = pa.array(languages.stem(plain.to_pylist(), tokeniser.language), plain.type)
    keys[rows[changed]] = hash_strings(plain)
    return keys


def accented(words: Words, tokeniser: Tokeniser) -> dict[str, np.ndarray]:
    """A shard's ascending `plain_keys`, and beside each one a key that differs from it."""
    pairs = np.column_stack([plain_keys(words, tokeniser), words.keys])
    plain, keys = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0).T.copy()
    return {"plain_keys": plain, "accented_keys": keys}
