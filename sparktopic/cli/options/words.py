"""The options about words and word sets."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

from sparktopic.cli.options.spark import LocalLimit, SparkOptions

_words = partial(typer.Option, rich_help_panel="Words", show_default=False)
_sets = partial(typer.Option, rich_help_panel="Word sets", show_default=False)


@dataclass(frozen=True)
class TextOptions:
    language: Annotated[
        str | None,
        _words(help="For stop words and stemming, or none. Default: english, or as found."),
    ] = None
    stop_words: Annotated[
        list[str] | None,
        _words(help="More words to drop: a file of them, or words with commas between."),
    ] = None
    default_stop_words: Annotated[
        bool | None, _words(help="Drop the language's stop words. Default: yes.")
    ] = None
    stem: Annotated[bool | None, _words(help="Stem words. Default: yes.")] = None
    strip_markup: Annotated[
        bool | None, _words(help="Drop tags, URLs and mail addresses. Default: yes.")
    ] = None
    drop_repeated: Annotated[
        bool | None, _words(help="Drop sentences that many documents repeat. Default: yes.")
    ] = None
    min_df: Annotated[
        float | None, _words(help="Fewest documents with a word, or their share. Default: 1 to 5.")
    ] = None
    max_df: Annotated[
        float | None, _words(help="Most documents with a word, or their share. Default: all.")
    ] = None
    max_vocab: Annotated[int | None, _words(help="Most words to keep. Default: 50,000.")] = None
    local_limit: LocalLimit = None

    def params(self, spark: SparkOptions) -> dict[str, Any]:
        """The estimator's Params."""
        from sparktopic.readers.word_lists import read_words

        return {
            "language": self.language,
            "stopWords": [word for entry in self.stop_words or () for word in read_words(entry)],
            "defaultStopWords": self.default_stop_words,
            "stem": self.stem,
            "stripMarkup": self.strip_markup,
            "dropRepeated": self.drop_repeated,
            "minDF": self.min_df,
            "maxDF": self.max_df,
            "vocabSize": self.max_vocab,
            "localLimit": self.local_limit,
            "partitions": spark.partitions,
        }


@dataclass(frozen=True)
class MiningOptions:
    max_size: Annotated[int | None, _sets(help="Most words in a set, 2 to 6. Default: 4.")] = None
    min_support: Annotated[
        int | None, _sets(help="Fewest sentences with a set. Default: by corpus size.")
    ] = None
    max_sets: Annotated[int | None, _sets(help="Most sets. Default: by corpus size.")] = None
    min_documents: Annotated[
        int | None, _sets(help="Fewest documents with a set. Default: by corpus size.")
    ] = None
    plain_sets: Annotated[
        bool | None, _sets(help="Count and choose sets as the paper does. Default: no.")
    ] = None

    def params(self) -> dict[str, Any]:
        """The estimator's Params."""
        return {
            "maxSize": self.max_size,
            "minSupport": self.min_support,
            "maxSets": self.max_sets,
            "minDocuments": self.min_documents,
            "plainSets": self.plain_sets,
        }
