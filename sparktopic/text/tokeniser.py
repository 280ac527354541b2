"""From a column of texts or tokens to sentences of terms, before there is a vocabulary."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.errors import InputError
from sparktopic.hashing import mix
from sparktopic.jit import kernel
from sparktopic.text import languages
from sparktopic.text.blocks import Block, offsets_of
from sparktopic.text.markup import strip_markup
from sparktopic.text.scanner import AFTER_PERIOD, BREAK, Scan, scan_texts
from sparktopic.text.settings import TextSettings
from sparktopic.text.strings import hash_strings, integers

# Numbers, ordinals and decades, one letter of an alphabet, and pairs with the particle 的.
_NOT_A_WORD = r"^(?:[^\pL]*|\pN+(?:st|nd|rd|th|'?s)|[\p{Latin}\p{Greek}\p{Cyrillic}]|的.|[^目]?的)$"
_LONGEST_WORD = 50
_INITIALS = r"^[\p{Latin}\p{Greek}\p{Cyrillic}](?:\.\pL)*$"


@dataclass(frozen=True)
class Tokenised:
    """Some documents, with a dictionary of their own.

    block : its tokens index `spellings`
    spellings : Arrow strings, lower-case
    terms : Arrow strings, the distinct stems
    term_of : int32 (n_spellings,), indices into `terms`
    sentence_hashes : uint64 (n_sentences,), of all tokens, stop words and numbers included
    n_scanned : how many tokens there were before any was dropped
    original : on request, the same documents unstemmed, with their stop words and numbers
    kept_as : int32, with `original`: where each of its spellings is in `spellings`, or -1
    rows : other columns that travel with the documents, such as their ids
    """

    block: Block
    spellings: pa.Array
    terms: pa.Array
    term_of: np.ndarray
    sentence_hashes: np.ndarray
    n_scanned: int
    original: Tokenised | None = None
    kept_as: np.ndarray | None = None
    rows: pa.Table | None = None


@dataclass(frozen=True)
class Tokeniser:
    """Splits, normalises, filters and stems. A model saves its fields to treat new text alike."""

    language: str
    stop_words: Sequence[str]
    stem: bool
    strip_markup: bool
    stop_stems: Sequence[str] = ()

    @classmethod
    def from_settings(cls, settings: TextSettings) -> Tokeniser:
        language = languages.language_name(settings.language)
        stop_words = languages.default_stop_words(language) if settings.default_stop_words else []
        stem = settings.stem and languages.has_stemmer(language)
        own: list[str] = []
        if settings.stop_words:
            # A user's entry may be a phrase or hold a hyphen; it stands for the words in it.
            scan = scan_texts(pa.array(list(settings.stop_words), pa.large_string()))
            own = _normalise(scan.spellings, language).to_pylist()
        # People see a stem as one spelling, so their stop word stands for the whole stem.
        stems = sorted(set(languages.stem(own, language))) if stem else []
        return cls(language, sorted({*stop_words, *own}), stem, settings.strip_markup, stems)

    def __call__(self, column: pa.Array, original: bool = False) -> Tokenised:
        """Tokenise strings, or take lists of tokens or of sentences as they are."""
        if pa.types.is_null(column.type) or _is_string(column.type):
            return self._from_texts(column, original)
        part = _from_tokens(column)
        if not original:
            return part
        return replace(part, original=part, kept_as=np.arange(len(part.spellings), dtype=np.int32))

    def normalise(self, words: pa.Array) -> pa.Array:
        """Single words, without nulls, spelt as they would be after tokenising a text."""
        return _normalise(words.cast(pa.large_string()), self.language)

    def original(self, texts: pa.Array) -> Tokenised:
        """What a call gives as `original`, and no more."""
        return _original(*self._scanned(texts))[0]

    def terms(self, spellings: pa.Array) -> tuple[np.ndarray, pa.Array]:
        """Which normalised spellings are kept, and the stems of those."""
        dropped = pc.or_(
            pc.or_(pc.match_substring_regex(spellings, _NOT_A_WORD), _too_long(spellings)),
            pc.is_in(spellings, pa.array(self.stop_words, spellings.type)),
        )
        keep = ~np.array(dropped)
        stems = spellings.filter(keep)
        if self.stem:
            stems = pa.array(languages.stem(stems.to_pylist(), self.language), stems.type)
        if self.stop_stems:
            wanted = pc.invert(pc.is_in(stems, pa.array(self.stop_stems, stems.type)))
            keep[np.flatnonzero(keep)] = wanted
            stems = stems.filter(wanted)
        return keep, stems

    def _scanned(self, texts: pa.Array) -> tuple[Scan, pa.Array, np.ndarray]:
        """The scan, its normalised spellings, and which of them are abbreviations."""
        texts = texts.cast(pa.large_string()).fill_null("")
        scan = scan_texts(strip_markup(texts) if self.strip_markup else texts)
        spellings = _normalise(scan.spellings, self.language)
        abbreviation = pc.or_(
            pc.match_substring_regex(spellings, _INITIALS),
            pc.is_in(spellings, pa.array(languages.ABBREVIATIONS, spellings.type)),
        )
        return scan, spellings, np.array(abbreviation)

    def _from_texts(self, texts: pa.Array, original: bool) -> Tokenised:
        scan, spellings, abbreviation = self._scanned(texts)
        keep, stems = self.terms(spellings)
        part = _assemble(scan, spellings, abbreviation, keep, spellings.filter(keep), stems)
        if not original:
            return part
        whole, fits = _original(scan, spellings, abbreviation)
        return replace(part, original=whole, kept_as=_new_ids(keep)[fits])


def _original(
    scan: Scan, spellings: pa.Array, abbreviation: np.ndarray
) -> tuple[Tokenised, np.ndarray]:
    """The documents with every spelling that is not too long, and which those are."""
    fits = ~np.array(_too_long(spellings))
    words = spellings.filter(fits)
    return _assemble(scan, spellings, abbreviation, fits, words, words), fits


def _too_long(spellings: pa.Array) -> pa.Array:
    return pc.greater(pc.utf8_length(spellings), _LONGEST_WORD)


def _is_string(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind)


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def _normalise(spellings: pa.Array, language: str) -> pa.Array:
    """One form for all ways to write a word: NFKC, lower case, and no clitic."""
    unusual = pc.invert(pc.string_is_ascii(spellings))
    if pc.any(unusual).as_py():
        words = pc.replace_substring_regex(spellings.filter(unusual), "[\u00ad\u2060]", "")
        words = pc.replace_substring(words, "’", "'").to_pylist()
        words = map(str.lower, map(partial(unicodedata.normalize, "NFKC"), words))
        # Python lower-cases the Turkish İ to i and a second dot.
        words = pc.replace_substring(pa.array(words, spellings.type), "i\u0307", "i")
        spellings = pc.replace_with_mask(spellings, unusual, words)
    spellings = pc.ascii_lower(spellings)
    if language in languages.CLITICS:
        spellings = pc.replace_substring_regex(
            spellings, languages.CLITICS[language], "", max_replacements=-1
        )
    return spellings


def _from_tokens(column: pa.Array) -> Tokenised:
    """The user's own tokens: a list is one sentence, a list of lists is several."""
    levels = []
    values = column
    while _is_list(values.type):
        levels.append(offsets_of(integers(pc.list_value_length(values), 0)))
        values = values.flatten()
    if len(levels) not in (1, 2) or not (_is_string(values.type) or pa.types.is_null(values.type)):
        raise InputError(
            f"The text column holds {column.type}, which is not text. Give strings, lists of "
            "tokens, or lists of sentences that are lists of tokens."
        )
    encoded = values.cast(pa.large_string()).fill_null("").dictionary_encode()
    breaks = np.zeros(len(values) + 1, np.uint8)
    breaks[levels[-1]] = BREAK
    offsets = levels[1][levels[0]] if len(levels) == 2 else levels[0]
    scan = Scan(encoded.dictionary, integers(encoded.indices), breaks[:-1], offsets)
    keep = np.array(pc.not_equal(scan.spellings, ""))
    kept = scan.spellings.filter(keep)
    return _assemble(scan, scan.spellings, np.zeros_like(keep), keep, kept, kept)


def _new_ids(keep: np.ndarray) -> np.ndarray:
    return np.where(keep, np.cumsum(keep) - 1, -1).astype(np.int32)


def _assemble(
    scan: Scan,
    spellings: pa.Array,
    abbreviation: np.ndarray,
    keep: np.ndarray,
    kept: pa.Array,
    stems: pa.Array,
) -> Tokenised:
    new_ids = _new_ids(keep)
    *arrays, hashes = _sentences(
        scan.tokens, scan.breaks, scan.offsets, abbreviation, new_ids, hash_strings(spellings)
    )
    terms = stems.dictionary_encode()
    return Tokenised(
        Block(*arrays), kept, terms.dictionary, integers(terms.indices), hashes, len(scan.tokens)
    )


@kernel
def _sentences(
    tokens: np.ndarray,
    breaks: np.ndarray,
    offsets: np.ndarray,
    abbreviation: np.ndarray,
    new_ids: np.ndarray,
    spelling_hashes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The three arrays of a `Block`, without tokens whose new id is -1, and sentence hashes."""
    kept = np.empty(len(tokens), np.int32)
    sentence_offsets = np.empty(len(tokens) + 1, np.int64)
    hashes = np.empty(len(tokens), np.uint64)
    document_offsets = np.zeros(len(offsets), np.int64)
    sentence_offsets[0] = size = sentences = 0
    for document in range(len(offsets) - 1):
        state = np.uint64(0)
        end = offsets[document + 1]
        for position in range(offsets[document], end):
            token = tokens[position]
            state = mix(state, spelling_hashes[token])
            kept[size] = new_ids[token]
            size += new_ids[token] >= 0
            following = breaks[position + 1] if position + 1 < end else BREAK
            if following == BREAK or (following == AFTER_PERIOD and not abbreviation[token]):
                if size > sentence_offsets[sentences]:
                    hashes[sentences] = state
                    sentences += 1
                    sentence_offsets[sentences] = size
                state = np.uint64(0)
        document_offsets[document + 1] = sentences
    return (
        kept[:size].copy(),
        sentence_offsets[: sentences + 1].copy(),
        document_offsets,
        hashes[:sentences].copy(),
    )
