"""Every feature through Python, the command line and spark-submit, as whole processes, beside the
program that a user would otherwise run.

    python benchmarks/wide.py --data DIR

Run `sparktopic setup` first. A peer is stopped once it has taken a multiple of our time.
"""

import shlex
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import corpora
import generated
import pandas as pd
from features import FEATURES, Job
from peers.text import Text
from pipelines import race_from_text
from processes import ROOT, SPARK_SUBMIT, SPARKTOPIC, watch, watch_compiled
from reports import Report, command_line

from sparktopic import FittedTopics, class_archive, java
from sparktopic.text.vocabulary import default_min_df

INTERFACES = ("python", "cli", "spark-submit", "peers")
_HELD_OUT_SHARE, _HELD_OUT_BYTES = 0.1, 10e6
_PEER_PACKAGES = ("gensim", "tomotopy", "bigartm10", "pyfim", "bm25s", "nltk", "pyLDAvis")
_IMPORTING = {"PYTHONPATH": str(ROOT / "benchmarks")}
_TOPICS = ("fit lda", "fit htm", "transform", "topics")


@dataclass(frozen=True)
class Input:
    """A corpus, cut anew into documents of `length` words, and saved as `form`.

    patience : the multiple of our time at which a peer is stopped
    racers : the same for each peer of `fit lda`
    """

    source: str
    form: str
    k: int
    features: tuple[str, ...] = tuple(FEATURES)
    length: int | None = None
    language: str = "english"
    query: str = "government president"
    support: int = 10
    max_vocab: int = 50_000
    patience: float = 5
    racers: dict[str, float] = field(default_factory=lambda: {"tomotopy": 5})
    more_peers: tuple[str, ...] = ()


INPUTS = {
    "files": Input("ap.parquet", "files", 10),
    "spanish": Input(
        "eswiki.parquet",
        "csv",
        10,
        tuple(name for name in FEATURES if name != "valence"),  # the lexicon is English
        language="spanish",
        query="guerra ciudad",
    ),
    "short": Input(
        "enwiki/part-06.parquet",
        "parquet",
        10,
        length=11,
        support=30,
        patience=3,
        racers={"tomotopy": 3},
    ),
    "long": Input("enwiki/part-05.parquet", "parquet", 10, _TOPICS, length=200_000),
    "k500": Input(
        "eswiki.parquet",
        "csv",
        500,
        _TOPICS,
        language="spanish",
        racers={"tomotopy": 3, "tomotopy_beta": 3},
    ),
    "20newsgroups": Input("20newsgroups.parquet", "parquet", 20, ("fit lda",), max_vocab=20_000),
    "enwiki": Input(
        "enwiki",
        "parquet",
        64,
        _TOPICS,
        patience=20,
        racers={"tomotopy": 5, "bigartm_online": 5, "gensim_multicore": 20, "mllib_online": 20},
        more_peers=("mllib_transform",),
    ),
}


class Bench:
    """One input, and the runs on it."""

    def __init__(self, given: Input, data: Path, folder: Path, documents: int | None) -> None:
        frame = corpora.read(data / given.source, documents)
        texts = generated.recut(frame["text"], given.length) if given.length else frame["text"]
        texts = texts.sample(frac=1, random_state=0, ignore_index=True)
        sizes = texts.str.len().cumsum()
        held = max(1, int((sizes <= min(_HELD_OUT_SHARE * sizes.max(), _HELD_OUT_BYTES)).sum()))
        self.given, self.held_out, kept = given, texts[:held].tolist(), texts[held:]
        self.size = {"documents": len(kept), "words": int(kept.str.count(r"\S+").sum())}
        asked = given.language, given.k, given.max_vocab, given.support, given.query
        self.job = Job(_saved(kept, given.form, folder), folder, *asked)
        self._finished: dict[str, bool] = {}

    def ours(self, name: str, interfaces: list[str]) -> dict[str, Any]:
        values = vars(self.job) | {"words": self.job.words}
        command = [part.format(**values) for part in FEATURES[name].command.split()]
        script = ROOT / "jobs" / f"{command[0]}.py"
        found = {"cli": watch_compiled([*SPARKTOPIC, *command])}
        if "python" in interfaces:
            found["python"] = watch_compiled(self._module("features", name), _IMPORTING)
        if "spark-submit" in interfaces and script.exists():
            found["spark-submit"] = watch_compiled([*submit(), script, *command[1:]])
        return found

    def peers(self, name: str, seconds: float) -> dict[str, Any]:
        job, given, feature = self.job, self.given, FEATURES[name]
        if name == "fit lda":
            min_df = default_min_df(self.size["documents"])
            text = Text(
                job.corpus,
                job.language,
                job.k,
                min_df,
                job.max_vocab,
                FittedTopics.load(job.lda).beta,
            )
            return {
                peer: race_from_text(peer, text, job.lda, self.held_out, seconds, ratio)
                for peer, ratio in given.racers.items()
            }
        found = {}
        peers = [(feature.peer, feature.prepare)] if feature.peer else []
        peers += [(peer, "prepare_mllib") for peer in given.more_peers if name == "transform"]
        for peer, prepare in peers:
            if prepare and prepare not in self._finished:
                self._peer(prepare)
            if self._finished.get(prepare, True):
                found[peer] = self._peer(peer, given.patience * seconds)
        return found

    def _module(self, module: str, name: str) -> list[str]:
        return [sys.executable, "-m", module, name, self.job.to_json()]

    def _peer(self, name: str, limit: float | None = None) -> dict[str, Any]:
        result = watch(self._module("peers.programs", name), _IMPORTING, limit)
        self._finished[name] = not result.get("stopped")
        return result


def submit() -> list[Any]:
    """spark-submit with the option that `sparktopic setup` prints."""
    options = shlex.split(class_archive.jvm_options(java.require()))
    return [*SPARK_SUBMIT, "--driver-java-options", shlex.quote(options[-1])]


def floor() -> dict[str, Any]:
    """Spark's own time: a session, and then an empty task in Python on each core."""
    script = ROOT / "benchmarks" / "empty_job.py"
    return {
        f"{work}, {archive}": watch([*command, script, work])
        for archive, command in (("plain", SPARK_SUBMIT), ("class archive", submit()))
        for work in ("session", "job")
    }


def _saved(texts: pd.Series, form: str, folder: Path) -> Path:
    path, frame = folder / f"corpus.{form}", pd.DataFrame({"text": texts})
    if form == "csv":
        frame.to_csv(path, index_label="id")
    elif form == "parquet":
        rows = max(1, int(len(texts) * generated.ROW_GROUP_BYTES / texts.str.len().sum()))
        frame.to_parquet(path, index=False, row_group_size=rows)
    else:
        path.mkdir()
        for number, text in texts.items():
            (path / f"{number}.txt").write_text(text, encoding="utf-8")
    return path


def main() -> None:
    parser = command_line(__doc__)
    corpora.add_size_option(parser)
    parser.add_argument("--inputs", nargs="+", choices=["floor", *INPUTS])
    parser.add_argument("--features", nargs="+", choices=FEATURES, help="with those they build on")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    arguments = parser.parse_args()
    report = Report(arguments.out, "wide", _PEER_PACKAGES)
    for label in arguments.inputs or ["floor", *INPUTS]:
        if label == "floor":
            report.save(label, floor())
            continue
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(INPUTS[label], arguments.data, Path(scratch), arguments.documents)
            results = (report.load(label) or {}).get("features", {})
            for name in bench.given.features:
                if name not in (arguments.features or FEATURES):
                    continue
                results[name] = found = bench.ours(name, arguments.interfaces)
                if "peers" in arguments.interfaces:
                    found["peers"] = bench.peers(name, found["cli"]["seconds"])
                report.save(label, bench.size | {"k": bench.given.k, "features": results})
                runs = {**found, **found.get("peers", {})}.items()
                times = [(who, run.get("seconds")) for who, run in runs if who != "peers"]
                print(label, name, dict(times), flush=True)


if __name__ == "__main__":
    main()
