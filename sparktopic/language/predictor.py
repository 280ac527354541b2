"""A fitted language model. It needs neither Spark nor Java."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from sparktopic import storage
from sparktopic.documents import as_documents
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.language.mixture import Mixture
from sparktopic.text.blocks import Block
from sparktopic.text.encoder import Encoder, pieces
from sparktopic.text.repeats import NO_REPEATS

if TYPE_CHECKING:
    import pandas as pd

KIND = "language model"
SCORES = pa.struct(
    {
        "perplexity": pa.float64(),
        "logProbability": pa.float64(),
        "scoredWords": pa.int32(),
        "unknownWords": pa.int32(),
    }
)
# Stands for the next word, so that the tokeniser decides whether that starts a sentence.
_PLACEHOLDER = "zqxjkvzq"


@dataclass(frozen=True, eq=False)
class WordPredictor:
    """The model `name` over the encoder's words. Words outside the vocabulary are skipped.

    A text is a string, a list of tokens, or a list of sentences that are lists of tokens.
    """

    name: str
    encoder: Encoder
    mixture: Mixture
    documents: int

    @cached_property
    def vocabulary(self) -> list[str]:
        """The words, each in its commonest spelling."""
        return self.encoder.vocabulary.words.to_pylist()

    def distribution(self, text: Any = "") -> np.ndarray:
        """float64 (n_words,): each word's probability of coming next after `text`."""
        part = self.encoder.tokeniser(as_documents([_with_placeholder(text)]))
        ids = self.encoder.vocabulary.ids(part.terms)[part.term_of][part.block.tokens]
        ids[-1] = 0
        return self.mixture.distribution(part.block.without_negatives(ids), len(self.vocabulary))

    def next_words(self, text: Any = "", top: int = 10) -> list[tuple[str, float]]:
        """The likeliest words after `text`, with their probabilities."""
        if top < 1:
            raise InputError(f"top (--top) is {top}, which would list no word. Give 1 or more.")
        probabilities = self.distribution(text)
        best = np.argsort(-probabilities, kind="stable")[:top]
        return [(self.vocabulary[word], float(probabilities[word])) for word in best]

    def word_probabilities(self, text: Any) -> list[tuple[str, float]]:
        """Each known word of one text, with its probability given those before it."""
        block = self.encoder(as_documents([text]))
        words = self.encoder.vocabulary.words.take(block.tokens).to_pylist()
        return list(zip(words, np.exp(self.mixture.log_probabilities(block)).tolist(), strict=True))

    def score(self, texts: Any) -> pd.DataFrame:
        """The `SCORES` of a list of texts, a row for each."""
        found = [pa.array([], SCORES), *map(self.scores, pieces([as_documents(texts)]))]
        return pa.RecordBatch.from_struct_array(pa.concat_arrays(found)).to_pandas()

    def scores(self, column: pa.Array) -> pa.StructArray:
        """The `SCORES` of each document. With no known word, the first two are null."""
        part = self.encoder.tokeniser(column)
        block = self.encoder.encode(part)
        scored, totals = np.diff(block.token_offsets), self._log_likelihoods(block)
        arrays = [
            pa.array(np.exp(-totals / scored.clip(1)), mask=scored == 0),
            pa.array(totals, mask=scored == 0),
            pa.array(scored, pa.int32()),
            pa.array(np.diff(part.block.token_offsets) - scored, pa.int32()),
        ]
        return pa.StructArray.from_arrays(arrays, fields=list(SCORES))

    def _log_likelihoods(self, block: Block) -> np.ndarray:
        documents = np.repeat(np.arange(block.n_documents), np.diff(block.token_offsets))
        totals = np.bincount(documents, self.mixture.log_probabilities(block), block.n_documents)
        return totals.astype(np.float64)

    @classmethod
    def load(cls, path: PathLike) -> WordPredictor:
        """Read a saved language model. A local path does not even import pyspark."""
        return cls.from_saved(*storage.load(path, KIND))

    def to_saved(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The JSON and the arrays that `from_saved` reads."""
        tokeniser, words = self.encoder.to_saved()
        tree, tables = self.mixture.to_saved()
        meta = {"name": self.name, "documents": self.documents}
        return meta | {"tokeniser": tokeniser, "mixture": tree}, words | tables

    @classmethod
    def from_saved(cls, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> WordPredictor:
        encoder = Encoder.from_saved(meta["tokeniser"], arrays)
        mixture = Mixture.from_saved(meta["mixture"], arrays)
        return cls(meta["name"], encoder, mixture, meta["documents"])

    def __repr__(self) -> str:
        return f"WordPredictor(model={self.name!r}, words={len(self.encoder.vocabulary)})"


def scoring_encoder(encoder: Encoder) -> Encoder:
    """The encoder that drops no repeated sentence: its end would decide its first words' fate."""
    return replace(encoder, repeats=NO_REPEATS)


def _with_placeholder(text: Any) -> Any:
    if isinstance(text, str):
        return f"{text} {_PLACEHOLDER}"
    if not isinstance(text, list | tuple | np.ndarray):
        raise InputError(
            f"The text so far is a {type(text).__name__}. Give a string, a list of tokens, or a "
            "list of sentences that are lists of tokens."
        )
    if len(text) and isinstance(text[-1], list | tuple | np.ndarray):
        return [*map(list, text[:-1]), [*text[-1], _PLACEHOLDER]]
    return [*text, _PLACEHOLDER]
