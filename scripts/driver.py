"""A Spark driver that runs several commands in one session, and kills executors under them.

    driver.py PLAN.json RESULTS.json

The plan has `steps`, and may have `master`, `conf` and `workers`. A step has `arguments`, and may
have `kill`: the arguments of `killing`. Only descendants of the process ids in `workers`, or else
of this process, are ever killed.
"""

import json
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import pairwise
from pathlib import Path
from unittest import mock

import psutil
from pyspark import SparkContext
from typer.testing import CliRunner

from sparktopic import progress, session
from sparktopic.cli import app


def executor(context: SparkContext, parents: list[int], name: str) -> psutil.Process | None:
    """The process of this application's executor `name`."""
    wanted = {("--executor-id", name), ("--app-id", context.applicationId)}
    for parent in parents:
        for process in psutil.Process(parent).children(recursive=True):
            with suppress(psutil.Error):
                words = process.cmdline()
                if wanted <= set(pairwise(words)):
                    return process
    return None


def busy_executors(context: SparkContext) -> list[str]:
    tasks = context._jsc.sc().taskScheduler().runningTasksByExecutors().toString()
    return re.findall(r"(\d+) -> [1-9]", tasks)


@contextmanager
def killing(
    context: SparkContext, parents: list[int], stage: str, done: int = 0, skip: int = 0
) -> Iterator[list[str]]:
    """SIGKILL one executor in the middle of a task, and give a list that then has its name.

    That is once progress reports `done` steps of `stage`, and `skip` Spark stages have gone by.
    """
    reached, ended, killed = threading.Event(), threading.Event(), []

    def report(name: str, steps: int = 0, total: int | None = None) -> None:
        if (name, steps) == (stage, done):
            reached.set()

    def watch() -> None:
        stages: set[int] = set()
        while not (killed or ended.wait(0.01)):
            if not reached.is_set():
                continue
            stages.update(context.statusTracker().getActiveStageIds())
            names = busy_executors(context) if len(stages) > skip else []
            if names and (process := executor(context, parents, names[0])):
                # A frozen executor cannot finish its task between our look and the kill.
                process.suspend()
                ended.wait(0.2)
                if names[0] in busy_executors(context):
                    process.kill()
                    killed.append(names[0])
                else:
                    process.resume()

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        with mock.patch.object(progress, "report", report):
            yield killed
    finally:
        ended.set()
        watcher.join()


def run(plan: dict) -> dict[str, dict]:
    """Each step's JSON output or error, and the executors killed under it."""
    spark = session.start(plan.get("master"), plan.get("conf"))
    parents, results = plan.get("workers", [psutil.Process().pid]), {}
    for name, step in plan["steps"].items():
        print(name, file=sys.stderr, flush=True)
        kill = step.get("kill")
        with killing(spark.sparkContext, parents, **kill) if kill else nullcontext([]) as killed:
            ran = CliRunner().invoke(app, [*step["arguments"], "--json"])
        if ran.exit_code:
            results[name] = {"error": f"{ran.output} {ran.exception}", "killed": killed}
        else:
            results[name] = {"data": json.loads(ran.stdout), "killed": killed}
    spark.stop()
    return results


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(run(json.loads(Path(sys.argv[1]).read_text()))))
