"""Sentences that many documents repeat, such as signatures and disclaimers."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.hashing import hash_rows
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import offsets_of
from sparktopic.text.shards import by_shard, count_shards
from sparktopic.text.tokeniser import Tokenised

NO_REPEATS = np.empty(0, np.uint64)

_FEWEST_DOCUMENTS = 5
_SMALLEST_SHARE = 1e-4
_MOST_SENTENCES = 1_000_000
# A corpus written from templates consists of repeated sentences, which then are its content.
_TEMPLATE_SHARE = 0.75
_FEWEST_TEMPLATES = 20


def find_repeats(
    parts: Partitions[Tokenised], n_documents: int, n_sentences: int, n_tokens: int
) -> np.ndarray:
    """Sorted hashes of the sentences in at least 5, and 1 in 10,000, different documents."""
    floor = max(_FEWEST_DOCUMENTS, n_documents * _SMALLEST_SHARE)
    shards = count_shards(n_sentences, parts.cores)
    occurrences = parts.map_partitions(partial(_occurrences, shards=shards)).shuffle(shards)
    found = occurrences.map_partitions(partial(_repeated, floor=floor)).collect()
    if not found:
        return NO_REPEATS
    repeats = _commonest(pa.concat_tables(found))
    if len(repeats) >= _FEWEST_TEMPLATES and (
        pc.sum(repeats["tokens_sum"]).as_py() > _TEMPLATE_SHARE * n_tokens
    ):
        return NO_REPEATS
    return np.sort(repeats["sentence"].to_numpy())


def mask_repeats(part: Tokenised, repeats: np.ndarray) -> np.ndarray:
    """The part's tokens, with -1 in repeated sentences, unless a document has nothing else."""
    block = part.block
    repeated = np.array(pc.is_in(pa.array(part.sentence_hashes), pa.array(repeats)))
    if not repeated.any():
        return block.tokens
    has_more = np.diff(offsets_of(~repeated)[block.document_offsets]) > 0
    repeated &= np.repeat(has_more, np.diff(block.document_offsets))
    return np.where(np.repeat(repeated, np.diff(block.sentence_offsets)), -1, block.tokens)


def _occurrences(parts: Iterator[Tokenised], shards: int) -> Iterator[tuple[int, pa.Table]]:
    for part in parts:
        block = part.block
        # Copies of a whole document have one hash, so they count as one document.
        documents = hash_rows(part.sentence_hashes, block.document_offsets, 0)
        table = pa.table(
            {
                "sentence": part.sentence_hashes,
                "document": np.repeat(documents, np.diff(block.document_offsets)),
                "tokens": np.diff(block.sentence_offsets).astype(np.int32),
            }
        )
        yield from by_shard(table, part.sentence_hashes, shards)


def _repeated(tables: Iterator[pa.Table], floor: float) -> Iterator[pa.Table]:
    if not (received := list(tables)):
        return
    table = pa.concat_tables(received)
    # Nearly every sentence is unique; sorting finds the few that are worth grouping.
    hashes = np.sort(table["sentence"].to_numpy())
    table = table.filter(
        pc.is_in(table["sentence"], pa.array(hashes[1:][hashes[1:] == hashes[:-1]]))
    )
    counts = table.group_by("sentence", use_threads=False).aggregate(
        [("document", "count_distinct"), ("tokens", "sum")]
    )
    yield _commonest(counts.filter(pc.greater_equal(counts["document_count_distinct"], floor)))


def _commonest(counts: pa.Table) -> pa.Table:
    order = [("document_count_distinct", "descending"), ("sentence", "ascending")]
    return counts.sort_by(order)[:_MOST_SENTENCES]
