"""Keeping Spark's chatter off the terminal, unless the user has asked for its logs."""

import logging
import os
import re
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

# These log a failed task's stack trace, which also reaches the caller as an exception.
_TASK_LOGGERS = (
    "org.apache.spark.TaskContextImpl",
    "org.apache.spark.api.python",
    "org.apache.spark.executor.Executor",
    "org.apache.spark.scheduler.TaskSetManager",
    "org.apache.spark.sql.execution",
    "org.apache.spark.util.Utils",
)
_CHATTER = re.compile(r"^(at |WARNING: |Using Spark's)| (INFO|WARN) ")
_PYTHON_LOGGERS = ("DataFrameQueryContextLogger", "SQLQueryContextLogger")


def wanted(jvm: Any, settings: dict[str, str]) -> bool:
    """Whether the user set `spark.log.level` or has a log4j configuration of their own."""
    # Under spark-submit, Spark has yet to load its profile, which would undo our levels.
    jvm.org.apache.spark.SparkConf().initializeLogIfNecessary(False, True)
    configuration = jvm.org.apache.logging.log4j.LogManager.getContext(False).getConfiguration()
    location = configuration.getConfigurationSource().getLocation()
    own = location is not None and not location.endswith("-defaults.properties")
    return own or "spark.log.level" in settings


def quieten(jvm: Any) -> None:
    """Log only the errors that no exception reports."""
    log4j = jvm.org.apache.logging.log4j
    log4j.core.config.Configurator.setRootLevel(log4j.Level.ERROR)
    for name in _TASK_LOGGERS:
        log4j.core.config.Configurator.setLevel(name, log4j.Level.OFF)
    for name in _PYTHON_LOGGERS:
        logging.getLogger(name).disabled = True


def ignore_pandas_warning() -> None:
    """Drop pyspark's doubt about pandas 3: our tasks exchange Arrow batches, not pandas."""
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas", FutureWarning)


class Relay:
    """A pipe from the JVM and its Python workers, which print much that no option silences.

    Output is held back while Spark starts, since only a failed start makes it worth reading.
    """

    def __init__(self) -> None:
        source, self.descriptor = os.pipe()
        self._held: list[bytes] = []
        self._handle: Callable[[bytes], None] = self._held.append
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._pump, args=(source,), daemon=True)
        self._thread.start()

    def last_words(self) -> str:
        """The end of what a JVM that has exited said, without stack frames and warnings."""
        self._thread.join(timeout=2)
        lines = (line.decode(errors="replace").strip() for line in self._held)
        said = [line for line in lines if line and not _CHATTER.search(line)]
        return " ".join(said[-5:])

    def release(self, verbose: bool) -> None:
        """Send everything to standard error if `verbose`, else only errors from now on."""
        with self._lock:
            self._handle = _print if verbose else _print_error
            if verbose:
                _print(b"".join(self._held))

    def _pump(self, source: int) -> None:
        with os.fdopen(source, "rb") as lines:
            for line in lines:
                with self._lock:
                    self._handle(line)


def _print_error(line: bytes) -> None:
    if b" ERROR " in line or b"OutOfMemoryError" in line:
        _print(line)


def _print(data: bytes) -> None:
    # Not sys.stderr: a daemon thread that holds its lock at exit aborts the interpreter.
    with suppress(OSError):
        os.write(2, data)
