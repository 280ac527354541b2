"""The decorator that every numba kernel uses."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Sums may be reordered and fused, which lets loops use SIMD. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz"}


def kernel(function: F) -> F:
    """Compile `function` without the GIL, and cache it on disk only where that can work.

    A package shipped as a zip has no source file to key a cache on, and an executor may have no
    writable folder. Both compile once per process instead.
    """
    compiled = numba.njit(function, nogil=True, fastmath=_FAST_MATH, error_model="numpy")
    if Path(function.__code__.co_filename).is_file():
        try:  # noqa: SIM105
            compiled.enable_caching()
        except RuntimeError:  # numba found no writable folder
            pass
    return cast(F, compiled)
