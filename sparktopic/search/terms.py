"""The keys under which words and word sets are indexed.

A word's key is a 64-bit hash of its stem, so shards need no shared vocabulary and no word is too
rare to be found. A word set's key is its number.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.text.blocks import Block
from sparktopic.text.strings import hash_strings
from sparktopic.text.tokeniser import Tokenised


@dataclass(frozen=True)
class Words:
    """Every word of some documents, stop words and numbers included.

    block : its tokens index the other three
    spellings : Arrow strings
    keys : uint64
    minor : bool; stop words and single letters, which do not count towards a document's length
    """

    block: Block
    spellings: pa.Array
    keys: np.ndarray
    minor: np.ndarray

    @classmethod
    def of(cls, part: Tokenised) -> "Words":
        """Of a part that was tokenised with its `original`."""
        assert part.original is not None and part.kept_as is not None
        spellings, kept = part.original.spellings, part.kept_as >= 0
        # The complement keeps a stop word apart from another word's stem.
        keys = ~hash_strings(spellings)
        keys[kept] = hash_strings(part.terms)[part.term_of[part.kept_as[kept]]]
        is_number = np.array(pc.match_substring_regex(spellings, r"\pN"), bool)
        return cls(part.original.block, spellings, keys, ~kept & ~is_number)


def positions(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """int64: where each of `keys` is among the sorted `known`, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    found = np.minimum(known.searchsorted(keys), len(known) - 1)
    return np.where(known[found] == keys, found, -1)
