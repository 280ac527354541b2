import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from pyspark.find_spark_home import _find_spark_home

from sparktopic import session, spark_defaults, unzipped_spark
from sparktopic.errors import InputError

CONF = Path(__file__).parents[1] / "conf"

# Starts a session with the arguments in JSON, fails one task, and prints what it sees.
JOB = """
import json, sys
from sparktopic import session
from sparktopic.errors import InputError, input_errors_from_executors

def look(_):
    import numba, numpy, threadpoolctl
    pools = [pool["num_threads"] for pool in threadpoolctl.threadpool_info()]
    raise InputError(json.dumps([sys.executable, max(numba.config.NUMBA_NUM_THREADS, *pools, 0)]))

try:
    spark = session.start(*json.loads(sys.argv[1]))
except InputError as error:
    sys.exit(str(error))
try:
    with input_errors_from_executors():
        spark.sparkContext.parallelize([0], 1).map(look).collect()
except InputError as error:
    python, threads = json.loads(str(error))
heap = spark._jvm.Runtime.getRuntime().maxMemory() >> 20
settings = spark.sparkContext.getConf().getAll()
print(json.dumps(dict(settings, python=python, threads=threads, heap=heap)))
"""


def run_job(folder, arguments, launcher=(sys.executable,), **variables):
    (folder / "job.py").write_text(JOB)
    (folder / "cwd").mkdir()
    inherited = {k: v for k, v in os.environ.items() if "SPARK" not in k and "THREADS" not in k}
    return subprocess.run(
        [*launcher, folder / "job.py", json.dumps(arguments)],
        cwd=folder / "cwd",
        env=inherited | {"SPARK_LOCAL_IP": "127.0.0.1"} | variables,
        capture_output=True,
        text=True,
    )


def read_conf(name):
    lines = (CONF / name).read_text().splitlines()
    return dict(line.split(None, 1) for line in lines if line and not line.startswith("#"))


def test_a_new_session_is_quiet_and_ranks_its_settings(tmp_path):
    (tmp_path / "spark-defaults.conf").write_text(
        "spark.master local[3]\nspark.driver.memory 600m\n"
        "spark.rdd.compress true\nspark.driver.maxResultSize 5m\n"
    )
    (tmp_path / "python3").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "python3").chmod(0o755)
    done = run_job(
        tmp_path,
        [None, {"spark.driver.maxResultSize": "7m"}],
        PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        SPARK_CONF_DIR=str(tmp_path),
        PYSPARK_PYTHON="another-python",
    )
    assert done.stderr == ""
    seen = json.loads(done.stdout)
    assert seen["spark.master"] == "local[3]"
    assert seen["spark.driver.maxResultSize"] == "7m"
    assert seen["spark.rdd.compress"] == "true"
    assert seen["spark.broadcast.compress"] == "false"
    assert seen["spark.driver.bindAddress"] == "127.0.0.1"
    assert 500 < seen["heap"] <= 600
    assert (seen["python"], seen["threads"]) == (sys.executable, 1)
    assert list((tmp_path / "cwd").iterdir()) == []


def test_the_submitter_wins_and_we_fill_the_gaps(tmp_path):
    script = "spark-submit.cmd" if os.name == "nt" else "spark-submit"
    submit = [Path(_find_spark_home(), "bin", script), "--master", "local[2]"]
    submit += ["--properties-file", CONF / "spark-local.conf", "--conf", "spark.task.cpus=2"]
    done = run_job(
        tmp_path,
        ["local[5]", {"spark.task.cpus": "1", "spark.locality.wait": "1s"}],
        submit,
        PYSPARK_DRIVER_PYTHON=sys.executable,
    )
    seen = json.loads(done.stdout)
    assert (seen["spark.master"], seen["spark.locality.wait"]) == ("local[2]", "1s")
    assert (seen["python"], seen["threads"]) == (sys.executable, 2)
    assert not any(noise in done.stderr for noise in (" INFO ", " ERROR ", "InputError"))


def test_a_jvm_that_cannot_start_says_why(tmp_path):
    done = run_job(tmp_path, ["local[1]", {"spark.driver.memory": "lots"}])
    assert done.stderr.startswith("Spark did not start")
    assert "lots" in done.stderr


def test_missing_java_names_the_setup_command(monkeypatch):
    monkeypatch.setattr("sparktopic.java._installed", lambda: iter(()))
    with pytest.raises(InputError, match="sparktopic setup"):
        session._launch({})


def test_an_active_session_is_reused_as_it_is(spark):
    assert session.start("local[7]", {"spark.sql.shuffle.partitions": "99"}) is spark
    assert spark.conf.get("spark.sql.shuffle.partitions") == "2"


def test_executors_with_the_wrong_python_are_named(spark, monkeypatch):
    session.check_workers(spark)
    monkeypatch.setattr(spark.sparkContext, "pythonVer", "3.2")
    with pytest.raises(InputError, match=r"run Python 3\.\d+, .* runs Python 3\.2.*PYSPARK_PYTHON"):
        session.check_workers(spark)
    monkeypatch.setattr(spark.sparkContext, "pythonExec", "no-such-python")
    with pytest.raises(InputError, match=r"no-such-python.*PYSPARK_PYTHON"):
        session.check_workers(spark)


def test_a_cluster_is_not_bound_to_loopback():
    assert (
        spark_defaults.for_session({"spark.master": "yarn"}).keys().isdisjoint(spark_defaults.LOCAL)
    )


def test_sockets_avoid_a_long_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / ("long" * 20)))
    settings = spark_defaults.for_session({"spark.master": "local"})
    assert len(settings.get("spark.python.unix.domain.socket.dir", "")) <= 60


def test_the_conf_files_agree_with_the_defaults(monkeypatch):
    monkeypatch.setattr(spark_defaults, "local_cores", lambda: 2)
    shared = {k: v for k, v in spark_defaults.EVERYWHERE.items() if k != "spark.app.name"}
    assert shared.items() <= read_conf("spark-cluster.conf").items()
    assert read_conf("spark-local.conf") == shared | spark_defaults.LOCAL | {
        "spark.master": "local[*]",
        "spark.driver.memory": spark_defaults.heap(),
        "spark.driver.defaultJavaOptions": spark_defaults.JVM_OPTIONS,
    }


def test_sparks_zip_is_skipped_only_for_the_installed_folder_that_holds_it(monkeypatch, tmp_path):
    own, other = (str(tmp_path / x / "pyspark/python/lib/pyspark.zip") for x in ("site", "other"))
    monkeypatch.setattr(sys, "path", [own, other, "", str(tmp_path / "site")])
    unzipped_spark.skip_zip()
    assert sys.path == [other, "", str(tmp_path / "site")]
