"""Default HTM on enwiki as a user runs it: wall time, peak memory of all processes, and topics.

python benchmarks/memory.py --data DIR      # DIR holds enwiki/
"""

import json
import subprocess
import tempfile
from pathlib import Path

from processes import SPARK_SUBMIT, SPARKTOPIC, watch
from reports import Report, command_line

COMMANDS = {
    "sparktopic": [*SPARKTOPIC, "fit", "--master", "local[*]"],
    "spark-submit": [*SPARK_SUBMIT, "jobs/fit.py"],
}


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--corpus", default="enwiki", help="a file or folder in the data folder")
    parser.add_argument("--only", choices=COMMANDS, help="run one command")
    arguments = parser.parse_args()
    report = Report(arguments.out, "memory")
    corpus = (arguments.data / arguments.corpus).resolve()
    for name, command in COMMANDS.items():
        if arguments.only not in (None, name):
            continue
        print(f"{name}: fitting {corpus.name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            model = Path(scratch) / "model"
            results = watch([*command, corpus, "--out", model, "--json"])
            print(name, results, flush=True)
            printed = subprocess.check_output([*SPARKTOPIC, "topics", model, "--json"])
        topics = [" ".join(topic["words"]) for topic in json.loads(printed)["topics"]]
        report.save(name, results | {"corpus": corpus.name, "topics": topics})


if __name__ == "__main__":
    main()
