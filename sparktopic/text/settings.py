"""The choices that turn text into word ids."""

from collections.abc import Sequence
from dataclasses import dataclass

from sparktopic.errors import InputError
from sparktopic.text.languages import language_name


@dataclass(frozen=True)
class TextSettings:
    """How to find words, and which of them to keep.

    `min_df` and `max_df` count documents, or below 1 give a share of them. A `max_df` of 1 is all
    documents. With no `min_df`, the floor rises from 1 to 5 with the size of the corpus.
    """

    language: str = "english"
    stop_words: Sequence[str] = ()
    default_stop_words: bool = True
    stem: bool = True
    strip_markup: bool = True
    drop_repeated: bool = True
    min_df: float | None = None
    max_df: float = 1.0
    max_vocab: int = 50_000
    # If not, a corpus that is plainly in another language raises `OtherLanguage`.
    language_is_chosen: bool = True

    def __post_init__(self) -> None:
        language_name(self.language)
        if self.min_df is not None and not self.min_df >= 0:
            raise InputError(
                f"minDF (--min-df) is {self.min_df}, but it is a number or share of documents. "
                "Give 0 or more."
            )
        if not self.max_df > 0:
            raise InputError(
                f"maxDF (--max-df) is {self.max_df}, which would keep no word. Give a share of the "
                "documents up to 1, or a number of documents above 1."
            )
        if self.max_vocab < 1:
            raise InputError(
                f"vocabSize (--max-vocab) is {self.max_vocab}, which would keep no word. "
                "Give 1 or more."
            )
