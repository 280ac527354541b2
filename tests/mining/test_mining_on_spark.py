import pytest
from mining_oracles import (
    N_WORDS,
    assert_same,
    blocks_of,
    counts_of,
    gathered,
    local,
    random_documents,
    sentences_of,
)
from pyspark.ml.fpm import FPGrowth

from sparktopic.cluster import SparkPartitions
from sparktopic.mining import miner
from sparktopic.mining.miner import MiningSettings, frequent_sets, mine

DOCUMENTS = random_documents(0)


@pytest.fixture
def blocks(spark):
    return SparkPartitions(spark.sparkContext.parallelize(blocks_of(DOCUMENTS[::-1], 5), 2))


def test_frequent_sets_equal_the_drivers_and_mllibs(spark, blocks):
    settings = MiningSettings(min_support=10)
    sets = gathered(frequent_sets(blocks, N_WORDS, settings))
    assert_same(sets, gathered(frequent_sets(local(DOCUMENTS, 1), N_WORDS, settings)))

    baskets = [(sorted(set(sentence)),) for sentence in sentences_of(DOCUMENTS)]
    frame = spark.createDataFrame(baskets, "items array<int>")
    rows = FPGrowth(minSupport=9.5 / len(baskets)).fit(frame).freqItemsets.collect()
    theirs = {tuple(sorted(items)): count for items, count in rows if 2 <= len(items) <= 4}
    assert counts_of(sets) == theirs
    assert set(sets.sizes) == {2, 3, 4}


def test_chosen_sets_equal_the_drivers(monkeypatch, blocks):
    monkeypatch.setattr(miner, "SAMPLE_TOKENS", 1_500)
    monkeypatch.setattr(miner, "_DIRECT_TASKS", 1)
    sets = mine(blocks, N_WORDS, MiningSettings())
    assert len(sets) > 50
    assert_same(sets, mine(local(DOCUMENTS, 1), N_WORDS, MiningSettings()))
