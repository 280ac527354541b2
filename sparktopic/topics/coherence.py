"""How often a topic's top words occur together, by four measures. No score is NaN.

`c_npmi`, `u_mass` and `c_v` follow Röder, Both and Hinneburg (2015) with gensim's constants.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sparktopic.errors import InputError
from sparktopic.partitions import Partitions
from sparktopic.topics.cooccurrence import DOCUMENT, Cooccurrence, Reference, count_together

_EPSILON = 1e-12
# Pairs over all topics. Each takes 24 bytes in every task.
_MOST_PAIRS = 5_000_000


@dataclass(frozen=True)
class Coherences:
    """by_topic : float64 (k,) for each measure; those over windows need words in order
    absent : the ids of the top words that are in no document
    """

    by_topic: dict[str, np.ndarray]
    absent: np.ndarray


def measure(
    data: Partitions[Reference],
    top_words: np.ndarray,
    n_words: int,
    names: Sequence[str] | None = None,
    exact_windows: bool = False,
) -> Coherences:
    """Score each row of `top_words`, best word first and padded with -1, in one pass.

    A topic is scored on those of its words that the corpus has.
    """
    check_size(*top_words.shape)
    chosen = {name: MEASURES[name] for name in names or MEASURES}
    widths = sorted({DOCUMENT, *(width for width, _ in chosen.values())})
    counted = count_together(data, top_words, n_words, widths, exact_windows)
    by_topic = {
        name: score(counted[width])
        for name, (width, score) in chosen.items()
        if counted[width].windows or width == DOCUMENT
    }
    absent = top_words[(counted[DOCUMENT].alone == 0) & (top_words >= 0)]
    return Coherences(by_topic, np.unique(absent))


def check_size(k: int, top: int) -> None:
    if k * top * top > _MOST_PAIRS:
        raise InputError(
            f"{k:,} topics of {top:,} words have too many pairs to count. Lower top (--top) to "
            f"{int((_MOST_PAIRS / k) ** 0.5):,} or less."
        )


def _document_npmi(counted: Cooccurrence) -> np.ndarray:
    """Unsmoothed: a pair that never meets scores -1, and one that is in every document 0."""
    joint, chance = _shares(counted, counted.known_documents)
    scores = np.where(joint == 0, -1.0, 0.0)
    defined = (joint > 0) & (joint < 1)
    scores[defined] = np.log(joint[defined] / chance[defined]) / -np.log(joint[defined])
    return _mean_of_pairs(scores, counted, 0.0)


def _window_npmi(counted: Cooccurrence) -> np.ndarray:
    return _mean_of_pairs(_smoothed_npmi(counted), counted, 0.0)


def _u_mass(counted: Cooccurrence) -> np.ndarray:
    """log p(word | better word). Zero is its best score, so a topic with no pair gets its worst."""
    joint, _ = _shares(counted, counted.windows)
    better = np.maximum(counted.alone, 1)[:, None, :] / max(counted.windows, 1)
    return _mean_of_pairs(np.log((joint + _EPSILON) / better), counted, np.log(_EPSILON))


def _c_v(counted: Cooccurrence) -> np.ndarray:
    """The mean cosine between a word's NPMIs with the topic's words, and the sum of those rows."""
    rows = _smoothed_npmi(counted) * _both_present(counted)
    whole = rows.sum(axis=1, keepdims=True)
    lengths = np.linalg.norm(rows, axis=2) * np.linalg.norm(whole, axis=2)
    cosines = (rows * whole).sum(axis=2) / np.where(lengths > 0, lengths, 1)
    present = np.count_nonzero(counted.alone, axis=1)
    return np.where(present > 1, cosines.sum(axis=1) / np.maximum(present, 1), 0.0)


def _smoothed_npmi(counted: Cooccurrence) -> np.ndarray:
    joint, chance = _shares(counted, counted.windows)
    return np.log((joint + _EPSILON) / chance) / -np.log(joint + _EPSILON)


def _shares(counted: Cooccurrence, total: int) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's share of `total`, and the share by chance, which is never zero."""
    alone = np.maximum(counted.alone, 1) / max(total, 1)
    return counted.together / max(total, 1), alone[:, :, None] * alone[:, None, :]


def _both_present(counted: Cooccurrence) -> np.ndarray:
    present = counted.alone > 0
    return present[:, :, None] & present[:, None, :]


def _mean_of_pairs(scores: np.ndarray, counted: Cooccurrence, without: float) -> np.ndarray:
    """The mean below each topic's diagonal, or `without` if fewer than two words are present."""
    pairs = np.tril(_both_present(counted), -1)
    sizes = pairs.sum(axis=(1, 2))
    return np.where(sizes > 0, scores.sum(axis=(1, 2), where=pairs) / np.maximum(sizes, 1), without)


# Each measure's window, in words, and its formula.
MEASURES: dict[str, tuple[int, Callable[[Cooccurrence], np.ndarray]]] = {
    "npmi": (DOCUMENT, _document_npmi),
    "c_npmi": (10, _window_npmi),
    "u_mass": (DOCUMENT, _u_mass),
    "c_v": (110, _c_v),
}
