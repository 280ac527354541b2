"""Paths on the local disk or a Hadoop file system, behind one interface."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from sparktopic.errors import InputError
from sparktopic.filesystems.hadoop import (
    HadoopPlace,
    classic_session,
    default_file_system,
    escape_glob,
    hadoop_settings,
    has_hadoop,
)
from sparktopic.filesystems.places import WORKSPACE_PREFIX, LocalPlace, Place

__all__ = [
    "WORKSPACE_PREFIX",
    "LocalPlace",
    "PathLike",
    "Place",
    "classic_session",
    "default_file_system",
    "escape_glob",
    "explained",
    "hadoop_settings",
    "has_hadoop",
    "is_uri",
    "is_vacant",
    "locate",
    "require_overwrite",
]

PathLike = str | os.PathLike[str]

# One letter before the colon is a Windows drive.
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+):/")


def is_uri(path: str) -> bool:
    """Whether `path` starts with a scheme, which may be `file:`."""
    return bool(_SCHEME.match(path))


def locate(path: PathLike) -> Place:
    """The place that `path` names.

    As in Spark, a path without a scheme is on the active session's default file system. That is
    the local disk unless a cluster says otherwise, and also when there is no session.
    """
    text = os.fspath(path)
    if not text:
        raise InputError("The path is empty. Give the name of a file or folder.")
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() == "file":
        from urllib.request import url2pathname  # slow to import

        return LocalPlace(Path(url2pathname(urlparse(text).path)).resolve())
    spark = classic_session()
    if not scheme and default_file_system(spark).startswith("file:"):
        return LocalPlace(Path(text).expanduser().resolve())
    if spark is None:
        raise InputError(
            f"{text} is not on the local disk, and only a classic Spark session can reach it. "
            "Start one first, or use a local path."
        )
    with explained(f"reach {text}"):
        return HadoopPlace(spark, text)


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn a file system's failure to do `action` into an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot {action}: {error}. Check the path, its permissions and the free space."
        ) from error


def is_vacant(place: Place) -> bool:
    """Whether nothing, or only an empty folder, is at `place`."""
    return not place.exists() or (place.is_folder() and not place.contents())


def require_overwrite(place: object, overwrite: bool) -> None:
    """Refuse to go on and replace what is at `place`, unless `overwrite` allows it."""
    if not overwrite:
        raise InputError(
            f"{place} already exists. Choose another name, or add --overwrite (in Python, "
            "overwrite=True)."
        )
