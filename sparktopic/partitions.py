"""Data cut into partitions: what algorithms need from Spark, without importing it.

`LocalPartitions` runs in this process's threads; `cluster.SparkPartitions` runs on executors.
An algorithm written against `Partitions` gives the same result on both.
"""

from __future__ import annotations

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")
U = TypeVar("U")

_CELLS_PER_RUN = 1 << 19


class Partitions(ABC, Generic[T]):
    """A collection of large items, such as blocks of documents.

    Functions must not change their items, and may run again after a failure. Whatever they
    capture is sent to every executor once.
    """

    @property
    @abstractmethod
    def cores(self) -> int:
        """How many partitions can be worked on at the same time."""

    @abstractmethod
    def map_partitions(self, function: Callable[[Iterator[T]], Iterable[U]]) -> Partitions[U]:
        """Replace each partition's items by those that `function` makes of them. May be lazy."""

    @abstractmethod
    def shuffle(self: Partitions[tuple[int, U]], count: int) -> Partitions[U]:
        """Move the value of each `(key, value)` to partition `key` of `count`, in any order."""

    @abstractmethod
    def collect(self) -> list[T]:
        """Every item, on the driver. Only for results whose size is bounded."""

    @abstractmethod
    def sum(self, function: Callable[[Iterator[T]], np.ndarray]) -> np.ndarray:
        """Add up `function` over groups of items that together cover each item once.

        It returns a new array of one shape, also for a group with no item.
        """

    def map(self, function: Callable[[T], U]) -> Partitions[U]:
        """Apply `function` to each item. May be lazy."""
        return self.map_partitions(lambda items: map(function, items))

    def stream(self) -> Iterator[T]:
        """Compute all items in parallel, then bring them to the driver a partition at a time."""
        yield from self.collect()

    @property
    def threads(self) -> int:
        """How many threads the work on one partition may use."""
        return 1

    @property
    def result_limit(self) -> float:
        """The most bytes that `collect` or `sum` can bring to the driver."""
        return math.inf

    def to_driver(self, n_bytes: float) -> Partitions[T]:
        """The same items, about `n_bytes` of them, in this process if they can be collected.

        A step there costs no synchronisation.
        """
        return LocalPartitions(self.collect()) if 1.5 * n_bytes < self.result_limit else self

    def cache(self) -> Partitions[T]:
        """Keep the items once they are computed, until `release`."""
        return self

    def checkpoint(self) -> Partitions[T]:
        """Compute the items now and forget how, so that a loop's history does not pile up."""
        return self

    def release(self) -> None:
        """Free what `cache` or `checkpoint` kept."""


def local_cores() -> int:
    """The number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_threads(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """`work` on each item, on all cores, in order."""
    listed = list(items)
    if len(listed) < 2:
        return list(map(work, listed))
    with ThreadPoolExecutor(min(len(listed), local_cores())) as pool:
        return list(pool.map(work, listed))


def over_rows(work: Callable[[slice], U], array: np.ndarray) -> list[U]:
    """`work` on runs of the array's rows, in threads. The runs depend on its shape alone."""
    step = max(1, _CELLS_PER_RUN * len(array) // max(array.size, 1))
    return in_threads(work, (slice(start, start + step) for start in range(0, len(array), step)))


class LocalPartitions(Partitions[T]):
    """Items in memory, dealt out to `count` partitions that are worked on in threads."""

    def __init__(self, items: Iterable[T], count: int | None = None) -> None:
        listed = list(items)
        count = count or local_cores()
        self._parts = [listed[start::count] for start in range(count)]
        self._cores = count

    @property
    def cores(self) -> int:
        return self._cores

    def map_partitions(self, function: Callable[[Iterator[T]], Iterable[U]]) -> Partitions[U]:
        return self._with_parts(self._run(lambda items: list(function(items))))

    def shuffle(self: LocalPartitions[tuple[int, U]], count: int) -> Partitions[U]:
        parts: list[list[U]] = [[] for _ in range(count)]
        for key, value in self.collect():
            parts[key].append(value)
        return self._with_parts(parts)

    def to_driver(self, n_bytes: float) -> Partitions[T]:
        return self

    def collect(self) -> list[T]:
        return [item for part in self._parts for item in part]

    def sum(self, function: Callable[[Iterator[T]], np.ndarray]) -> np.ndarray:
        total, *others = self._run(function)

        def add(rows: slice) -> None:
            for other in others:
                total[rows] += other[rows]

        over_rows(add, total)
        return total

    def _run(self, function: Callable[[Iterator[T]], U]) -> list[U]:
        with ThreadPoolExecutor(min(self._cores, local_cores())) as pool:
            return list(pool.map(function, map(iter, self._parts)))

    def _with_parts(self, parts: Sequence[list[Any]]) -> LocalPartitions[Any]:
        made: LocalPartitions[Any] = LocalPartitions([], self._cores)
        made._parts = list(parts)
        return made
