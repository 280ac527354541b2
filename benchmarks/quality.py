"""Topic quality with default settings: our LDA against tomotopy, and HTM against our LDA.

    python benchmarks/quality.py --data DIR   # DIR holds 20newsgroups.parquet, reuters21578.parquet

tomotopy: both train on the same counts of 90% of 20 Newsgroups. Perplexity is on the other 10%;
NPMI, and NMI with the labels, are on the training documents.

htm: both fit all of a corpus from its text, in a cached Spark DataFrame and in pandas. The time is
that of the whole `fit`, with tokenising and mining. The scorer sees only the word matrix.
"""

import argparse
import statistics
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import corpora
import numpy as np
import scores
import sessions
from reports import Report, command_line
from timing import timed

from sparktopic.partitions import LocalPartitions, local_cores
from sparktopic.text.encoder import as_column
from sparktopic.topics.estimators import HTM, LDA
from sparktopic.topics.settings import TopicSettings
from sparktopic.topics.training import Features

_WARM_UP_DOCUMENTS = 1_000


def over_seeds(name: str, run: Callable[[int], dict[str, float]], seeds: int) -> dict[str, Any]:
    runs = []
    for seed in range(seeds):
        runs.append(run(seed))
        print(name, f"seed {seed}", runs[-1], flush=True)
    mean = {key: round(statistics.fmean(each[key] for each in runs), 4) for key in runs[0]}
    print(name, "mean", mean, flush=True)
    return {"mean": mean, "by_seed": runs}


def against_tomotopy(arguments: argparse.Namespace, report: Report) -> None:
    from peers import tomotopy

    split = corpora.split(arguments.data, "20newsgroups", arguments.documents)
    task, cores = split.task, local_cores()

    def judged(topic_words: np.ndarray) -> dict[str, float]:
        return {
            "perplexity": scores.perplexity(topic_words, split.held_out),
            "npmi": scores.npmi(topic_words, task.counts),
            "nmi": scores.nmi(topic_words, task.counts, split.labels),
        }

    def ours(seed: int) -> dict[str, float]:
        data, settings = LocalPartitions(task.counts.split(cores)), TopicSettings(task.k, seed=seed)
        fitted = Features(data, split.encoder).fit(settings, LDA().getOrDefault("localLimit"))
        return judged(fitted.word_probabilities())

    def theirs(seed: int) -> dict[str, float]:
        model = tomotopy.load(replace(task, seed=seed))
        _, times = timed(partial(model.train, arguments.sweeps, workers=cores))
        return judged(tomotopy.topic_words(model, task.n_words)) | {"seconds": times["seconds"]}

    for tool, run, settings in (
        ("sparktopic", ours, {}),
        ("tomotopy", theirs, tomotopy.PRIORS | {"sweeps": arguments.sweeps}),
    ):
        section = f"against_tomotopy/{tool}"
        results = over_seeds(section, run, arguments.seeds)
        report.save(section, results | {"settings": settings, "corpus": split.describe()})


def htm_against_lda(arguments: argparse.Namespace, report: Report) -> None:
    spark = sessions.start()
    try:
        for name in ("20newsgroups", "reuters"):
            source = corpora.SOURCES[name]
            frame = corpora.read(arguments.data / source.path, arguments.documents)
            on_spark = spark.createDataFrame(frame[["text"]]).repartition(local_cores()).cache()
            on_spark.count()
            for kind in (LDA, HTM):
                settings = {"k": source.k, "vocabSize": source.max_vocab}
                estimator = partial(kind, **settings)
                estimator().fit(on_spark.limit(_WARM_UP_DOCUMENTS))
                section = f"htm_against_lda/{name}/{kind.__name__}"
                run = partial(fit_text, estimator, frame, on_spark)
                results = over_seeds(section, run, arguments.seeds)
                report.save(section, results | {"settings": settings, "documents": len(frame)})
            on_spark.unpersist()
    finally:
        spark.stop()


def fit_text(estimator: Callable[..., Any], frame: Any, on_spark: Any, seed: int) -> dict[str, Any]:
    model, spark_times = timed(partial(estimator(seed=seed).fit, on_spark))
    _, pandas_times = timed(partial(estimator(seed=seed).fit, frame))
    topic_words = model.fitted.word_probabilities()
    counts = model.fitted.without_sets().count(as_column(frame["text"]))
    return {
        "nmi": scores.nmi(topic_words, counts, frame["label"]),
        "npmi": scores.npmi(topic_words, counts),
        "spark_seconds": spark_times["seconds"],
        "pandas_seconds": pandas_times["seconds"],
        "word_sets": len(model.fitted.sets),
    }


def main() -> None:
    parts = {"tomotopy": against_tomotopy, "htm": htm_against_lda}
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--only", choices=parts, help="run one part")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds to average")
    parser.add_argument("--sweeps", type=int, default=1_000, help="tomotopy's sweeps")
    arguments = parser.parse_args()
    report = Report(arguments.out, "quality", ("tomotopy", "scikit-learn"))
    for name, part in parts.items():
        if arguments.only in (None, name):
            part(arguments, report)


if __name__ == "__main__":
    main()
