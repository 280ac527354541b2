"""The longest document that can be read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.errors import InputError
from sparktopic.memory import task_heap
from sparktopic.readers.decoding import LONGEST_LINE
from sparktopic.readers.schema import RECORD_ID
from sparktopic.readers.store import File

# The JVM holds several copies of a document while it passes it on. A heap of 8 times is too small.
_HEAP_PER_BYTE = 16


class LengthLimit(NamedTuple):
    """The most bytes in a document, and the Spark setting that raises it, if one does."""

    n_bytes: float = LONGEST_LINE
    setting: str = ""

    @classmethod
    def on_spark(cls) -> "LengthLimit":
        heap, setting = task_heap()
        most = heap / _HEAP_PER_BYTE
        return cls(most, setting) if most < LONGEST_LINE else cls()

    def check_files(self, files: Iterable[File]) -> None:
        """Refuse, without reading them, files that are too long to be one document each."""
        for file in files:
            if file.size > self.n_bytes:
                raise self._refusal(file.name, file.size, ", read it with --format lines")

    def checked(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """The same batches of parsed records, up to one that holds too long a text."""
        for batch in batches:
            for column in batch.columns if batch.nbytes > self.n_bytes else ():
                if pa.types.is_string(column.type):
                    lengths = pc.binary_length(column).fill_null(0).to_numpy()
                    if lengths.max() > self.n_bytes:
                        name = batch[RECORD_ID][int(lengths.argmax())].as_py()
                        raise self._refusal(name, lengths.max())
            yield batch

    def _refusal(self, name: str, n_bytes: int, or_else: str = "") -> InputError:
        if self.setting and n_bytes < LONGEST_LINE:
            needed = -(-int(n_bytes) * _HEAP_PER_BYTE // 2**30)
            or_else += f", or raise {self.setting} (--conf) to {needed}g"
        return InputError(
            f"The document {name!r} has {n_bytes / 2**20:,.0f} MB, and the most is "
            f"{self.n_bytes / 2**20:,.0f} MB. Split it into several{or_else}."
        )
