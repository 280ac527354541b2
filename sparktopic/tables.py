"""Writing a DataFrame to `--out TABLE`: all of it or, after a failure, nothing.

A target is one `.csv`, `.tsv` or `.jsonl` file, a `.parquet` folder, or `table:NAME`.
"""

import os
import re
from collections import Counter
from pathlib import PurePath

from pyspark.sql import DataFrame, SparkSession

from sparktopic import catalog, filesystems, replacement, table_files, table_rows
from sparktopic.errors import InputError, input_errors_from_executors
from sparktopic.filesystems import PathLike, Place

_TABLE = "table:"
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_SUFFIXES = {*_SEPARATORS, ".jsonl", ".parquet"}
_IN_PARQUET_FOLDER = re.compile(r".+\.parquet|_SUCCESS|_(common_)?metadata")


def check_table(spark: SparkSession, target: PathLike, overwrite: bool) -> None:
    """Raise now what `write_table` would raise about `target`, before a long job starts."""
    target = os.fspath(target)
    if target.startswith(_TABLE):
        catalog.check(spark, target.removeprefix(_TABLE), overwrite)
        return
    with filesystems.explained(f"write {target}"):
        replacement.probe(_replaceable(target, overwrite))


def write_table(frame: DataFrame, target: PathLike, overwrite: bool = False) -> int:
    """Write `frame`, which may itself be read from `target`, and return the number of rows."""
    target = os.fspath(target)
    name, count = Counter(map(str.lower, frame.columns)).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"{target} would have {count} columns named {name!r}, which readers cannot tell apart. "
            "Rename all but one."
        )
    frame = table_rows.with_plain_types(frame)
    if target.startswith(_TABLE):
        return catalog.write(frame, target.removeprefix(_TABLE), overwrite)
    suffix = _suffix(target)
    with (
        filesystems.explained(f"write {target}"),
        input_errors_from_executors(),
        replacement.replacing(_replaceable(target, overwrite)) as new,
    ):
        if suffix == ".parquet":
            return table_files.write_parquet(frame, new)
        if suffix == ".jsonl":
            return table_files.write_lines(table_rows.json_lines(frame), new)
        header, lines = table_rows.delimited_lines(frame, _SEPARATORS[suffix])
        return table_files.write_lines(lines, new, header)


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
