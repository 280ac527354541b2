"""Separate executors, a zipped package and Spark Connect, each in a process of its own."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyspark
import pytest
from topic_oracles import assert_same_model, plant

import sparktopic as st

PLANTED = plant()
PRELUDE = """
import json, sys
import sparktopic as st
from sparktopic import session
rows = list(enumerate(json.load(sys.stdin)))
def mixtures(model, frame):
    return [row.topicDistribution.tolist() for row in sorted(model.transform(frame).collect())]
"""


def run(script, folder, **variables):
    """The JSON that `script` prints last, given the planted texts as `rows`."""
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + script],
        input=json.dumps(PLANTED.texts),
        env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"} | variables,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_separate_executors_fit_what_the_driver_fits(tmp_path):
    script = """
spark = session.start("local-cluster[2,1,1024]", {"spark.executor.memory": "512m"})
frame = spark.createDataFrame(rows, "id int, text string")
model = st.HTM(k=3, maxIter=1, localLimit=0).fit(frame)
model.save("model")
print(mixtures(model, frame))
spark.stop()
"""
    home = str(Path(pyspark.__file__).parent)
    theta = run(script, tmp_path, PYSPARK_PYTHON=sys.executable, SPARK_HOME=home)
    model = st.HTM(k=3, maxIter=1).fit(PLANTED.frame())
    assert_same_model(st.TopicModel.load(tmp_path / "model"), model)
    np.testing.assert_array_equal(theta, model.infer(PLANTED.texts))


def test_a_zipped_package_works_with_nowhere_to_cache_kernels(tmp_path):
    model = st.LDA(k=3).fit(PLANTED.frame())
    model.save(tmp_path / "model")
    root = Path(st.__file__).parents[1]
    archive = shutil.make_archive(str(tmp_path / "package"), "zip", root, "sparktopic")
    script = """
theta = st.FittedTopics.load("model").infer([text for _, text in rows])
print(json.dumps([st.__file__, theta.tolist()]))
"""
    # Nobody can make a folder inside a file, not even root.
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{archive}/home")
    source, theta = run(script, tmp_path, PYTHONPATH=archive, **nowhere)
    assert source.startswith(archive)
    np.testing.assert_allclose(theta, model.infer(PLANTED.texts), atol=1e-6)


def test_spark_connect_transforms_and_refuses_to_fit(tmp_path):
    pytest.importorskip("grpc_status")
    model = st.HTM(k=3).fit(PLANTED.frame())
    model.save(tmp_path / "model")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    script = f"""
from pyspark.sql.connect.session import SparkSession
server = session.start("local[1]", {{
    "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.connect.grpc.binding.port": "{port}",
}})
import os
os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
spark = SparkSession.builder.remote("sc://127.0.0.1:{port}").create()
frame = spark.createDataFrame(rows, "id int, text string")
refusals = []
for stage in (st.HTM(), st.WordSetMiner()):
    try:
        stage.fit(frame)
    except st.InputError as error:
        refusals.append(str(error))
print(json.dumps([refusals, mixtures(st.TopicModel.load("model"), frame)]))
"""
    refusals, theta = run(script, tmp_path, PYSPARK_PYTHON=sys.executable)
    assert ["needs classic Spark" in refusal for refusal in refusals] == [True, True]
    np.testing.assert_array_equal(theta, model.infer(PLANTED.texts))
