"""Rated words and rated sentences: VADER's and Warriner's lexicons, SemEval-2007, a user's own."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.names import TEXT_NAMES
from sparktopic.readers.plain import parse_lines
from sparktopic.readers.sgml import parse_semeval
from sparktopic.readers.sheets import Sheet, name_key, parse_sheet, read_lines, read_sheet

_WORDS = ("word", "words", "term", "token", "lemma", "description")
_TEXTS = ("text", "headline", *sorted(map(name_key, TEXT_NAMES)), "title")
_PUBLISHED_SCORES = ("vmeansum", "valencemean", "valmn")
_SCORES = ("score", "valence", *_PUBLISHED_SCORES, "gold", "rating", "sentiment", "mean", "label")
_HEADER = {"id", *_WORDS, *_TEXTS, *_SCORES}
_LABELS = {"negative": "-1", "neg": "-1", "neutral": "0", "positive": "1", "pos": "1"}
_TABLE_SUFFIXES = {".csv", ".tsv", ".jsonl", ".parquet"}
_NO_SENTENCE = "has no sentence, but the line has a score. Fill it in, or remove the line."


def read_lexicon(path: PathLike, encoding: str | None = None) -> pd.DataFrame:
    """`word` and `score`, on the file's own scale, for each line that has a score.

    The labels `positive`, `neutral` and `negative` count as 1, 0 and -1.
    """
    sheet = read_sheet(path, _HEADER, encoding)
    word = sheet.named(_WORDS)
    if word is None:
        word = next((c for c in _without_id(sheet) if not sheet.is_numeric(c)), None)
    scores = None if word is None else _scores(sheet, _without_id(sheet, word), after=word)
    if word is None or scores is None:
        raise InputError(
            f"{sheet.source!r} does not have a column of words and a column of scores. "
            "Put a word and its score on each line, as in 'superb,3.1'."
        )
    table = pd.DataFrame({"word": sheet.words(word), "score": scores})
    is_total = table["word"].str.fullmatch("(?i)total|sum") & np.isclose(
        2 * scores, np.nansum(scores)
    )
    sheet.refuse(is_total & (scores != 0), word, "is the sum of the other rows. Remove the line.")
    return table.dropna().reset_index(drop=True)


def read_rated_sentences(
    path: PathLike, gold: PathLike | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """`id`, `text` and `score`, for each sentence that has a score.

    `path` is SemEval's XML, a table, or one sentence on each line. `gold` has an id and a score on
    each line, or only scores, in the order of the sentences. Without it, the table has the scores.
    """
    sheet = _sentences(path, encoding)
    text = sheet.named(_TEXTS)
    if text is None:
        text = max(sheet.columns, key=lambda c: sheet.sample(c).str.count(" ").sum())
    key = _id_column(sheet, text, has_scores=gold is None)
    ids = sheet.cells[key] if key is not None else np.arange(1, len(sheet.cells) + 1).astype(str)
    table = pd.DataFrame({"id": ids, "text": sheet.cells[text]})
    if gold is None:
        scores = _scores(sheet, [c for c in sheet.columns if c not in (text, key)])
    else:
        scores = _gold(read_sheet(gold, _HEADER, encoding), table["id"], sheet.source)
    if scores is None:
        raise InputError(
            f"{str(gold or path)!r} has no column of scores. Give --gold a file with a "
            "sentence's id and its score on each line, as in '500 32'."
        )
    if sheet.is_numeric(text):
        raise InputError(f"{sheet.source!r} has no column of sentences. Add one named 'text'.")
    if gold is None:  # as in a spreadsheet's row of totals
        sheet.refuse((table["text"] == "") & ~np.isnan(scores), text, _NO_SENTENCE)
    return table.assign(score=scores).dropna().reset_index(drop=True)


def _sentences(path: PathLike, encoding: str | None) -> Sheet:
    if not _TABLE_SUFFIXES & {suffix.lower() for suffix in Path(path).suffixes}:
        lines = read_lines(path, encoding)
        if any("<instance" in line.lower() for line in lines[:20]):
            return parse_sheet(path, parse_semeval, lines)
        if 2 * sum("\t" in line.strip() for line in lines) <= len(lines):
            return parse_sheet(path, parse_lines, "".join(lines).rstrip().splitlines())
    return read_sheet(path, _HEADER, encoding)


def _id_column(sheet: Sheet, other: int, has_scores: bool) -> int | None:
    """The column named id. With no header, the first, if the table has one to spare."""
    if sheet.names:
        return sheet.named(["id"])
    return 0 if other > 0 and len(sheet.columns) > 1 + has_scores else None


def _without_id(sheet: Sheet, *others: int) -> list[int]:
    return [column for column in sheet.columns if column not in (sheet.named(["id"]), *others)]


def _scores(sheet: Sheet, among: list[int], after: int = -1) -> np.ndarray | None:
    """The scores in one of the columns `among`, past column `after` if there is any."""
    cells = sheet.cells.copy()
    for column in among:
        if sheet.sample(column).str.lower().isin(_LABELS).any():
            cells[column] = cells[column].str.lower().replace(_LABELS)
    sheet = replace(sheet, cells=cells)
    chosen = sheet.score_column(_SCORES, [c for c in among if c > after] or among)
    return None if chosen is None else sheet.numbers(chosen)


def _gold(gold: Sheet, ids: pd.Series, sentences: str) -> np.ndarray | None:
    """The score of each of `ids`, NaN where there is none."""
    key = _id_column(gold, gold.columns[-1], has_scores=False)
    if key is None and len(gold.columns) == 2 and gold.named(_TEXTS) is None:
        key = 0
    scores = _scores(gold, [column for column in gold.columns if column != key])
    if scores is None:
        return None
    if key is None:
        if len(scores) != len(ids):
            raise InputError(
                f"{gold.source!r} has {len(scores):,} scores and no ids, and {sentences!r} has "
                f"{len(ids):,} sentences. Give one score for each sentence, or add ids."
            )
        return scores
    keys, ids = _plain_ids(gold.words(key)), _plain_ids(ids)
    gold.refuse(keys.duplicated(), key, "is an id that came before. Keep one of its scores.")
    gold.refuse(
        ~keys.isin(ids),
        key,
        f"is not the id of a sentence in {sentences!r}. Give the gold file that belongs to it.",
    )
    return pd.Series(scores, keys).reindex(ids).to_numpy()


def _plain_ids(ids: pd.Series) -> pd.Series:
    """Whole numbers without the zeros that a spreadsheet drops or adds."""
    return ids.str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)
