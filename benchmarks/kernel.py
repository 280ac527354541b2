"""The E-step's kernel on one core, against that core's limits of arithmetic and of memory.

    python benchmarks/kernel.py --data DIR      # DIR holds enwiki/

The unit is a non-zero times a topic. Both limits are measured, with the kernel's own SIMD rows.
"""

from functools import partial

import corpora
import numpy as np
from reports import Report, command_line
from timing import timed

from sparktopic.jit import kernel
from sparktopic.topics.estep import Parameters, expect, padded
from sparktopic.topics.rows import aligned_rows, load, store, width_tag
from sparktopic.topics.state import WITH_PRIOR
from sparktopic.topics.statistics import Statistics, uniform_theta

# For each unit: four in an iteration, five for the first posterior, eight in a refinement, and
# four to add the result. It reads a float32 of φ, and reads and writes a float64 sum.
OPERATIONS = 4 * WITH_PRIOR.iterations + 5 + 8 * WITH_PRIOR.refinements + 4
BYTES = 4 + 2 * 8
_UNITS, _REPEATS = 400e6, 5
_CHAINS, _MEMORY_ROWS = 192, 1 << 22


@kernel
def _multiply_and_add(rows: np.ndarray, times: int, tag: tuple[int, ...]) -> None:
    row, half = load(rows, 0, tag), np.float32(0.5)
    for _ in range(times):
        row = row * half + row
    store(rows, 0, row)


@kernel
def _read_and_write(rows: np.ndarray, tag: tuple[int, ...]) -> None:
    for index in range(len(rows)):
        store(rows, index, load(rows, index, tag) * np.float32(0.5))


def per_second(work: float, call: partial) -> float:
    """Billions, in the best run."""
    return round(work / min(timed(call, _REPEATS)[1]["runs"]) / 1e9, 2)


def main() -> None:
    arguments = command_line(__doc__).parse_args()
    times, large = 30_000_000, aligned_rows(_MEMORY_ROWS, 64)
    arithmetic = partial(_multiply_and_add, aligned_rows(1, _CHAINS), times, width_tag(_CHAINS))
    results = {
        "gigaflops": per_second(2 * _CHAINS * times, arithmetic),
        "gigabytes": per_second(2 * large.nbytes, partial(_read_and_write, large, width_tag(64))),
        "operations_per_unit": OPERATIONS,
        "bytes_per_unit": BYTES,
    }
    task = corpora.split(arguments.data, "enwiki").task
    counts, random = task.counts, np.random.default_rng(0)
    for k in 16, 64, 512:
        rows = np.arange(np.searchsorted(counts.indptr, _UNITS / k) - 1)
        phi = padded(random.dirichlet(np.ones(task.n_words), k).T)
        parameters = Parameters(phi, np.full(k, 0.1), np.ones(task.n_words, np.float32))
        theta, sums = uniform_theta(len(rows), parameters), Statistics.zeros(parameters).expected
        step = partial(expect, counts, rows, parameters, WITH_PRIOR, theta, sums)
        results[f"billion_units_at_k_{k}"] = per_second(k * counts.indptr[len(rows)], step)
    print(results)
    Report(arguments.out, "kernel").save("one core", results)


if __name__ == "__main__":
    main()
