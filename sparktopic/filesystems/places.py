"""A file or folder on any file system, and one on the local disk."""

from __future__ import annotations

import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

WORKSPACE_PREFIX = ".sparktopic-"
COPY_BYTES = 1 << 20

_LITTER = re.compile(r"\..+\.crc|\.DS_Store|\.sparktopic(-[0-9a-f]{12}){1,2}")


class Place(ABC):
    """A file or folder that may not exist yet. Failures are `OSError`; `str` gives its path."""

    @abstractmethod
    def __truediv__(self, name: str) -> Place: ...

    @property
    @abstractmethod
    def parent(self) -> Place:
        """The folder that holds it."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The last part of the path."""

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def is_folder(self) -> bool: ...

    @abstractmethod
    def names(self) -> list[str]:
        """The sorted names of all that is directly in this folder."""

    @abstractmethod
    def names_starting(self, prefix: str) -> list[str]:
        """Those `names` that start with `prefix`, quickly; none if this is no folder."""

    @abstractmethod
    def size(self) -> int:
        """The length of this file in bytes."""

    @abstractmethod
    def make_folder(self) -> None:
        """Create this folder and its parents."""

    @abstractmethod
    def rename(self, target: Place) -> None:
        """Move to `target`, which does not exist and is on the same file system."""

    @abstractmethod
    def remove(self) -> None:
        """Delete this file, or this folder with all that it holds."""

    @abstractmethod
    def concatenate(self, parts: Sequence[Place]) -> None:
        """Create this file from the bytes of `parts`, which are on the same file system."""

    @abstractmethod
    def reading(self) -> AbstractContextManager[Path]:
        """This file on the local disk, for as long as the block lasts."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Path]:
        """A local path whose content is this file's once the block ends."""

    def contents(self) -> list[str]:
        """`names`, less checksums, folder settings and the scratch space of a killed run."""
        return [name for name in self.names() if not _LITTER.fullmatch(name)]


class LocalPlace(Place):
    """A path on this machine, used without Spark, Java or Hadoop."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __str__(self) -> str:
        return str(self.path)

    def __truediv__(self, name: str) -> Place:
        return LocalPlace(self.path / name)

    @property
    def parent(self) -> Place:
        return LocalPlace(self.path.parent)

    @property
    def name(self) -> str:
        return self.path.name

    def exists(self) -> bool:
        return self.path.exists()

    def is_folder(self) -> bool:
        return self.path.is_dir()

    def names(self) -> list[str]:
        return sorted(entry.name for entry in self.path.iterdir())

    def names_starting(self, prefix: str) -> list[str]:
        return (
            [name for name in self.names() if name.startswith(prefix)] if self.is_folder() else []
        )

    def size(self) -> int:
        return self.path.stat().st_size

    def make_folder(self) -> None:
        self.path.mkdir(parents=True, exist_ok=True)

    def rename(self, target: Place) -> None:
        self.path.rename(str(target))

    def remove(self) -> None:
        if self.path.is_dir():
            shutil.rmtree(self.path)
        else:
            self.path.unlink()

    def concatenate(self, parts: Sequence[Place]) -> None:
        with self.path.open("wb") as file:
            for part in parts:
                with part.reading() as path, path.open("rb") as source:
                    shutil.copyfileobj(source, file, COPY_BYTES)

    def reading(self) -> AbstractContextManager[Path]:
        return nullcontext(self.path)

    def writing(self) -> AbstractContextManager[Path]:
        self.parent.make_folder()
        return nullcontext(self.path)
