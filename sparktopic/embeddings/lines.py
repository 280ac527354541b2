"""Training text as one flat array of word ids, in short lines that each end with `END`."""

from collections.abc import Iterator

import numpy as np

from sparktopic.hashing import hash_rows
from sparktopic.jit import kernel

END = -1
_CHUNK = 1 << 22
# Subsampling spares words with fewer uses than this, which a small corpus cannot do without.
_FEWEST_TO_THIN = 20


def as_lines(
    tokens: np.ndarray, offsets: np.ndarray, rows: np.ndarray, n_words: int, longest: int
) -> np.ndarray:
    """int32: the runs `rows` of `offsets` without ids from `n_words` on, cut to `longest` words."""
    lengths = offsets[rows + 1] - offsets[rows]
    lines = np.empty(int((lengths + lengths // longest + 1).sum()), np.int32)
    return lines[: _fill(tokens, offsets, rows, n_words, longest, lines)]


@kernel
def _fill(
    tokens: np.ndarray,
    offsets: np.ndarray,
    rows: np.ndarray,
    n_words: int,
    longest: int,
    lines: np.ndarray,
) -> int:
    size = 0
    for row in rows:
        length = 0
        for position in range(offsets[row], offsets[row + 1]):
            if tokens[position] < n_words:
                lines[size] = tokens[position]
                size, length = size + 1, length + 1
            if length == longest or (length and position + 1 == offsets[row + 1]):
                lines[size] = END
                size, length = size + 1, 0
    return size


def line_offsets(lines: np.ndarray) -> np.ndarray:
    """int64 (n_lines + 1,): where each line starts, and where the last one's `END` ends."""
    return np.append(0, np.flatnonzero(lines == END) + 1)


def sampled(lines: np.ndarray, share: float, seed: int) -> np.ndarray:
    """About `share` of the lines, chosen by a hash of their words."""
    if share >= 1:
        return lines
    offsets = line_offsets(lines)
    draws = hash_rows(lines, offsets, seed % (1 << 63)) / 2.0**64
    return lines[np.repeat(draws < share, np.diff(offsets))]


def chunks(lines: np.ndarray) -> Iterator[np.ndarray]:
    """Slices small enough to work on in memory. A line may span two of them."""
    return (lines[start : start + _CHUNK] for start in range(0, len(lines), _CHUNK))


def word_counts(lines: np.ndarray, n_words: int) -> np.ndarray:
    """int64 (n_words,)."""
    counts = np.zeros(n_words + 1, np.int64)
    for chunk in chunks(lines):
        counts += np.bincount(chunk - END, minlength=n_words + 1)
    return counts[1:]


def keep_chances(counts: np.ndarray, subsample: float) -> np.ndarray:
    """float32: the chance that word2vec's subsampling keeps one use of each word."""
    if not subsample:
        return np.ones(len(counts), np.float32)
    ratio = max(subsample * counts.sum(), _FEWEST_TO_THIN) / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)
