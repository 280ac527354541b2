"""Writing TREC runs: a line `query Q0 document rank score tag` for each hit."""

from collections.abc import Iterable
from urllib.parse import quote

import pyarrow as pa
import pyarrow.compute as pc

from sparktopic import single_files
from sparktopic.filesystems import PathLike
from sparktopic.tables.rows import ended

_SPACES = [chr(code) for code in range(0x3001) if chr(code).isspace()]
_STRING = pa.large_string()


def without_spaces(ids: pa.Array) -> pa.Array:
    """Ids as a run holds them: with white space percent-encoded, as in `annual%20report`."""
    if pc.any(pc.match_substring_regex(ids, f"[{''.join(_SPACES)}]")).as_py():
        for space in _SPACES:
            ids = pc.replace_substring(ids, space, quote(space))
    return ids


def write_run(hits: Iterable[pa.Table], target: PathLike, tag: str, overwrite: bool) -> None:
    """Write tables of `query`, `id`, `rank` and `score`. Every digit of a score is kept."""
    with single_files.writing(target, overwrite) as path, path.open("wb") as file:
        for table in hits:
            query, document, rank, score = (
                table[name].cast(_STRING).combine_chunks()
                for name in ("query", "id", "rank", "score")
            )
            q0, end, space = (pa.scalar(text, _STRING) for text in ("Q0", tag, " "))
            fields = without_spaces(query), q0, without_spaces(document), rank, score, end
            file.write(ended(pc.binary_join_element_wise(*fields, space)))
