"""Run every job on a standalone cluster, kill executors and drivers, and compare with local mode.

    python scripts/check_cluster.py FOLDER [CHECK ...]

The package is installed from a wheel and shipped with --archives, as docs/clusters.md says. Data,
results and checkpoints go through a Hadoop URI. FOLDER keeps the logs, and the packed environment
and local results, which a second run reuses. A CHECK is a job's name or `executors`.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import standalone
import workload

from sparktopic.spark_defaults import JVM_OPTIONS, LOOPBACK

ROOT = Path(__file__).resolve().parents[1]
JOBS = [name for name in workload.COMMANDS if (ROOT / "jobs" / f"{name}.py").exists()]
URI = "viewfs://cluster/data"
_JOB_SECONDS = 1200


def install(venv: Path) -> None:
    """A new environment with a wheel of this checkout, and the locked dependencies."""
    uv, python = shutil.which("uv"), venv / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", *["--without-pip"] * bool(uv), venv], check=True)
    pip = [uv, "pip", "install", "--python", python] if uv else [python, "-m", "pip", "install"]
    # `driver.py` needs psutil.
    wanted = ROOT, "psutil", "-c", ROOT / "requirements/dev.txt"
    subprocess.run([*pip, "--quiet", *wanted], check=True)


def pack(venv: Path, archive: Path) -> None:
    """Spark gives its workers their pyspark, which is half of the environment."""
    partly = archive.with_suffix(".part")
    options = "--use-compress-program=gzip -1", "--exclude=pyspark", "--exclude=tests"
    subprocess.run(["tar", "-cf", partly, *options, "-C", venv, "."], check=True)
    partly.rename(archive)


def run_locally(folder: Path) -> dict[str, dict]:
    """Each command's output in local mode. This also compiles the kernels that are then packed."""
    results = folder / "local.json"
    if not (folder / "environment.tar.gz").exists():
        shutil.rmtree(folder / "data/local", ignore_errors=True)
        steps = {
            name: {"arguments": workload.arguments(name, folder / "data", "local")}
            for name in workload.COMMANDS
        }
        plan = _written(folder / "local-plan.json", {"master": "local[2]", "steps": steps})
        command = [folder / "venv/bin/python", ROOT / "scripts/driver.py", plan, results]
        subprocess.run(command, env=standalone.spark_variables(), cwd=folder, check=True)
    return {name: _data(each) for name, each in json.loads(results.read_text()).items()}


@dataclass(frozen=True)
class Checks:
    """Each check says what it has shown, or raises an `AssertionError`."""

    folder: Path
    cluster: standalone.Cluster
    expected: dict[str, dict]

    @property
    def disk(self) -> Path:
        return self.folder / "data"

    def job(self, name: str) -> Iterator[str]:
        """A file of jobs/. One with a checkpoint is killed first, and resumes."""
        _, *arguments = workload.arguments(name, self.disk, "cluster", URI)
        script, options, kept = ROOT / "jobs" / f"{name}.py", [], {}
        arguments += ["--overwrite"] * ("--out" in arguments)
        if name in ("fit", "embed"):
            arguments += ["--checkpoint", f"{URI}/checkpoints/{name}"]
            kept = self._kill_driver(name, script, arguments)
            yield f"{name}: killed the driver, which had kept {', '.join(sorted(kept))}"
        if name == "mine":
            # On another kind of processor, the packed kernels are of no use.
            variables = "NUMBA_CPU_NAME=generic", "NUMBA_DEBUG_CACHE=1"
            options = [f"--conf=spark.executorEnv.{each}" for each in variables]
        before = set(self._executor_logs())
        if name == "fit":
            # Its passes replace one another in the checkpoint, so only its progress can tell.
            output, data = self._finish(name, script, *arguments), None
            assert re.search(r"Resuming after [3-8] full passes", output), output[-3000:]
        else:
            lines = self._finish(name, *options, script, *arguments, "--json").splitlines()
            data = json.loads(next(line for line in reversed(lines) if line.startswith("{")))
        verdict = workload.compare(name, self.disk, "cluster", data, self.expected[name])
        yield f"{name}: {verdict}"
        now = self._steps_kept(name)
        again = [step for step in kept if step != "passes" and now[step] != kept[step]]
        assert not again, f"finished steps were done again: {again}"
        if options:
            yield _compiled_once(set(self._executor_logs()) - before)

    def executors(self) -> Iterator[str]:
        """All commands in one session. Mining, each kind of EM and word2vec lose an executor."""
        shutil.rmtree(self.disk / "faults", ignore_errors=True)
        steps = {
            name: {
                "arguments": workload.arguments(name, self.disk, "faults", URI),
                "kill": workload.KILLS.get(name),
            }
            for name in self.expected
        }
        plan = _written(
            self.folder / "plan.json", {"workers": self.cluster.workers, "steps": steps}
        )
        results = self.folder / "faults.json"
        self._finish("executors", ROOT / "scripts/driver.py", plan, results)
        found = json.loads(results.read_text())
        passed = [_passes(name, partial(self._step, name, found[name])) for name in steps]
        assert all(passed), "see above"
        yield f"executors: {len(steps)} commands in one session"

    def _step(self, name: str, result: dict) -> Iterator[str]:
        verdict = workload.compare(name, self.disk, "faults", _data(result), self.expected[name])
        assert len(result["killed"]) == (name in workload.KILLS), "no executor was killed"
        yield f"{name}{', with an executor killed' * len(result['killed'])}: {verdict}"

    def _kill_driver(self, name: str, script: Path, arguments: list[str]) -> dict[str, int]:
        """SIGKILL a job after its third pass or its first topic, and return `_steps_kept`."""
        checkpoint = self.disk / "checkpoints" / name
        for path in (checkpoint, self.disk / "cluster" / name):
            shutil.rmtree(path, ignore_errors=True)

        def is_far_enough() -> bool:
            with suppress(OSError, ValueError):  # a step is being replaced
                if name == "fit":
                    meta = json.loads((checkpoint / "passes/meta.json").read_text())
                    return len(meta["objectives"]) >= 3
                return any(step.startswith("topic") for step in self._steps_kept(name))
            return False

        deadline = time.monotonic() + _JOB_SECONDS
        with self._submitted(f"{name}-killed", script, *arguments) as process:
            while not is_far_enough():
                assert process.poll() is None, f"it ended too soon: see {name}-killed.log"
                assert time.monotonic() < deadline, f"it hangs: see {name}-killed.log"
                time.sleep(0.05)
            os.killpg(process.pid, signal.SIGKILL)
        assert not (self.disk / "cluster" / name).exists(), "it finished before the kill"
        return self._steps_kept(name)

    def _steps_kept(self, name: str) -> dict[str, int]:
        """When each step of a job's checkpoint was written."""
        manifests = self.disk.glob(f"checkpoints/{name}/[!.]*/manifest.json")
        return {each.parent.name: each.stat().st_mtime_ns for each in manifests}

    def _finish(self, name: str, *arguments: object) -> str:
        with self._submitted(name, *arguments) as process:
            status = process.wait(_JOB_SECONDS)
        # An unpacked environment takes most of a gigabyte.
        for pattern in ("worker?/app-*/*/environment", "driver-scratch/*"):
            for path in self.folder.glob(f"cluster/{pattern}"):
                shutil.rmtree(path, ignore_errors=True)
        output = (self.folder / f"{name}.log").read_text()
        assert status == 0, output[-3000:]
        return output

    def _submitted(self, name: str, *arguments: object) -> AbstractContextManager[subprocess.Popen]:
        settings = {
            "spark.pyspark.python": "./environment/bin/python",
            "spark.pyspark.driver.python": self.folder / "venv/bin/python",
            "spark.hadoop.fs.viewfs.mounttable.cluster.link./data": self.disk.as_uri(),
            # The rest fits the cluster to one small machine.
            "spark.cores.max": len(self.cluster.workers),
            "spark.executor.cores": 1,
            "spark.executor.memory": "1g",
            "spark.driver.memory": "1g",
            "spark.driver.host": LOOPBACK,
            "spark.local.dir": self.folder / "cluster/driver-scratch",
            "spark.ui.enabled": "false",
            "spark.driver.extraJavaOptions": JVM_OPTIONS,
            "spark.executor.extraJavaOptions": JVM_OPTIONS,
        }
        command = [standalone.SPARK_HOME / "bin/spark-submit", "--master", self.cluster.url]
        command += ["--properties-file", ROOT / "conf/spark-cluster.conf"]
        command += ["--archives", f"{self.folder}/environment.tar.gz#environment"]
        command += [f"--conf={key}={value}" for key, value in settings.items()]
        options = {"env": standalone.spark_variables(), "cwd": self.folder}
        return standalone.started([*command, *arguments], self.folder / f"{name}.log", **options)

    def _executor_logs(self) -> Iterator[Path]:
        return self.folder.glob("cluster/worker?/app-*/*/stderr")


def _compiled_once(logs: set[Path]) -> str:
    """From what numba says of its cache in each executor's log."""
    counts = []
    for log in logs:
        saved = Counter(re.findall(r"\[cache\] data saved to '(.+?)'", log.read_text()))
        assert saved and max(saved.values()) == 1, f"{log} shows {saved.most_common(3)}"
        archive = log.parent.resolve() / "environment"
        assert all(Path(log.parent, path).is_relative_to(archive) for path in saved), list(saved)
        counts.append(len(saved))
    return f"kernels: the executors compiled {counts}, each once, and cached them in the archive"


def _data(result: dict) -> dict:
    assert "data" in result, result["error"][-3000:]
    return result["data"]


def _written(path: Path, content: dict) -> Path:
    path.write_text(json.dumps(content))
    return path


def _passes(name: str, check: Callable[[], Iterator[str]]) -> bool:
    try:
        for line in check():
            print(f"ok      {line}", flush=True)
    except (AssertionError, subprocess.TimeoutExpired) as error:
        print(f"FAILED  {name}: {str(error)[:3000]}", flush=True)
        return False
    return True


def main() -> None:
    names = [*JOBS, "executors"]
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("checks", nargs="*", help=f"default: {' '.join(names)}")
    given = parser.parse_args()
    if unknown := set(given.checks) - set(names):
        parser.error(f"there is no check {min(unknown)}")
    if left_out := {path.stem for path in ROOT.glob("jobs/*.py")} - set(JOBS):
        parser.error(f"workload.py has no command for jobs/{min(left_out)}.py")
    standalone.exit_on_sigterm()
    folder = given.folder.resolve()
    workload.write_inputs(folder / "data")
    if not (folder / "venv/bin/sparktopic").exists():
        install(folder / "venv")
    expected = run_locally(folder)
    if not (folder / "environment.tar.gz").exists():
        pack(folder / "venv", folder / "environment.tar.gz")
    with standalone.running(folder / "cluster") as cluster:
        checks = Checks(folder, cluster, expected)
        passed = [
            _passes(name, partial(checks.job, name) if name in JOBS else checks.executors)
            for name in given.checks or names
        ]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
