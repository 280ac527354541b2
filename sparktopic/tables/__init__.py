"""Writing a DataFrame to `--out TABLE`: all of it or, after a failure, nothing.

A target is one `.csv`, `.tsv` or `.jsonl` file, a `.parquet` folder, or `table:NAME`. A pandas
frame goes to a local path without Spark, so the modules that import it are imported late.
"""

import os
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

import pyarrow as pa

from sparktopic import filesystems, replacement
from sparktopic.errors import InputError, input_errors_from_executors
from sparktopic.filesystems import LocalPlace, PathLike, Place
from sparktopic.tables import files, rows

_TABLE = "table:"
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_SUFFIXES = {*_SEPARATORS, ".jsonl", ".parquet"}
_IN_PARQUET_FOLDER = re.compile(r".+\.parquet|_SUCCESS|_(common_)?metadata")


def check_table(target: PathLike, overwrite: bool) -> None:
    """Raise now what `write_table` would raise about `target`, before a long job starts."""
    target = os.fspath(target)
    if target.startswith(_TABLE):
        from sparktopic.tables import catalog, tasks

        catalog.check(tasks.active_session(target), target.removeprefix(_TABLE), overwrite)
        return
    with filesystems.explained(f"write {target}"):
        replacement.probe(_replaceable(target, overwrite))


def write_table(frame: Any, target: PathLike, overwrite: bool = False) -> int:
    """Write a Spark or pandas DataFrame, which may be read from `target`; count its rows."""
    target, names = os.fspath(target), list(map(str, frame.columns))
    name, count = Counter(map(str.lower, names)).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{target} would have {count} columns named {name!r}, which readers cannot tell apart. "
            "Rename all but one."
        )
    if hasattr(type(frame), "iloc"):
        frame = files.from_pandas(frame)
    if target.startswith(_TABLE):
        from sparktopic.tables import catalog, tasks

        frame = tasks.plain_frame(frame, partial(tasks.active_session, target))
        return catalog.write(frame, target.removeprefix(_TABLE), overwrite)
    suffix = _suffix(target)
    with (
        filesystems.explained(f"write {target}"),
        input_errors_from_executors(),
        replacement.replacing(_replaceable(target, overwrite)) as new,
    ):
        if suffix == ".parquet":
            return _write_parts(frame, new, suffix)
        count = _write_parts(frame, new.parent / "parts", suffix)
        header = rows.header_line(names, _SEPARATORS[suffix]) if suffix in _SEPARATORS else None
        files.join_parts(new.parent / "parts", new, header)
        return count


def _write_parts(frame: Any, folder: Place, suffix: str) -> int:
    if isinstance(folder, LocalPlace):
        folder.make_folder()
        if isinstance(frame, pa.Table):
            return files.PartWriter(folder.path, _encoder(suffix, set())).write_table(frame)
    from sparktopic.tables import tasks

    frame, spelt = tasks.plain_frame(frame, filesystems.classic_session), set[str]()
    if suffix != ".parquet":
        frame, spelt = tasks.with_own_types_spelt(frame, as_json=suffix == ".jsonl")
    return tasks.write_parts(frame, folder, _encoder(suffix, spelt))


def _encoder(suffix: str, spelt: set[str]) -> Callable[[pa.RecordBatch], pa.Array] | None:
    if suffix in _SEPARATORS:
        return partial(rows.delimited_lines, separator=_SEPARATORS[suffix])
    return partial(rows.json_lines, verbatim=spelt) if suffix == ".jsonl" else None


def _suffix(target: str) -> str:
    suffix = PurePath(target).suffix.lower()
    if suffix not in _SUFFIXES:
        raise InputError(
            f"The name {target!r} does not say which format to write. End it with .csv, .tsv, "
            ".jsonl or .parquet, or give table:NAME."
        )
    return suffix


def _replaceable(target: str, overwrite: bool) -> Place:
    """The place of `target`, if a table may be written there."""
    parquet = _suffix(target) == ".parquet"
    place = replacement.destination(target)
    if place.is_folder() and not (
        parquet and all(map(_IN_PARQUET_FOLDER.fullmatch, place.contents()))
    ):
        raise InputError(
            f"{place} is a folder that is not such a table, so even --overwrite does not replace "
            "it. Choose another name."
        )
    if not filesystems.is_vacant(place):
        filesystems.require_overwrite(place, overwrite)
    return place
