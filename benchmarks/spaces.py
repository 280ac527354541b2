"""Topic spaces on enwiki: similarity scores, and the time of `embed` against plain gensim.

    python benchmarks/spaces.py --data DIR --gold DIR --spaces DIR

`--data` holds the corpora, and `--gold` the folders men, wordsim353, scws and simlex. The parts:

embed    the whole command with K = 20 and defaults, from the start of its process; its scores
recipe   the paper's recipe in plain gensim on the same cores, stopped once it has taken
         `--stop-at` times as long. Its scores are measured only if it finishes
counts   one run with several numbers of topics, and SCWS for each and for Fuse

The spaces stay in `--spaces`, as k20 and counts. Defaults were chosen on MEN dev, SimLex and WiC.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import corpora
import numpy as np
from peers import gensim_spaces
from reports import Report, command_line
from timing import timed

import sparktopic as st
from sparktopic.embeddings.evaluation import correlation

K = 20
PARTS = ("embed", "recipe", "counts")
GOLD = {
    "men": "men/MEN_dataset_natural_form_full",
    "men_test": "men/MEN_dataset_lemma_form.test",
    "men_dev": "men/MEN_dataset_lemma_form.dev",
    "ws353": "wordsim353/combined.csv",
    "scws": "scws/ratings.txt",
    "simlex": "simlex/SimLex-999.txt",
}


def embed(corpus: Path, out: Path, topics: str) -> dict[str, Any]:
    """Run the command, noting when each stage starts."""
    arguments = ["embed", corpus, "--out", out, "--topics", topics, "--overwrite"]
    command = [sys.executable, "-m", "sparktopic", *arguments]
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        stages = [
            [line.strip(), round(time.perf_counter() - started, 1)] for line in process.stderr
        ]
    if process.returncode:
        sys.exit("\n".join(line for line, _ in stages))
    return {
        "seconds": round(time.perf_counter() - started, 1),
        "stage_starts": stages,
        "megabytes": round(sum(path.stat().st_size for path in out.rglob("*")) / 1e6),
    }


def scores(spaces: st.FittedSpaces, gold: Path, k: int | None = None) -> dict[str, Any]:
    found = spaces.evaluate(st.read_pairs(gold), k)
    by_metric = {name: round(each["spearman"], 4) for name, each in found["metrics"].items()}
    return {"pairs": found["pairs"], "covered": found["covered"]} | by_metric


def answering(folder: Path) -> dict[str, Any]:
    """The times of whole commands, and pairs a second in this process."""
    context = ["--context", "They fished from the bank."]
    commands = {}
    for name, (verb, *arguments) in {
        "similarity": ["similarity", "bank", "shore"],
        "similarity_in_context": ["similarity", "bank", "shore", *context],
        "neighbours": ["neighbours", "bank"],
        "neighbours_in_context": ["neighbours", "bank", *context],
        "valence_of_a_text": ["valence", "--text", context[1]],
    }.items():
        command = [sys.executable, "-m", "sparktopic", verb, folder, *arguments]
        _, commands[name] = timed(
            partial(subprocess.run, command, check=True, capture_output=True), 3
        )
    spaces = st.FittedSpaces.load(folder)
    ids = np.random.default_rng(0).integers(0, min(20_000, len(spaces.words)), (2, 200_000))
    _, many = timed(lambda: spaces.similarities(*map(spaces.words.take, ids)), 3)
    return {"commands": commands, "pairs_per_second": round(ids.shape[1] / many["seconds"])}


def recipe(corpus: Path, gold: Path | None, limit: float | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "peers.gensim_spaces", corpus.resolve(), folder, str(K)]
        started = time.perf_counter()
        with subprocess.Popen(
            command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, start_new_session=True
        ) as process:
            try:
                process.wait(limit)
            except subprocess.TimeoutExpired:
                pass
            finally:
                if stopped := process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
            seconds = round(time.perf_counter() - started, 1)
            stages = dict(json.loads(line).popitem() for line in process.stdout)
        if process.returncode and not stopped:
            sys.exit("The gensim recipe failed.")
        measured = recipe_scores(Path(folder), gold) if gold and not stopped else None
    return {"seconds": seconds, "finished": not stopped, "stage_ends": stages, "scores": measured}


def recipe_scores(folder: Path, gold: Path) -> dict[str, Any]:
    results: dict[str, Any] = {}
    for name, path in GOLD.items():
        pairs = st.read_pairs(gold / path)
        for metric, values in gensim_spaces.similarities(folder, pairs).items():
            covered = np.isfinite(values)
            found = correlation(values[covered], pairs["score"].to_numpy()[covered])
            results[f"{name} {metric}"] = {"spearman": found, "covered": int(covered.sum())}
    return results


def main() -> None:
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--gold", type=Path, required=True, help="folder of the rated pairs")
    parser.add_argument("--spaces", type=Path, required=True, help="folder to leave spaces in")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--counts", default="10,20,40", help="numbers of topics for `counts`")
    parser.add_argument("--stop-at", type=float, default=3.05, help="0 lets the recipe finish")
    arguments = parser.parse_args()
    report, gold = Report(arguments.out, "spaces", ["gensim"]), arguments.gold
    corpus = arguments.data / corpora.SOURCES["enwiki"].path
    arguments.spaces.mkdir(parents=True, exist_ok=True)
    if arguments.documents:
        sample = corpora.read(corpus, arguments.documents)
        sample.to_parquet(corpus := arguments.spaces / "sample.parquet")

    def save(section: str, results: dict[str, Any]) -> None:
        report.save(section, results)
        print(section, json.dumps(results, indent=1), flush=True)

    if "embed" in arguments.parts:
        # Kernels are compiled once for each installation, which is not what is being timed.
        warm_up = arguments.spaces / "warm-up.parquet"
        corpora.read(corpus, 40).to_parquet(warm_up)
        embed(warm_up, folder := arguments.spaces / f"k{K}", str(K))
        warm_up.unlink()
        results = embed(corpus, folder, str(K))
        spaces = st.FittedSpaces.load(folder)
        found = {name: scores(spaces, gold / path) for name, path in GOLD.items()}
        save("embed", results | spaces.summary | {"scores": found} | answering(folder))
    if "recipe" in arguments.parts:
        ours = report.load("embed") or sys.exit("Run the part `embed` first.")
        results = recipe(corpus, gold, arguments.stop_at * ours["seconds"] or None)
        ratio = "ratio" if results["finished"] else "ratio_at_least"
        save("recipe", results | {ratio: round(results["seconds"] / ours["seconds"], 2)})
    if "counts" in arguments.parts:
        results = embed(corpus, folder := arguments.spaces / "counts", arguments.counts)
        spaces, scws = st.FittedSpaces.load(folder), gold / GOLD["scws"]
        by_count = {str(group.k): scores(spaces, scws, group.k) for group in spaces.groups}
        together = {name: scores(spaces, gold / path) for name, path in GOLD.items()}
        save("counts", results | {"scws_by_topics": by_count, "all_counts": together})


if __name__ == "__main__":
    main()
