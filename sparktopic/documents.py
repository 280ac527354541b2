"""Documents in this process, as texts, tokens or counts, turned into one Arrow array."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from sparktopic.errors import InputError
from sparktopic.text.encoder import as_column

# How Spark stores a Vector. A dense one has only `values`.
VECTOR = pa.struct(
    {
        "type": pa.int8(),
        "size": pa.int32(),
        "indices": pa.list_(pa.int32()),
        "values": pa.list_(pa.float64()),
    }
)
SPARSE, DENSE = 0, 1


def as_documents(documents: Any) -> pa.Array:
    """Texts, token lists, `pyspark.ml` Vectors, or the rows of a dense or SciPy matrix of counts.

    A column with no value has the null type, whatever pandas took it for.
    """
    if hasattr(documents, "tocsr"):
        return _from_sparse_matrix(documents.tocsr(copy=True))
    if not isinstance(documents, Iterable) or hasattr(documents, "columns"):
        raise InputError(
            f"Give a list of documents, not a {type(documents).__name__}. For a DataFrame, give "
            "one column or call transform."
        )
    if isinstance(documents, np.ndarray) and documents.ndim == 2:
        documents = list(np.asarray(documents))
    elif not hasattr(documents, "__len__"):
        documents = list(documents)
    first = next((each for each in documents if not _is_missing(each)), None)
    column = _from_vectors(documents) if _is_vector(first) else as_column(documents)
    return pa.nulls(len(column)) if column.null_count == len(column) else column


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and np.isnan(value))


def _is_vector(value: Any) -> bool:
    return hasattr(value, "__UDT__") and hasattr(value, "toArray")


def _from_vectors(vectors: Iterable[Any]) -> pa.Array:
    def stored(vector: Any) -> tuple[Any, ...] | None:
        if _is_missing(vector):
            return None
        if not _is_vector(vector):
            raise InputError(
                f"The documents are not all Vectors: one is a {type(vector).__name__}. "
                "Convert or remove the others."
            )
        if hasattr(vector, "indices"):
            return SPARSE, vector.size, vector.indices, vector.values
        return DENSE, None, None, vector.values

    return pa.array(list(map(stored, vectors)), VECTOR)


def _from_sparse_matrix(matrix: Any) -> pa.Array:
    matrix.sum_duplicates()
    rows, size = matrix.shape
    offsets = pa.array(matrix.indptr, pa.int32())
    arrays = [
        np.full(rows, SPARSE, np.int8),
        np.full(rows, size, np.int32),
        pa.ListArray.from_arrays(offsets, matrix.indices.astype(np.int32)),
        pa.ListArray.from_arrays(offsets, matrix.data.astype(np.float64)),
    ]
    return pa.StructArray.from_arrays(arrays, fields=list(VECTOR))
