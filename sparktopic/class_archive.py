"""An archive of the classes that Spark loads, from which its JVM starts in half the time.

The JVM writes it (class data sharing), and ignores one that no longer suits its jars.
"""

import hashlib
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from sparktopic.java import Java
from sparktopic.spark_defaults import JVM_OPTIONS

_FIRST_JAVA = 13
_MOST_SECONDS = 600


def jvm_options(java: Java) -> str:
    """Our options for the driver's JVM, with the archive if there is one for this Spark."""
    archive = _path(java)
    return _with("SharedArchiveFile", archive) if archive.is_file() else JVM_OPTIONS


def ensure(java: Java, command: Sequence[str]) -> Path | None:
    """The archive, made if need be of what `command` loads. None if this JVM cannot make one.

    The command starts Spark and waits for its JVM to end. Archives for other installations go.
    """
    archive = _path(java)
    if archive.is_file():
        return archive
    if java.version < _FIRST_JAVA:
        return None
    try:
        archive.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=archive.parent) as scratch:
            new = Path(scratch, archive.name)
            variables = os.environ | {"SPARK_SUBMIT_OPTS": _with("ArchiveClassesAtExit", new)}
            subprocess.run(
                command,
                cwd=scratch,
                env=variables,
                capture_output=True,
                timeout=_MOST_SECONDS,
                check=True,
            )
            new.replace(archive)
        for other in set(archive.parent.glob("*.jsa")) - {archive}:
            other.unlink()
    except (OSError, subprocess.SubprocessError):
        pass
    return archive if archive.is_file() else None


def _with(option: str, archive: Path) -> str:
    return f'{JVM_OPTIONS} "-XX:{option}={archive.as_posix()}"'


def _path(java: Java) -> Path:
    from pyspark.find_spark_home import _find_spark_home

    folders = java.home / "lib", Path(_find_spark_home(), "jars")
    stamps = [(str(each), each.stat().st_mtime_ns) for each in folders if each.exists()]
    name = hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]
    return platformdirs.user_cache_path("sparktopic", appauthor=False) / f"{name}.jsa"
