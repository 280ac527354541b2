"""Sending each original sentence to the topics that it is about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sparktopic.embeddings.sentences import by_sentence, original_of, term_ids, word_ids
from sparktopic.text.blocks import Block, offsets_of
from sparktopic.text.repeats import mask_repeats
from sparktopic.text.tokeniser import Tokenised
from sparktopic.topics.counts import count_features
from sparktopic.topics.fitted import FittedTopics

_POSTERIORS_AT_ONCE = 1 << 22


@dataclass(frozen=True)
class Routed:
    """Original sentences as word ids, and those that each topic of each model gets.

    sentences : int32, indices into the block's sentences, topic after topic
    offsets : int64 (n_topics + 1,), where each topic starts; the models' topics are in one row
    """

    block: Block
    sentences: np.ndarray
    offsets: np.ndarray

    def of_topic(self, topic: int) -> np.ndarray:
        return self.sentences[self.offsets[topic] : self.offsets[topic + 1]]

    def topic_sizes(self) -> np.ndarray:
        """int64 (n_topics,): the words in each topic's sentences."""
        lengths = np.diff(self.block.sentence_offsets)[self.sentences]
        return np.diff(offsets_of(lengths)[self.offsets])


def route(
    part: Tokenised, words: pa.Array, models: Sequence[FittedTopics], threshold: float
) -> Routed:
    """Route by models over words that share one encoder. Its repeated sentences are dropped.

    A sentence with no word that the models know goes to no topic.
    """
    original, encoder = original_of(part), models[0].encoder
    ids = np.where(mask_repeats(original, encoder.repeats) < 0, -1, word_ids(part, words))
    sentences = by_sentence(original.block)
    # The rows of `terms` are the sentences that keep a word, which are those of `block`.
    kept = np.diff(sentences.without_negatives(ids).token_offsets) > 0
    terms = sentences.without_negatives(term_ids(part, encoder.vocabulary))
    counts = count_features(terms, models[0].n_words).take(kept)
    chosen: list[np.ndarray] = []
    for model in models:
        above = [
            (model.mixtures(piece) > threshold) & (np.diff(piece.indptr) > 0)[:, None]
            for piece in counts.split(1 + len(counts) * model.k // _POSTERIORS_AT_ONCE)
        ]
        chosen += map(np.flatnonzero, np.concatenate(above).T)
    return Routed(
        original.block.without_negatives(ids),
        np.concatenate(chosen).astype(np.int32),
        offsets_of(np.array([len(each) for each in chosen])),
    )


def count_routed(parts: Iterator[Routed], n_words: int, n_topics: int) -> np.ndarray:
    """int64: each word's count, followed by each topic's number of words."""
    totals = np.zeros(n_words + n_topics, np.int64)
    for part in parts:
        totals[:n_words] += np.bincount(part.block.tokens, minlength=n_words)
        totals[n_words:] += part.topic_sizes()
    return totals
