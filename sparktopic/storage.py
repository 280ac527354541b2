"""The one saved format: a folder of plain data that loads without Spark and runs no code.

manifest.json          format number, kind and the size of every other file; written last
meta.json              settings and other small facts
NAME.npy               a NumPy array of numbers
NAME.parquet           an Arrow array, such as words, as one column
NAME.arrow             one of many large pieces, such as shards, in Arrow's stream format
metadata/part-00000    what `pyspark.ml` reads to load a stage of a Pipeline
"""

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sparktopic import filesystems, replacement
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike, Place

FORMAT = 1
#: The key of `text_columns` in meta.json.
TEXT_COLUMNS = "text_columns"

_MANIFEST = "manifest.json"
_META = "meta.json"
_SPARK_METADATA = "metadata/part-00000"
_FORMAT_KEY = "sparktopic_format"


def check_writable(path: PathLike, overwrite: bool) -> None:
    """Raise now what `save` would raise about `path`, before a long job starts."""
    with filesystems.explained(f"write {path}"):
        place = replacement.destination(path)
        _check_replaceable(place, overwrite)
        replacement.probe(place)


def save(
    path: PathLike,
    kind: str,
    meta: Mapping[str, Any],
    arrays: Mapping[str, np.ndarray | pa.Array] | Iterable[tuple[str, Any]],
    *,
    spark_metadata: Mapping[str, Any],
    overwrite: bool = False,
) -> None:
    """Write a folder at `path`: all of it or, after a failure, nothing.

    `kind` is a noun for messages, such as "topic model"; `load` asks for the same one. Pairs of
    a name and an array, or the `pa.Buffer` of a piece, are written as they come.
    """
    with filesystems.explained(f"write {path}"):
        place = replacement.destination(path)
        _check_replaceable(place, overwrite)
        with replacement.replacing(place, last=_MANIFEST) as folder:
            files = {_META: meta, _SPARK_METADATA: spark_metadata}
            sizes = {name: _write(folder, name, content) for name, content in files.items()}
            for name, array in arrays.items() if isinstance(arrays, Mapping) else arrays:
                file = _file_name(name, array, kind)
                sizes[file] = _write(folder, file, array)
            _write(folder, _MANIFEST, {_FORMAT_KEY: FORMAT, "kind": kind, "files": sizes})


def exists(path: PathLike) -> bool:
    """Whether a `save` to `path` has finished."""
    return saved_kind(path) is not None


def _file_name(name: str, array: Any, kind: str) -> str:
    if not isinstance(array, np.ndarray):
        return f"{name}.arrow" if isinstance(array, pa.Buffer) else f"{name}.parquet"
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(
            f"The {kind} was not saved, because {name!r} holds NaN or infinity. "
            "Check the input for such values and the priors for extreme ones, and fit again."
        )
    return f"{name}.npy"


def saved_kind(path: PathLike) -> str | None:
    """The `kind` that was saved at `path`, if any."""
    with filesystems.explained(f"read {path}"):
        return (_manifest(replacement.holders(filesystems.locate(path))) or {}).get("kind")


def text_columns(path: PathLike) -> list[str]:
    """The columns that a command was told to fit the model at `path` on, if it is one."""
    with suppress(OSError, ValueError):  # Loading the model explains what is wrong with it.
        file = _find(replacement.holders(filesystems.locate(path)), _META)
        meta = file and _read(file)
        return meta.get(TEXT_COLUMNS, []) if isinstance(meta, dict) else []
    return []


def load(path: PathLike, kind: str, mapped: bool = False) -> tuple[dict[str, Any], dict[str, Any]]:
    """The `meta` and `arrays` that `save` wrote at `path`.

    With `mapped`, NumPy arrays on the local disk are memory-mapped, and read-only. A piece is not
    read: its `Place` stands for it.
    """
    with filesystems.explained(f"read {path}"):
        folder = filesystems.locate(path)
        holders = replacement.holders(folder)
        sizes = _listed_files(folder, holders, kind)
        contents = {}
        for name, size in sizes.items():
            file = _find(holders, name)
            if file is None:
                raise _damaged(folder, f"{name} is missing")
            if file.size() != size:
                raise _damaged(folder, f"{name} has {file.size():,} bytes, not {size:,}")
            try:
                contents[name] = _read(file, mapped)
            except (ValueError, EOFError) as error:
                raise _damaged(folder, f"{name} cannot be decoded") from error
    meta = contents.pop(_META)
    del contents[_SPARK_METADATA]
    return meta, {name.rpartition(".")[0]: array for name, array in contents.items()}


def _listed_files(folder: Place, holders: list[Place], kind: str) -> dict[str, int]:
    """The file sizes in the manifest, once `folder` is known to hold a `kind` that we can read."""
    if not any(each.exists() for each in holders):
        raise InputError(f"There is no {kind} at {folder}: the path does not exist. Check it.")
    manifest = _manifest(holders)
    if manifest is None:
        raise InputError(
            f"{folder} is not a saved {kind}, or is an incomplete one: it has no valid "
            f"{_MANIFEST}. Give the folder that --out or save() wrote."
        )
    if manifest[_FORMAT_KEY] > FORMAT:
        raise InputError(
            f"{folder} is in format {manifest[_FORMAT_KEY]}, and this version of sparktopic reads "
            f"formats up to {FORMAT}. Upgrade sparktopic."
        )
    if manifest.get("kind") != kind:
        raise InputError(
            f"{folder} holds a saved {manifest.get('kind')}. Give the path of a saved {kind}."
        )
    sizes = manifest.get("files")
    if not isinstance(sizes, dict) or not {_META, _SPARK_METADATA} <= sizes.keys():
        raise _damaged(folder, f"{_MANIFEST} does not list its files")
    return sizes


def _find(holders: list[Place], name: str) -> Place | None:
    return next((each / name for each in holders if (each / name).exists()), None)


def _manifest(holders: list[Place]) -> dict[str, Any] | None:
    """The folder's manifest, if it has one that we wrote."""
    file = _find([each for each in holders if each.is_folder()], _MANIFEST)
    if file is None:
        return None
    try:
        manifest = _read(file)
    except ValueError:
        return None
    ours = isinstance(manifest, dict) and isinstance(manifest.get(_FORMAT_KEY), int)
    return manifest if ours else None


def _damaged(folder: Place, fault: str) -> InputError:
    return InputError(f"{folder} is incomplete or damaged: {fault}. Copy or fit it again.")


def _check_replaceable(place: Place, overwrite: bool) -> None:
    if filesystems.is_vacant(place):
        return
    manifest = _manifest([place])
    if manifest is None:
        raise InputError(
            f"{place} already exists and is not a folder that sparktopic saved, so even "
            "--overwrite does not replace it. Choose a new or empty folder."
        )
    filesystems.require_overwrite(place, overwrite)
    ours = {_MANIFEST, *(name.partition("/")[0] for name in manifest.get("files", ()))}
    others = [name for name in place.contents() if name not in ours]
    if others:
        raise InputError(
            f"Replacing {place} would delete {others[0]}, which is not part of the saved "
            f"{manifest.get('kind')}. Move your own files out of it, or choose another folder."
        )


def _write(folder: Place, name: str, content: Any) -> int:
    """Write one file in the encoding that its name calls for, and return its size."""
    with (folder / name).writing() as path:
        with path.open("wb") as file:
            if name.endswith(".npy"):
                # Given a real file, NumPy writes through C and can miss that the disk is full.
                np.save(SimpleNamespace(write=file.write), content, allow_pickle=False)
            elif name.endswith(".arrow"):
                file.write(content)
            elif name.endswith(".parquet"):
                pq.write_table(pa.table({Path(name).stem: content}), file, compression="zstd")
            else:
                file.write(json.dumps(dict(content), default=_plain).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        return path.stat().st_size


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be saved as JSON")


def _read(place: Place, mapped: bool = False) -> Any:
    name = place.name
    if name.endswith(".arrow"):
        return place
    with place.reading() as path, path.open("rb") as file:
        if name.endswith(".npy") and mapped and isinstance(place, filesystems.LocalPlace):
            return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
        if name.endswith(".npy"):
            return np.load(file, allow_pickle=False)
        if name.endswith(".parquet"):
            return pq.ParquetFile(file).read(use_threads=False).column(0).combine_chunks()
        return json.load(file)
