"""Default HTM on enwiki as a user runs it: wall time, peak memory of all processes, and topics.

    python benchmarks/memory.py --data DIR      # DIR holds enwiki/

The sum of RSS counts a page that processes share once for each of them. The sum of PSS, which only
Linux reports, counts it once. Sizes are in GB of 10⁹ bytes.
"""

import json
import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from reports import Report, command_line

from sparktopic import java
from sparktopic.spark_defaults import LOOPBACK

_ROOT = Path(__file__).resolve().parent.parent
_SCRIPTS = Path(sysconfig.get_path("scripts"))
_SAMPLE_SECONDS = 0.25
COMMANDS = {
    "sparktopic": ["sparktopic", "fit"],
    "spark-submit": ["spark-submit", "--properties-file", "conf/spark-local.conf", "jobs/fit.py"],
}


def in_use(root: psutil.Process) -> dict[str, float]:
    """The memory of a process and all its descendants."""
    sizes = []
    with suppress(psutil.NoSuchProcess):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                sizes.append(process.memory_full_info() if psutil.LINUX else process.memory_info())
    kinds = ("rss", "pss") if psutil.LINUX else ("rss",)
    totals = {f"{kind}_gb": sum(getattr(size, kind) for size in sizes) / 1e9 for kind in kinds}
    return {key: round(total, 3) for key, total in totals.items()} | {"processes": len(sizes)}


def watch(command: list[Any]) -> dict[str, Any]:
    """Run `command` to its end, sampling its memory."""
    environment = os.environ | {
        "JAVA_HOME": str(java.require().home),
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_DRIVER_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": LOOPBACK,
    }
    samples = []
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        with subprocess.Popen(
            command, cwd=_ROOT, env=environment, stdout=output, stderr=output
        ) as process:
            root = psutil.Process(process.pid)
            while process.returncode is None:
                samples.append(in_use(root))
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SAMPLE_SECONDS)
        seconds = round(time.perf_counter() - start, 1)
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{command[0]} failed:\n{output.read()[-4000:]}")
    peak = {key: max(sample[key] for sample in samples) for key in samples[0]}
    return {"seconds": seconds, "peak": peak, "samples": len(samples)}


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--corpus", default="enwiki", help="a file or folder in the data folder")
    parser.add_argument("--only", choices=COMMANDS, help="run one command")
    arguments = parser.parse_args()
    report = Report(arguments.out, "memory")
    corpus = (arguments.data / arguments.corpus).resolve()
    for name, (program, *options) in COMMANDS.items():
        if arguments.only not in (None, name):
            continue
        print(f"{name}: fitting {corpus.name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            model = Path(scratch) / "model"
            results = watch([_SCRIPTS / program, *options, corpus, "--out", model, "--json"])
            print(name, results, flush=True)
            printed = subprocess.check_output([_SCRIPTS / "sparktopic", "topics", model, "--json"])
        report.save(name, results | {"corpus": corpus.name, "topics": json.loads(printed)})


if __name__ == "__main__":
    main()
