"""Training the global skip-gram model in this process's threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from sparktopic import progress
from sparktopic.embeddings.lines import keep_chances, line_offsets, word_counts
from sparktopic.embeddings.settings import Schedule
from sparktopic.embeddings.skipgram_kernel import train_runs
from sparktopic.embeddings.weights import Weights
from sparktopic.topics.rows import LANES, padded_width, width_tag

STAGE = "Training the global space"
LONGEST_LINE = 1000

_WORDS_PER_JOB = 200_000
_NOISE_PER_WORD = 64
_NOISE_POWER = 0.75
# A row's learning rate starts at the schedule's, and has halved once its squares are 4 times this.
_FIRST_SQUARES = 400.0


def train_skipgram(
    lines: np.ndarray,
    start: Weights,
    movable: np.ndarray,
    schedule: Schedule,
    threads: int,
    seed: int,
) -> Weights:
    """Train from `start`. Threads share the matrices without locks, as in word2vec.

    movable : bool (n_words,), whether a word's input vector may change
    """
    random = np.random.default_rng(seed % (1 << 63))
    n_words, dimensions = start.inputs.shape
    counts = word_counts(lines, n_words)
    keep, noise = keep_chances(counts, schedule.subsample), _noise(counts, random)
    inputs, outputs = _padded(start.inputs), _padded(start.outputs)
    squares = np.full((2, n_words), _FIRST_SQUARES, np.float32)
    squares[0, ~movable] = np.inf  # which makes the rate zero
    offsets = line_offsets(lines)
    spans = np.column_stack([offsets[:-1], offsets[1:] - 1])
    per_epoch = min(len(spans), -(-len(lines) // _WORDS_PER_JOB))
    n_jobs = per_epoch * schedule.epochs
    seeds = random.integers(1 << 62, size=n_jobs).tolist()

    def run(job: int, rows: np.ndarray) -> None:
        rate = schedule.rate * _FIRST_SQUARES**0.5 * (1 - job / n_jobs)
        how = (schedule.window, schedule.negatives, rate, seeds[job])
        tag = width_tag(inputs.shape[1])
        train_runs(lines, spans[rows], keep, noise, inputs, outputs, squares, *how, tag)

    # On a few pages of text, threads would only fight over the same rows.
    with ThreadPoolExecutor(min(threads, per_epoch)) as workers:
        for first in range(0, n_jobs, per_epoch):
            jobs = range(first, first + per_epoch)
            batches = np.array_split(random.permutation(len(spans)), per_epoch)
            for job, _ in zip(jobs, workers.map(run, jobs, batches), strict=True):
                progress.report(STAGE, job + 1, n_jobs)
    return Weights(inputs[:, :dimensions], outputs[:, :dimensions])


def _noise(counts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """int32: negatives in random order, drawn by count to the power of 3/4."""
    chances = counts**_NOISE_POWER
    draws = random.multinomial(max(_NOISE_PER_WORD * len(counts), 1 << 16), chances / chances.sum())
    return random.permutation(np.repeat(np.arange(len(counts), dtype=np.int32), draws))


def _padded(matrix: np.ndarray) -> np.ndarray:
    """A copy with whole cache lines as rows, in memory from NumPy, which asks for huge pages."""
    shape = len(matrix), padded_width(matrix.shape[1])
    memory = np.zeros(shape[0] * shape[1] + LANES, np.float32)
    skip = -memory.ctypes.data // 4 % LANES
    rows = memory[skip : skip + shape[0] * shape[1]].reshape(shape)
    rows[:, : matrix.shape[1]] = matrix
    return rows
