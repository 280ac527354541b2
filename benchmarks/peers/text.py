"""From raw text to tokens and counts as a careful user of other tools does it, on every core.

Stop words and stems are the same as ours.
"""

import multiprocessing
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd
import Stemmer

from sparktopic.partitions import local_cores
from sparktopic.text.languages import default_stop_words

_find_words = re.compile(r"[^\W\d_]{2,}").findall
_CHUNKS_PER_CORE = 16


@dataclass(frozen=True)
class Text:
    """What a tool is given in a race from raw text."""

    path: Path
    language: str
    k: int
    min_df: int
    max_vocab: int
    our_beta: float
    seed: int = 0

    def tokens(self) -> list[str]:
        return tokenised(read(self.path)["text"].tolist(), self.language)

    def counted(self) -> tuple[Any, list[str]]:
        """A SciPy matrix of counts, and its words."""
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(
            analyzer=str.split, min_df=self.min_df, max_features=self.max_vocab
        )
        return counter.fit_transform(self.tokens()), counter.get_feature_names_out().tolist()


def read(path: Path) -> pd.DataFrame:
    """A CSV file, Parquet, or a folder of text files."""
    if path.suffix == ".csv":
        return pd.read_csv(path)
    if path.suffix == ".parquet" or any(path.glob("*.parquet")):
        return pd.read_parquet(path)
    files = sorted(path.iterdir())
    texts = [file.read_text(encoding="utf-8") for file in files]
    return pd.DataFrame({"id": [file.name for file in files], "text": texts})


def stems(text: str, language: str) -> list[str]:
    stop_words, stemmer = _tools(language)
    return stemmer.stemWords([word for word in _find_words(text.lower()) if word not in stop_words])


def tokenised(texts: Sequence[str], language: str) -> list[str]:
    """Each text's stems with spaces between, which pass between processes faster than lists."""
    return on_all_cores(partial(_joined, language=language), texts)


def on_all_cores(work: Callable[[Sequence[Any]], Any], items: Sequence[Any]) -> list[Any]:
    """The results of `work`, which gives one for each item of a chunk."""
    size = -(-len(items) // (_CHUNKS_PER_CORE * local_cores()))
    chunks = (items[start : start + size] for start in range(0, len(items), size))
    with multiprocessing.get_context("fork").Pool(local_cores()) as pool:
        return [result for results in pool.imap(work, chunks) for result in results]


def _joined(texts: Sequence[str], language: str) -> list[str]:
    return [" ".join(stems(text, language)) for text in texts]


@cache
def _tools(language: str) -> tuple[set[str], Any]:
    return set(default_stop_words(language)), Stemmer.Stemmer(language, 1_000_000)
