"""Replacing a file or folder so that neither a failure nor a kill loses what was there.

The new content is written in a hidden workspace, whose name follows from the target's:

open/           removed first when the workspace is given up; without it the rest is litter
new             the new content, until it moves to the target
old             the old content, once it has moved away from the target
leaving.json    the files of `old`, listed before they move
arriving.json   the files of `new`, listed before they move

An object store moves a folder file by file, so a kill can leave a part of either at the target.
The lists tell which. Readers then find the old content with `holders`, and the next writer puts
it back with `destination`.
"""

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sparktopic.filesystems import WORKSPACE_PREFIX, LocalPlace, PathLike, Place, is_vacant, locate

_OPEN, _NEW, _OLD = "open", "new", "old"
_LEAVING, _ARRIVING = "leaving.json", "arriving.json"


def destination(path: PathLike) -> Place:
    """The place that `path` names, as it was before any replacement that was cut short."""
    target = locate(path)
    for workspace in _workspaces(target):
        if _is_cut_short(workspace, target):
            _undo(workspace, target)
    return target


def holders(target: Place) -> list[Place]:
    """The folders, which may not exist, that together hold `target`'s files. Nothing is changed."""
    for workspace in _workspaces(target):
        if _is_cut_short(workspace, target):
            has_left = _listed(workspace / _ARRIVING) is not None
            return [workspace / _OLD] if has_left else [target, workspace / _OLD]
    return [target]


def probe(target: Place) -> None:
    """Raise the `OSError` that `replacing(target)` would meet on starting, and leave no trace."""
    home = target if is_vacant(target) else target.parent
    while not home.exists() and str(home) != str(home.parent):
        home = home.parent
    trial = home / _workspace_name(target)
    trial.make_folder()
    trial.remove()


@contextmanager
def replacing(target: Place, last: str = "") -> Iterator[Place]:
    """Give a new place to fill, and move it to a `destination` only if the block succeeds.

    Whatever was at `target` stays whole until then. An empty folder may be a mount point or the
    current folder, so it is kept and the entries move into it, the one named `last` last.
    """
    for litter in _workspaces(target):
        _discard(litter)
    in_place = target.exists() and is_vacant(target)
    workspace = (target if in_place else target.parent) / _workspace_name(target)
    try:
        (workspace / _OPEN).make_folder()
        yield workspace / _NEW
        if not (workspace / _OPEN).exists():
            raise OSError("another run has begun to write the same path")
        _swap(workspace, target, in_place, last)
    finally:
        # If the old content cannot be put back now, the workspace stays for the next writer.
        if _is_cut_short(workspace, target):
            _undo(workspace, target)
        _discard(workspace)


def _swap(workspace: Place, target: Place, in_place: bool, last: str) -> None:
    new = workspace / _NEW
    if isinstance(new, LocalPlace) and not (new.is_folder() or target.is_folder()):
        new.path.replace(str(target))
        return
    if target.exists() and not in_place:
        _list(target, workspace / _LEAVING)
        target.rename(workspace / _OLD)
    _list(new, workspace / _ARRIVING)
    if not in_place:
        new.rename(target)
        return
    for name in sorted(new.contents(), key=last.__eq__):
        (new / name).rename(target / name)


def _is_cut_short(workspace: Place, target: Place) -> bool:
    """Whether files were moving, and only a part of them is at `target`.

    Anything else there is whole, or was put there since, and stands.
    """
    if not ((workspace / _OPEN).exists() and (workspace / _NEW).exists()):
        return False
    for record in (_ARRIVING, _LEAVING):
        if (moving := _listed(workspace / record)) is not None:
            return not target.exists() or (target.is_folder() and _files(target) < moving)
    return False


def _undo(workspace: Place, target: Place) -> None:
    """Each step leaves a state that `holders` reads and that this function can go on from."""
    old = workspace / _OLD
    if _listed(workspace / _ARRIVING) is not None:
        if target.exists() and not (target / workspace.name).exists():
            target.remove()
        for name in target.contents() if target.exists() else ():
            (target / name).remove()
        (workspace / _ARRIVING).remove()
    if old.exists():
        _move_missing(old, target)
    _discard(workspace)


def _move_missing(source: Place, target: Place) -> None:
    if not target.exists():
        source.rename(target)
    elif source.is_folder():
        for name in source.contents():
            _move_missing(source / name, target / name)


def _discard(workspace: Place) -> None:
    with suppress(OSError):
        if (workspace / _OPEN).exists():
            (workspace / _OPEN).remove()
        workspace.remove()


def _files(folder: Place) -> set[str]:
    """Names with a suffix are taken for files, which spares a request for each."""
    found = set()
    for name in folder.contents():
        if "." not in name and (folder / name).is_folder():
            found |= {f"{name}/{each}" for each in _files(folder / name)}
        else:
            found.add(name)
    return found


def _list(moving: Place, record: Place) -> None:
    with record.writing() as path:
        path.write_text(json.dumps(sorted(_files(moving)) if moving.is_folder() else []))


def _listed(record: Place) -> set[str] | None:
    """None unless `_list` finished."""
    if not record.exists():
        return None
    with record.reading() as path, suppress(ValueError):
        return set(json.loads(path.read_text()))
    return None


def _workspaces(target: Place) -> list[Place]:
    found: list[Place] = []
    for home in (target.parent, target):
        with suppress(OSError):  # A folder may be open to us without being listable.
            found += [home / name for name in home.names_starting(_stem(target))]
    return found


def _stem(target: Place) -> str:
    digest = hashlib.sha256(target.name.encode(errors="replace")).hexdigest()
    return f"{WORKSPACE_PREFIX}{digest[:12]}-"


def _workspace_name(target: Place) -> str:
    return _stem(target) + uuid.uuid4().hex[:12]
