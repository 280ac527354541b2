"""From tokenised shards to an index. Shards are made where their documents are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from sparktopic import progress
from sparktopic.errors import InputError
from sparktopic.mining.matching import Matcher
from sparktopic.mining.sets import WordSets
from sparktopic.mining.settings import MiningSettings
from sparktopic.search.accents import accented
from sparktopic.search.factors import fit_factors
from sparktopic.search.index import Index
from sparktopic.search.settings import IndexSettings
from sparktopic.search.shard import Shard
from sparktopic.search.terms import Words
from sparktopic.text.blocks import offsets_of
from sparktopic.text.corpus import Corpus
from sparktopic.text.encoder import Encoder
from sparktopic.text.strings import hash_strings
from sparktopic.text.tokeniser import Tokenised
from sparktopic.topics.counts import Counts, count_features
from sparktopic.topics.training import Features

# A document's number takes 32 bits of the integer that hits are sorted by.
_MOST_DOCUMENTS = 2**32 - 1


def build_index(
    corpus: Corpus, settings: IndexSettings, mining: MiningSettings, local_limit: int
) -> Index:
    """The index of a corpus of `tokenised_shards`, whose shards can be read only once."""
    if corpus.sizes.documents > _MOST_DOCUMENTS:
        raise InputError(f"An index holds up to {_MOST_DOCUMENTS:,} documents. Split the corpus.")
    shards, sizes, given = zip(*sorted(corpus.parts.map(_outline).collect()), strict=True)
    firsts = dict(zip(shards, offsets_of(np.array(sizes)).tolist(), strict=False))
    sets, factors = WordSets.empty(2), {}
    if members := settings.ensemble(corpus.sizes.documents, corpus.sizes.tokens):
        with Features.of(corpus, settings.mining(mining, corpus.sizes.tokens)) as features:
            sets, factors = features.sets, fit_factors(features, members, settings, local_limit)
    progress.report("Indexing")
    thetas = {name: each.theta for name, each in factors.items()}
    matcher = Matcher(sets) if len(sets) else None
    maker = _ShardMaker(corpus.encoder, matcher, not mining.plain, thetas, firsts)
    return Index(
        tokeniser=corpus.encoder.tokeniser,
        from_tokens=any(given),
        documents=sum(sizes),
        word_keys=hash_strings(corpus.vocabulary.terms),
        sets=sets,
        models={name: each.phi for name, each in factors.items()},
        shards=corpus.parts.map(maker).stream(),
    )


def _outline(part: Tokenised) -> tuple[int, int, bool]:
    """A part's shard, its documents, and whether they were given as tokens."""
    assert part.rows is not None and part.original is not None
    return part.rows["shard"][0].as_py(), len(part.rows), part.original.block is part.block


@dataclass(frozen=True)
class _ShardMaker:
    encoder: Encoder
    matcher: Matcher | None
    once_per_document: bool
    thetas: Mapping[str, Callable[[Counts], sparse.csr_array]]
    firsts: Mapping[int, int]

    def __call__(self, part: Tokenised) -> Shard:
        assert part.rows is not None
        words = Words.of(part)
        arrays = accented(words, self.encoder.tokeniser)
        arrays["first"] = np.array([self.firsts[_outline(part)[0]]])
        arrays |= {name: part.rows[name].combine_chunks() for name in ("id", "title", "snippet")}
        if not self.thetas:
            return Shard(
                Shard.pack(arrays | _inverted(words, sparse.csr_array((len(part.rows), 0))))
            )
        n_words = len(self.encoder.vocabulary)
        counts = count_features(self.encoder.encode(part), n_words, self.matcher, False)
        shape = len(counts), n_words + (self.matcher.n_sets if self.matcher else 0)
        features = sparse.csr_array((counts.values, counts.ids, counts.indptr), shape)
        arrays |= _inverted(words, features[:, n_words:])
        if self.once_per_document:
            values = np.where(counts.ids < n_words, counts.values, np.float32(1))
            counts = replace(counts, values=values)
        for name, theta_of in self.thetas.items():
            theta = theta_of(counts)
            arrays[f"{name}_starts"] = theta.indptr.astype(np.int64)
            arrays[f"{name}_topics"] = theta.indices.astype(np.uint32)
            arrays[f"{name}_shares"] = theta.data.astype(np.float32)
        return Shard(Shard.pack(arrays))


def _inverted(words: Words, sets: sparse.csr_array) -> dict[str, Any]:
    """The postings of words and sets, and each document's words in their order."""
    block, n_documents = words.block, words.block.n_documents
    set_keys = np.flatnonzero(np.bincount(sets.indices, minlength=1)).astype(np.uint64)
    keys, firsts, places = np.unique(
        np.concatenate([words.keys, set_keys]), return_index=True, return_inverse=True
    )
    places = places.astype(np.int32)
    shape = (n_documents, len(keys))
    ones = np.ones(len(block.tokens), np.int64)
    counts = sparse.csr_array((ones, places[block.tokens], block.token_offsets), shape)
    counts.sum_duplicates()
    is_major = np.zeros(len(keys), bool)
    is_major[places[: len(words.keys)]] = ~words.minor
    distinct = np.diff(offsets_of(is_major[counts.indices])[counts.indptr])
    place_of_set = keys.searchsorted(np.arange(sets.shape[1], dtype=np.uint64))
    matches = sparse.csr_array(
        (sets.data.astype(np.int64), place_of_set[sets.indices], sets.indptr), shape
    )
    postings = (counts + matches).tocsc()
    major = block.without_negatives(np.where(is_major[places], places, -1)[block.tokens])
    return {
        "distinct": distinct,
        "set_counts": matches.sum(axis=1),
        "keys": keys,
        "spellings": words.spellings.take(pa.array(firsts, mask=firsts >= len(words.keys))),
        "occurrences": postings.sum(axis=0),
        "starts": postings.indptr.astype(np.int64),
        "rows": postings.indices.astype(np.int32),
        "counts": postings.data.clip(max=np.iinfo(np.uint16).max).astype(np.uint16),
        "tokens": major.tokens,
        "token_offsets": major.token_offsets,
    }
