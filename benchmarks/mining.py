"""Frequent sets of up to four words in Reuters-21578: MLlib, pyfim and sparktopic, side by side.

    python benchmarks/mining.py --data DIR      # DIR holds reuters21578.parquet

Every tool starts from the same transactions, in memory in its own form, with Spark started and a
warm-up run behind it. The clock stops when the sets and their counts are on the driver. Ours also
scores and sorts them. MLlib has no cap on size, so it is filtered afterwards, runs only at the high
support, and gets the best of one run at each of three partition counts.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import corpora
import fim
import numpy as np
import pyarrow as pa
import sessions
from pyspark.ml.fpm import FPGrowth
from pyspark.sql import DataFrame
from reports import Report, command_line
from timing import timed

from sparktopic.mining.miner import MiningSettings, frequent_sets
from sparktopic.mining.sets import WordSets
from sparktopic.mining.transactions import plain_transactions
from sparktopic.partitions import LocalPartitions, Partitions, local_cores
from sparktopic.text.blocks import Block
from sparktopic.text.corpus import Corpus
from sparktopic.text.settings import TextSettings

MAX_SIZE = 4
HIGH_SUPPORT, LOW_SUPPORT, WARM_UP_SUPPORT = 300, 10, 2_000


def ours(blocks: Partitions[Block], n_words: int, support: int) -> WordSets:
    found = frequent_sets(blocks, n_words, MiningSettings(MAX_SIZE, support))
    return WordSets.concatenate(found.collect())


def mllib(frame: DataFrame, n_sentences: int, partitions: int, support: int) -> list[Any]:
    # MLlib rounds its share of the sentences up to a count.
    model = FPGrowth(minSupport=(support - 0.5) / n_sentences, numPartitions=partitions).fit(frame)
    return model.freqItemsets.where(f"size(items) between 2 and {MAX_SIZE}").collect()


def pyfim(baskets: list[list[int]], support: int) -> list[Any]:
    return fim.fpgrowth(baskets, target="s", supp=-support, zmin=2, zmax=MAX_SIZE)


def as_counts(found: WordSets | list[Any]) -> dict[frozenset[int], int]:
    if isinstance(found, WordSets):
        found = list(zip(found.words.tolist(), found.counts.tolist(), strict=True))
    return {frozenset(words) - {-1}: count for words, count in found}


def measure(
    name: str, tool: Callable[[int], Any], support: int, repeats: int, expected: dict[Any, int]
) -> dict[str, Any]:
    tool(WARM_UP_SUPPORT)
    found, times = timed(partial(tool, support), repeats)
    if as_counts(found) != expected:
        raise SystemExit(f"{name} and pyfim disagree at support {support}.")
    seconds = times["seconds"]
    print(f"{name:<22} support {support:>3} {len(expected):>9,} sets {seconds:7.2f} s", flush=True)
    return times | {"sets": len(expected)}


def compare(data: Path, documents: int | None, repeats: int) -> dict[str, Any]:
    cores = local_cores()
    texts = corpora.read(data / corpora.SOURCES["reuters"].path, documents)["text"]
    corpus = Corpus.from_texts(texts, TextSettings())
    n_words, blocks = len(corpus.vocabulary), plain_transactions(corpus.blocks).collect()
    baskets = [
        basket
        for block in blocks
        for basket in pa.LargeListArray.from_arrays(
            block.sentence_offsets, block.tokens
        ).to_pylist()
    ]
    expected = {
        support: as_counts(pyfim(baskets, support)) for support in (HIGH_SUPPORT, LOW_SUPPORT)
    }

    spark = sessions.start_for_mllib({"spark.driver.memory": "4g"})
    try:
        on_spark = sessions.cached(spark, blocks)
        frame = spark.createDataFrame([(basket,) for basket in baskets], "items array<int>")
        frame = frame.repartition(cores).cache()
        tools = {
            "pyfim": partial(pyfim, baskets),
            "sparktopic_driver": partial(ours, LocalPartitions(blocks), n_words),
            "sparktopic_spark": partial(ours, on_spark, n_words),
        }
        results = {
            name: {
                support: measure(name, tool, support, repeats, counts)
                for support, counts in expected.items()
            }
            for name, tool in tools.items()
        }
        for partitions in (cores, 2 * cores):
            name, tool = (
                f"mllib_{partitions}_partitions",
                partial(mllib, frame, len(baskets), partitions),
            )
            results[name] = {
                HIGH_SUPPORT: measure(name, tool, HIGH_SUPPORT, 1, expected[HIGH_SUPPORT])
            }
    finally:
        spark.stop()

    high = {name: result[HIGH_SUPPORT]["seconds"] for name, result in results.items()}
    best_mllib = min(seconds for name, seconds in high.items() if name.startswith("mllib"))
    return {
        "corpus": {
            "sentences": len(baskets),
            "items": int(np.sum([len(block.tokens) for block in blocks])),
            "vocabulary": n_words,
        },
        "by_tool_and_support": results,
        "ratios": {
            name: {
                "times_sooner_than_mllib": round(best_mllib / high[name], 1),
                "low_over_high_support": round(
                    results[name][LOW_SUPPORT]["seconds"] / high[name], 1
                ),
            }
            for name in ("sparktopic_spark", "sparktopic_driver")
        },
    }


def main() -> None:
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--repeats", type=int, default=3, help="timed runs; the median counts")
    arguments = parser.parse_args()
    results = compare(arguments.data, arguments.documents, arguments.repeats)
    Report(arguments.out, "mining", ["pyfim"]).save("reuters", results)
    print(results["ratios"])


if __name__ == "__main__":
    main()
