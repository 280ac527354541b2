"""Starting Spark."""

import os
import sys
from collections.abc import Mapping

from pyspark.sql import SparkSession


def start(master: str | None = None, conf: Mapping[str, str] | None = None) -> SparkSession:
    """The active session, or a new one."""
    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master(master or "local[*]")
    for key, value in {"spark.ui.enabled": "false", **(conf or {})}.items():
        builder = builder.config(key, value)
    return builder.getOrCreate()
