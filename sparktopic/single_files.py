"""Writing one file, such as a page, a chart or a run: all of it or, after a failure, nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sparktopic import filesystems, replacement
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike, Place


def check_file(target: PathLike, overwrite: bool) -> None:
    """Raise now what `writing` would raise about `target`, before a long job starts."""
    with filesystems.explained(f"write {target}"):
        replacement.probe(_replaceable(target, overwrite))


@contextmanager
def writing(target: PathLike, overwrite: bool) -> Iterator[Path]:
    """A local path, without a suffix, whose content is `target`'s once the block succeeds."""
    with (
        filesystems.explained(f"write {target}"),
        replacement.replacing(_replaceable(target, overwrite)) as new,
        new.writing() as path,
    ):
        yield path


def _replaceable(target: PathLike, overwrite: bool) -> Place:
    place = replacement.destination(target)
    if place.is_folder():
        raise InputError(f"{place} is a folder, and the result is one file. Give a file's name.")
    if place.exists():
        filesystems.require_overwrite(place, overwrite)
    return place
