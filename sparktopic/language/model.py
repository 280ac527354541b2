"""The fitted language model as a `pyspark.ml` stage."""

from typing import Any

import numpy as np
import pandas as pd
from pyspark.ml import Model

from sparktopic.frames import Frame, add_columns
from sparktopic.language.predictor import KIND, SCORES, WordPredictor
from sparktopic.params import FittedStage, Setting
from sparktopic.text.params import HasInputCol


class HasScoreColumns(HasInputCol):
    """The columns that a language model adds. An empty name leaves one out."""

    perplexityCol = Setting(str, "perplexity", "the output column of each document's perplexity")
    logProbabilityCol = Setting(
        str, "logProbability", "the output column of the natural logarithm of its probability"
    )
    scoredWordsCol = Setting(str, "scoredWords", "the output column of how many words were scored")
    unknownWordsCol = Setting(
        str, "unknownWords", "the output column of how many were outside the vocabulary"
    )


class FittedLanguageModel(Model, HasScoreColumns, FittedStage):  # type: ignore[type-arg]
    """What `LanguageModel` fits. Only `transform` uses Spark."""

    _FITTED, _KIND = WordPredictor, KIND
    fitted: WordPredictor

    def __init__(self, fitted: WordPredictor) -> None:
        super().__init__()
        self.fitted = fitted

    @property
    def vocabulary(self) -> list[str]:
        """The words, each in its commonest spelling."""
        return self.fitted.vocabulary

    def distribution(self, text: Any = "") -> np.ndarray:
        """The probability of each word of `vocabulary` after `text`."""
        return self.fitted.distribution(text)

    def next_words(self, text: Any = "", top: int = 10) -> list[tuple[str, float]]:
        """The likeliest words after `text`, with their probabilities."""
        return self.fitted.next_words(text, top)

    def word_probabilities(self, text: Any) -> list[tuple[str, float]]:
        """Each known word of one text, with its probability given those before it."""
        return self.fitted.word_probabilities(text)

    def score(self, texts: Any) -> pd.DataFrame:
        """The columns of `transform` for a list of texts, computed in this process."""
        return self.fitted.score(texts)

    def _transform(self, dataset: Frame) -> Any:
        outputs = {field.name: self._value(f"{field.name}Col") for field in SCORES}
        return add_columns(dataset, self._text_column(dataset), self.fitted.scores, SCORES, outputs)

    def __repr__(self) -> str:
        return f"FittedLanguageModel(model={self.fitted.name!r}, words={len(self.vocabulary)})"
