"""Whether a topic model's matrices fit, and where its passes then run."""

from __future__ import annotations

from dataclasses import dataclass

from sparktopic.errors import InputError
from sparktopic.memory import is_one_machine, total_memory
from sparktopic.partitions import LocalPartitions, Partitions
from sparktopic.topics.counts import Counts
from sparktopic.topics.exploration import surplus_topics
from sparktopic.topics.rows import padded_width

# Bytes for each feature and topic. The driver has φ and two passes' counts, in float32, and each
# thread has its sums, in float64. A Spark task also has its own φ, and its sums reach the driver.
_DRIVER, _SUMS, _PHI = 12, 8, 4
_SMALLER = "lower k (--topics), vocabSize (--max-vocab) or maxSets (--max-sets)"


@dataclass(frozen=True)
class ModelSize:
    n_features: int
    k: int

    def placed(
        self, data: Partitions[Counts], n_bytes: int, is_small: bool, may_move: bool
    ) -> Partitions[Counts]:
        """The counts, `n_bytes` of them, where this model can be fitted to them.

        They move to the driver if they are few. If they `may_move`, they also do when the driver
        is the only machine, and its threads can fit what its Spark tasks cannot.
        """
        if is_small:
            data = data.to_driver(n_bytes)
        if not isinstance(data, LocalPartitions):
            tasks = data.cores if is_one_machine() else 0
            fault = self._beyond_results(data.result_limit) or self._beyond_memory(
                _DRIVER + _SUMS + tasks * (_PHI + _SUMS), 0
            )
            if not fault:
                return data
            if not (may_move and tasks) or self._threads(n_bytes) < 1:
                raise InputError(fault)
            # Streaming releases what it read, which must not be the caller's cache.
            data = LocalPartitions(data.map(lambda block: block).stream(), tasks)
        if fault := self._beyond_memory(_DRIVER + _SUMS, n_bytes):
            raise InputError(fault)
        threads = self._threads(n_bytes)
        return data if threads >= data.cores else LocalPartitions(data.collect(), int(threads))

    @property
    def _cells(self) -> int:
        return self.n_features * padded_width(surplus_topics(self.k))

    def _threads(self, n_bytes: int) -> float:
        """How many threads have room for their sums."""
        return ((total_memory() - n_bytes) / self._cells - _DRIVER) / _SUMS

    def _beyond_results(self, limit: float) -> str:
        needed = 1.05 * _SUMS * self._cells
        if needed <= limit:
            return ""
        return (
            f"The statistics of {self.k:,} topics over {self.n_features:,} words and sets take "
            f"{needed / 2**20:,.0f} MB, and spark.driver.maxResultSize lets the driver receive "
            f"{limit / 2**20:,.0f} MB. Raise that setting (--conf), or {_SMALLER}."
        )

    def _beyond_memory(self, per_cell: int, n_bytes: int) -> str:
        needed, there = per_cell * self._cells + n_bytes, total_memory()
        if needed <= there:
            return ""
        return (
            f"Fitting {self.k:,} topics over {self.n_features:,} words and sets takes at least "
            f"{needed / 2**30:,.1f} GB of memory, and this machine or container has "
            f"{there / 2**30:,.1f} GB. Use a larger one, or {_SMALLER}."
        )
