"""Scoring a model, or any lists of words, on a column of a Spark or pandas DataFrame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.types import StringType

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.frames import Frame, find_column, map_column
from sparktopic.text.repeats import mask_repeats
from sparktopic.text.settings import TextSettings
from sparktopic.text.strings import integers
from sparktopic.text.tokeniser import Tokeniser
from sparktopic.topics import quality
from sparktopic.topics.coherence import MEASURES, Coherences, check_size, measure
from sparktopic.topics.cooccurrence import Reference
from sparktopic.topics.counts import Counts, count_features, is_vectors
from sparktopic.topics.fitted import FittedTopics


def evaluate(
    fitted: FittedTopics,
    frame: Frame,
    name: str,
    seed: int = 0,
    partitions: int | None = None,
    top: int = quality.COHERENCE_WORDS,
    exact_windows: bool = False,
) -> dict[str, Any]:
    """Every score of a model on the column `name`, which is read and tokenised once."""
    top_words, phi = _top_words(fitted, top), fitted.word_probabilities()
    progress.report("Scoring")
    data = map_column(frame, name, partial(_read, fitted.without_sets()), partitions).cache()
    try:
        completed = quality.complete_documents(data.map(itemgetter(0)), phi, seed)
        found = measure(data.map(itemgetter(1)), top_words, len(phi), None, exact_windows)
    finally:
        data.release()
    scores = _scores(found, fitted.vocabulary, quality.diversity(phi))
    return {"perplexity": completed.perplexity} | scores


def completion(fitted: FittedTopics, frame: Frame, name: str, seed: int = 0) -> quality.Completion:
    """The likelihood of half of each document, given the other half."""
    data = map_column(frame, name, fitted.without_sets().count)
    return quality.complete_documents(data, fitted.word_probabilities(), seed)


def mean_coherence(
    fitted: FittedTopics, frame: Frame, name: str, metric: str, top: int, exact_windows: bool
) -> float:
    """One of `MEASURES`, averaged over the model's topics."""
    top_words = _top_words(fitted, top)
    data = map_column(frame, name, partial(_read, fitted.without_sets())).map(itemgetter(1))
    found = measure(data, top_words, fitted.n_words, [metric], exact_windows)
    _require_words(found, top_words)
    if metric not in found.by_topic:
        raise InputError(
            f"{metric} slides a window over words in order, and {name!r} holds count vectors. "
            "Choose npmi or u_mass, or fit the model on the column of tokens (inputCol)."
        )
    return float(found.by_topic[metric].mean())


def coherence(
    topics: Iterable[Sequence[str]] | Mapping[Any, Sequence[str]],
    documents: Frame,
    inputCol: str = "text",
    *,
    top: int = quality.COHERENCE_WORDS,
    language: str = TextSettings().language,
    stem: bool = True,
    exactWindows: bool = False,
    partitions: int | None = None,
) -> dict[str, Any]:
    """The coherence and diversity of any lists of words, each with its best word first.

    In a column of tokens, words are matched as written. In texts, they are normalised and
    stemmed as the texts are. See docs/quality.md.
    """
    lists = checked_lists(topics, top)
    name = find_column(documents, inputCol, "inputCol")
    tokeniser = Tokeniser.from_settings(TextSettings(language, stem=stem))
    words = list(dict.fromkeys(word for each in lists for word in each))
    term_of = {word: word for word in words}
    if _holds_text(documents, name):
        # Another tool's word may be one of our stop words.
        wanted = set(tokeniser.normalise(pa.array(words)).to_pylist())
        tokeniser = replace(tokeniser, stop_words=sorted(set(tokeniser.stop_words) - wanted))
        term_of = dict(zip(words, _terms(words, tokeniser), strict=True))
    spelling = {term_of[word]: word for word in reversed(words)}
    ids = {term: index for index, term in enumerate(spelling)}
    rows = [list(dict.fromkeys(ids[term_of[word]] for word in each)) for each in lists]
    top_words = np.full((len(rows), min(top, max(map(len, rows)))), -1)
    for padded, row in zip(top_words, rows, strict=True):
        padded[: len(row)] = row[:top]

    progress.report("Scoring")
    read = partial(_find_terms, tokeniser, pa.array(list(ids), pa.large_string()))
    data = map_column(documents, name, read, partitions)
    found = measure(data, top_words, len(ids) + 1, None, exactWindows)
    _require_words(found, top_words)
    best = [word for row in rows for word in row[: quality.DIVERSITY_WORDS]]
    return _scores(found, list(spelling.values()), len(set(best)) / len(best))


def checked_lists(topics: Any, top: int) -> list[list[str]]:
    """The topics as lists of words. Weights beside the words, as in `(word, 0.1)`, are dropped."""

    def is_list(value: Any) -> bool:
        return isinstance(value, Iterable) and not isinstance(value, str | set | pd.DataFrame)

    def word_in(entry: Any) -> Any:
        return entry[0] if isinstance(entry, tuple | list) and len(entry) == 2 else entry

    given = topics.values() if isinstance(topics, Mapping) else topics
    lists = [
        list(map(word_in, each)) if is_list(each) else []
        for each in (given if is_list(given) else ())
    ]
    if not lists or not all(any(each) and all(isinstance(x, str) for x in each) for each in lists):
        raise InputError(
            "The topics are not all lists of words. Give one list for each topic, best word "
            'first, such as [["oil", "price"], ["bank", "loan"]].'
        )
    _check_top(top)
    check_size(len(lists), min(top, max(map(len, lists))))
    return [[word for word in each if word] for each in lists]


def _check_top(top: int) -> None:
    if top < 2:
        raise InputError(f"top (--top) is {top}, but coherence scores pairs. Give 2 or more.")


def _top_words(fitted: FittedTopics, top: int) -> np.ndarray:
    _check_top(top)
    check_size(fitted.k, min(top, fitted.n_words))
    return fitted.top_words(top)


def _read(fitted: FittedTopics, column: pa.Array) -> tuple[Counts, Reference]:
    """A column's word counts, and its words in order. A rare word keeps its place in a window."""
    if is_vectors(column.type):
        counts = fitted.count(column)
        return counts, Reference.of_counts(counts)
    encoder = fitted.encoder
    part = encoder.tokeniser(column)
    block = part.block.without_negatives(mask_repeats(part, encoder.repeats))
    tokens = encoder.vocabulary.ids(part.terms)[part.term_of][block.tokens]
    counts = count_features(block.without_negatives(tokens), fitted.n_words)
    # A piece of only nulls may come from a column of vectors.
    return counts, Reference(tokens, block.token_offsets, not pa.types.is_null(column.type))


def _holds_text(frame: Frame, name: str) -> bool:
    if isinstance(frame, pd.DataFrame):
        return all(isinstance(first, str) for first in frame[name].dropna().head(1))
    return isinstance(frame.schema[name].dataType, StringType)


def _terms(words: list[str], tokeniser: Tokeniser) -> list[str]:
    """Each word's term. What is not one word, such as a phrase, gets a term that no text has."""
    part = tokeniser(pa.array(words, pa.large_string()))
    terms = part.terms.take(part.term_of[part.block.tokens]).to_pylist()
    offsets = part.block.token_offsets
    return [
        terms[start] if end - start == 1 else f" {word}"
        for word, start, end in zip(words, offsets[:-1], offsets[1:], strict=True)
    ]


def _find_terms(tokeniser: Tokeniser, terms: pa.Array, column: pa.Array) -> Reference:
    """All words that are not among `terms` share the id after the last."""
    part = tokeniser(column)
    ids = integers(pc.index_in(part.terms, terms), len(terms))[part.term_of]
    return Reference(ids[part.block.tokens], part.block.token_offsets)


def _require_words(found: Coherences, top_words: np.ndarray) -> None:
    if len(found.absent) == len(np.unique(top_words[top_words >= 0])):
        raise InputError(
            "The corpus has none of the topics' top words. Check that it is not empty, and that "
            "it has the topics' language and the right text column."
        )


def _scores(found: Coherences, words: Sequence[str], diversity: float) -> dict[str, Any]:
    by_topic = {name: found.by_topic.get(name) for name in MEASURES}
    return {
        **{name: None if each is None else float(each.mean()) for name, each in by_topic.items()},
        "diversity": diversity,
        "absent_words": len(found.absent),
        "absent": sorted(words[word] for word in found.absent),
        **{
            f"{name}_by_topic": None if each is None else each.tolist()
            for name, each in by_topic.items()
        },
    }
