"""Running a whole command as a user does, for its wall time and its peak memory.

The sum of RSS counts a page that processes share once for each of them. The sum of PSS, which only
Linux reports, counts it once. Sizes are in GB of 10⁹ bytes.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from sparktopic import java
from sparktopic.spark_defaults import LOOPBACK

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = Path(sysconfig.get_path("scripts"))
SPARKTOPIC = [SCRIPTS / "sparktopic"]
SPARK_SUBMIT = [SCRIPTS / "spark-submit", "--properties-file", ROOT / "conf" / "spark-local.conf"]

_SAMPLE_SECONDS = 0.25
# Reading PSS walks a process's pages, and would slow it down if it were done every time.
_PSS_EVERY = 8


def watch_compiled(command: list[Any], variables: dict[str, str] | None = None) -> dict[str, Any]:
    """As `watch`, and again if the command compiled a kernel, which an installation does once."""

    def compiled() -> dict[Path, float]:
        return {path: path.stat().st_mtime for path in (ROOT / "sparktopic").rglob("*.nbi")}

    before, first = compiled(), watch(command, variables)
    if compiled() == before:
        return first
    return watch(command, variables) | {"seconds_with_compiling": first["seconds"]}


def watch(
    command: list[Any], variables: dict[str, str] | None = None, limit: float | None = None
) -> dict[str, Any]:
    """Run `command` to its end, or for `limit` seconds, sampling its memory."""
    environment = os.environ | {
        "JAVA_HOME": str(java.require().home),
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_DRIVER_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": LOOPBACK,
        **(variables or {}),
    }
    peak: dict[str, float] = {}
    with tempfile.TemporaryFile("w+") as output:
        start, samples = time.perf_counter(), 0
        with subprocess.Popen(
            list(map(str, command)), cwd=ROOT, env=environment, stdout=output, stderr=output
        ) as process:
            root, stopped = psutil.Process(process.pid), False
            while process.returncode is None:
                for name, size in _in_use(root, samples % _PSS_EVERY == 0).items():
                    peak[name] = max(peak.get(name, 0), round(size / 1e9, 3))
                samples += 1
                if stopped := limit is not None and time.perf_counter() - start > limit:
                    for each in _family(root):
                        with suppress(psutil.NoSuchProcess):
                            each.kill()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SAMPLE_SECONDS)
        seconds = round(time.perf_counter() - start, 2)
        if process.returncode and not stopped:
            output.seek(0)
            said = "".join(line for line in output if not line.startswith("\tat "))
            raise SystemExit(f"{command} failed:\n{said[-4000:]}")
    return {"seconds": seconds, "peak_gb": peak} | ({"stopped": True} if stopped else {})


def _family(root: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.NoSuchProcess):
        return [root, *root.children(recursive=True)]
    return []


def _in_use(root: psutil.Process, with_pss: bool) -> dict[str, int]:
    """The bytes of all processes, and the RSS of those with each role."""
    sizes: dict[str, int] = {}
    for process in _family(root):
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            found = dict.fromkeys(("rss", _role(process)), process.memory_info().rss)
            if with_pss and psutil.LINUX:
                found["pss"] = process.memory_full_info().pss
            for name, size in found.items():
                sizes[name] = sizes.get(name, 0) + size
    return sizes


def _role(process: psutil.Process) -> str:
    line = " ".join(process.cmdline())
    if process.name() == "java":
        return "executor_jvms" if "ExecutorBackend" in line else "driver_jvm"
    return "python_workers" if "pyspark.worker" in line else "driver_python"
