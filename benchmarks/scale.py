"""Large corpora and models, on executors of one core and 4 GB that are processes of their own.

    python benchmarks/scale.py --data DIR --scratch FOLDER   # DIR holds enwiki/; FOLDER takes 5 GB

enwiki, tenfold: default HTM on enwiki and on ten times as much (generated.py), on two executors.
em-two, em-one: EM alone on tenfold's counts, on two executors and on one. Run tenfold first.
wide: LDA with 1,000 topics over 100,000 words, on enwiki, cut short at 3 passes.
short: default HTM on five million documents of 11 words.
"""

import json
import runpy
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import generated
import sizing
from processes import ROOT, watch
from reports import Report, command_line

_CORES = (10, 100, 1000)
_STANDALONE = str(ROOT / "scripts" / "standalone.py")


def run(scratch: Path, **plan: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        plan = {"executors": 2, "model": "HTM", "params": {}, "conf": {}, "scratch": folder} | plan
        (path := Path(folder, "plan.json")).write_text(json.dumps(plan, default=str))
        command = [sys.executable, Path(__file__).with_name("scale_job.py"), path]
        peak = watch(command, runpy.run_path(_STANDALONE)["spark_variables"]())["peak_gb"]
        results = json.loads(Path(folder, "results.json").read_text())
        stages = sizing.by_stage(results.pop("marks"), Path(results.pop("log")))
    return results | {
        "seconds": round(sum(stage["seconds"] for stage in stages.values()), 1),
        "peak_gb": peak,
        "stages": stages,
        "settings": {name: plan[name] for name in ("executors", "model", "params", "conf")},
    }


def main() -> None:
    names = ["enwiki", "tenfold", "em-two", "em-one", "wide", "short"]
    parser = command_line(__doc__)
    parser.add_argument("--scratch", type=Path, required=True, help="for the generated corpora")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="run these parts")
    arguments = parser.parse_args()
    enwiki, scratch = arguments.data.resolve() / "enwiki", arguments.scratch.resolve()
    counts = scratch / "counts"
    scratch.mkdir(parents=True, exist_ok=True)

    def tenfold() -> dict[str, Any]:
        shutil.rmtree(counts, ignore_errors=True)
        counts.mkdir()
        return {"corpus": generated.enlarged(enwiki, scratch / "tenfold"), "keep_counts": counts}

    plans = {
        "enwiki": lambda: {"corpus": enwiki},
        "tenfold": tenfold,
        "em-two": lambda: {"from_counts": counts},
        "em-one": lambda: {"from_counts": counts, "executors": 1},
        "wide": lambda: {
            "corpus": enwiki,
            "model": "LDA",
            "params": {"k": 1000, "vocabSize": 100_000, "minDF": 2, "maxIter": 3},
            "conf": {"spark.driver.memory": "4g"},
        },
        "short": lambda: {"corpus": generated.short_documents(enwiki, scratch / "short")},
    }
    report = Report(arguments.out, "scale")
    for name in arguments.only:
        results = run(scratch, **plans[name]())
        if name == "em-two" and (whole := report.load("tenfold")):
            results["projected"] = {n: sizing.projected(whole, results, n) for n in _CORES}
        report.save(name, results)
        print(name, json.dumps(results, indent=1), flush=True)


if __name__ == "__main__":
    main()
