"""`--checkpoint DIR`: a long job's finished steps, so that another run need not repeat them."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sparktopic import filesystems, replacement, storage
from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike

_KIND = "checkpoint"
_JOB = "job"

Saved = tuple[dict[str, Any], dict[str, Any]]


@dataclass(frozen=True)
class Checkpoint:
    """A folder of named steps, each in the one saved format. With no `path` it keeps nothing."""

    path: str | None = None
    prefix: str = ""

    @classmethod
    def open(cls, path: PathLike, job: Mapping[str, Any]) -> Checkpoint:
        """Start a checkpoint, or take up one of the same `job`: its data and settings, as JSON."""
        checkpoint, job = cls(os.fspath(path)), json.loads(json.dumps(job))
        saved = checkpoint.load(_JOB)
        if saved is None:
            checkpoint.check()
            checkpoint.save(_JOB, job, {})
        elif differences := [key for key in saved[0] | job if saved[0].get(key) != job.get(key)]:
            raise InputError(
                f"The checkpoint {path} is from another job, which differs in: "
                f"{', '.join(differences)}. Use the same data and settings, or another folder."
            )
        return checkpoint

    def check(self) -> None:
        """Raise now what `open` would raise about the folder itself."""
        if self.path is None:
            return
        with filesystems.explained(f"write {self.path}"):
            folder = filesystems.locate(self.path)
            if not (filesystems.is_vacant(folder) or (folder / _JOB).exists()):
                raise InputError(
                    f"{folder} already exists and is not a checkpoint. Give checkpoint "
                    "(--checkpoint) a new or empty folder."
                )
            replacement.probe(folder / _JOB)

    def within(self, name: str) -> Checkpoint:
        """The steps of one part of the job."""
        return Checkpoint(self.path, f"{self.prefix}{name}-")

    def has(self, step: str) -> bool:
        return self.path is not None and storage.exists(self._path_of(step))

    def load(self, step: str) -> Saved | None:
        """What `save` last kept of `step`, if anything."""
        return storage.load(self._path_of(step), _KIND) if self.has(step) else None

    def save(self, step: str, meta: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
        if self.path is not None:
            path = self._path_of(step)
            storage.save(path, _KIND, meta, arrays, spark_metadata={}, overwrite=True)

    def _path_of(self, step: str) -> str:
        return f"{self.path}/{self.prefix}{step}"


NO_CHECKPOINT = Checkpoint()
