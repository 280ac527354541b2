"""The driver that scale.py runs: one fit on separate executors, with a record of where time went.

    python benchmarks/scale_job.py PLAN.json

The plan has `executors`, `model`, `params`, `conf`, a `scratch` folder, and a `corpus`. With
`keep_counts`, the counts that EM read are left in that folder, and `from_counts` trains on those.
"""

import json
import pickle
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import sparktopic as st
from sparktopic import progress, session
from sparktopic.cluster import SparkPartitions
from sparktopic.topics import statistics, training

_EMPTY_JOBS = 10


@contextmanager
def kernel_clock(add: Callable[[float], Any]) -> Iterator[None]:
    """Give `add` the seconds of each call of the E-step's kernel in this process."""
    kernel = statistics.expect

    def timed(*arguments: Any) -> Any:
        start = time.perf_counter()
        result = kernel(*arguments)
        add(time.perf_counter() - start)
        return result

    statistics.expect = timed
    try:
        yield
    finally:
        statistics.expect = kernel


def keep_counts(folder: Path) -> None:
    """Have `Features.fit` leave its input in `folder` when it is done."""
    fit = training.Features.fit

    def fit_and_keep(features: Any, settings: Any, local_limit: int, *more: Any) -> Any:
        fitted = fit(features, settings, local_limit, *more)
        progress.report("Off the clock")
        features.data.map(lambda block: _dump(block, folder / uuid.uuid4().hex)).collect()
        _dump((replace(features, data=None), settings, local_limit), folder / "features.pickle")
        return fitted

    training.Features.fit = fit_and_keep


def _dump(value: Any, path: Path) -> None:
    path.write_bytes(pickle.dumps(value))


def fit_from_counts(spark: Any, folder: Path, results: dict[str, Any]) -> Any:
    """EM alone, on cached counts, with the kernel's time on the driver and the executors."""
    progress.report("Off the clock")
    features, *settings = pickle.loads((folder / "features.pickle").read_bytes())
    paths = [path for path in folder.iterdir() if not path.suffix]
    blocks = spark.sparkContext.parallelize(paths, 8).map(lambda x: pickle.loads(x.read_bytes()))
    data, add_up = SparkPartitions(blocks).cache(), SparkPartitions.sum
    data.map(len).collect()
    on_executors, on_driver = spark.sparkContext.accumulator(0.0), []

    def timed_sum(data: Any, function: Any) -> Any:
        def timed(items: Any) -> Any:
            with kernel_clock(on_executors.add):
                return function(items)

        return add_up(data, timed)

    SparkPartitions.sum, start = timed_sum, time.time()
    with kernel_clock(on_driver.append):
        fitted = replace(features, data=data).fit(*settings)
    results["em"] = {
        "seconds": round(time.time() - start, 2),
        "kernel_core_seconds": round(on_executors.value + sum(on_driver), 2),
    }
    return fitted


def main() -> None:
    plan = json.loads(Path(sys.argv[1]).read_text())
    scratch, marks = Path(plan["scratch"]), [("Starting Spark", time.time())]
    conf = plan["conf"] | {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": scratch.as_uri(),
        "spark.eventLog.compress": "false",
        "spark.eventLog.rolling.enabled": "false",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.cores.max": str(plan["executors"]),
        "spark.executor.memory": "4g",
    }
    spark = session.start(f"local-cluster[{plan['executors']},1,4096]", conf)
    results: dict[str, Any] = {}
    if plan.get("keep_counts"):
        keep_counts(Path(plan["keep_counts"]))
    with progress.listening(lambda stage, *_: marks.append((stage, time.time()))):
        if plan.get("from_counts"):
            fitted = fit_from_counts(spark, Path(plan["from_counts"]), results)
        else:
            progress.report("Reading")
            estimator = getattr(st, plan["model"])(**plan["params"])
            model = estimator.fit(st.read_corpus(spark, plan["corpus"]))
            progress.report("Saving")
            model.save(scratch / "model")
            fitted = model.fitted
    marks.append(("Off the clock", time.time()))
    empty = SparkPartitions(spark.sparkContext.parallelize(range(2), 2))
    for _ in range(_EMPTY_JOBS):
        empty.map(abs).collect()
    results["empty_job_seconds"] = round((time.time() - marks[-1][1]) / _EMPTY_JOBS, 3)
    marks.append(("", time.time()))
    log = scratch / spark.sparkContext.applicationId
    spark.stop()
    results |= {
        "marks": marks,
        "log": str(log),
        "documents": fitted.summary.documents,
        "tokens": fitted.summary.tokens,
        "words": fitted.n_words,
        "sets": len(fitted.sets),
        "passes": len(fitted.summary.objectives),
        "fingerprint": fitted.fingerprint,
        "labels": fitted.labels[:32],
    }
    (scratch / "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    main()
