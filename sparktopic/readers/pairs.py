"""Word pairs: MEN, WS-353, SCWS, SimLex, RW, RG65 and WiC as published, or a user's own."""

from pathlib import Path

import numpy as np
import pandas as pd

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.sheets import Sheet, read_sheet

_WORD = ("word", "w", "term", "token", "item", "lemma")
_CONTEXT = ("context", "sentence", "text")
_SIDES = (("1", "a"), ("2", "b"))
_WORDS = [[stem + end for stem in _WORD for end in side] for side in _SIDES]
_WORDS[0] += ["first", "firstword", "left", "source"]
_WORDS[1] += ["second", "secondword", "right", "target"]
_CONTEXTS = [[stem + end for stem in _CONTEXT for end in side] for side in _SIDES]
_CONTEXTS[0] += _CONTEXT
_SCORES = ("score", "gold", "rating", "humanmean", "simlex999", "similarity", "sim", "mean")
_HEADER = {*_WORDS[0], *_WORDS[1], *_CONTEXTS[0], *_CONTEXTS[1], *_SCORES}
_PART_OF_SPEECH = "[nvajr]"


def read_pairs(path: PathLike, encoding: str | None = None) -> pd.DataFrame:
    """`word1`, `word2`, `score` (NaN if none), `context1` and `context2` (None if none).

    Words keep their case, and lose MEN's `-n`, `-v` and `-j`. Contexts lose SCWS's `<b>` marks.
    A single context is `context1`. WiC's scores, 1 for the same sense and 0 for another, come from
    the `.gold.txt` file beside its `.data.txt`.
    """
    sheet = read_sheet(path, _HEADER, encoding)
    if len(sheet.columns) == 5 and sheet.cells[2].str.fullmatch(r"\d+-\d+").all():
        return _table(sheet, [0, 0], [3, 4], _wic_scores(Path(path), len(sheet.cells)))
    texts = [column for column in sheet.columns if _is_text(sheet, column)]
    words = _word_columns(sheet, texts)
    score = sheet.score_column(_SCORES, sheet.columns[max(words) + 1 :])
    others = [column for column in texts if column not in (*words, score)]
    scores = np.nan if score is None else sheet.numbers(score)
    return _table(sheet, words, _context_columns(sheet, others), scores)


def _is_text(sheet: Sheet, column: int) -> bool:
    """Whether the column holds neither numbers nor, in a wide table, parts of speech."""
    values = sheet.sample(column)
    is_tag = len(sheet.columns) > 3 and values.str.fullmatch(_PART_OF_SPEECH, case=False).all()
    return not is_tag and not sheet.is_numeric(column)


def _word_columns(sheet: Sheet, texts: list[int]) -> list[int]:
    named = [column for keys in _WORDS if (column := sheet.named(keys)) is not None]
    words = named if len(named) == 2 else [c for c in texts if c != sheet.named(["id"])][:2]
    if len(words) < 2:
        raise InputError(
            f"{sheet.source!r} does not have two columns of words. Put one pair on each line, as "
            "in 'bank,shore', with a score and contexts after it if you have them."
        )
    return words


def _context_columns(sheet: Sheet, others: list[int]) -> list[int | None]:
    """The columns named as contexts, else those that mostly hold several words."""
    named = [sheet.named(keys) for keys in _CONTEXTS]
    if sheet.names and named != [None, None]:
        return named
    wordy = [column for column in others if sheet.sample(column).str.contains(" ").mean() > 0.5]
    if sheet.names and wordy and sheet.named(_WORDS[0]) is not None:
        return named  # A column of notes beside named words is no context.
    return [*wordy, None, None][:2]


def _table(
    sheet: Sheet, words: list[int], contexts: list[int | None], scores: np.ndarray | float
) -> pd.DataFrame:
    pair = [sheet.words(column) for column in words]
    if all(side.str.fullmatch(f".+-{_PART_OF_SPEECH}").all() for side in pair):
        pair = [side.str[:-2] for side in pair]
    table = pd.DataFrame({"word1": pair[0], "word2": pair[1], "score": scores})
    for name, column in zip(("context1", "context2"), contexts, strict=True):
        text = pd.Series("", table.index) if column is None else sheet.cells[column]
        text = text.str.replace("<b> ?| ?</b>", "", regex=True)
        table[name] = pd.Series(np.where(text == "", np.array(None), text), table.index, object)
    return table.reset_index(drop=True)


def _wic_scores(data: Path, count: int) -> np.ndarray:
    gold = data.expanduser().with_name(data.name.replace(".data", ".gold"))
    if gold.name == data.name or not gold.is_file():
        return np.full(count, np.nan)
    sheet = read_sheet(gold, ())
    labels = sheet.cells[0].str.upper()
    sheet.refuse(~labels.isin(["T", "F"]), 0, "is neither T nor F. Correct it.")
    if len(labels) != count:
        raise InputError(
            f"{str(gold)!r} has {len(labels):,} labels, and {data.name!r} has {count:,} pairs. "
            "They are matched by line, so both must come from the same release."
        )
    return (labels == "T").to_numpy(np.float64)
