"""How much memory there is, so that a job that cannot fit is refused before it starts."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from sparktopic.filesystems import classic_session


def total_memory(root: Path = Path("/")) -> int:
    """The bytes of this machine's memory, or its container's if that has less."""
    return min([psutil.virtual_memory().total, *_container_limits(root)])


def _container_limits(root: Path) -> Iterator[int]:
    """Linux's limits, in either version, on this process's group and on those that hold it."""
    try:
        lines = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, group in (line.split(":", 2) for line in lines):
        if controllers in ("", "memory"):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # no limit is written "max"
                    yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())


def is_one_machine() -> bool:
    """Whether Spark's tasks, if there are any, run in the driver's JVM and share its memory."""
    spark = classic_session()
    return spark is None or spark.sparkContext._jsc.sc().isLocal()


def task_heap() -> tuple[float, str]:
    """The bytes of the JVM heap that tasks run in, if known, and the setting that gives it."""
    if (spark := classic_session()) is None:
        return math.inf, "spark.executor.memory"
    if is_one_machine():
        return spark._jvm.java.lang.Runtime.getRuntime().maxMemory(), "spark.driver.memory"
    return spark.sparkContext._jsc.sc().executorMemory() << 20, "spark.executor.memory"
