"""Valence as a `pyspark.ml` stage."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from pyspark.ml import Transformer

from sparktopic.embeddings.valence.fusion import checked_fusion
from sparktopic.embeddings.valence.lexicon import Lexicon, LexiconSource
from sparktopic.embeddings.valence.scorer import RESULT, ValenceScorer
from sparktopic.embeddings.valence.table import ValenceTable
from sparktopic.errors import InputError
from sparktopic.frames import Frame, add_columns
from sparktopic.params import Setting
from sparktopic.text.params import HasInputCol

_SCORING = ("fusion", "adapt", "negation", "emphasis")


class Valence(Transformer, HasInputCol):
    """Adds each text's valence, from -1 to 1, or null if it has no known word.

    `spaces` is a `ValenceScorer`, or what `ValenceScorer.fit` takes, as are the other arguments.
    Executors get a table of numbers and the topic model, and no vectors.
    """

    valenceCol = Setting(str, "valence", "the output column of scores")
    valenceWordsCol = Setting(str, "valenceWords", "the output column of the words that drove them")
    explain = Setting(int, 0, "how many words to list for each text; 0 adds no such column")
    fusion = Setting(
        lambda name: checked_fusion(str(name)),
        ValenceScorer.fusion,
        "how words make a score: damped, linear, weighted or max",
    )
    adapt = Setting(bool, True, "whether to take each word in its sentence's topics")
    negation = Setting(bool, True, "whether to turn round the words after a negation")
    emphasis = Setting(bool, True, "whether to heed words of degree and contrast")

    def __init__(
        self,
        spaces: Any,
        lexicon: Lexicon | LexiconSource = None,
        *,
        scale: Sequence[float] | None = None,
        k: int | None = None,
        negations: Sequence[str] = (),
        paper: bool = False,
        **params: Any,
    ) -> None:
        super().__init__()
        scorer = spaces
        if not isinstance(scorer, ValenceScorer):
            scorer = ValenceScorer.fit(
                spaces, lexicon, scale=scale, k=k, negations=negations, paper=paper
            )
        self._table = scorer.table
        self.setParams(**{name: getattr(scorer, name) for name in _SCORING} | params)

    @property
    def scorer(self) -> ValenceScorer:
        """This stage without Spark, for `score`, `words` and `explain`."""
        return ValenceScorer(self._table, **{name: self._value(name) for name in _SCORING})

    def _transform(self, dataset: Frame) -> Any:
        top = self._value("explain")
        if top < 0:
            raise InputError(f"explain (--explain) is {top}. Give a number of words, or 0.")
        outputs = {
            "valence": self._value("valenceCol"),
            "valenceWords": self._value("valenceWordsCol") if top else "",
        }
        assign = partial(self.scorer.assign, top=top)
        return add_columns(dataset, self._text_column(dataset), assign, RESULT, outputs)

    @classmethod
    def _kind(cls) -> str:
        return "valence transformer"

    def _to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        return self._table.to_saved()

    @classmethod
    def _from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> Valence:
        return cls(ValenceScorer(ValenceTable.from_saved(meta, arrays)))
