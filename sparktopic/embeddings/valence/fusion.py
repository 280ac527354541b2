"""From the valence of a text's words to that of the text."""

import numpy as np

from sparktopic.errors import InputError

FUSIONS = ("damped", "linear", "weighted", "max")
# The weight of an imagined neutral word, which keeps a text with little evidence near zero.
_DAMPING = 1.0


def checked_fusion(fusion: str) -> str:
    if fusion.lower() not in FUSIONS:
        raise InputError(f"fusion (--fusion) is {fusion!r}. Choose one of {', '.join(FUSIONS)}.")
    return fusion.lower()


def contributions(values: np.ndarray, documents: np.ndarray, fusion: str) -> np.ndarray:
    """float64 (n,): each word's part of its document's score. Every fusion is a weighted mean.

    values : float64 (n,), from -1 to 1
    documents : int64 (n,), the document of each word, in any order
    """
    sizes = np.abs(values)
    if fusion == "linear":
        weights = np.ones_like(values)
    elif fusion == "max":
        weights = _is_first_largest(sizes, documents)
    else:
        weights = sizes if fusion == "weighted" else np.sqrt(sizes)
    totals = np.bincount(documents, weights) + (_DAMPING if fusion == "damped" else 0)
    return values * weights / np.where(totals > 0, totals, 1)[documents]


def fuse(values: np.ndarray, documents: np.ndarray, n_documents: int, fusion: str) -> np.ndarray:
    """float64 (n_documents,): the scores, NaN for a document with no word."""
    scores = np.bincount(documents, contributions(values, documents, fusion), n_documents)
    return np.where(np.bincount(documents, minlength=n_documents), scores.clip(-1, 1), np.nan)


def _is_first_largest(sizes: np.ndarray, documents: np.ndarray) -> np.ndarray:
    largest = np.zeros(documents.max(initial=0) + 1)
    np.maximum.at(largest, documents, sizes)
    ties = np.flatnonzero(sizes == largest[documents])
    chosen = np.zeros_like(sizes)
    chosen[ties[np.unique(documents[ties], return_index=True)[1]]] = 1
    return chosen
