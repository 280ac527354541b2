"""Where a run's time went, from Spark's event log, and what that projects for more cores."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

# A machine of eight cores with a 10 Gbit/s link.
BYTES_PER_CORE_SECOND = 10e9 / 8 / 8
# For each result that it sends, a task also receives the model and its slice of the others' sums.
_TRANSFERS_PER_RESULT = 3
_SEARCH, _BESIDE_SEARCH = "Searching for topics", ("Mining word sets", "Counting")


def by_stage(marks: list[tuple[str, float]], log: Path) -> dict[str, dict[str, float]]:
    """For each of our stages: wall time, time with no Spark job, and what its tasks did."""
    jobs: dict[int, list[float]] = defaultdict(list)
    tasks: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] in ("SparkListenerJobStart", "SparkListenerJobEnd"):
            at = event.get("Submission Time") or event["Completion Time"]
            jobs[event["Job ID"]].append(at / 1e3)
        elif event["Event"] == "SparkListenerTaskEnd":
            tasks[event["Stage ID"]].append(event)

    stages: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, start), (_, end) in pairwise(marks):
        in_jobs, covered = 0.0, start
        for first, last in sorted(jobs.values()):
            in_jobs += max(0, min(end, last) - max(covered, first))
            covered = max(covered, last)
        stages[name].update(seconds=end - start, driver_seconds=end - start - in_jobs)
        for own in tasks.values():
            if start <= min(task["Task Info"]["Launch Time"] for task in own) / 1e3 < end:
                stages[name].update(_work(own))
    del stages["Off the clock"]
    return {name: {key: round(x, 2) for key, x in sums.items()} for name, sums in stages.items()}


def _work(tasks: list[dict[str, Any]]) -> dict[str, float]:
    times, metrics = ([task[name] for task in tasks] for name in ("Task Info", "Task Metrics"))
    return {
        "spark_stages": 1,
        "task_seconds": sum(each["Finish Time"] - each["Launch Time"] for each in times) / 1e3,
        "shuffled_bytes": sum(x["Shuffle Write Metrics"]["Shuffle Bytes Written"] for x in metrics),
        "result_bytes": max(each["Result Size"] for each in metrics),
    }


def projected(whole: dict[str, Any], em: dict[str, Any], cores: int) -> dict[str, float]:
    """Seconds for the `whole` run on `cores` like these, if every stage divides evenly.

    The driver stays as it is. Its search takes as long as in `em`, where it ran alone, and counts
    only as far as it outlasts the stages beside it. Spark's start is left out, since the cluster
    manager decides it.
    """

    def parts(names: Iterable[str]) -> dict[str, float]:
        total: Counter[str] = Counter()
        for name in names:
            total.update(whole["stages"][name])
        sent = total["shuffled_bytes"] / cores + _TRANSFERS_PER_RESULT * total["result_bytes"]
        return {
            "compute": total["task_seconds"] / cores,
            "network": sent / BYTES_PER_CORE_SECOND,
            "scheduling": total["spark_stages"] * whole["empty_job_seconds"],
            "driver": total["driver_seconds"],
        }

    search = em["stages"][_SEARCH]["seconds"]
    found = parts(whole["stages"].keys() - {"Starting Spark", _SEARCH})
    found["waiting_for_search"] = max(0, search - sum(parts(_BESIDE_SEARCH).values()))
    found |= {"total": sum(found.values()), "search_alone": search}
    return {name: round(seconds, 1) for name, seconds in found.items()}
