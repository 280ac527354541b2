"""The kernels that read a shard.

Postings are four arrays: ascending uint64 `keys`, and for each key the int64 `starts` of its
int32 `rows` and uint16 `counts`.
"""

import numpy as np

from sparktopic.jit import kernel
from sparktopic.topics.rows import LANES, load, store, width_tag


@kernel
def _span(keys: np.ndarray, starts: np.ndarray, key: np.uint64) -> tuple[int, int, int]:
    """A key's place and the range of its postings, which is empty if it has none."""
    at = int(np.searchsorted(keys, key))
    if at == len(keys) or keys[at] != key:
        return -1, 0, 0
    return at, starts[at], starts[at + 1]


@kernel
def fill_counts(
    keys: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    wanted: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write the counts of the keys `wanted` into `out`, float32 (n_documents, len(wanted))."""
    for column in range(len(wanted)):
        _, start, end = _span(keys, starts, wanted[column])
        for entry in range(start, end):
            out[rows[entry], column] = counts[entry]


@kernel
def add_bm25(
    keys: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    offsets: np.ndarray,
    wanted: np.ndarray,
    weights: np.ndarray,
    norms: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add weight × count / (count + norm) for each query's keys to its row of `out`.

    offsets : int64 (n_queries + 1,), into `wanted` and the float32 `weights`
    norms : float32 (n_documents,); out : float32 (n_queries, n_documents)
    """
    for query in range(len(out)):
        scores = out[query]
        for term in range(offsets[query], offsets[query + 1]):
            _, start, end = _span(keys, starts, wanted[term])
            for entry in range(start, end):
                row, count = np.uint32(rows[entry]), np.float32(counts[entry])
                scores[row] += weights[term] * count / (count + norms[row])


def lifts(
    starts: np.ndarray, topics: np.ndarray, shares: np.ndarray, phi: np.ndarray
) -> np.ndarray:
    """float32 (n_documents, len(phi)): max(0, 1 + θ·φ), for θ in CSR form."""
    out = np.empty((len(starts) - 1, len(phi)), np.float32)
    by_topic = np.ones((phi.shape[1] + 1, LANES), np.float32)
    sums = np.empty((len(out), LANES), np.float32)
    for first in range(0, len(phi), LANES):
        some = phi[first : first + LANES]
        by_topic[:-1, : len(some)] = some.T
        _lifts(starts, topics, shares, by_topic, sums, width_tag(LANES))
        np.maximum(sums[:, : len(some)], 0, out=out[:, first : first + LANES])
    return out


@kernel
def _lifts(
    starts: np.ndarray,
    topics: np.ndarray,
    shares: np.ndarray,
    by_topic: np.ndarray,
    out: np.ndarray,
    tag: tuple[int, ...],
) -> None:
    """Fill `out` with the last row of `by_topic` plus θ times the others, a SIMD row at a time."""
    for row in range(len(out)):
        total = load(by_topic, len(by_topic) - 1, tag)
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total = total + load(by_topic, np.int64(topics[entry]), tag) * shares[entry]
        store(out, row, total)


@kernel
def overlaps(
    starts: np.ndarray, topics: np.ndarray, shares: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """float32 (len(weights), n_documents): weights·√θ, for θ in CSR form."""
    out = np.empty((len(weights), len(starts) - 1), np.float32)
    for query in range(len(weights)):
        for row in range(out.shape[1]):
            total = np.float32(0)
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                total += np.sqrt(shares[entry]) * weights[query, topics[entry]]
            out[query, row] = total
    return out


@kernel
def followers(
    keys: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    tokens: np.ndarray,
    token_offsets: np.ndarray,
    wanted: np.ndarray,
) -> np.ndarray:
    """float32 (3, n_documents, len(wanted)): the bigram counts of a sequence of keys.

    They are how often each key follows the one before it, how often any word does, and how many
    different words do. The first key has zeros.
    """
    out = np.zeros((3, len(token_offsets) - 1, len(wanted)), np.float32)
    seen = np.zeros(len(keys), np.int64)
    stamp = 0
    for column in range(1, len(wanted)):
        previous, start, end = _span(keys, starts, wanted[column - 1])
        word = _span(keys, starts, wanted[column])[0]
        for row in rows[start:end]:
            stamp += 1
            for position in range(token_offsets[row], token_offsets[row + 1] - 1):
                if tokens[position] == previous:
                    following = tokens[position + 1]
                    out[0, row, column] += following == word
                    out[1, row, column] += 1
                    out[2, row, column] += seen[following] != stamp
                    seen[following] = stamp
    return out
