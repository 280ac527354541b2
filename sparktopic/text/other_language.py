"""Noticing that a corpus is not in the language whose stop words it was read with."""

import warnings
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.errors import InputError, InputWarning
from sparktopic.partitions import Partitions
from sparktopic.text import languages
from sparktopic.text.blocks import Block

# A language is suspected if so many of the commonest words are its stop words,
_COMMONEST, _SUSPICIOUS = 12, 7
# and is the corpus's main one if its stop words are this share of all words that were kept.
_MAIN_SHARE = 0.2


class OtherLanguage(InputError):
    """Nobody chose a language, and the corpus is in `language`."""

    def __init__(self, language: str) -> None:
        super().__init__(
            f"The text is {language.title()}. Set language (--language) to {language}."
        )
        self.language = language


def suspected_language(words: pa.Array, used: str) -> str | None:
    """Another language than the one `used`, if the first of `words` are mostly its stop words."""
    commonest = set(words[:_COMMONEST].to_pylist())
    others = [name for name in languages.NAMES if name != used]
    found = {name: len(commonest & languages.listed_stop_words(name)) for name in others}
    best = max(others, key=found.__getitem__)
    return best if found[best] >= _SUSPICIOUS else None


def check_language(blocks: Partitions[Block], words: pa.Array, used: str, is_chosen: bool) -> None:
    """Raise `OtherLanguage` or, if `used` was chosen or suits much of the text, warn."""
    if not (other := suspected_language(words, used)):
        return
    listed = pa.array(languages.default_stop_words(other), words.type)
    is_stop = np.array(pc.is_in(words, listed))

    def add_up(items: Iterator[Block]) -> np.ndarray:
        counts = [(is_stop[block.tokens].sum(), len(block.tokens)) for block in items]
        return np.array(counts, np.int64).reshape(-1, 2).sum(axis=0)

    if not is_chosen and np.divide(*blocks.sum(add_up)) >= _MAIN_SHARE:
        raise OtherLanguage(other)
    warnings.warn(
        f"Some or all of the text seems to be {other.title()}: its commonest words are "
        f"{', '.join(words[:5].to_pylist())}. Set language (--language) to {other}, fit each "
        "language apart, or add stopWords (--stop-words).",
        InputWarning,
        stacklevel=2,
    )
