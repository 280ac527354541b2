"""Choose each ranker's settings on Cranfield and CACM, the baselines' in the same way as the rest.

One setting at a time moves to the value with the best geometric mean of the two MAPs, for up to
three rounds. It has to gain 0.2%, which keeps noise from moving it.

Both collections have many relevant documents for a query, which favours bold feedback. So the
default's sharpness, share and burstiness are left out: they were set so that it does about as well
as BM25 at finding one abstract by its title (`search.py quality` reports that as `by_title`).
"""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from typing import Any

import judged
import numpy as np
import pandas as pd
from reports import Report, command_line

import sparktopic as st
from sparktopic.search.rankers import RANKERS, Ranker

_ROUNDS, _LEAST_GAIN = 3, 1.002
_BM25 = {"k1": [0.9, 1.2, 1.5, 2.0, 3.0], "b": [0.3, 0.45, 0.6, 0.75, 0.9]}
_FEEDBACK = {
    "sharpness": [1.0, 4.0, 8.0, 16.0],
    "share": [0.2, 0.3, 0.4, 0.5, 0.6],
    "documents": [3, 5, 10, 20],
    "terms": [10, 20, 30, 50],
    "length_power": [0.0, 0.5, 1.0],
}
_UNIGRAM = {
    "by_documents": [False, True],
    "prior": [0.0, 100.0, 200.0, 400.0],
    "per_word": [1.0, 2.0, 4.0, 8.0],
}
_BIGRAM = {"per_follower": [1.0, 16.0, 64.0, 256.0, 1024.0]} | _UNIGRAM
_TOPICS = {"topic_share": [0.03, 0.06, 0.1, 0.15, 0.2, 0.3]}
_SETS = {"set_weight": [0.03, 0.05, 0.1, 0.2], "set_prior": [1.0, 4.0, 16.0]}
_SET_TOPICS = _SETS | {"set_topic_share": [0.03, 0.1, 0.3]}
_DEFAULT = {
    "topic_weight": [0.0, 0.15, 0.3, 0.6, 1.0],
    "expansion": [0.5, 1.0, 2.0],
    **{name: _FEEDBACK[name] for name in ("documents", "terms", "length_power")},
    "set_weight": [0.05, 0.1, 0.2],
}
GRIDS: dict[str, dict[str, list[Any]]] = {
    "bm25": _BM25,
    "bm25+feedback": _FEEDBACK | _BM25,
    "default": _DEFAULT | _BM25,
    "unigram": _UNIGRAM,
    "bigram": _BIGRAM,
    "htm": _TOPICS | _SET_TOPICS | _UNIGRAM,
    "plsa": _TOPICS | _UNIGRAM,
    "aplm": _SETS,
    "bowp": _SET_TOPICS,
    "satm": _SET_TOPICS,
}


def _scorer(collection: judged.Collection) -> Callable[[Ranker], float]:
    """MAP in NumPy, which is several times faster than a whole evaluation."""
    searcher = st.SearchIndex().fit(collection.documents).searcher
    relevant = collection.judgements.query("grade > 0")[["query", "id"]].astype(int)
    sizes = relevant["query"].value_counts()

    def pairs(table: pd.DataFrame) -> pd.Series:
        return table["query"] * 2**32 + table["id"]

    def mean_precision(ranker: Ranker) -> float:
        hits = searcher.run(collection.queries, ranker)
        hits = hits.astype({"query": "int64[pyarrow]", "id": "int64[pyarrow]"})
        hits = hits[pairs(hits).isin(pairs(relevant))]
        precisions = (hits.groupby("query").cumcount() + 1) / hits["rank"]
        return float((precisions / hits["query"].map(sizes)).sum() / len(sizes))

    return mean_precision


def _changed(ranker: Any, name: str, value: Any) -> Ranker:
    if not hasattr(ranker, name):
        return replace(ranker, feedback=replace(ranker.feedback, **{name: value}))
    return replace(ranker, **{name: value})


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("rankers", nargs="*", default=list(GRIDS))
    options = parser.parse_args()
    scorers = [_scorer(judged.Collection.read(options.data, name)) for name in judged.DEVELOPMENT]
    maps = cache(lambda ranker: [round(scorer(ranker), 4) for scorer in scorers])

    def merit(ranker: Ranker) -> float:
        return float(np.prod(maps(ranker)) ** (1 / len(scorers)))

    report = Report(options.out, "search-tuning")
    for name in options.rankers:
        best = RANKERS[name]
        for setting, values in [*GRIDS[name].items()] * _ROUNDS:
            tried = max((_changed(best, setting, value) for value in values), key=merit)
            best = tried if merit(tried) > _LEAST_GAIN * merit(best) else best
        scores = dict(zip(judged.DEVELOPMENT, maps(best), strict=True))
        report.save(name, {"settings": asdict(best), "map": scores})
        print(name, best, scores, flush=True)


if __name__ == "__main__":
    main()
