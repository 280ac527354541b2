"""Scoring words and texts in this process. It needs neither Spark nor Java."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from sparktopic.embeddings.spaces import FittedSpaces
from sparktopic.embeddings.valence.expressions import find_symbols
from sparktopic.embeddings.valence.fitting import fit_table
from sparktopic.embeddings.valence.fusion import FUSIONS, checked_fusion, contributions, fuse
from sparktopic.embeddings.valence.lexicon import Lexicon, LexiconSource
from sparktopic.embeddings.valence.look_up import is_text
from sparktopic.embeddings.valence.modifiers import emphasise, mark_clauses, negate
from sparktopic.embeddings.valence.regression import DEFAULT, PAPER
from sparktopic.embeddings.valence.table import ValenceTable
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.text.blocks import Block
from sparktopic.text.encoder import as_column, pieces
from sparktopic.text.languages import NO_LANGUAGE
from sparktopic.topics.counts import Counts
from sparktopic.topics.fitted import FittedTopics

DRIVER = pa.struct({"word": pa.string(), "contribution": pa.float64()})
RESULT = pa.struct({"valence": pa.float64(), "valenceWords": pa.list_(DRIVER)})


@dataclass(frozen=True)
class Mentions:
    """The words that count in some documents: arrays of one length.

    plain : each word's valence in its sentence's topics
    values : the same, after negation and emphasis
    """

    entries: np.ndarray
    documents: np.ndarray
    plain: np.ndarray
    values: np.ndarray


@dataclass(frozen=True, eq=False)
class ValenceScorer:
    """Valence from -1 to 1, for words and texts. Make one with `fit`.

    fusion : how words make a text's score: damped, linear, weighted or max
    adapt : take each word in its sentence's topics
    negation : turn round the words after not, never and the like
    emphasis : heed very, slightly, but and the like
    """

    table: ValenceTable
    fusion: str = FUSIONS[0]
    adapt: bool = True
    negation: bool = True
    emphasis: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "fusion", checked_fusion(self.fusion))

    @classmethod
    def fit(
        cls,
        spaces: FittedSpaces | PathLike | Any,
        lexicon: Lexicon | LexiconSource = None,
        *,
        scale: Sequence[float] | None = None,
        k: int | None = None,
        negations: Sequence[str] = (),
        paper: bool = False,
        only_for: Sequence[str] | None = None,
        **settings: Any,
    ) -> ValenceScorer:
        """Learn valence from `lexicon` (see `Lexicon.of`) in fitted or saved `spaces`.

        `k` chooses among several numbers of topics, and `negations` adds to the language's.
        `paper` is the paper's method: every word is predicted from seeds, and has no modifiers.
        `only_for` is quicker: the scorer is then right only for these texts, or single words.
        """
        fitted = _fitted(spaces)
        language = fitted.tokeniser.language
        if lexicon is None and language not in ("english", NO_LANGUAGE):
            raise InputError(
                f"The spaces are in {language.title()}, and the default lexicon is in English. "
                "Give lexicon (--lexicon) a file with a word and its score on each line."
            )
        if not isinstance(lexicon, Lexicon):
            lexicon = Lexicon.of(lexicon, scale)
        table = fit_table(fitted, lexicon, PAPER if paper else DEFAULT, k, negations, only_for)
        if paper:
            settings = {"fusion": "weighted", "negation": False, "emphasis": False} | settings
        return cls(table, **settings)

    def using(self, **settings: Any) -> ValenceScorer:
        """The same scorer with another `fusion`, `adapt`, `negation` or `emphasis`."""
        return replace(self, **settings)

    def score(self, documents: Any) -> np.ndarray:
        """float64 (n,): the valence of texts or token lists; NaN for one with no known word."""
        return self.score_by_fusion(documents, [self.fusion])[self.fusion]

    def score_by_fusion(
        self, documents: Any, fusions: Sequence[str] = FUSIONS
    ) -> Mapping[str, np.ndarray]:
        """`score` under each of `fusions`, reading the documents once."""
        scores = {checked_fusion(fusion): [np.empty(0)] for fusion in fusions}
        for piece in pieces([as_column(documents)]):
            found = self._mentions(piece)
            for fusion, parts in scores.items():
                parts.append(fuse(found.values, found.documents, len(piece), fusion))
        return {fusion: np.concatenate(parts) for fusion, parts in scores.items()}

    def words(self, words: Any, context: str | None = None) -> np.ndarray:
        """float64 (n,): each word's valence, in the topics of any `context`; NaN if unknown."""
        reader = self.table.reader
        ids = reader.ids(words)
        mixture = np.zeros((1, reader.group().k))
        if context is not None and self.adapt:
            mixture = reader.mixtures([context])
        block = Block(ids, np.array([0, len(ids)]), np.array([0, 1]))
        return self.table.in_context(block, mixture).clip(-1, 1)

    def explain(self, document: str | Sequence[str]) -> pd.DataFrame:
        """A row for each word that counts, largest `contribution` first. These sum to the score.

        `rating` is the lexicon's, `general` is outside any topic, `adapted` is in the sentence's
        topics, and `valence` is after negation and emphasis.
        """
        found = self._mentions(as_column([document]))
        table = pd.DataFrame(
            {
                "word": self.table.reader.words.take(found.entries).to_pylist(),
                "rating": self.table.ratings[found.entries].astype(np.float64),
                "general": self.table.general[found.entries].astype(np.float64).clip(-1, 1),
                "adapted": found.plain,
                "valence": found.values,
                "contribution": contributions(found.values, found.documents, self.fusion),
            }
        )
        return table.sort_values("contribution", key=lambda x: -x.abs(), ignore_index=True)

    def assign(self, column: pa.Array, top: int = 0) -> pa.StructArray:
        """The `RESULT` of each document: its score, and the `top` words that drove it."""
        found = self._mentions(column)
        scores = fuse(found.values, found.documents, len(column), self.fusion)
        drivers = pa.nulls(len(column), pa.list_(DRIVER))
        if top:
            drivers = self._drivers(found, len(column), top)
        arrays = [pa.array(scores, from_pandas=True), drivers]
        return pa.StructArray.from_arrays(arrays, fields=list(RESULT))

    def _drivers(self, found: Mentions, n_documents: int, top: int) -> pa.Array:
        words = self.table.reader.words
        keys, key_of = np.unique(found.documents * len(words) + found.entries, return_inverse=True)
        parts = np.bincount(key_of, contributions(found.values, found.documents, self.fusion))
        documents, entries = np.divmod(keys, len(words))
        order = np.lexsort((-np.abs(parts), documents))
        ranks = np.arange(len(order)) - np.searchsorted(documents, documents)
        kept = order[(ranks < top) & (parts[order] != 0)]
        arrays = [words.take(entries[kept]).cast(pa.string()), pa.array(parts[kept], pa.float64())]
        offsets = np.searchsorted(documents[kept], np.arange(n_documents + 1)).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(arrays, fields=DRIVER))

    def _mentions(self, column: pa.Array) -> Mentions:
        if not is_text(column):
            return self._in_sentences(column)
        found = self._in_sentences(mark_clauses(column) if self.negation else column)
        symbols = self.table.symbols
        positions, documents = find_symbols(column, self.table.reader.words.take(symbols))
        values = self.table.general[symbols[positions]]
        more = (symbols[positions], documents, values, values)
        return Mentions(*map(np.append, vars(found).values(), more))

    def _in_sentences(self, column: pa.Array) -> Mentions:
        table, reader = self.table, self.table.reader
        block, terms = table.look_up(column, with_terms=self.adapt)
        tokens = table.phrases.join(block, len(reader.words))
        # An extra last element answers for an unknown word, -1.
        counted = np.where(np.append(table.counted, False)[tokens], tokens, np.int32(-1))
        if terms is not None:
            mixtures = _sentence_topics(terms, block.sentence_offsets, reader.group().model)
            plain = table.in_context(replace(block, tokens=counted), mixtures)
        else:
            plain = np.append(table.general, np.nan)[counted]
        values = plain.clip(-1, 1, out=plain).copy()
        roles = np.append(table.roles, np.uint8(0))[tokens]
        if self.negation:
            negate(roles, block.sentence_offsets, values)
        if self.emphasis:
            emphasise(roles, block.sentence_offsets, values)
        kept = np.flatnonzero(~np.isnan(values))
        documents = np.repeat(np.arange(len(column)), np.diff(block.token_offsets))
        return Mentions(tokens[kept], documents[kept], plain[kept], values[kept].clip(-1, 1))


def _sentence_topics(terms: np.ndarray, sentences: np.ndarray, model: FittedTopics) -> np.ndarray:
    """float64 (n_sentences, k). A sentence seldom repeats a word, so repeats are not merged."""
    known = np.flatnonzero(terms >= 0)
    offsets = np.searchsorted(known, sentences)
    return model.mixtures(Counts.of_rows(offsets, terms[known], np.ones(len(known))))


def _fitted(spaces: Any) -> FittedSpaces:
    fitted = getattr(spaces, "fitted", spaces)
    if isinstance(fitted, str) or hasattr(fitted, "__fspath__"):
        return FittedSpaces.load(fitted)
    if not isinstance(fitted, FittedSpaces):
        raise InputError(
            f"Valence needs topic spaces, not a {type(spaces).__name__}. Give what "
            "TopicWord2Vec.fit returned, or the folder that `sparktopic embed` wrote."
        )
    return fitted
