"""Spark's standalone master and two workers on loopback, from the pip installation.

    python scripts/standalone.py [--workers 2] [--cores 1] [--memory 2g] [--folder DIR]

prints the master's URL, and stops the cluster on Ctrl-C or SIGTERM. For Linux and macOS.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pyspark

from sparktopic import java
from sparktopic.spark_defaults import JVM_OPTIONS, LOOPBACK

SPARK_HOME = Path(pyspark.__file__).parent
_START_SECONDS = 180


@dataclass(frozen=True)
class Cluster:
    url: str
    # The workers' process ids. Executors are their children.
    workers: list[int]


def spark_variables() -> dict[str, str]:
    """All that a Spark process needs, and nothing that would lead it to this checkout."""
    return {
        "PATH": os.defpath,
        "JAVA_HOME": str(java.require().home),
        "SPARK_HOME": str(SPARK_HOME),
        "SPARK_SCALA_VERSION": next(SPARK_HOME.glob("jars/spark-core_*")).name[11:15],
        "SPARK_LOCAL_IP": LOOPBACK,
        "LANG": "C.UTF-8",
    }


@contextmanager
def started(command: list, log: Path, **options) -> Iterator[subprocess.Popen]:
    """A process that ends with the block, as does all that it has started."""
    with log.open("wb") as output:
        options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output} | options
        process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def running(
    folder: Path, workers: int = 2, cores: int = 1, memory: str = "2g"
) -> Iterator[Cluster]:
    """A cluster whose logs, and whose executors' folders, are in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    # Not even root can write inside a file, so this home is read-only for everyone.
    home = folder / "home"
    home.touch()
    variables = spark_variables() | {
        "HOME": str(home),
        "SPARK_DAEMON_MEMORY": "256m",
        "SPARK_DAEMON_JAVA_OPTS": f"{JVM_OPTIONS} -Dspark.master.rest.enabled=false",
    }
    with ExitStack() as stack:

        def daemon(name: str, kind: str, *arguments: object) -> tuple[subprocess.Popen, Path]:
            command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{kind}"]
            command += ["--host", LOOPBACK, "--port", 0, "--webui-port", 0, *arguments]
            log = folder / f"{name}.log"
            own = variables | {"SPARK_LOCAL_DIRS": str(folder / f"{name}-scratch")}
            return stack.enter_context(started(command, log, env=own, cwd=folder)), log

        url = _wait_for(r"Starting Spark master at (\S+)\s", *daemon("master", "master.Master"))[1]
        size = "--cores", cores, "--memory", memory
        daemons = [
            daemon(name, "worker.Worker", *size, "--work-dir", folder / name, url)
            for name in (f"worker{number}" for number in range(workers))
        ]
        for each in daemons:
            _wait_for("Successfully registered with master", *each)
        yield Cluster(url, [process.pid for process, _ in daemons])


def _wait_for(pattern: str, process: subprocess.Popen, log: Path) -> re.Match[str]:
    deadline = time.monotonic() + _START_SECONDS
    while not (found := re.search(pattern, log.read_text())):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"Spark's {log.stem} did not start:\n{log.read_text()[-2000:]}")
        time.sleep(0.2)
    return found


def exit_on_sigterm() -> None:
    """Let SIGTERM unwind the `with` blocks, as Ctrl-C does."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--cores", type=int, default=1, help="of each worker")
    parser.add_argument("--memory", default="2g", help="of each worker")
    parser.add_argument("--folder", type=Path, help="for logs; default: a temporary one")
    given = parser.parse_args()
    exit_on_sigterm()
    with tempfile.TemporaryDirectory() as scratch, suppress(KeyboardInterrupt):
        folder = Path(given.folder or scratch).resolve()
        with running(folder, given.workers, given.cores, given.memory) as cluster:
            print(cluster.url, flush=True)
            print(f"The logs are in {folder}. Ctrl-C stops the cluster.", file=sys.stderr)
            signal.pause()


if __name__ == "__main__":
    main()
