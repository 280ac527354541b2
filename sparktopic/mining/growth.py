"""FP-Growth with a cap on set size, cut into shards as in Li et al. (2008).

Word `w` belongs to shard `w % n_shards`, and a set to the shard of its last (rarest) word.
Sentences share few prefixes, so a conditional pattern base is a flat array of weighted paths and
not a tree.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sparktopic.jit import kernel
from sparktopic.mining.rows import Rows, first_equal
from sparktopic.mining.sets import WordSets
from sparktopic.text.blocks import Block, offsets_of
from sparktopic.text.shards import by_key


class Effort(NamedTuple):
    """Sets found and words read. Neither sum over shards depends on how sentences were dealt."""

    sets: int
    steps: int

    def exceeds(self, limit: Effort) -> bool:
        return self.sets > limit.sets or self.steps > limit.steps


def shard_prefixes(block: Block, frequent: np.ndarray, n_shards: int) -> Iterator[tuple[int, Rows]]:
    """For each shard, the transactions up to their last word of that shard, tagged with a weight.

    frequent : bool (n_words,), the words to keep
    """
    block = block.without_negatives(np.where(frequent[block.tokens], block.tokens, np.int32(-1)))
    words = block.tokens
    starts, ends = np.empty((2, len(words)), np.int64)
    found = _find_prefixes(
        words % n_shards, block.sentence_offsets, np.full(n_shards, -1, np.int64), starts, ends
    )
    weights = np.bincount(first_equal(words, starts[:found], ends[:found]))
    distinct = np.flatnonzero(weights)
    for shard, indices in by_key(words[ends[distinct] - 1] % n_shards, n_shards):
        rows = distinct[indices]
        yield shard, Rows.gather(words, starts[rows], ends[rows], weights[rows])


def grow_sets(
    prefixes: Rows, n_shards: int, max_size: int, min_support: int, room: int, limit: Effort
) -> tuple[WordSets | None, Effort]:
    """The frequent sets of the shard that received `prefixes`, and the effort that they took.

    There are no sets if more than `room` were found, or if the search stopped at the `limit`.
    """
    if not len(prefixes.lengths):
        return WordSets.empty(max_size), Effort(0, 0)
    starts, ends = prefixes.bounds()
    n_entries, n_words = len(prefixes.words), int(prefixes.words.max()) + 1
    owned = np.arange(n_words) % n_shards == prefixes.words[ends[0] - 1] % n_shards
    path_offsets = offsets_of(np.bincount(prefixes.words, minlength=n_words) * owned)
    n_paths = int(path_offsets[-1])
    paths, base_sizes = np.empty((n_paths, 3), np.int64), np.zeros(n_words, np.int64)
    path_ends = path_offsets[:-1].copy()
    _index_paths(prefixes.words, starts, ends, prefixes.tags, owned, path_ends, paths, base_sizes)

    # Each level of the search holds one conditional base, no larger than the first word's.
    spare = int(base_sizes.max()) * (max_size - 2) + 1
    words, paths = _extended(prefixes.words.view(np.uint32), spare), _extended(paths, spare)
    roots = np.flatnonzero(base_sizes)
    tasks = np.zeros((n_words * max_size, 6), np.int64)
    tasks[: len(roots)] = np.transpose(
        np.broadcast_arrays(roots, 1, path_offsets[roots], path_ends[roots], n_entries, n_paths)
    )

    sets, counts = np.empty((room, max_size), np.int32), np.empty(room, np.int64)
    scratch = np.zeros((4, n_words + max_size), np.int64)
    effort = Effort(
        *_grow(words, paths, tasks, len(roots), min_support, *limit, scratch, sets, counts)
    )
    if effort.sets > room or effort.exceeds(limit):
        return None, effort
    return WordSets.unscored(sets[: effort.sets], counts[: effort.sets]), effort


def _extended(array: np.ndarray, spare: int) -> np.ndarray:
    """A copy with `spare` more rows, which take no memory until they are written."""
    longer = np.empty((len(array) + spare, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


@kernel
def _find_prefixes(
    shards: np.ndarray, offsets: np.ndarray, seen: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> int:
    """Write each sentence's longest prefix of two or more words for each shard; return how many.

    shards : int32 (n_tokens,), each token's shard
    offsets : int64 (n_sentences + 1,)
    seen : int64 (n_shards,), all -1; overwritten
    starts, ends : int64 (n_tokens,), filled from the front
    """
    found = 0
    for sentence in range(len(offsets) - 1):
        for position in range(offsets[sentence + 1] - 1, offsets[sentence], -1):
            if seen[shards[position]] != sentence:
                seen[shards[position]] = sentence
                starts[found] = offsets[sentence]
                ends[found] = position + 1
                found += 1
    return found


@kernel
def _index_paths(
    words: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    owned: np.ndarray,
    cursors: np.ndarray,
    paths: np.ndarray,
    base_sizes: np.ndarray,
) -> None:
    """List, for each owned word, the paths that lead to it: its conditional pattern base.

    owned : bool (n_words,)
    cursors : int64 (n_words,), each word's next free row of `paths`; advanced
    paths : int64 (n_paths, 3), filled with start, end and weight
    base_sizes : int64 (n_words,), gains the lengths of each word's paths
    """
    for row in range(len(starts)):
        for position in range(starts[row] + 1, ends[row]):
            word = words[position]
            if owned[word]:
                path = cursors[word]
                paths[path, 0], paths[path, 1], paths[path, 2] = starts[row], position, weights[row]
                cursors[word] += 1
                base_sizes[word] += position - starts[row]


@kernel
def _grow(
    words: np.ndarray,
    paths: np.ndarray,
    tasks: np.ndarray,
    n_tasks: int,
    min_support: int,
    max_sets: int,
    max_steps: int,
    scratch: np.ndarray,
    sets: np.ndarray,
    counts: np.ndarray,
) -> tuple[int, int]:
    """Extend sets depth first, and return the sets found and the steps taken.

    words : uint32, the prefixes, then spare room for conditional bases
    paths : int64 (n, 3), start and end in `words` and weight, then spare room
    tasks : int64 (n, 6), a stack of sets to extend: the newest word, the size, the first and the
        end row of its paths, and the first free index of `words` and of `paths`
    scratch : int64 (4, n_words + max_size), zeros
    sets, counts : int32 (room, max_size) and int64 (room,), filled while there is room
    """
    support, cursors, met, suffix = scratch[0], scratch[1], scratch[2], scratch[3]
    room, max_size = sets.shape
    found = steps = 0
    while n_tasks and found <= max_sets and steps <= max_steps:
        n_tasks -= 1
        size, first, end = tasks[n_tasks, 1], tasks[n_tasks, 2], tasks[n_tasks, 3]
        free_word, free_path = tasks[n_tasks, 4], tasks[n_tasks, 5]
        suffix[size - 1] = tasks[n_tasks, 0]

        n_met = 0
        for path in range(first, end):
            start, stop, weight = paths[path, 0], paths[path, 1], paths[path, 2]
            steps += weight * (stop - start)
            for position in range(np.uint64(start), np.uint64(stop)):
                word = words[position]
                met[n_met] = word
                n_met += support[word] == 0
                support[word] += weight
                cursors[word] += 1

        deeper = size + 1 < max_size
        first_task = n_tasks
        for index in range(n_met):
            extension = met[index]
            if support[extension] < min_support:
                continue
            if found < room:
                sets[found, 0], counts[found] = extension, support[extension]
                for column in range(1, max_size):
                    sets[found, column] = suffix[size - column] if column <= size else -1
            found += 1
            if deeper:
                tasks[n_tasks, 0], tasks[n_tasks, 1] = extension, size + 1
                tasks[n_tasks, 2] = free_path
                free_path, cursors[extension] = free_path + cursors[extension], free_path
                n_tasks += 1

        if n_tasks - first_task < 2:  # a longer set needs two frequent extensions
            n_tasks = first_task
        else:
            for path in range(first, end):
                start, weight = free_word, paths[path, 2]
                for position in range(np.uint64(paths[path, 0]), np.uint64(paths[path, 1])):
                    word = words[position]
                    words[free_word] = word
                    free_word += support[word] >= min_support
                for kept in range(start + 1, free_word):
                    row = cursors[words[kept]]
                    paths[row, 0], paths[row, 1], paths[row, 2] = start, kept, weight
                    cursors[words[kept]] = row + 1
            for task in range(first_task, n_tasks):
                tasks[task, 3] = cursors[tasks[task, 0]]
                tasks[task, 4], tasks[task, 5] = free_word, free_path

        for index in range(n_met):
            support[met[index]] = cursors[met[index]] = 0
    return found, steps
