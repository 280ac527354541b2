"""Timing a call."""

import statistics
import time
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def timed(call: Callable[[], T], repeats: int = 1) -> tuple[T, dict[str, Any]]:
    """The last result of `call`, with the seconds of all `runs` and their median, `seconds`."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        runs.append(round(time.perf_counter() - start, 3))
    return result, {"seconds": statistics.median(runs), "runs": runs}
