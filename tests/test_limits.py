"""What does not fit is refused before the work starts, and what does fit is not."""

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sparktopic as st
from sparktopic import memory
from sparktopic.errors import InputError, input_errors_from_executors
from sparktopic.frames import map_column
from sparktopic.mining import miner
from sparktopic.partitions import LocalPartitions, Partitions
from sparktopic.readers import decoding, lengths
from sparktopic.readers.records import MalformedError
from sparktopic.topics import sizing
from sparktopic.topics.sizing import ModelSize

GB = 2**30


@pytest.fixture
def machine(monkeypatch):
    return lambda n_bytes: monkeypatch.setattr(sizing, "total_memory", lambda: n_bytes)


class OnSpark(Partitions):
    """Items that Spark holds, as far as `ModelSize` can tell."""

    cores, result_limit = 2, GB
    shuffle = sum = None

    def map_partitions(self, function):
        return self

    def collect(self):
        return ["a", "b", "c"]


@pytest.mark.parametrize(
    ("groups", "files", "limit"),
    [
        ("0::/", {"memory.max": "5000\n"}, 5000),
        ("0::/job/step", {"job/memory.max": "7000", "job/step/memory.max": "max"}, 7000),
        ("5:cpu:/a\n4:memory:/docker/1f", {"memory/memory.limit_in_bytes": "9000"}, 9000),
        ("0::/", {"memory.max": "max\n"}, psutil.virtual_memory().total),
    ],
)
def test_a_container_has_only_its_own_memory(tmp_path, groups, files, limit):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert memory.total_memory(tmp_path) == limit


def test_a_model_beyond_this_machines_memory_is_refused(machine):
    machine(2 * GB)
    words = [f"w{number}" for number in range(40_000)]
    with pytest.raises(InputError, match=r"3\.1 GB of memory.* has 2\.0 GB.*--topics"):
        st.LDA(k=4096).fit(pd.DataFrame({"text": [words]}))


@pytest.mark.parametrize("cores", [2, 64])
def test_a_thousand_topics_over_100000_words_and_sets_fit_in_24_gb(machine, cores):
    machine(24 * GB)
    placed = ModelSize(200_000, 1000).placed(LocalPartitions("abc", cores), GB, False, True)
    assert sorted(placed.collect()) == ["a", "b", "c"]
    assert placed.cores == min(cores, 12)


def test_the_result_limit_binds_only_where_spark_must_do_the_work(machine, monkeypatch):
    machine(24 * GB)
    data, large = OnSpark(), ModelSize(200_000, 1000)
    assert ModelSize(100_000, 1000).placed(data, GB, False, True) is data
    assert isinstance(large.placed(data, GB, False, True), LocalPartitions)
    with pytest.raises(InputError, match="maxResultSize"):
        large.placed(data, GB, False, may_move=False)
    monkeypatch.setattr(sizing, "is_one_machine", lambda: False)
    with pytest.raises(InputError, match="maxResultSize"):
        large.placed(data, GB, False, True)
    data.result_limit = 2 * GB
    assert large.placed(data, GB, False, True) is data
    machine(2 * GB)
    with pytest.raises(InputError, match="GB of memory"):
        large.placed(data, GB, False, True)


def test_local_spark_fits_a_model_beyond_its_result_limit(spark, small_results):
    texts = [[f"w{number}" for number in range(start, 128_000, 4)] for start in range(4)]
    lda = st.LDA(k=3, maxIter=1, vocabSize=128_000, localLimit=1)
    fitted = lda.fit(spark.createDataFrame([(text,) for text in texts], ["text"])).fitted
    assert 8 * fitted.n_words * 16 * 1.05 > 16 * 2**20
    np.testing.assert_array_equal(
        fitted.counts, lda.fit(pd.DataFrame({"text": texts})).fitted.counts
    )


def test_max_sets_does_not_lift_the_limit_beyond_memory(monkeypatch):
    monkeypatch.setattr(miner, "SET_LIMIT", 100)
    monkeypatch.setattr(miner, "total_memory", lambda: 200 * miner.BYTES_PER_SET)
    estimator = st.WordSetMiner(maxSets=10**9, minSupport=2)
    assert len(estimator.frequentSets(pd.DataFrame({"text": [list("abcdefgh")] * 2}))) == 154
    with pytest.raises(InputError, match=r"--max-sets.* memory holds 200 "):
        estimator.frequentSets(pd.DataFrame({"text": [list("abcdefghij")] * 2}))


def test_a_file_too_long_for_the_heap_is_refused_unread(spark, tmp_path):
    with (tmp_path / "book.txt").open("w") as file:
        file.write("words " * 20_000)
        file.truncate(int(memory.task_heap()[0] / 15))
    with pytest.raises(InputError, match=r"'book\.txt' has .*spark\.driver\.memory"):
        st.read_corpus(spark, tmp_path)


def test_a_record_too_long_for_the_heap_is_named(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(lengths, "task_heap", lambda: (16_000, "spark.executor.memory"))
    (tmp_path / "a.txt").write_text(f"{'a' * 1000}\n{'é' * 501}\nshort\n", "utf-8")
    refusal = pytest.raises(InputError, match=r"'a\.txt:2' has .*spark\.executor\.memory")
    with refusal, input_errors_from_executors():
        st.read_corpus(spark, tmp_path / "a.txt").collect()


def test_an_endless_line_is_not_read_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "LONGEST_LINE", 100)
    (tmp_path / "a.txt").write_text("short\n" + "word " * 100)
    with (
        (tmp_path / "a.txt").open("rb") as file,
        pytest.raises(MalformedError, match=r"2, .*longer"),
    ):
        list(decoding.decode_lines(file, "utf-8"))


def test_one_row_group_is_spread_over_the_cores(spark, tmp_path):
    path = tmp_path / "one [group].parquet"
    pq.write_table(pa.table({"text": [f"row {number}" for number in range(2000)]}), path)
    spark.conf.set("spark.sql.files.maxPartitionBytes", "4k")
    try:
        corpus = st.read_corpus(spark, path)
        rows = map_column(corpus, "text", len).map_partitions(lambda sizes: [sum(sizes)]).collect()
    finally:
        spark.conf.unset("spark.sql.files.maxPartitionBytes")
    assert rows == [1000, 1000]
