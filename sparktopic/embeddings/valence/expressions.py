"""Lexicon entries that are not one word: phrases, and symbols such as emoticons and emoji."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.jit import kernel
from sparktopic.text.blocks import Block
from sparktopic.text.strings import integers

# RE2 patterns.
_WORDS = r"^[\pL\pM\pN]+(?:[ '_-]+[\pL\pM\pN]+)*$"
_EMOJI = r"[\x{2600}-\x{27BF}\x{2B50}\x{1F300}-\x{1FAFF}]"


def could_be_phrase(entries: pa.Array) -> np.ndarray:
    """bool: which entries are words with spaces or hyphens between, and no emoticon like x-d."""
    is_words = pc.match_substring_regex(entries, _WORDS)
    return np.array(pc.and_(is_words, pc.match_substring_regex(entries, r"[\pL\pM]{2}")), bool)


def find_symbols(texts: pa.Array, symbols: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Each occurrence's position in `symbols`, and its text.

    An emoji may stand anywhere; any other symbol needs white space around it. Case is ignored.
    """
    if not len(symbols):
        return np.empty(0, np.int32), np.empty(0, np.int64)
    others = symbols.filter(pc.invert(pc.match_substring_regex(symbols, f"^{_EMOJI}$")))
    escaped = "|".join(pc.replace_substring_regex(others, "[[:punct:]]", r"\\\0").to_pylist())
    any_symbol = rf"{_EMOJI}|(?:^|\s)(?i:{escaped or _EMOJI})(?:\s|$)"
    rows = np.flatnonzero(pc.match_substring_regex(texts, any_symbol).fill_null(False))
    spaced = pc.replace_substring_regex(texts.take(rows), _EMOJI, r" \0 ")
    chunks = pc.ascii_split_whitespace(pc.utf8_lower(spaced))
    found = integers(pc.index_in(chunks.flatten(), symbols))
    return found[found >= 0], rows[np.array(chunks.value_parent_indices())[found >= 0]]


@dataclass(frozen=True)
class Phrases:
    """Runs of entry ids that stand for one entry, by first word and then longest first.

    runs : int32 (n, longest + 1), each row ending in -1
    entries : int32 (n,)
    """

    runs: np.ndarray
    entries: np.ndarray

    @classmethod
    def of(cls, tokens: np.ndarray, lengths: np.ndarray, entries: np.ndarray) -> Phrases:
        """The phrases whose words are `tokens`, one after another."""
        runs = np.full((len(lengths), lengths.max(initial=0) + 1), -1, np.int32)
        runs[np.arange(runs.shape[1]) < lengths[:, None]] = tokens
        order = np.lexsort((-lengths, runs[:, 0]))
        return cls(runs[order], entries[order].astype(np.int32))

    def join(self, block: Block, n_entries: int) -> np.ndarray:
        """The block's tokens, with each phrase's entry at its first word and -1 at the others."""
        firsts = np.searchsorted(self.runs[:, 0], np.arange(n_entries + 1))
        return _join(block.tokens, block.sentence_offsets, firsts, self.runs, self.entries)


@kernel
def _join(
    tokens: np.ndarray,
    sentence_offsets: np.ndarray,
    firsts: np.ndarray,
    runs: np.ndarray,
    entries: np.ndarray,
) -> np.ndarray:
    joined = tokens.copy()
    for sentence in range(len(sentence_offsets) - 1):
        end = sentence_offsets[sentence + 1]
        for at in range(sentence_offsets[sentence], end):
            word = joined[at]
            if word < 0:
                continue
            for phrase in range(firsts[word], firsts[word + 1]):
                run, length = runs[phrase], 1
                while run[length] >= 0 and at + length < end and tokens[at + length] == run[length]:
                    length += 1
                if run[length] < 0:
                    joined[at] = entries[phrase]
                    joined[at + 1 : at + length] = -1
                    break
    return joined
