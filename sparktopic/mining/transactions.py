"""Sentences as transactions: blocks whose sentences list distinct words in ascending order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from sparktopic.hashing import hash_rows
from sparktopic.jit import kernel
from sparktopic.mining.rows import Rows, first_equal
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block, offsets_of
from sparktopic.text.shards import by_key

# Longer "sentences" are lists, tables or text with no punctuation. Cleaning cuts them into pieces.
LONGEST_SENTENCE = 48
# Blocks are worked on in pieces of about this many tokens, which bounds temporary arrays.
_PIECE_TOKENS = 1_000_000
# The tokens that one task holds while it looks for repeated sentences.
_TASK_TOKENS = 8_000_000


@dataclass(frozen=True)
class Census:
    """Totals over transactions.

    word_counts : int64 (n_words,), the sentences that hold each word
    pairs : the pairs of words that share a sentence, counted once for each sentence
    """

    word_counts: np.ndarray
    sentences: int
    documents: int
    pairs: int

    @property
    def tokens(self) -> int:
        return int(self.word_counts.sum())


def take_census(
    transactions: Partitions[Block], n_words: int, share: float = 1.0
) -> tuple[Census, Census]:
    """In one pass, the totals of all documents and of their `sample` of this `share`."""

    def add_up(blocks: Iterator[Block]) -> np.ndarray:
        totals = np.zeros((2, n_words + 3), np.int64)
        for block in blocks:
            for row, part in zip(totals, (block, sample(block, share)), strict=True):
                lengths = np.diff(part.sentence_offsets)
                documents = np.count_nonzero(np.diff(part.document_offsets))
                row[:3] += np.array([len(lengths), documents, (lengths * (lengths - 1) // 2).sum()])
                row[3:] += np.bincount(part.tokens, minlength=n_words)
        return totals

    whole, sampled = (Census(row[3:], *row[:3].tolist()) for row in transactions.sum(add_up))
    return whole, sampled


def count_tokens(blocks: Partitions[Block]) -> int:
    total = blocks.sum(lambda items: np.array([sum(len(b.tokens) for b in items)], np.int64))
    return int(total[0])


def pieces(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks that have any token, with large ones cut between documents."""
    for block in blocks:
        for piece in block.split(1 + len(block.tokens) // _PIECE_TOKENS):
            if len(piece.tokens):
                yield piece


def sample(block: Block, share: float) -> Block:
    """About this `share` of the documents, chosen by their content. The others become empty."""
    if share >= 1:
        return block
    chosen = _document_hashes(block, _sentence_hashes(block)) % 2**32 < share * 2**32
    kept = np.repeat(chosen, np.diff(block.token_offsets))
    return block.without_negatives(np.where(kept, block.tokens, np.int32(-1)))


def plain_transactions(blocks: Partitions[Block]) -> Partitions[Block]:
    """One transaction for each sentence."""
    return blocks.map_partitions(lambda items: map(_distinct_words, pieces(items)))


def clean_transactions(blocks: Partitions[Block], n_tokens: int) -> Partitions[Block]:
    """Transactions with long sentences cut, and one copy of those that have the same words.

    Copies meet in a shuffle by sentence. The one from the document with the lowest hash stays, so
    near-copies of a document count as one document. A second shuffle reunites the documents.
    """
    count = max(blocks.cores, -(-n_tokens // _TASK_TOKENS))

    def deal(
        words: np.ndarray, starts: np.ndarray, ends: np.ndarray, owners: np.ndarray, by: np.ndarray
    ) -> Iterator[tuple[int, Rows]]:
        for key, rows in by_key((by >> 32) % count, count):
            yield key, Rows.gather(words, starts[rows], ends[rows], owners[rows])

    def by_sentence(items: Iterator[Block]) -> Iterator[tuple[int, Rows]]:
        for piece in pieces(items):
            block = _distinct_words(_cut_long_sentences(piece))
            hashes, offsets = _sentence_hashes(block), block.sentence_offsets
            owners = np.repeat(_document_hashes(block, hashes), np.diff(block.document_offsets))
            yield from deal(block.tokens, offsets[:-1], offsets[1:], owners, by=hashes)

    def one_copy_by_document(parts: Iterator[Rows]) -> Iterator[tuple[int, Rows]]:
        rows = Rows.concatenate(parts)
        starts, ends = rows.bounds()
        first, owners = first_equal(rows.words, starts, ends), rows.tags
        repeated = first != np.arange(len(first))
        np.minimum.at(owners, first[repeated], owners[repeated])
        kept = ~repeated
        return deal(rows.words, starts[kept], ends[kept], owners[kept], by=owners[kept])

    def reunite(parts: Iterator[Rows]) -> Iterator[Block]:
        rows = Rows.concatenate(parts)
        order = np.argsort(rows.tags, kind="stable")
        starts, ends = rows.bounds()
        rows = Rows.gather(rows.words, starts[order], ends[order], rows.tags[order])
        sentences = np.unique(rows.tags, return_counts=True)[1]
        return pieces([Block(rows.words, offsets_of(rows.lengths), offsets_of(sentences))])

    copies = blocks.map_partitions(by_sentence).shuffle(count)
    return copies.map_partitions(one_copy_by_document).shuffle(count).map_partitions(reunite)


def _distinct_words(block: Block) -> Block:
    words, offsets = block.tokens.copy(), block.sentence_offsets.copy()
    _sort_distinct(words, offsets)
    return Block(words[: offsets[-1]], offsets, block.document_offsets)


@kernel
def _sort_distinct(words: np.ndarray, offsets: np.ndarray) -> None:
    """Shell-sort each sentence and close it up to its distinct words, in place.

    words : int32 (n_tokens,)
    offsets : int64 (n_sentences + 1,)
    """
    start = filled = 0
    for sentence in range(1, len(offsets)):
        end = offsets[sentence]
        gap = 1
        while gap * 24 < end - start:
            gap = 3 * gap + 1
        while gap:
            for position in range(start + gap, end):
                word, hole = words[position], position
                while hole - gap >= start and words[hole - gap] > word:
                    words[hole] = words[hole - gap]
                    hole -= gap
                words[hole] = word
            gap //= 3
        previous = -1
        for position in range(start, end):
            word = words[filled] = words[position]
            filled += word != previous
            previous = word
        start, offsets[sentence] = end, filled


def _cut_long_sentences(block: Block) -> Block:
    """Cut each sentence into the fewest even pieces of at most `LONGEST_SENTENCE` tokens."""
    lengths = np.diff(block.sentence_offsets)
    cuts = -(-lengths // LONGEST_SENTENCE)
    firsts = offsets_of(cuts)
    source = np.repeat(np.arange(block.n_sentences), cuts)
    number = np.arange(len(source)) - firsts[source]
    starts = block.sentence_offsets[source] + lengths[source] * number // cuts[source]
    return Block(block.tokens, np.append(starts, len(block.tokens)), firsts[block.document_offsets])


def _sentence_hashes(block: Block) -> np.ndarray:
    return hash_rows(block.tokens, block.sentence_offsets, 0).view(np.int64)


def _document_hashes(block: Block, sentence_hashes: np.ndarray) -> np.ndarray:
    """The wrapping sum of each document's sentence hashes, which ignores their order."""
    return np.diff(offsets_of(sentence_hashes)[block.document_offsets])
