"""Arrow string arrays as the byte arrays that kernels read."""

import numpy as np
import pyarrow as pa

from sparktopic.hashing import hash_rows


def string_bytes(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The UTF-8 bytes (uint8, read-only) and int64 offsets of strings without nulls."""
    strings = strings.cast(pa.large_string())
    _, offsets, data = strings.buffers()
    starts = np.frombuffer(offsets, np.int64)[strings.offset : strings.offset + len(strings) + 1]
    text = np.frombuffer(data or b"", np.uint8)
    text.flags.writeable = False
    return text, starts.copy()


def strings_from_bytes(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """The inverse of `string_bytes`."""
    return pa.LargeStringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data)
    )


def hash_strings(strings: pa.Array) -> np.ndarray:
    """One uint64 for each string, the same in every process."""
    return hash_rows(*string_bytes(strings), 0)


def integers(values: pa.Array | pa.ChunkedArray, missing: int = -1) -> np.ndarray:
    """Arrow indices as writable int32, with `missing` for null."""
    return np.array(values.fill_null(missing), np.int32)
