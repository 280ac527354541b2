"""What every benchmark shares: its two folders on the command line, and its file of results."""

import argparse
import json
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import psutil

from sparktopic.partitions import local_cores

_OUR_PACKAGES = ("sparktopic", "pyspark", "numba", "numpy", "pyarrow")


def command_line(doc: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=doc, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True, help="folder of the corpora")
    parser.add_argument(
        "--out", type=Path, default=Path(__file__).parent / "results", help="folder for results"
    )
    return parser


class Report:
    """`folder/name.json`. Each `save` replaces one section, so parts can run separately."""

    def __init__(self, folder: Path, name: str, packages: Iterable[str] = ()) -> None:
        self._path = folder / f"{name}.json"
        self._setting = {"machine": _machine(), "versions": _versions([*_OUR_PACKAGES, *packages])}

    def save(self, section: str, results: dict[str, Any]) -> None:
        sections = json.loads(self._path.read_text()) if self._path.exists() else {}
        sections[section] = results | self._setting
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_text(json.dumps(sections, indent=2) + "\n")

    def load(self, section: str) -> dict[str, Any] | None:
        return json.loads(self._path.read_text()).get(section) if self._path.exists() else None


def _machine() -> dict[str, Any]:
    processor = platform.processor()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if line.startswith("model name")).split(": ")[1]
    return {
        "processor": processor,
        "cores": local_cores(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9, 1),
        "platform": platform.platform(),
    }


def _versions(packages: Iterable[str]) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in packages:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions
