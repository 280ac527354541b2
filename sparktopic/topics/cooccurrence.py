"""Counting the documents or sliding windows that hold each pair of a topic's top words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sparktopic.jit import kernel
from sparktopic.partitions import Partitions
from sparktopic.text.blocks import offsets_of
from sparktopic.topics.counts import Counts

# A window that no document outgrows.
DOCUMENT = 1 << 62


@dataclass(frozen=True)
class Reference:
    """Some documents to count in.

    tokens : int32 (n_tokens,), word ids; -1 holds the place of an unknown word
    offsets : int64 (n_documents + 1,), where each document starts
    in_order : whether the tokens are in the order of a text, without which there are no windows
    """

    tokens: np.ndarray
    offsets: np.ndarray
    in_order: bool = True

    @classmethod
    def of_counts(cls, counts: Counts) -> Reference:
        return cls(counts.ids, counts.indptr, in_order=False)


@dataclass(frozen=True)
class Cooccurrence:
    """Counts over all windows of one width.

    together : int64 (k, top, top), the windows with a topic's i-th and j-th word
    windows : how many there are; a document that is shorter than the width, or empty, is one
    known_documents : the documents with a known word
    """

    together: np.ndarray
    windows: int
    known_documents: int

    @property
    def alone(self) -> np.ndarray:
        """int64 (k, top): the windows with each word."""
        return np.diagonal(self.together, axis1=1, axis2=2)


def count_together(
    data: Partitions[Reference],
    top_words: np.ndarray,
    n_words: int,
    widths: Sequence[int],
    exact: bool = False,
) -> dict[int, Cooccurrence]:
    """Count for each width in one pass. `top_words` is (k, top), and -1 pads a shorter row.

    Unless `exact`, a word leaves the window with its first copy, as in gensim.
    """
    k, top = top_words.shape
    listed = top_words.ravel()
    places = np.argsort(listed, kind="stable")[np.count_nonzero(listed < 0) :]
    # Shifted by one, so that an unknown word has an empty range.
    starts = offsets_of(np.bincount(listed[places] + 1, minlength=n_words + 1))

    def add_up(blocks: Iterator[Reference]) -> np.ndarray:
        sums = np.zeros((len(widths), k * top * top + 2), np.int64)
        for block in blocks:
            for row, width in zip(sums, widths, strict=True):
                if block.in_order or width == DOCUMENT:
                    pairs = row[:-2].reshape(k * top, top)
                    row[-2:] += _slide(
                        block.tokens, block.offsets, width, exact, starts, places, pairs
                    )
        return sums

    def symmetric(row: np.ndarray) -> np.ndarray:
        once = row[:-2].reshape(k, top, top)
        return once + once.transpose(0, 2, 1) * ~np.eye(top, dtype=bool)

    return {
        width: Cooccurrence(symmetric(row), *row[-2:].tolist())
        for width, row in zip(widths, data.sum(add_up), strict=True)
    }


@kernel
def _slide(
    tokens: np.ndarray,
    offsets: np.ndarray,
    width: int,
    exact: bool,
    starts: np.ndarray,
    places: np.ndarray,
    pairs: np.ndarray,
) -> tuple[int, int]:
    """Add to `pairs`, and return the numbers of windows and of documents with a known word.

    A word stays for a run of windows. When it leaves, each word of its topics that is still there
    is credited with the overlap of the two runs, so the work does not grow with `width`.

    places[starts[word + 1]:starts[word + 2]] : `topic * top + i` for each of a word's places
    pairs : int64 (k * top, top); a pair's count is split between its two entries
    """
    top = pairs.shape[1]
    copies = np.zeros(len(starts), np.int64)
    since = np.full(len(pairs), DOCUMENT, np.int64)
    windows = known_documents = 0
    for document in range(len(offsets) - 1):
        text = tokens[offsets[document] : offsets[document + 1]]
        span = min(width, len(text))
        n_windows = len(text) - span + 1
        known = False
        for step in range(len(text) + span):
            window = min(max(step - span + 1, 0), n_windows)
            word = text[step - span] + 1 if step >= span else 0
            if copies[word]:
                copies[word] = copies[word] - 1 if exact else 0
                if not copies[word]:
                    for index in range(starts[word], starts[word + 1]):
                        place = places[index]
                        first, entered = place - place % top, since[place]
                        for other in range(top):
                            overlap = window - max(entered, since[first + other])
                            pairs[place, other] += max(overlap, 0)
                        since[place] = DOCUMENT
            word = text[step] + 1 if step < len(text) else 0
            known |= word > 0
            if starts[word] < starts[word + 1]:
                if not copies[word]:
                    for index in range(starts[word], starts[word + 1]):
                        since[places[index]] = window
                copies[word] += 1
        windows += n_windows
        known_documents += known
    return windows, known_documents
