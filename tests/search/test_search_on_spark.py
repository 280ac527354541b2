import pandas as pd
import pytest
from commands import data_of
from pyspark.ml import PipelineModel
from search_corpus import documents

import sparktopic as st
from sparktopic.search.index import RemoteShards

QUERIES = ["ship harbour storm", "qqq", "walrus", "the jury and the verdict"]


@pytest.fixture(scope="module")
def sharded(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sharded")
    documents().to_csv(folder / "corpus.csv", index=False)
    options = ("--topics", 6, "--models", 3, "--shard-size", 0.02, "--no-paper-rankers")
    data = data_of("index", folder / "corpus.csv", "--out", folder / "index", *options)
    assert data["documents"] == len(documents())
    return st.SearchIndexModel.load(folder / "index")


def test_executors_give_the_same_hits_with_feedback(spark, sharded, searcher):
    assert len(sharded.fitted.shards) > 2
    on_spark = st.Searcher(sharded.fitted, spark)
    hits = on_spark.run(QUERIES, top=30)
    on_spark.close()
    pd.testing.assert_frame_equal(hits, sharded.run(QUERIES, top=30), check_exact=True)
    pd.testing.assert_frame_equal(hits, searcher.run(QUERIES, top=30), atol=1e-5)


def test_executors_read_a_remote_index_themselves(sharded, mount):
    sharded.save(f"{mount}/index")
    remote = st.Searcher(f"{mount}/index")
    assert isinstance(remote.index.shards, RemoteShards)
    pd.testing.assert_frame_equal(remote.run(QUERIES, "bm25"), sharded.run(QUERIES, "bm25"))
    remote.close()


def test_a_saved_pipeline_adds_each_querys_hits(spark, sharded, tmp_path):
    PipelineModel([sharded]).save(str(tmp_path / "pipeline"))
    frame = spark.createDataFrame([(query,) for query in QUERIES], "text string")
    for row in PipelineModel.load(str(tmp_path / "pipeline")).transform(frame).collect():
        assert [hit.id for hit in row.hits] == list(sharded.search(row.text)["id"])
