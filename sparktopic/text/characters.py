"""What each Unicode character means to the scanner."""

import unicodedata
from functools import cache

import numpy as np

# Letters, digits and marks come first, so that one comparison tells whether a word goes on.
LETTER, DIGIT, MARK = 0, 1, 2
UNSPACED, HIRAGANA, KATAKANA = 3, 4, 5
JOINER, PERIOD, EXCLAMATION, FULL_STOP = 6, 7, 8, 9
SPACE, NEWLINE, BULLET, OTHER = 10, 11, 12, 13

# Nothing past the ideographs of plane 3 is a letter.
_CODE_POINTS = 0x33480

# Letters of scripts that put no space between words: Thai and Lao, Myanmar, Khmer, Han.
_LETTER_RANGES = {
    UNSPACED: [
        (0x0E00, 0x0F00),
        (0x1000, 0x10A0),
        (0x1780, 0x1800),
        (0x3005, 0x3008),
        (0x3400, 0xA000),
        (0xF900, 0xFB00),
        (0x20000, _CODE_POINTS),
    ],
    HIRAGANA: [(0x3040, 0x30A0)],
    KATAKANA: [(0x30A0, 0x3100), (0x31F0, 0x3200), (0xFF66, 0xFFA0)],
}
_BY_CATEGORY = {"L": LETTER, "M": MARK, "Z": SPACE}
_BY_CHARACTER = {
    MARK: "\u00ad\u200c\u200d\u2060",  # soft hyphen and joiners
    JOINER: "'’_",
    PERIOD: ".",
    EXCLAMATION: "!?…",
    FULL_STOP: "。｡！？．।॥؟۔։።။។\u2029\f",
    SPACE: "\t\r\v",
    NEWLINE: "\n\u0085\u2028",
    BULLET: "-*•",
}


@cache
def character_classes() -> np.ndarray:
    """uint8 (code points,): each character's class. The last stands for all later ones."""
    names = "".join(map(unicodedata.category, map(chr, range(_CODE_POINTS))))
    categories = np.frombuffer(names.encode(), "S2")
    classes = np.full(_CODE_POINTS + 1, OTHER, np.uint8)
    for initial, kind in _BY_CATEGORY.items():
        classes[:-1][categories.astype("S1") == initial.encode()] = kind
    classes[:-1][categories == b"Nd"] = DIGIT
    for kind, ranges in _LETTER_RANGES.items():
        for start, stop in ranges:
            span = classes[start:stop]
            span[span == LETTER] = kind
    for kind, characters in _BY_CHARACTER.items():
        classes[[ord(character) for character in characters]] = kind
    return classes
