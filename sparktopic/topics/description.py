"""What people are shown of topics: top words and sets, labels, shares and warnings."""

from collections.abc import Sequence

import numpy as np

from sparktopic.mining.sets import WordSets
from sparktopic.topics.merging import use_similarity

_LABEL_WORDS = 3
_LABEL_CANDIDATES = 20
# Two topics are duplicates above this Bhattacharyya coefficient between their words, or this
# cosine between their shares of the documents.
_SAME_WORDS = 0.8
_SAME_DOCUMENTS = 0.5
# A topic is unused below this fraction of an equal share.
_UNUSED = 0.02


def shares(word_counts: np.ndarray) -> np.ndarray:
    """float64 (k,): each topic's share of the tokens."""
    sizes = word_counts.sum(axis=0, dtype=np.float64)
    return sizes / sizes.sum()


def top_rows(scores: np.ndarray, top: int, names: Sequence[str] | None = None) -> np.ndarray:
    """int64 (k, top): each column's highest rows. Ties go to the earlier name, or else row."""
    top = min(top, len(scores))
    order = np.arange(len(scores)) if names is None else np.argsort(np.array(names, object))
    best = np.empty((scores.shape[1], top), np.int64)
    for column in range(scores.shape[1] if top else 0):
        values = scores[:, column][order]
        candidates = np.flatnonzero(values >= np.partition(values, -top)[-top])
        best[column] = order[candidates[np.argsort(-values[candidates], kind="stable")[:top]]]
    return best


def top_sets(set_counts: np.ndarray, sets: WordSets, top: int) -> list[list[list[int]]]:
    """The word ids of each topic's most telling sets, of those that it holds at least once."""
    scores = _telling(set_counts) * (sets.sizes - 1)[:, None]
    return [
        [ids[ids >= 0].tolist() for ids in sets.words[rows[set_counts[rows, topic] >= 0.5]]]
        for topic, rows in enumerate(top_rows(scores, top))
    ]


def labels(counts: np.ndarray, words: Sequence[str], sets: WordSets) -> list[str]:
    """Each topic's most telling word, the words that its best sets join to it, and the next."""
    telling = top_rows(_telling(counts[: len(words)]), _LABEL_CANDIDATES, words).tolist()
    found = []
    for ranked, best_sets in zip(
        telling, top_sets(counts[len(words) :], sets, _LABEL_CANDIDATES), strict=True
    ):
        partners = [
            word
            for ids in best_sets
            if ranked[0] in ids and set(ids) <= set(ranked)
            for word in ids
        ]
        chosen = list(dict.fromkeys([ranked[0], *partners, *ranked]))[:_LABEL_WORDS]
        found.append(", ".join(words[word] for word in chosen))
    return found


def flags(word_counts: np.ndarray, shared_use: np.ndarray) -> list[str]:
    """For each topic "unused", "duplicate of" a larger one, or nothing."""
    share = shares(word_counts)
    roots = np.sqrt(word_counts / np.maximum(word_counts.sum(axis=0), np.float32(1e-30)))
    rank = np.argsort(np.argsort(-share, kind="stable"))
    alike = np.maximum(roots.T @ roots / _SAME_WORDS, use_similarity(shared_use) / _SAME_DOCUMENTS)
    overlaps = np.where(rank < rank[:, None], alike, 0)
    found = [f"duplicate of {row.argmax()}" if row.max() > 1 else "" for row in overlaps]
    return np.where(share < _UNUSED / len(share), "unused", found).tolist()


def _telling(counts: np.ndarray) -> np.ndarray:
    """A feature's count in a topic, times the root of the topic's share of that feature."""
    return counts * np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-30))
