"""Seed words: a few words that say what a chosen topic is about."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from sparktopic.errors import InputError, InputWarning
from sparktopic.partitions import Partitions
from sparktopic.text.encoder import Encoder
from sparktopic.topics.counts import Counts

# Pairs of a name and its words. A name may be empty, or the digits of a topic's id.
SeedWords = Sequence[tuple[str, Sequence[str]]]

# After each step, a seed word keeps this fraction of its counts in the other topics.
_ELSEWHERE = 0.5
# A seed word counts this many times towards a document's mixture.
_STRESS = 8.0
# A document with this many mentions of a topic's seeds is surely about it.
_MENTIONS = 4
# The weight of the evidence if all topics are seeded, and must cover the corpus, and if none is.
_LOOSE, _FIRM = 0.3, 20.0


def as_seed_words(value: Any) -> list[tuple[str, list[str]]]:
    """`SeedWords` from a dict of names or ids to words, a list of lists of words, or the pairs."""
    if isinstance(value, str):
        raise TypeError("seed words are not one string")
    entries = value.items() if isinstance(value, Mapping) else map(_named, value)
    pairs = [(str(name), [x] if isinstance(x, str) else list(x)) for name, x in entries]
    if not all(words and all(isinstance(word, str) for word in words) for _, words in pairs):
        raise TypeError("each topic needs words")
    return pairs


def _named(entry: Any) -> Any:
    is_pair = not isinstance(entry, str) and len(entry) == 2 and not isinstance(entry[1], str)
    return entry if is_pair else ("", entry)


def fewest_topics(seed_words: SeedWords) -> int:
    """The least k, from 2, that has a place for every entry."""
    return max([2, len(seed_words), *(int(name) + 1 for name, _ in seed_words if name.isdecimal())])


def seeded_ids(seed_words: SeedWords, k: int) -> list[int]:
    """The topic of each entry: the id that it names, or else the lowest that is free."""
    chosen = [int(name) for name, _ in seed_words if name.isdecimal()]
    if len(seed_words) > k:
        raise InputError(
            f"seedWords (--seed-words) has {len(seed_words)} topics, and k (--topics) is {k}. "
            f"Set k to {len(seed_words)} or more; a few more give other subjects a place."
        )
    if max(chosen, default=0) >= k or len(set(chosen)) < len(chosen):
        raise InputError(
            f"In seedWords (--seed-words) a number is a topic's id, so each must be from 0 to "
            f"{k - 1} and occur once. Correct the numbers, or name those topics with words."
        )
    free = (topic for topic in count() if topic not in chosen)
    return [int(name) if name.isdecimal() else next(free) for name, _ in seed_words]


@dataclass(frozen=True, eq=False)
class Seeds:
    """int64 `words` and `topics` of one length: each word belongs to the topic beside it."""

    words: np.ndarray
    topics: np.ndarray
    names: Mapping[int, str] = field(default_factory=dict)

    @classmethod
    def resolve(cls, seed_words: SeedWords, encoder: Encoder, k: int) -> Seeds:
        """Find the words in the vocabulary: as they are, or else as they would be in a text."""
        if not seed_words:
            return NO_SEEDS
        pairs: set[tuple[int, int]] = set()
        names, unknown = {}, []
        for topic, (name, words) in zip(seeded_ids(seed_words, k), seed_words, strict=True):
            found = _word_ids(words, encoder)
            if not any(found):
                raise InputError(
                    f"None of the seed words {', '.join(map(repr, words[:10]))} is in the "
                    "vocabulary: they are stop words, rare, or not in the corpus. Choose words "
                    "that the documents use, or lower minDF (--min-df)."
                )
            pairs.update((word, topic) for ids in found for word in ids)
            unknown += [word for word, ids in zip(words, found, strict=True) if not ids]
            if name and not name.isdecimal():
                names[topic] = name
        if unknown:
            message = f"These seed words are not in the vocabulary: {', '.join(unknown)}."
            warnings.warn(message, InputWarning, stacklevel=2)
        words_and_topics = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
        return cls(words_and_topics[0], words_and_topics[1], names)

    def to_saved(self) -> dict[str, Any]:
        """The JSON that `from_saved` reads."""
        return {"words": self.words.tolist(), "topics": self.topics.tolist()}

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> Seeds:
        return cls(np.array(saved["words"], np.int64), np.array(saved["topics"], np.int64))

    def evidence(self, sample: Partitions[Counts], totals: np.ndarray, k: int) -> np.ndarray:
        """float32 (n_words, k): the words that documents with each topic's seeds have more of.

        `totals` has each word's count in the corpus. As pseudo-counts, the result starts the seeded
        topics and keeps them from drifting to other subjects.
        """
        from scipy.sparse import csr_array

        topics, columns = np.unique(self.topics, return_inverse=True)
        shape = len(totals), len(topics)
        belongs = csr_array((np.ones(len(columns)), (self.words, columns)), shape)

        def add_up(blocks: Iterator[Counts]) -> np.ndarray:
            sums = np.zeros(shape)
            for block in blocks:
                values = np.rint(block.values, dtype=np.float64)
                counts = csr_array((values, block.ids, block.indptr), (len(block), shape[0]))
                hits = counts @ belongs
                hits.data = np.minimum(hits.data, _MENTIONS) ** 2
                # Whole numbers, which add up exactly in any order.
                sums += (counts.sqrt().ceil().T @ hits).toarray()
            return sums

        sums = sample.sum(add_up) / _MENTIONS**2
        excess = np.maximum(sums - np.outer(totals / totals.sum(), sums.sum(axis=0)), 0)
        evidence = np.zeros((len(totals), k), np.float32)
        evidence[:, topics] = (_LOOSE + _FIRM * (1 - len(topics) / k) ** 2) * excess
        return evidence

    def pull(self, counts: np.ndarray) -> None:
        """Move most of each seed word's counts to its own topics, in place."""
        words, rows, shared = np.unique(self.words, return_inverse=True, return_counts=True)
        moved = (1 - _ELSEWHERE) * counts[words].sum(axis=1) / shared
        counts[words] *= _ELSEWHERE
        counts[self.words, self.topics] += moved[rows]

    def stressed(self, weights: np.ndarray) -> np.ndarray:
        """Features' `weights`, with more on the seeds."""
        stressed = weights.copy()
        stressed[self.words] *= _STRESS
        return stressed


def _word_ids(words: Sequence[str], encoder: Encoder) -> list[list[int]]:
    given = pa.array(words, pa.large_string())
    block = encoder(given)
    in_text = np.split(block.tokens, block.token_offsets[1:-1])
    exact = encoder.vocabulary.ids(given).tolist()
    return [
        [word] if word >= 0 and not len(ids) else ids.tolist()
        for word, ids in zip(exact, in_text, strict=True)
    ]


NO_SEEDS = Seeds(np.empty(0, np.int64), np.empty(0, np.int64))
