"""Arrays that grow on the local disk, and are read back memory-mapped."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike


def scratch_folder() -> str | None:
    """Where Spark keeps this executor's temporary files; None for the system's folder."""
    listed = os.environ.get("SPARK_LOCAL_DIRS", "").split(",")
    return next((folder for folder in listed if folder and Path(folder).is_dir()), None)


class Spool:
    """A flat array in a temporary file, which goes when the finished array does."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype = dtype
        self._file = tempfile.TemporaryFile(dir=scratch_folder())  # noqa: SIM115

    def append(self, values: np.ndarray) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).ravel().data)

    def finish(self) -> np.ndarray:
        """All the values, read-only."""
        with self._file as file:
            file.flush()
            if not file.tell():
                return np.empty(0, self._dtype)
            return np.asarray(np.memmap(file, self._dtype, "r"))


def spooled(pieces: Iterable[np.ndarray], dtype: DTypeLike) -> np.ndarray:
    """The pieces' values in one array on the disk."""
    spool = Spool(dtype)
    for piece in pieces:
        spool.append(piece)
    return spool.finish()
