"""A corpus: documents tokenised once and kept as blocks of word ids."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.partitions import LocalPartitions, Partitions, local_cores
from sparktopic.text.blocks import Block
from sparktopic.text.encoder import Encoder, as_column, pieces
from sparktopic.text.repeats import NO_REPEATS, find_repeats
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokenised, Tokeniser
from sparktopic.text.vocabulary import Vocabulary, choose_vocabulary


@dataclass(frozen=True)
class Corpus:
    """Cached blocks, and the encoder that made them. `release` frees the cache."""

    blocks: Partitions[Block]
    encoder: Encoder
    n_documents: int
    _tokenised: Partitions[Tokenised]

    @property
    def vocabulary(self) -> Vocabulary:
        return self.encoder.vocabulary

    @classmethod
    def from_texts(
        cls, texts: Any, settings: TextSettings, partitions: int | None = None
    ) -> Corpus:
        """Build in this process, from a list, Series or Arrow array of texts or token lists."""
        tokeniser = Tokeniser.from_settings(settings)
        count = partitions or local_cores()
        progress.report("Tokenising")
        columns = LocalPartitions(pieces([as_column(texts)], count), count)
        return cls.build(columns.map(tokeniser), tokeniser, settings)

    @classmethod
    def build(
        cls,
        parts: Partitions[Tokenised],
        tokeniser: Tokeniser,
        settings: TextSettings,
        local_limit: int = 0,
    ) -> Corpus:
        """Choose the vocabulary. A corpus of at most `local_limit` tokens moves to the driver."""
        progress.report("Tokenising")
        parts = parts.cache()
        try:
            documents, scanned, tokens, sentences, spellings = parts.sum(_sizes).tolist()
            _require_words(documents, scanned, tokens, tokeniser)
            cuts = 1
            if tokens <= local_limit:
                local = parts.to_driver(
                    4 * tokens + 16 * sentences + 8 * documents + 40 * spellings
                )
                if local is not parts:
                    parts.release()
                parts, cuts = local, local.cores
            progress.report("Choosing the vocabulary")
            repeats = NO_REPEATS
            if settings.drop_repeated:
                repeats = find_repeats(parts, documents, sentences, tokens)
            vocabulary = choose_vocabulary(parts, repeats, settings, documents, spellings)
        except BaseException:
            parts.release()
            raise
        encoder = Encoder(tokeniser, repeats, vocabulary)
        blocks = parts.map_partitions(
            lambda items: (block for part in items for block in encoder.encode(part).split(cuts))
        )
        return cls(blocks.cache(), encoder, documents, parts)

    def release(self) -> None:
        self.blocks.release()
        self._tokenised.release()


def _sizes(parts: Iterator[Tokenised]) -> np.ndarray:
    total = np.zeros(5, np.int64)
    for part in parts:
        block = part.block
        total += [
            block.n_documents,
            part.n_scanned,
            len(block.tokens),
            block.n_sentences,
            len(part.spellings),
        ]
    return total


def _require_words(documents: int, scanned: int, tokens: int, tokeniser: Tokeniser) -> None:
    if not documents:
        raise InputError(
            "The corpus is empty: it has no documents. Check its path, and any filter or sample "
            "(--where, --sample)."
        )
    if not scanned:
        raise InputError(
            f"None of the {documents:,} documents has a word: all are empty, or hold only "
            "punctuation, markup or addresses. Check the text column (inputCol, --text-column)."
        )
    if not tokens:
        raise InputError(
            f"No words are left in the {documents:,} documents: all are {tokeniser.language} stop "
            "words, numbers or single letters. Check the text column (inputCol, --text-column), "
            "the language (--language) and your own stop words (--stop-words)."
        )
