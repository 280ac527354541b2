"""The Params of every estimator that starts from text."""

import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from sparktopic.errors import InputError, InputWarning
from sparktopic.frames import Frame, find_column, map_column
from sparktopic.params import Setting, Stage
from sparktopic.text.corpus import Corpus
from sparktopic.text.other_language import OtherLanguage
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokeniser

M = TypeVar("M", bound=Callable[..., Any])
_DEFAULT = TextSettings()


def in_any_language(method: M) -> M:
    """Have a method of `HasText` start again in the corpus's language, if none is set."""

    @wraps(method)
    def detecting(stage: Any, *arguments: Any, **named: Any) -> Any:
        try:
            return method(stage, *arguments, **named)
        except OtherLanguage as found:
            language = found.language
        message = f"The text was read as {language.title()}, which it seems to be."
        warnings.warn(
            f"{message} language (--language) overrides that.", InputWarning, stacklevel=3
        )
        return method(stage.copy({stage.language: language}), *arguments, **named)

    return cast(M, detecting)


class HasInputCol(Stage):
    inputCol = Setting(str, "text", "the column of texts, tokens, or sentences of tokens")

    def _text_column(self, frame: Frame) -> str:
        return find_column(frame, self._value("inputCol"), "inputCol")


class HasText(HasInputCol):
    """Reads a column of texts or tokens into a `Corpus`."""

    language = Setting(
        str, _DEFAULT.language, "the language of stop words and stemming: a name, a code or 'none'"
    )
    stopWords = Setting(list[str], [], "a list of words to drop, besides the language's")
    defaultStopWords = Setting(
        bool, _DEFAULT.default_stop_words, "whether to drop the language's stop words"
    )
    stem = Setting(bool, _DEFAULT.stem, "whether to stem words")
    stripMarkup = Setting(
        bool, _DEFAULT.strip_markup, "whether to drop tags, URLs, mail addresses and encoded data"
    )
    dropRepeated = Setting(
        bool, _DEFAULT.drop_repeated, "whether to drop sentences that many documents repeat"
    )
    minDF = Setting(
        float, _DEFAULT.min_df, "the fewest documents that hold a word, or below 1 their share"
    )
    maxDF = Setting(
        float, _DEFAULT.max_df, "the most documents that hold a word, or up to 1 their share"
    )
    vocabSize = Setting(int, _DEFAULT.max_vocab, "the most words to keep, a whole number")
    partitions = Setting(int, None, "the number of partitions to spread the documents over")
    localLimit = Setting(
        int, 5_000_000, "the most non-zeros in a step that runs on the driver; 0 for none"
    )

    def _text_settings(self, **defaults: Any) -> TextSettings:
        """The settings, with `defaults` (by Param name) for those that the user did not set."""
        if self._value("localLimit") < 0:
            raise InputError("localLimit (--local-limit) is negative. Give 0 or more non-zeros.")
        if self._value("partitions") is not None and self._value("partitions") < 1:
            raise InputError("partitions (--partitions) is below 1. Give 1 or more, or no value.")

        def value(name: str) -> Any:
            return self._value(name) if self.isSet(name) else defaults.get(name, self._value(name))

        return TextSettings(
            language=value("language"),
            stop_words=value("stopWords"),
            default_stop_words=value("defaultStopWords"),
            stem=value("stem"),
            strip_markup=value("stripMarkup"),
            drop_repeated=value("dropRepeated"),
            min_df=value("minDF"),
            max_df=value("maxDF"),
            max_vocab=value("vocabSize"),
            language_is_chosen=self.isSet("language"),
        )

    def _corpus(self, frame: Frame, settings: TextSettings) -> Corpus:
        name = self._text_column(frame)
        tokeniser = Tokeniser.from_settings(settings)
        parts = map_column(frame, name, tokeniser, self._value("partitions"))
        return Corpus.build(parts, tokeniser, settings, self._value("localLimit"))
