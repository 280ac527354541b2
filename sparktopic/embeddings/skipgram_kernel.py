"""Skip-gram with negative sampling, arranged for the processor's cache.

word2vec draws new negatives for each pair of words, and spends its time fetching their rows. Here a
word meets its whole window and one pool of negatives in a single step. The pool is weighted to give
the same expected gradient, and most of its rows are still in the cache from earlier words.

Steps that large would diverge at word2vec's learning rates. So each row has a rate of its own, by
AdaGrad: no step is longer than `rate`, and rare words learn from the few uses that they have.
"""

import numpy as np

from sparktopic.hashing import mix
from sparktopic.jit import kernel
from sparktopic.topics.rows import load, prefetch, store, total

# The negatives that a word meets, and how many of them the word before it did not.
_POOL, _FRESH = 10, 2
_LIMIT, _STEPS = 8, 64
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-_LIMIT, _LIMIT, 2 * _LIMIT * _STEPS + 1)))).astype("f4")


@kernel
def step(
    inputs: np.ndarray,
    outputs: np.ndarray,
    squares: np.ndarray,
    word: int,
    targets: np.ndarray,
    positives: int,
    weight: float,
    rate: float,
    gains: np.ndarray,
    tag: tuple[int, ...],
) -> None:
    """Pull `word` towards its first `positives` targets, and push it from the others.

    inputs, outputs : float32 (n_words, width), changed in place
    squares : float32 (2, n_words), the sums of squared gradients of their rows, changed in place
    weight : how many negatives each of those in `targets` stands for
    gains : float32 (2, at least as many as `targets`), scratch space
    """
    vector = load(inputs, word, tag)
    length = total(vector * vector)
    for slot in range(len(targets)):
        gains[0, slot] = total(vector * load(outputs, targets[slot], tag))
    for slot in range(len(targets)):
        score = min(max(gains[0, slot], np.float32(-_LIMIT)), np.float32(_LIMIT))
        chance = _SIGMOID[np.uint32(score * np.float32(_STEPS) + np.float32(_LIMIT * _STEPS + 0.5))]
        gain = np.float32(1) - chance if slot < positives else -np.float32(weight) * chance
        square = squares[1, np.uint32(targets[slot])] + gain * gain * length
        squares[1, np.uint32(targets[slot])] = square
        gains[0, slot], gains[1, slot] = gain, gain * np.float32(rate) / np.sqrt(square)
    gradient = vector * 0
    for slot in range(len(targets)):
        row = load(outputs, targets[slot], tag)
        gradient = gradient + row * gains[0, slot]
        store(outputs, targets[slot], row + vector * gains[1, slot])
    square = squares[0, word] + total(gradient * gradient)
    squares[0, word] = square
    store(inputs, word, vector + gradient * (np.float32(rate) / np.sqrt(square)))


@kernel
def train_runs(
    tokens: np.ndarray,
    spans: np.ndarray,
    keep: np.ndarray,
    noise: np.ndarray,
    inputs: np.ndarray,
    outputs: np.ndarray,
    squares: np.ndarray,
    window: int,
    negatives: float,
    rate: float,
    seed: int,
    tag: tuple[int, ...],
) -> None:
    """Train once on the runs `tokens[start:end]`, for each row of `spans`.

    keep : float32 (n_words,), the chance that subsampling keeps a word
    noise : int32, negatives drawn beforehand; read in order from a random place
    """
    kept = np.empty((spans[:, 1] - spans[:, 0]).max(), np.int32)
    targets = np.empty(2 * window + _POOL, np.int32)
    gains = np.empty((2, len(targets)), np.float32)
    state = mix(np.uint64(seed), np.uint64(0))
    places = len(noise) - _POOL - _FRESH
    place = int(np.int64(state % np.uint64(places)))
    for run in range(len(spans)):
        size = 0
        for position in range(spans[run, 0], spans[run, 1]):
            kept[size] = tokens[position]
            draw = mix(state, np.uint64(position)) >> np.uint64(40)
            size += np.float32(draw) < keep[tokens[position]] * np.float32(1 << 24)
        for centre in range(size):
            place = place + _FRESH if place + _FRESH < places else 0
            for slot in range(_FRESH):
                prefetch(outputs, noise[place + _POOL + slot], tag)
            prefetch(inputs, kept[min(centre + 1, size - 1)], tag)
            prefetch(outputs, kept[min(centre + window + 1, size - 1)], tag)
            state = mix(state, np.uint64(centre))
            reach = 1 + int(np.int64(state >> np.uint64(40)) * window >> 24)
            positives = 0
            for near in range(max(0, centre - reach), min(size, centre + reach + 1)):
                targets[positives] = kept[near]
                positives += near != centre
            for slot in range(_POOL):
                targets[positives + slot] = noise[place + slot]
            met, weight = targets[: positives + _POOL], negatives * positives / _POOL
            step(inputs, outputs, squares, kept[centre], met, positives, weight, rate, gains, tag)
