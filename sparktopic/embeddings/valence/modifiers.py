"""Words that change the valence of their neighbours: negation, degree and contrast."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.jit import kernel
from sparktopic.text.strings import string_bytes, strings_from_bytes

PLAIN, NEGATION, STRONGER, WEAKER, CONTRAST, FOCUS, CLAUSE_END = range(7)

# The tokeniser drops punctuation and keeps this letter, which stands in for it.
_CLAUSE_MARK = "ǁ"
_CLAUSE_ENDS = [_CLAUSE_MARK, ",", ";", ":", ".", "!", "?"]

NEGATION_REACH = 4
NEGATED = -0.7
#: A negation is itself mildly unpleasant, unless it denies a word below minus this.
NEGATION_VALENCE = 0.2
DEGREE = 0.3
BEFORE_CONTRAST = 0.5

_CONTRACTED = "ai are ca could did does do had has have is must need should was were wo would"
_ENGLISH = {
    NEGATION: "barely cannot hardly neither never no nobody none nor not nothing nowhere n't "
    "rarely scarcely seldom without "
    + " ".join(f"{verb}n't {verb}nt" for verb in _CONTRACTED.split()),
    STRONGER: "absolutely completely deeply entirely especially exceptionally extremely highly "
    "hugely incredibly most particularly really remarkably so thoroughly too totally truly "
    "utterly very",
    WEAKER: "kinda less little marginally mildly occasionally partly slightly somewhat",
    CONTRAST: "but",
    FOCUS: "just merely only",
}
_BY_LANGUAGE = {
    "english": _ENGLISH,
    "none": _ENGLISH,
    "dutch": {NEGATION: "geen niet niets nooit zonder", STRONGER: "zeer", CONTRAST: "maar"},
    "french": {NEGATION: "aucun aucune jamais ni pas sans", STRONGER: "très", CONTRAST: "mais"},
    "german": {
        NEGATION: "kein keine keinem keinen keiner nicht nichts nie niemals ohne",
        STRONGER: "sehr",
        CONTRAST: "aber",
    },
    "italian": {NEGATION: "mai nessun nessuna non né senza", STRONGER: "molto", CONTRAST: "ma"},
    "portuguese": {NEGATION: "jamais nem nunca não sem", STRONGER: "muito", CONTRAST: "mas"},
    "spanish": {NEGATION: "jamás ni no nunca sin tampoco", STRONGER: "muy", CONTRAST: "pero"},
}


def modifier_roles(language: str, negations: Sequence[str] = ()) -> dict[str, int]:
    """The role of each of the language's modifiers, and of a user's own `negations`."""
    listed = _BY_LANGUAGE.get(language, {})
    roles = {word: role for role, words in listed.items() for word in words.split()}
    return roles | dict.fromkeys(negations, NEGATION) | dict.fromkeys(_CLAUSE_ENDS, CLAUSE_END)


def mark_clauses(texts: pa.Array) -> pa.Array:
    """The texts, with a word of the role `CLAUSE_END` after each comma, colon and semicolon."""
    data, offsets = string_bytes(texts.fill_null(""))
    data, offsets = data[offsets[0] : offsets[-1]], offsets - offsets[0]
    is_punctuation = (data == ord(",")) | (data == ord(":")) | (data == ord(";"))
    places = np.flatnonzero(is_punctuation[:-1] & (data[1:] <= ord(" ")))
    clauses = strings_from_bytes(data, np.sort(np.append(offsets, places + 1)))
    firsts = np.arange(len(offsets)) + np.searchsorted(places, offsets)
    mark = pa.scalar(f" {_CLAUSE_MARK}", clauses.type)
    return pc.binary_join(pa.LargeListArray.from_arrays(firsts, clauses), mark)


@kernel
def negate(roles: np.ndarray, sentence_offsets: np.ndarray, values: np.ndarray) -> None:
    """Turn round the words that follow a negation in its clause, in place.

    roles : uint8 (n_tokens,)
    values : float64 (n_tokens,), NaN for a word with no valence
    """
    for sentence in range(len(sentence_offsets) - 1):
        negation = -1
        for at in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            role = roles[at]
            if role == NEGATION:
                negation = at
                values[at] = -NEGATION_VALENCE
            elif role in (CLAUSE_END, CONTRAST):
                negation = -1
            elif negation >= 0 and at - negation <= NEGATION_REACH:
                if role == FOCUS and at == negation + 1:  # "not only good" denies nothing
                    values[negation] = np.nan
                    negation = -1
                    continue
                if values[at] < -NEGATION_VALENCE:
                    values[negation] = np.nan
                values[at] *= NEGATED


@kernel
def emphasise(roles: np.ndarray, sentence_offsets: np.ndarray, values: np.ndarray) -> None:
    """Scale the word after a word of degree, and a sentence up to its last contrast, in place."""
    for sentence in range(len(sentence_offsets) - 1):
        start = sentence_offsets[sentence]
        weight = 1.0
        for at in range(sentence_offsets[sentence + 1] - 1, start - 1, -1):
            before = roles[at - 1] if at > start else PLAIN
            degree = DEGREE if before == STRONGER else -DEGREE if before == WEAKER else 0.0
            values[at] *= weight * (1 + degree)
            if roles[at] == CONTRAST:
                weight = BEFORE_CONTRAST
