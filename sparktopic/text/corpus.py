"""A corpus: documents tokenised once and kept as blocks of word ids."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.hashing import hash_rows
from sparktopic.partitions import LocalPartitions, Partitions, local_cores
from sparktopic.text.blocks import Block
from sparktopic.text.encoder import Encoder, as_column, pieces
from sparktopic.text.languages import NO_LANGUAGE
from sparktopic.text.other_language import check_language
from sparktopic.text.repeats import NO_REPEATS, find_repeats
from sparktopic.text.settings import TextSettings
from sparktopic.text.tokeniser import Tokenised, Tokeniser
from sparktopic.text.vocabulary import Vocabulary, choose_vocabulary


@dataclass(frozen=True)
class Corpus:
    """Cached blocks, and the parts and encoder that made them. `release` frees the cache."""

    blocks: Partitions[Block]
    encoder: Encoder
    sizes: Sizes
    parts: Partitions[Tokenised]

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
            parts, sizes = measured(parts, tokeniser, local_limit)
            documents, _, tokens, sentences, spellings, _ = sizes
            progress.report("Choosing the vocabulary")
            repeats = NO_REPEATS
            if settings.drop_repeated:
                repeats = find_repeats(parts, documents, sentences, tokens)
            vocabulary = choose_vocabulary(parts, repeats, settings, documents, spellings)
        except BaseException:
            parts.release()
            raise
        corpus = cls.encoded(parts, Encoder(tokeniser, repeats, vocabulary), sizes, local_limit)
        # The user's own tokens are never filtered, so none of them is dropped.
        is_filtered = settings.default_stop_words and sizes.tokens < sizes.scanned
        try:
            if is_filtered and tokeniser.language != NO_LANGUAGE:
                is_chosen = settings.language_is_chosen
                check_language(corpus.blocks, vocabulary.words, tokeniser.language, is_chosen)
        except BaseException:
            corpus.release()
            raise
        return corpus

    @classmethod
    def encoded(
        cls, parts: Partitions[Tokenised], encoder: Encoder, sizes: Sizes, local_limit: int
    ) -> Corpus:
        """The corpus of `measured` parts, in a vocabulary that is already chosen."""
        cuts = parts.cores if sizes.tokens <= local_limit else 1
        blocks = parts.map_partitions(
            lambda items: (block for part in items for block in encoder.encode(part).split(cuts))
        )
        return cls(blocks.cache(), encoder, sizes, parts)

    def release(self) -> None:
        self.blocks.release()
        self.parts.release()


class Sizes(NamedTuple):
    """Totals over tokenised parts. Each part counts its own `spellings`."""

    documents: int
    scanned: int
    tokens: int
    sentences: int
    spellings: int
    n_bytes: int


def measured(
    parts: Partitions[Tokenised], tokeniser: Tokeniser, local_limit: int
) -> tuple[Partitions[Tokenised], Sizes]:
    """Cached parts, on the driver if they have at most `local_limit` tokens, and their sizes."""
    sizes = Sizes(*parts.sum(_sizes).tolist())
    _require_words(sizes.documents, sizes.scanned, sizes.tokens, tokeniser)
    moved = parts.to_driver(sizes.n_bytes) if sizes.tokens <= local_limit else parts
    if moved is not parts:
        parts.release()
    return moved, sizes


def fingerprint(parts: Partitions[Tokenised]) -> int:
    """A hash of all documents' words, whatever their order and partitioning."""

    def add_up(items: Iterator[Tokenised]) -> np.ndarray:
        total = np.zeros(1, np.uint64)
        for part in items:
            whole = part.original or part
            total += hash_rows(whole.sentence_hashes, whole.block.document_offsets, 0).sum()
        return total

    return int(parts.sum(add_up)[0])


def _n_bytes(part: Tokenised) -> int:
    block = part.block
    own = 4 * len(block.tokens) + 16 * block.n_sentences + 8 * block.n_documents
    own += 0 if part.rows is None else part.rows.nbytes
    return own + 40 * len(part.spellings) + (_n_bytes(part.original) if part.original else 0)


def _sizes(parts: Iterator[Tokenised]) -> np.ndarray:
    total = np.zeros(len(Sizes._fields), np.int64)
    for part in parts:
        block = part.block
        total += [
            block.n_documents,
            part.n_scanned,
            len(block.tokens),
            block.n_sentences,
            len(part.spellings),
            _n_bytes(part),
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
