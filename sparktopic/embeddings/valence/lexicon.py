"""Rated words on any scale, brought to -1 to 1."""

from __future__ import annotations

import csv
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import TypeAlias

import numpy as np
import pandas as pd

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.ratings import read_lexicon

LexiconSource: TypeAlias = PathLike | Mapping[str, float] | pd.Series | pd.DataFrame | None
_VADER_SCALE = (-4.0, 4.0)


@dataclass(frozen=True)
class Lexicon:
    """`scores`, from -1 to 1, indexed by word, and the ends of the `scale` that they came from."""

    scores: pd.Series
    scale: tuple[float, float]

    @classmethod
    def of(
        cls,
        source: LexiconSource = None,
        scale: Sequence[float] | None = None,
        encoding: str | None = None,
    ) -> Lexicon:
        """The lexicon in a file, a mapping or a table of `word` and `score`; by default VADER's.

        `scale` is the worst and the best possible score, with neutral halfway. Without it, zero is
        neutral if any score is negative, and otherwise the lowest and highest scores are the ends.
        """
        scores = _vader() if source is None else _scores(source, encoding)
        if scale is None:
            scale = _VADER_SCALE if source is None else _likely_scale(scores)
        worst, best = _checked_scale(scale, scores)
        return cls((2 * scores - worst - best) / (best - worst), (worst, best))


def _scores(source: LexiconSource, encoding: str | None) -> pd.Series:
    table = read_lexicon(source, encoding) if isinstance(source, str | os.PathLike) else source
    try:
        if isinstance(table, pd.DataFrame):
            table = table.set_index("word")["score"]
        scores = pd.Series(table, dtype=np.float64).dropna()
    except (KeyError, TypeError, ValueError):
        scores = pd.Series()
    if scores.index.inferred_type != "string" or scores.empty or np.isinf(scores).any():
        raise InputError(
            "The lexicon does not map words to finite numbers. Give a file, a dict such as "
            "{'superb': 3.1}, or a pandas DataFrame with the columns word and score."
        )
    return scores


def _likely_scale(scores: pd.Series) -> tuple[float, float]:
    if scores.min() < 0:
        return -scores.abs().max(), scores.abs().max()
    if scores.min() == scores.max():
        raise InputError(
            f"Every word of the lexicon has the score {scores.max():g}, so its scale is unknown. "
            "Add words with other scores, or give the worst and best score as scale (--scale)."
        )
    return scores.min(), scores.max()


def _checked_scale(scale: Sequence[float], scores: pd.Series) -> tuple[float, float]:
    if len(scale) != 2 or scale[0] == scale[1] or not np.isfinite(scale).all():
        raise InputError(
            f"scale (--scale) is {list(scale)}. Give two different numbers, the lexicon's worst "
            "and best possible score, such as 1,9."
        )
    outside = scores[~scores.between(min(scale), max(scale))]
    if len(outside):
        raise InputError(
            f"The lexicon gives {outside.index[0]!r} the score {outside.iloc[0]:g}, outside the "
            f"scale from {scale[0]:g} to {scale[1]:g}. Correct the score, or scale (--scale)."
        )
    return float(scale[0]), float(scale[1])


def _vader() -> pd.Series:
    """VADER's words and emoticons, and its emoji, each as the mean of the words that name it."""
    scores, names = _shipped("vader_lexicon.txt"), _shipped("emoji_utf8_lexicon.txt")
    words = names[names.index.str.len() == 1].str.lower().str.findall(r"\w+").explode()
    emoji = words.map(scores.groupby(level=0).mean()).groupby(level=0).mean().dropna()
    # Numbers such as 143 and 187 are slang in chat, and plain numbers everywhere else.
    return pd.concat([scores[~scores.index.str.isdigit()], emoji])


def _shipped(name: str) -> pd.Series:
    """The second column of one of VADER's files, by the first. Its layout needs no guessing."""
    with (files("vaderSentiment") / name).open("rb") as file:
        rows = pd.read_csv(
            file, sep="\t", header=None, usecols=[0, 1], quoting=csv.QUOTE_NONE, na_filter=False
        )
    return rows.set_index(0)[1].rename_axis("entry")
