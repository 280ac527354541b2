"""The decorator that every numba kernel uses."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered and fused, which lets loops use SIMD. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz"}


def kernel(function: F) -> F:
    """Compile `function` without the GIL, and cache it on disk only where that can work.

    A package shipped as a zip has no source file to key a cache on, and a driver may have no
    writable folder. Both compile once per process instead.
    """
    compiled = numba.njit(function, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    if Path(function.__code__.co_filename).is_file():
        try:
            compiled.enable_caching()
        except RuntimeError:  # numba found no writable folder
            _cache_on_executor(compiled)
    return cast(F, compiled)


def _cache_on_executor(compiled: Any) -> None:
    """In a Spark task, use the executor's own folder, which its Python workers share."""
    tasks = sys.modules.get("pyspark.taskcontext")
    folder = os.environ.get("SPARK_LOCAL_DIRS", "").partition(",")[0]
    # Elsewhere the variable may name a folder in which other users could plant code.
    if folder and tasks and tasks.TaskContext.get():
        numba.config.CACHE_DIR = str(Path(folder, "numba"))  # type: ignore[attr-defined]
        with suppress(RuntimeError):
            compiled.enable_caching()
