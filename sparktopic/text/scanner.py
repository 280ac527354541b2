"""Finding the words of UTF-8 text, and the punctuation between them, in one pass."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sparktopic.errors import InputError
from sparktopic.jit import kernel
from sparktopic.text.characters import (
    BULLET,
    EXCLAMATION,
    FULL_STOP,
    HIRAGANA,
    JOINER,
    KATAKANA,
    LETTER,
    MARK,
    NEWLINE,
    PERIOD,
    SPACE,
    UNSPACED,
    character_classes,
)
from sparktopic.text.strings import string_bytes, strings_from_bytes

# What stands before a token. A period ends a sentence unless it follows an abbreviation.
NO_BREAK, AFTER_PERIOD, BREAK = 0, 1, 2
_NOT_ASCII = 255
_MOST_BYTES = 1 << 31
# A table of this many bits holds the distinct words of a usual piece of text.
_FIRST_BITS = 19


@dataclass(frozen=True)
class Scan:
    """Every token of some documents, as an index into their distinct spellings.

    spellings : Arrow strings
    tokens : int32 (n_tokens,)
    breaks : uint8 (n_tokens,), what stands before each token
    offsets : int64 (n_documents + 1,), each document's first token
    """

    spellings: pa.Array
    tokens: np.ndarray
    breaks: np.ndarray
    offsets: np.ndarray


def scan_texts(texts: pa.Array) -> Scan:
    """Scan strings without nulls. Spellings that differ only in ASCII case are one."""
    data, offsets = string_bytes(texts)
    # Room for the most tokens there can be. Pages that stay untouched cost nothing.
    most = (offsets[-1] - offsets[0]) // 2 + len(offsets)
    hashes, spans = np.empty(most, np.uint64), np.empty((most, 2), np.uint32)
    breaks, token_offsets = np.empty(most, np.uint8), np.zeros(len(offsets), np.int64)
    data = data[offsets[0] : offsets[-1]]
    if len(data) >= _MOST_BYTES:
        raise InputError("A document is longer than 2 GB. Split it into several.")
    _find_tokens(
        data, offsets - offsets[0], character_classes(), hashes, spans, breaks, token_offsets
    )
    count = token_offsets[-1]
    tokens, slots = np.empty(count, np.int32), 1 << min(int(count).bit_length() + 1, _FIRST_BITS)
    while not _number(hashes[:count], np.zeros((slots, 2), np.uint64), tokens):
        slots *= 8
    spellings = strings_from_bytes(*_first_spellings(data, tokens, spans))
    return Scan(spellings, tokens, breaks[:count], token_offsets)


@kernel
def _character(data: np.ndarray, at: int, end: int, classes: np.ndarray) -> tuple[Any, Any]:
    """The class of the character at byte `at`, and where the next one starts."""
    if at >= end:
        return SPACE, end
    point: Any = np.int64(data[np.uint64(at)])
    if point < 0x80:
        return np.int64(classes[np.uint64(point)]), at + 1
    size = 2 if point < 0xE0 else 3 if point < 0xF0 else 4
    point &= 0x7F >> size
    after = min(at + size, end)
    for position in range(at + 1, after):
        point = point << 6 | np.int64(data[position]) & 0x3F
    return np.int64(classes[min(point, len(classes) - 1)]), after


@kernel
def _end_of_run(data: np.ndarray, at: int, end: int, classes: np.ndarray, script: int) -> int:
    """Skip marks, and characters of the class `script`."""
    while True:
        kind, after = _character(data, at, end, classes)
        if kind != script and kind != MARK:
            return at
        at = after


@kernel
def _joins(data: np.ndarray, start: int, at: int, end: int, classes: np.ndarray) -> bool:
    """Whether the word from `start` goes on past the character at `at`, as in don't or U.S."""
    kind, after = _character(data, at, end, classes)
    following, beyond = _character(data, after, end, classes)
    if kind == JOINER:
        return following < MARK
    after_initial = at - start == 1 or data[at - 2] == ord(".")
    return (
        after_initial and following == LETTER and _character(data, beyond, end, classes)[0] > MARK
    )


@kernel
def _find_tokens(
    data: np.ndarray,
    offsets: np.ndarray,
    classes: np.ndarray,
    hashes: np.ndarray,
    spans: np.ndarray,
    breaks: np.ndarray,
    token_offsets: np.ndarray,
) -> None:
    """Fill in each token's hash, range of bytes and break, and each document's first token."""
    by_byte = np.full(256, _NOT_ASCII, np.uint8)
    for point in range(0x80):
        by_byte[point] = classes[point]
    count = 0
    for document in range(len(offsets) - 1):
        at, end = offsets[document], offsets[document + 1]
        gap, punctuation, newlines, last_stop = BREAK, NO_BREAK, 0, -1
        while at < end:
            start = at
            kind, at = np.int64(by_byte[data[np.uint64(at)]]), at + 1
            if kind == _NOT_ASCII:
                kind, at = _character(data, start, end, classes)
            if kind < MARK:
                while at < end:
                    kind, after = np.int64(by_byte[data[np.uint64(at)]]), at + 1
                    if kind > MARK:
                        if kind == _NOT_ASCII:
                            kind, after = _character(data, at, end, classes)
                        if kind > MARK and not (
                            JOINER <= kind <= PERIOD and _joins(data, start, at, end, classes)
                        ):
                            break
                    at = after
                stop = at
            elif SPACE <= kind <= NEWLINE:
                # Punctuation counts only before a space: 3.14 and notes.txt end no sentence.
                gap = max(gap, punctuation)
                newlines += kind == NEWLINE
                if newlines > 1:
                    gap = BREAK
                continue
            elif kind == KATAKANA:
                at = stop = _end_of_run(data, at, end, classes, KATAKANA)
            elif kind == HIRAGANA and start == last_stop:
                # Hiragana right after a word are its ending or a particle.
                at = _end_of_run(data, at, end, classes, HIRAGANA)
                continue
            elif UNSPACED <= kind <= HIRAGANA:
                # Overlapping pairs of characters; a character alone only if it has no neighbour.
                at = stop = _end_of_run(data, at, end, classes, MARK)
                following, after = _character(data, at, end, classes)
                if following == kind:
                    stop = _end_of_run(data, after, end, classes, MARK)
                    if _character(data, stop, end, classes)[0] != kind:
                        at = stop
            else:
                if kind == PERIOD:
                    punctuation = max(punctuation, AFTER_PERIOD)
                elif kind == EXCLAMATION:
                    punctuation = BREAK
                elif kind == FULL_STOP or (
                    kind == BULLET and newlines and _character(data, at, end, classes)[0] == SPACE
                ):
                    gap = BREAK
                continue
            state = np.uint64(0xCBF29CE484222325)  # FNV-1a
            for position in range(start, stop):
                byte = np.uint64(data[np.uint64(position)])
                byte |= np.uint64(32 if byte - np.uint64(65) < np.uint64(26) else 0)
                state = (state ^ byte) * np.uint64(0x100000001B3)
            hashes[count], spans[count, 0], spans[count, 1] = state, start, stop
            breaks[count] = gap
            count += 1
            gap, punctuation, newlines, last_stop = NO_BREAK, NO_BREAK, 0, at
        token_offsets[document + 1] = count


@kernel
def _number(hashes: np.ndarray, table: np.ndarray, ids: np.ndarray) -> bool:
    """Fill in `ids`, in order of first appearance, unless that would half fill the `table`.

    table : uint64 (a power of two, 2), zeros; a slot gets a hash, and its id plus one
    """
    last, seen = np.uint64(len(table) - 1), 0
    for position in range(len(hashes)):
        key = hashes[position]
        slot = (key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & last
        while table[slot, 0] != key and table[slot, 1]:
            slot = (slot + np.uint64(1)) & last
        if not table[slot, 1]:
            seen += 1
            if 2 * seen > len(table):
                return False
            table[slot, 0], table[slot, 1] = key, seen
        ids[position] = np.int64(table[slot, 1]) - 1
    return True


@kernel
def _first_spellings(
    data: np.ndarray, tokens: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The bytes and offsets of each distinct token, given ids in order of first appearance."""
    text = np.empty(2 * len(data), np.uint8)  # pairs of characters overlap
    offsets = np.empty(len(tokens) + 1, np.int64)
    offsets[0] = seen = size = 0
    for position in range(len(tokens)):
        if tokens[position] == seen:
            for byte in range(spans[position, 0], spans[position, 1]):
                text[size] = data[byte]
                size += 1
            seen += 1
            offsets[seen] = size
    return text[:size], offsets[: seen + 1]
