"""Finding a Java that suits the installed pyspark, and fetching one when there is none."""

import asyncio
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs

from sparktopic.errors import InputError

# The newest Java that is known to run on every Spark that we support.
_FETCHED_VERSION = 17
_CHANNEL_VARIABLE = "SPARKTOPIC_CONDA_CHANNEL"


@dataclass(frozen=True)
class Java:
    """A Java that runs. `home` is a value for JAVA_HOME; `source` says how it was found."""

    home: Path
    version: int
    source: str

    def __str__(self) -> str:
        return f"Java {self.version} at {self.home} ({self.source})"


def spark_version() -> tuple[int, int]:
    """The installed pyspark's major and minor version."""
    from pyspark import __version__

    major, minor = __version__.split(".")[:2]
    return int(major), int(minor)


def suitable_versions() -> range:
    """The Java versions that the installed pyspark runs on, Arrow transfers included."""
    spark = spark_version()
    if spark < (4, 0):
        return range(8, 18)
    return range(17, 22 if spark < (4, 2) else 26)


def find() -> Java | None:
    """The first suitable Java of JAVA_HOME's, PATH's and the one that `ensure` fetched."""
    return next((java for java in _installed() if java.version in suitable_versions()), None)


def require() -> Java:
    """What `find` gives, or an error that says how to get a Java."""
    java = find()
    if java is None:
        found = "; ".join(map(str, _installed())) or "none"
        raise InputError(
            f"Spark needs {_needed()}, and this machine has {found}. Run `sparktopic setup` to "
            "fetch one for this user, or set JAVA_HOME."
        )
    return java


def ensure() -> Java:
    """The Java to use, fetched for this user if no suitable one is installed."""
    if java := find():
        return java
    try:
        _fetch(_prefix())
    except Exception as error:  # rattler's errors have no common base
        shutil.rmtree(_prefix(), ignore_errors=True)
        raise InputError(
            f"Could not fetch a JDK into {_prefix()}: {' '.join(str(error).split())}. Check the "
            f"network, set {_CHANNEL_VARIABLE} to a mirror of conda-forge, or install {_needed()} "
            "yourself and set JAVA_HOME."
        ) from error
    if java := find():
        return java
    raise InputError(
        f"The JDK fetched into {_prefix()} does not run on this system. "
        f"Install {_needed()} yourself and set JAVA_HOME."
    )


def _needed() -> str:
    versions = suitable_versions()
    return f"Java {versions[0]} to {versions[-1]}"


def _prefix() -> Path:
    return platformdirs.user_data_path("sparktopic", appauthor=False) / "jdk"


def _installed() -> Iterator[Java]:
    # conda's Windows packages keep their files under Library.
    fetched = _prefix() / ("Library" if os.name == "nt" else "") / "lib" / "jvm"
    home = os.environ.get("JAVA_HOME")
    for source, folders in (
        ("JAVA_HOME", str(Path(home, "bin")) if home else ""),
        ("PATH", os.environ.get("PATH", "")),
        ("fetched by sparktopic", str(fetched / "bin")),
    ):
        program = shutil.which("java", path=folders)
        if program and (java := _inspect(program, source)):
            yield java


def _inspect(program: str, source: str) -> Java | None:
    """Ask the program itself, since it may be a shim, a link, or macOS's stub with no Java."""
    command = [program, "-XshowSettings:properties", "-version"]
    try:
        said = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=60, check=True
        ).stderr
    except (OSError, subprocess.SubprocessError):
        return None
    home = re.search(r"java\.home = (.+)", said)
    version = re.search(r"java\.specification\.version = (?:1\.)?(\d+)", said)
    return Java(Path(home[1].strip()), int(version[1]), source) if home and version else None


def _fetch(prefix: Path) -> None:
    """Install conda-forge's openjdk, and the libraries that it needs, in `prefix`."""
    import rattler

    async def install(cache: Path) -> None:
        packages = await rattler.solve(
            [os.environ.get(_CHANNEL_VARIABLE, "conda-forge")],
            [f"openjdk {_FETCHED_VERSION}.*"],
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(packages, prefix, cache_dir=cache / "packages", show_progress=False)

    shutil.rmtree(prefix, ignore_errors=True)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=prefix.parent, ignore_cleanup_errors=True) as cache:
        asyncio.run(install(Path(cache)))
