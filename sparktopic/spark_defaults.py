"""The Spark settings that apply where the user gave none. The files in `conf/` mirror them."""

import atexit
import math
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from sparktopic.java import spark_version
from sparktopic.partitions import local_cores

LOOPBACK = "127.0.0.1"

# The JVM only moves bytes between files and Python, so its optimising compiler costs more time
# than it wins back. Without that compiler the code cache would shrink to 48 MB.
# Little stays in its heap, so the collector may run more often, and give memory back to Python.
JVM_OPTIONS = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m "
    "-XX:GCTimeRatio=4 -XX:MinHeapFreeRatio=10 -XX:MaxHeapFreeRatio=30"
)

EVERYWHERE = {
    "spark.app.name": "sparktopic",
    "spark.ui.showConsoleProgress": "false",
    "spark.broadcast.compress": "false",
    "spark.rdd.compress": "false",
    "spark.driver.maxResultSize": "1g",
    "spark.sql.execution.arrow.maxBytesPerBatch": "16m",
    "spark.sql.parquet.columnarReaderBatchSize": "512",
}

LOCAL = {
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "32",
}

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)

# macOS allows a socket's path 103 bytes. Our folder's name takes 20 of them and Spark's file 43.
_LONGEST_TEMP_PATH = 40


def is_local(master: str) -> bool:
    """Whether `master` runs its tasks on this machine."""
    return master.startswith("local")


def heap() -> str:
    """The driver's heap: 2 GB, and more where over eight tasks share it."""
    return f"{256 * max(8, local_cores())}m"


def for_session(given: Mapping[str, str]) -> dict[str, str]:
    """The defaults that suit the `given` settings, this Spark and this operating system."""
    threads = str(math.ceil(float(given.get("spark.task.cpus", "1"))))
    settings = EVERYWHERE | {f"spark.executorEnv.{name}": threads for name in THREAD_VARIABLES}
    if spark_version() < (4, 0):  # which bounds Arrow batches in rows only
        settings["spark.sql.execution.arrow.maxRecordsPerBatch"] = "1000"
    if is_local(given["spark.master"]):
        settings |= LOCAL
        # The daemon starts before files that are shipped with a job can be imported.
        if Path(__file__).is_file() and "spark.pyspark.python" not in given:
            settings["spark.python.daemon.module"] = "sparktopic.unzipped_spark"
        if spark_version() >= (4, 1) and os.name == "posix":
            settings |= _unix_sockets()
    return settings


def _unix_sockets() -> dict[str, str]:
    """Spark does not authenticate these sockets, so they go in a folder for this user alone."""
    for parent in (tempfile.gettempdir(), "/tmp"):
        if len(os.fsencode(parent)) <= _LONGEST_TEMP_PATH and os.access(parent, os.W_OK):
            folder = tempfile.mkdtemp(prefix="sparktopic-", dir=parent)
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            return {
                "spark.python.unix.domain.socket.enabled": "true",
                "spark.python.unix.domain.socket.dir": folder,
            }
    return {}
