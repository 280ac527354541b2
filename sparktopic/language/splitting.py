"""Holding documents out by a hash of their content, so that copies fall on one side."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparktopic.errors import InputError
from sparktopic.hashing import hash_rows
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import Block, offsets_of
from sparktopic.text.tokeniser import Tokenised

_LOT_BITS = 16
_LOTS = 1 << _LOT_BITS


def split_parts(
    parts: Partitions[Tokenised], share: float, seed: int
) -> tuple[Partitions[Tokenised], Partitions[Tokenised]]:
    """The training documents, and about `share` of all as test documents."""

    def lots(part: Tokenised) -> np.ndarray:
        return _lots(part.sentence_hashes, part.block.document_offsets, seed)

    def side(part: Tokenised, test: bool) -> Tokenised:
        rows = np.flatnonzero((lots(part) < cut) == test)
        sentences = _runs(part.block.document_offsets, rows)
        hashes = part.sentence_hashes[sentences]
        return replace(part, block=take_documents(part.block, rows), sentence_hashes=hashes)

    sizes = _sizes(parts.map(lambda part: (lots(part), np.diff(part.block.token_offsets) > 0)))
    cut = _cut(sizes, share * sizes.sum())
    return parts.map(lambda part: side(part, False)), parts.map(lambda part: side(part, True))


def hold_out(
    blocks: Partitions[Block], share: float, most_tokens: int, seed: int
) -> tuple[Partitions[Block], Block]:
    """The other documents; and about `share` of the tokens, at most `most_tokens`, as one block."""

    def lots(block: Block) -> np.ndarray:
        return _lots(block.tokens, block.token_offsets, seed)

    def side(block: Block, held: bool) -> Block:
        return take_documents(block, np.flatnonzero((lots(block) < cut) == held))

    sizes = _sizes(blocks.map(lambda block: (lots(block), np.diff(block.token_offsets))))
    cut = _cut(sizes, min(share * sizes.sum(), most_tokens))
    held = _joined(blocks.map(lambda block: side(block, True)).collect())
    # An order that does not depend on the partitions.
    sentences = hash_rows(held.tokens, held.sentence_offsets, 0)
    held = take_documents(held, np.argsort(hash_rows(sentences, held.document_offsets, 0)))
    kept = np.where(np.arange(len(held.tokens)) < most_tokens, held.tokens, np.int32(-1))
    return blocks.map(lambda block: side(block, False)), held.without_negatives(kept)


def take_documents(block: Block, rows: np.ndarray) -> Block:
    """The documents at the indices `rows`, in that order."""
    sentences = _runs(block.document_offsets, rows)
    return Block(
        block.tokens[_runs(block.sentence_offsets, sentences)],
        offsets_of(np.diff(block.sentence_offsets)[sentences]),
        offsets_of(np.diff(block.document_offsets)[rows]),
    )


def _runs(offsets: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The indices in the runs `rows`, one run after another."""
    lengths = np.diff(offsets)[rows]
    return np.arange(lengths.sum()) + np.repeat(offsets[rows] - offsets_of(lengths)[:-1], lengths)


def _joined(blocks: list[Block]) -> Block:
    return Block(
        np.concatenate([block.tokens for block in blocks]),
        offsets_of(np.concatenate([np.diff(block.sentence_offsets) for block in blocks])),
        offsets_of(np.concatenate([np.diff(block.document_offsets) for block in blocks])),
    )


def _lots(values: np.ndarray, offsets: np.ndarray, seed: int) -> np.ndarray:
    return (hash_rows(values, offsets, seed % (1 << 63)) >> 64 - _LOT_BITS).astype(np.int64)


def _sizes(documents: Partitions[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """int64 (_LOTS,): the total of the documents' sizes in each lot."""

    def add_up(items: Iterator[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        totals = np.zeros(_LOTS, np.int64)
        for lots, sizes in items:
            np.add.at(totals, lots, sizes.astype(np.int64))
        return totals

    return documents.sum(add_up)


def _cut(sizes: np.ndarray, wanted: float) -> int:
    """How many lots to hold out for about `wanted`, with something left on both sides."""
    used = np.flatnonzero(sizes)
    if len(used) < 2:
        raise InputError(
            "Too few different documents have words: a language model learns its weights from "
            "some that it holds out, and an evaluation holds out more. Add documents, or cut a "
            "long text into several, such as one for each line (--format lines)."
        )
    count = np.searchsorted(np.cumsum(sizes[used]), wanted, side="right")
    return int(used[np.clip(count, 1, len(used) - 1)])
