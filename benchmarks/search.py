"""Search: every ranker's quality, BM25 against bm25s, and a query's time on enwiki.

--data is the folder that holds `retrieval/` and `corpora/`.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bm25s
import judged
import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from processes import SPARKTOPIC, watch
from reports import Report, command_line
from timing import timed

import sparktopic as st
from sparktopic.search.passes import Passes
from sparktopic.search.queries import parse, words_of
from sparktopic.search.rankers import RANKERS

_DEPTH = 1000
_QUERIES = 300
_COMPARED = [
    ("default", "bm25"),
    ("default", "bm25+feedback"),
    ("htm", "bigram"),
    ("htm", "witten-bell"),
]


def quality(collection: judged.Collection) -> dict[str, Any]:
    searcher = st.SearchIndex().fit(collection.documents).searcher
    runs = {ranker: searcher.run(collection.queries, ranker) for ranker in RANKERS}
    scores = st.evaluate_retrieval(runs, collection.judgements).runs.set_index("run")
    gains = {}
    for ranker, base in _COMPARED:
        pair = st.evaluate_retrieval([runs[base], runs[ranker]], collection.judgements).runs
        gains[f"{ranker} over {base}"] = {
            "gain": round(pair["map"][1] / pair["map"][0] - 1, 4),
            "p_value": float(f"{pair['p_value'][1]:.2g}"),
        }
    return {
        "documents": len(searcher),
        "queries": len(collection.queries),
        **scores[["map", "ndcg@10"]].round(4).to_dict(),
        "gains": gains,
    }


def by_title(documents: pd.DataFrame) -> dict[str, float]:
    """MRR of finding an abstract, indexed without its title, by that title."""
    rows = documents[documents["abstract"].str.len() > 200].dropna(subset="title")
    texts = map(str.removeprefix, rows["abstract"], rows["title"])
    abstracts = pd.DataFrame({"id": rows["id"], "text": list(texts)})
    searcher = st.SearchIndex(paperRankers=False).fit(abstracts).searcher
    drawn = rows.sample(400, random_state=0)
    queries = dict(zip(drawn["id"], drawn["title"], strict=True))
    runs = {name: searcher.run(queries, name) for name in ("default", "bm25", "bm25+feedback")}
    wanted = pd.DataFrame({"query": drawn["id"], "id": drawn["id"], "grade": 1})
    return st.evaluate_retrieval(runs, wanted).runs.set_index("run")["mrr"].round(4).to_dict()


def against_bm25s(searcher: st.Searcher, texts: list[str]) -> dict[str, Any]:
    """On one core, 1,000 deep. bm25s is given our tokens; our time includes making them."""
    process = psutil.Process()
    process.cpu_affinity(process.cpu_affinity()[:1])
    index, ranker = searcher.index, RANKERS["bm25"]
    documents = [
        keys.tolist()
        for shard in index.shards
        for keys in np.split(shard.keys[shard.tokens], shard.token_offsets[1:-1])
    ]
    known = set().union(*documents)
    words = parse(index, words_of(index, pa.array(texts)), with_sets=False).words
    tokens = [words.keys[own].tolist() for own in words.spans()]
    # bm25s has not been given stop words, which count in a short query.
    usable = [row for row, keys in enumerate(tokens) if keys and known.issuperset(keys)]
    texts, tokens = [texts[row] for row in usable], [list(map(str, tokens[row])) for row in usable]
    named = {key: str(key) for key in known}
    documents = [list(map(named.__getitem__, keys)) for keys in documents]
    depth = min(_DEPTH, len(searcher))

    searcher.run(texts, "bm25", depth)
    seconds = {"ours": timed(lambda: searcher.run(texts, "bm25", depth), 7)[1]}
    for backend in ("numpy", "numba"):
        peer = bm25s.BM25(k1=ranker.k1, b=ranker.b, backend=backend)
        peer.index(documents, show_progress=False)

        def retrieve(peer: bm25s.BM25 = peer) -> Any:
            return peer.retrieve(tokens, k=depth, show_progress=False)

        retrieve()
        (_, theirs), seconds[f"bm25s, {backend}"] = timed(retrieve, 7)

    # Tied documents may stand in any order, so compare scores: by rank, and by document.
    queries = parse(index, words_of(index, pa.array(texts)), with_sets=False)
    numbers, scores = Passes(index).best(queries, ranker, depth)
    numbers = np.where(scores > 0, numbers, 0)
    by_document = np.array([peer.get_scores(q)[n] for q, n in zip(tokens, numbers, strict=True)])
    by_document[scores < 0] = 0
    same = [np.isclose(scores.clip(0), each, 1e-4).all(axis=1) for each in (theirs, by_document)]
    return {
        "queries": len(texts),
        "same_ranking": int((same[0] & same[1]).sum()),
        "queries_per_second": {
            name: round(len(texts) / each["seconds"]) for name, each in seconds.items()
        },
    }


def on_enwiki(data: Path, index: Path) -> dict[str, Any]:
    """Queries are titles, and the first ten words of articles."""
    source = data / "corpora" / "enwiki"
    results: dict[str, Any] = {}
    if not index.exists():
        watch([*SPARKTOPIC, "index", source.resolve(), "--out", index.resolve()])
    searcher = st.Searcher(index)
    drawn = pd.read_parquet(source / "part-00.parquet").sample(_QUERIES, random_state=0)
    openings = drawn["text"].str.split(n=10).str[:10].str.join(" ")
    queries = {"titles": drawn["title"].tolist(), "ten words": openings.tolist()}
    for kind, texts in queries.items():
        for ranker in ("default", "bm25", "htm"):
            searcher.search(texts[0], ranker)
            seconds = [timed(lambda q=q, r=ranker: searcher.search(q, r))[1] for q in texts]
            times = [1000 * each["seconds"] for each in seconds]
            results[f"{ranker}, {kind}"] = {
                "median_ms": statistics.median(times),
                "95th_percentile_ms": float(np.percentile(times, 95)),
            }
    command = [sys.executable, "-m", "sparktopic", "search", str(index), "roman empire"]
    return results | {
        "documents": len(searcher),
        "megabytes": round(sum(file.stat().st_size for file in index.iterdir()) / 1e6),
        "command": timed(lambda: subprocess.run(command, check=True, capture_output=True), 5)[1],
        "bm25s": against_bm25s(searcher, queries["ten words"]),
    }


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("part", choices=["quality", "bm25s", "enwiki"])
    parser.add_argument("--collections", nargs="+", default=judged.NAMES, choices=judged.NAMES)
    parser.add_argument("--index", type=Path, help="where to keep, or find, the index of enwiki")
    options = parser.parse_args()
    report = Report(options.out, "search", ["bm25s", "pytrec-eval-terrier"])

    def save(section: str, results: dict[str, Any]) -> None:
        report.save(section, results)
        print(section, results, flush=True)

    if options.part == "enwiki":
        with tempfile.TemporaryDirectory() as folder:
            index = options.index or Path(folder, "index")
            save("enwiki", on_enwiki(options.data, index))
        return
    for name in options.collections:
        collection = judged.Collection.read(options.data / "retrieval", name)
        if options.part == "quality":
            more = (
                {"by_title": by_title(collection.documents)} if name in judged.DEVELOPMENT else {}
            )
            save(f"quality, {name}", quality(collection) | more)
        else:
            searcher = st.SearchIndex(numModels=1, paperRankers=False).fit(collection.documents)
            texts = collection.queries["text"].tolist()
            save(f"bm25s, {name}", against_bm25s(searcher.searcher, texts * (1000 // len(texts))))


if __name__ == "__main__":
    main()
