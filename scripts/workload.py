"""A small corpus, the commands to run on it, and whether two runs of one agree."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from sparktopic import storage
from sparktopic.embeddings.spaces import FittedSpaces

sys.path.append(str(Path(__file__).parents[1] / "tests" / "spaces"))
from planted_senses import WORDS, documents, rated_pairs, separation

_SPACES = "--dimensions 24 --global-epochs 10 --global-subsample 0 --topic-subsample 0"

# {shared} has the inputs and {own} this run's results. word2vec differs from run to run, so what
# uses spaces reads the same ones, in {local}. Small files are read from {disk}, on the driver.
COMMANDS = {
    "mine": "mine {shared}/corpus --out {own}/mine.parquet",
    "fit": "fit {shared}/corpus --topics 3 --tol 0 --max-iter 8 --out {own}/fit",
    "textbook": "fit {shared}/corpus --topics 3 --optimizer em --max-iter 4 --out {own}/textbook",
    "assign": "transform {own}/textbook {shared}/corpus --out {own}/assign.parquet",
    "sweep": "sweep {shared}/corpus --topics 2,3 --model lda --max-iter 2",
    "update": "update {own}/fit {shared}/corpus --max-iter 2 --out {own}/update",
    "transform": "transform {own}/fit {shared}/corpus --out {own}/transform.csv",
    "evaluate": "evaluate topics {own}/fit {shared}/corpus",
    "export": "export {own}/fit --to csv --out {own}/export.csv",
    "embed": f"embed {{shared}}/corpus --topics 3,6 {_SPACES} --out {{own}}/embed",
    "similarity": "similarity {local}/embed --pairs {shared}/pairs --out {own}/similarity.jsonl",
    "valence": "valence {local}/embed {shared}/corpus --lexicon {disk}/lexicon.csv "
    "--out {own}/valence.parquet",
    "report": "report {own}/fit {shared}/corpus --by label --spaces {local}/embed "
    "--out {own}/report.html",
    "language": "language fit {shared}/corpus --topics 3 --max-iter 2 --out {own}/language",
    "score": "language score {own}/language {shared}/corpus --out {own}/score.csv",
    "index": "index {shared}/corpus --topics 3 --models 1 --shard-size 0.1 --out {own}/index",
    "search": "search {own}/index --queries {disk}/queries.csv --top 20 --out {own}/search.run",
}
_TRAINING = {"mine", "fit", "textbook", "sweep", "update", "embed", "language", "index"}
# A perplexity is a floating-point sum, whose last digits depend on the order of its terms.
_SCORING = {"sweep", "evaluate"}

# Where to kill an executor. The stage that word2vec skips deals out the sentences.
KILLS = {
    "mine": {"stage": "Mining word sets", "done": 1, "skip": 1},
    "fit": {"stage": "Full passes", "done": 2},
    "textbook": {"stage": "Full passes", "done": 2},
    "embed": {"stage": "Training the topics' spaces", "skip": 1},
}

# How far apart two runs' spaces may set the subjects, in cosine.
_SEPARATION_TOLERANCE = 0.05


def write_inputs(folder: Path, count: int = 600) -> None:
    for name in ("corpus", "pairs"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    corpus = documents(count).rename_axis("id").assign(label=list(WORDS) * (count // 3))
    for number in range(4):
        corpus[number::4].to_csv(folder / "corpus" / f"{number}.csv")
    rated_pairs().to_parquet(folder / "pairs" / "pairs.parquet")
    scores = {"river": 0.1, "money": -0.8, "music": 0.9}
    rated = [(word, scores[name]) for name, words in WORDS.items() for word in words[:10]]
    pd.DataFrame(rated, columns=["word", "score"]).to_csv(folder / "lexicon.csv", index=False)
    queries = pd.DataFrame({"text": [" ".join(words[:2]) for words in WORDS.values()]})
    queries.rename_axis("id").to_csv(folder / "queries.csv")


def arguments(name: str, disk: Path, own: str, uri: str | None = None) -> list[str]:
    """The command that writes to `own` in `disk`; given its `uri`, with no step on the driver."""
    shared = uri or disk
    places = {"shared": shared, "own": f"{shared}/{own}", "local": f"{shared}/local", "disk": disk}
    words = [word.format(**places) for word in COMMANDS[name].split()]
    return words + ["--local-limit", "0"] * bool(uri and name in _TRAINING)


def compare(name: str, disk: Path, own: str, data: dict | None, expected: dict) -> str:
    """Raise an `AssertionError` unless a run agrees with the local one, and say how well."""
    if name == "embed":
        return _compare_spaces(disk / own / name, disk / "local" / name)
    if name in _SCORING:
        _assert_close(data, expected)
        return "the same, to 12 digits"
    if data is not None:
        np.testing.assert_equal(*(_without(each, "out", "files") for each in (data, expected)))
    if "--out" in COMMANDS[name]:
        file = COMMANDS[name].rpartition("/")[2]
        np.testing.assert_equal(_content(disk / own / file), _content(disk / "local" / file))
    return "the same, bit for bit"


def _assert_close(found: object, expected: object) -> None:
    if isinstance(expected, float):
        np.testing.assert_allclose(found, expected, rtol=1e-12)
    elif isinstance(expected, dict):
        _assert_close(sorted(map(list, found.items())), sorted(map(list, expected.items())))
    elif isinstance(expected, list):
        assert len(found) == len(expected), (found, expected)
        for pair in zip(found, expected, strict=True):
            _assert_close(*pair)
    else:
        np.testing.assert_equal(found, expected)


def _compare_spaces(path: Path, expected: Path) -> str:
    ours, theirs = FittedSpaces.load(path), FittedSpaces.load(expected)
    np.testing.assert_equal(ours.summary, theirs.summary)
    np.testing.assert_equal(ours.counts, theirs.counts)
    # Equal counts in each topic show that no sentence was lost or trained on twice.
    np.testing.assert_equal(*(list(map(_word_counts, each.groups)) for each in (ours, theirs)))
    said = []
    for metric in ("global", "avgsim"):
        found, wanted = separation(ours, metric), separation(theirs, metric)
        np.testing.assert_allclose(found, wanted, atol=_SEPARATION_TOLERANCE)
        said.append(f"{metric} {found:.3f} against {wanted:.3f}")
    return f"the same counts; subjects apart by {', '.join(said)}"


def _word_counts(group) -> list:
    return [(group.words[start:end], group.counts[start:end]) for start, end in group.spans]


def _without(data: dict, *keys: str) -> dict:
    return {key: value for key, value in data.items() if key not in keys}


def _content(path: Path) -> object:
    """A result, less the order of a table's rows and the identity of a saved stage."""
    if kind := storage.saved_kind(path):
        meta, arrays = storage.load(path, kind)
        return _without(meta, "uid", "params"), {key: _plain(x) for key, x in arrays.items()}
    if path.suffix == ".parquet":
        rows = pd.read_parquet(path).to_dict("records")
        return sorted(json.dumps(row, default=np.ndarray.tolist) for row in rows)
    lines = path.read_text().splitlines()
    return sorted(lines) if path.suffix in (".csv", ".jsonl") else lines


def _plain(array: object) -> object:
    if isinstance(array, pa.Array):
        return array.to_pylist()
    return array if isinstance(array, np.ndarray) else Path(str(array)).read_bytes()
