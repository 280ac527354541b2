"""Over Spark Connect, every kind of saved model applies, and all training is refused at once."""

import json
import socket

import connect_client
import pandas as pd
import pytest
from planted_senses import SMALL, WORDS, documents

import sparktopic as st
from sparktopic.java import spark_version

TRAINING = [
    "mine input.csv --out sets.csv",
    "fit input.csv --out model",
    "sweep input.csv",
    "update TopicModel input.csv --out model",
    "embed input.csv --out model",
    "language fit input.csv --out model",
    "index input.csv --out model",
]


@pytest.fixture
def server(spark):
    """The URL of a Connect server in the JVM of the tests' session."""
    pytest.importorskip("grpc_status")
    if spark_version() < (4, 0):
        pytest.skip("pyspark has a Connect server from 4.0")
    context, jvm = spark.sparkContext._jsc.sc(), spark._jvm
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = context.conf()
    settings.set("spark.connect.grpc.binding.address", "127.0.0.1")
    settings.set("spark.connect.grpc.binding.port", str(port))
    service = jvm.org.apache.spark.sql.connect.service.SparkConnectService
    service.start(context)
    yield f"sc://127.0.0.1:{port}"
    service.stop(jvm.scala.Option.empty(), jvm.scala.Option.empty())


def fitted_stages(corpus):
    topics = st.HTM(k=3, maxIter=1).fit(corpus)
    spaces = st.TopicWord2Vec(topicModel=topics, **SMALL).fit(corpus)
    lexicon = dict.fromkeys(WORDS["music"], 0.9) | dict.fromkeys(WORDS["money"], -0.9)
    return [
        topics,
        spaces,
        st.WordSetMiner().fit(corpus),
        st.Valence(spaces, lexicon, explain=2),
        st.LanguageModel(k=3, maxIter=1).fit(corpus),
        st.SearchIndex(k=3, numModels=1).fit(corpus),
    ]


def test_saved_models_apply_and_training_is_refused(server, tmp_path, python):
    corpus = documents(120)
    stages = {type(stage).__name__: stage for stage in fitted_stages(corpus)}
    for kind, stage in stages.items():
        stage.save(tmp_path / kind)
    sample = corpus[:6].assign(id=range(6), word1="bank", word2=WORDS["money"][:6])
    sample.to_csv(tmp_path / "input.csv", index=False)
    transform = "transform TopicModel input.csv --out topics.csv"

    plan = json.dumps([list(stages), [*TRAINING, transform]])
    found = python(connect_client.__file__, plan, SPARK_REMOTE=server, JAVA_HOME="none", PATH="")

    for kind, stage in stages.items():
        assert found["applied"][kind] == connect_client.rows_of(stage.transform(sample)), kind
    for name, message in found["refused"].items():
        assert "needs classic Spark" in str(message), name
    for command in TRAINING:
        status, output = found["commands"][command]
        assert status == 2 and "needs classic Spark" in output, (command, output)
    assert found["commands"][transform][0] == 0, found["commands"][transform]
    written = pd.read_csv(tmp_path / "topics.csv").sort_values("id")
    assert written["topic"].tolist() == [row["topic"] for row in found["applied"]["TopicModel"]]
