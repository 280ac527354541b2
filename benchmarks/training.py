"""LDA training: how many times longer each peer needs to reach the perplexity that we reach.

    python benchmarks/training.py --data DIR      # DIR holds 20newsgroups.parquet and enwiki/

Every tool gets the same token counts, in memory in its own form, with Spark started and warm.
Ours fits with default settings, from cached Spark partitions. A peer trains in its own process and
is scored off the clock, on held-out documents, until it arrives or has passed its target ratio.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import corpora
import numpy as np
import scores
import sessions
from race import race
from reports import Report, command_line
from timing import timed

from sparktopic.partitions import local_cores
from sparktopic.topics.counts import Counts
from sparktopic.topics.estimators import LDA
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.training import Features

TARGET_RATIOS = {
    "20newsgroups": {"mllib": 30, "gensim": 30, "tomotopy": 4, "bigartm": 4},
    "enwiki": {"mllib": 30, "gensim": 30, "tomotopy": 10, "bigartm": 10},
}
USUAL_PEERS = ["tomotopy", "bigartm_online", "gensim_multicore", "mllib_online", "mllib_em"]
OTHER_PEERS = ["bigartm_offline", "gensim_single"]


def fit_ours(split: corpora.Split, repeats: int) -> tuple[np.ndarray, dict[str, Any]]:
    cores, local_limit = local_cores(), LDA().getOrDefault("localLimit")
    blocks = list(split.task.counts.split(cores * -(-split.n_blocks // cores)))
    spark = sessions.start()
    try:
        fit = Features(sessions.cached(spark, blocks), split.encoder).fit
        fit(TopicSettings(k=split.task.k, max_iter=3), local_limit)
        fitted, times = timed(partial(fit, TopicSettings(k=split.task.k), local_limit), repeats)
    finally:
        spark.stop()
    return fitted.word_probabilities(), times | {"full_passes": len(fitted.summary.objectives)}


def measure_ours(split: corpora.Split, repeats: int) -> dict[str, Any]:
    """Fit in a process of its own, so that our JVM is gone before a peer starts."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        topic_words, times = pool.submit(fit_ours, split, repeats).result()
    return times | {"perplexity": scores.perplexity(topic_words, split.held_out)}


def _judge(settings: dict[str, Any], held_out: Counts, ours: float) -> tuple[Any, float]:
    return partial(scores.perplexity, held_out=held_out), ours


def main() -> None:
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--corpus", nargs="+", choices=TARGET_RATIOS, default=list(TARGET_RATIOS))
    parser.add_argument(
        "--peers", nargs="*", choices=USUAL_PEERS + OTHER_PEERS, default=USUAL_PEERS
    )
    parser.add_argument("--repeats", type=int, default=3, help="our timed runs; the median counts")
    parser.add_argument("--ratio", type=float, help="stop peers here, not at their target ratios")
    parser.add_argument("--resume", action="store_true", help="race against our saved result")
    arguments = parser.parse_args()
    report = Report(arguments.out, "training", ("gensim", "tomotopy", "bigartm10"))

    for name in arguments.corpus:
        split = corpora.split(arguments.data, name, arguments.documents)
        print(name, split.describe(), flush=True)
        section = f"{name}/sparktopic"
        result = report.load(section) if arguments.resume else None
        if not result or result["corpus"] != split.describe():
            result = measure_ours(split, arguments.repeats) | {"corpus": split.describe()}
            report.save(section, result)
        ours = {key: result[key] for key in ("seconds", "perplexity")}
        print(section, ours, flush=True)
        judge = partial(_judge, held_out=split.held_out, ours=ours["perplexity"])
        for peer in arguments.peers:
            ratio = arguments.ratio or TARGET_RATIOS[name][peer.partition("_")[0]]
            result = race(peer, split.task, judge, ours["seconds"], ratio)
            report.save(f"{name}/{peer}", result)
            verdict = {key: result[key] for key in ("more_than", "at_most", "best_perplexity")}
            print(f"{name}/{peer}", verdict, flush=True)


if __name__ == "__main__":
    main()
