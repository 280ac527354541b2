"""The words on the page: each topic's at every relevance, and an index to search."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sparktopic.reporting.masking import shown
from sparktopic.topics.fitted import FittedTopics

#: The slider's weights on a word's frequency in the topic, against its lift.
RELEVANCES = np.linspace(0, 1, 11)
WORD_LENGTH = 40
_TOPICS_PER_WORD = 8
_LEAST_SHARE = 0.02


def rankings(model: FittedTopics, top: int) -> list[np.ndarray]:
    """For each topic, int64 (len(RELEVANCES), at most top): its most relevant words, in order.

    Relevance is λ log p(word | topic) + (1 - λ) log(p(word | topic) / p(word)). Apart from the
    likeliest words, only those that the topic uses at least once take part.
    """
    counts = model.counts[: model.n_words]
    totals = np.log(np.maximum(counts.sum(axis=1, dtype=np.float64), 1e-30))
    found = []
    for column, likeliest in zip(counts.T, model.top_words(top), strict=True):
        used = np.setdiff1d(np.flatnonzero(column >= 1), likeliest)
        # Ties go to the likelier word, so that λ = 1 lists what `topics` prints.
        words = np.concatenate([likeliest, used[np.argsort(-column[used], kind="stable")]])
        own = np.log(np.maximum(column[words].astype(np.float64), 1e-60))
        scores = own - (1 - RELEVANCES[:, None]) * totals[words]
        found.append(words[np.argsort(-scores, axis=1, kind="stable")[:, :top]])
    return found


def topic_words(model: FittedTopics, topic: int, ranking: np.ndarray) -> dict[str, Any]:
    """`words` as [word, uses in the topic, uses in all], and `ranks`, which index them."""
    ids, ranks = np.unique(ranking, return_inverse=True)
    counts = model.counts[ids].astype(np.float64)
    rows = zip(ids.tolist(), counts[:, topic].tolist(), counts.sum(axis=1).tolist(), strict=True)
    return {
        "words": [
            [shown(model.vocabulary[word], WORD_LENGTH), _count(own), _count(total)]
            for word, own, total in rows
        ],
        "ranks": ranks.reshape(ranking.shape).tolist(),
    }


def index_entries(model: FittedTopics, first: np.ndarray) -> Iterator[list[Any]]:
    """[word, stem, uses, topic, percent, topic, percent...] for `first`, then the commonest.

    The stem is a length if it is the start of the word.
    """
    counts = model.counts[: model.n_words]
    totals = counts.sum(axis=1, dtype=np.float64)
    order = np.lexsort((-totals, ~np.isin(np.arange(model.n_words), first)))
    stems = model.encoder.vocabulary.terms.to_pylist()
    for start in range(0, len(order), 1000):
        ids = order[start : start + 1000]
        shares = counts[ids] / np.maximum(totals[ids, None], 1e-30)
        topics = np.argsort(-shares, axis=1, kind="stable")[:, :_TOPICS_PER_WORD]
        shares = np.take_along_axis(shares, topics, axis=1)
        pairs = np.stack([topics, np.rint(100 * shares).astype(np.int64)], axis=2)
        held = np.maximum((shares >= _LEAST_SHARE).sum(axis=1), 1)
        for word, row, n in zip(ids.tolist(), pairs, held, strict=True):
            spelling, stem = (shown(each[word], WORD_LENGTH) for each in (model.vocabulary, stems))
            short = len(stem.encode("utf-16-le")) // 2 if spelling.startswith(stem) else stem
            yield [spelling, short, _count(totals[word]), *row[:n].ravel().tolist()]


def _count(value: float) -> float:
    return round(value) if value >= 10 else round(float(value), 1)
