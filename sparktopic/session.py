"""Starting Spark quietly, with settings that suit long documents and large arrays."""

import os
import re
import sys
from collections.abc import Mapping
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkException
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sparktopic import class_archive, java, spark_defaults, spark_logs
from sparktopic.errors import InputError

_ALL_CORES = "local[*]"
# With none of these set, nothing but MASTER can name a master.
_CONFIGURED_BY = ("SPARK_HOME", "SPARK_CONF_DIR", "PYSPARK_SUBMIT_ARGS")


def start(master: str | None = None, conf: Mapping[str, str] | None = None) -> SparkSession:
    """The active session as it is, or a new one.

    `master` and `conf` win over the environment (spark-defaults.conf, MASTER), and that over our
    defaults. Under spark-submit, what the submitter set wins over all of them.
    """
    spark_logs.ignore_pandas_warning()
    active = SparkSession.getActiveSession()
    if active is not None or SparkContext._active_spark_context is not None:
        return active or SparkSession.builder.getOrCreate()
    asked = {key: str(value) for key, value in (conf or {}).items()}
    if master:
        asked["spark.master"] = master
    if "SPARK_REMOTE" in os.environ and "spark.master" not in asked:
        return SparkSession.builder.config(map=dict(asked)).getOrCreate()

    submitted = "PYSPARK_GATEWAY_PORT" in os.environ
    relay = None if submitted or SparkContext._gateway else _launch(asked)
    SparkContext._ensure_initialized()
    given = _given_settings(asked, submitted)
    verbose = spark_logs.wanted(SparkContext._jvm, given)
    if not verbose:
        spark_logs.quieten(SparkContext._jvm)
    spark = _create(spark_defaults.for_session(given) | given)
    folder = given.get("spark.checkpoint.dir")
    if folder and not spark.sparkContext.getCheckpointDir():  # Spark 3.5 lacks this setting
        spark.sparkContext.setCheckpointDir(folder)
    if relay:
        relay.release(verbose)
    if spark_defaults.is_local(given["spark.master"]):
        spark.sparkContext.pythonExec = given.get("spark.pyspark.python", sys.executable)
    else:
        check_workers(spark)
    return spark


def _launch(asked: dict[str, str]) -> spark_logs.Relay:
    """Start the JVM. Our defaults go in variables, which rank below every Spark setting."""
    found = java.require()
    os.environ["JAVA_HOME"] = str(found.home)
    os.environ.setdefault("SPARK_DRIVER_MEMORY", spark_defaults.heap())
    os.environ.setdefault("SPARK_SUBMIT_OPTS", class_archive.jvm_options(found))
    configured = any(name in os.environ for name in _CONFIGURED_BY)
    master = asked.get("spark.master", "" if configured else os.environ.get("MASTER", _ALL_CORES))
    if spark_defaults.is_local(master):  # spares a look-up of the host's name, which can fail
        os.environ.setdefault("SPARK_LOCAL_IP", spark_defaults.LOOPBACK)
    relay = spark_logs.Relay()
    try:
        try:
            gateway = launch_gateway(
                SparkConf().setAll(list(asked.items())),
                {"stdout": relay.descriptor, "stderr": relay.descriptor},
            )
        finally:
            os.close(relay.descriptor)
    except PySparkException:
        raise _not_started(relay.last_words()) from None
    except OSError as error:
        raise _not_started(str(error)) from None
    SparkContext._ensure_initialized(gateway=gateway)
    return relay


def _given_settings(asked: dict[str, str], submitted: bool) -> dict[str, str]:
    """What the caller asked for and what the JVM was launched with, in their order of rank."""
    launched = dict(SparkConf().getAll())
    # The launcher fills these in when the user has not.
    for key, filler in (("spark.master", _ALL_CORES), ("spark.app.name", "pyspark-shell")):
        if launched.get(key) == filler:
            del launched[key]
    if not submitted:
        launched.pop("spark.ui.showConsoleProgress", None)
    return {"spark.master": _ALL_CORES} | (asked | launched if submitted else launched | asked)


def _create(settings: dict[str, Any]) -> SparkSession:
    try:
        return SparkSession.builder.config(map=settings).getOrCreate()
    except Py4JJavaError as error:
        raise _not_started(error.java_exception.getMessage()) from error
    except PySparkException as error:
        raise _not_started(str(error)) from error


def _not_started(reason: str) -> InputError:
    return InputError(
        f"Spark did not start: {reason.rstrip('.')}. Check --master, --conf and SPARK_HOME."
    )


def check_workers(spark: SparkSession) -> None:
    """Run one small task, so that a wrong Python on the executors fails before the real job."""

    def load_package() -> str:
        import sparktopic.jit

        return sparktopic.__name__

    try:
        spark.range(1, numPartitions=1).select(F.udf(load_package, useArrow=False)()).collect()
    except (Py4JJavaError, PySparkException) as error:
        said = str(error)
        driver = f"Python {spark.sparkContext.pythonVer}"
        if found := re.search(r"worker has different version\D*(\d+)\D+(\d+)", said):
            fault = f"run Python {found[1]}.{found[2]}, and the driver runs {driver}"
        elif found := re.search(r"No module named \S+|Cannot run program \S+\"", said):
            fault = f"cannot run sparktopic ({found[0]})"
        else:
            raise
        raise InputError(
            f"The executors {fault}. Set PYSPARK_PYTHON to a {driver} that every executor has, "
            "with sparktopic and its dependencies installed, or ship one with --archives (see "
            "docs/clusters.md)."
        ) from None
