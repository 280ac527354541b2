"""Scoring runs against judgements, as `trec_eval -c` does."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pytrec_eval

from sparktopic import charts
from sparktopic.errors import InputError, InputWarning
from sparktopic.filesystems import PathLike
from sparktopic.readers.judgements import read_judgements
from sparktopic.readers.plain_runs import read_plain_run
from sparktopic.readers.runs import read_run
from sparktopic.search.pairing import paired

Source: TypeAlias = PathLike | pd.DataFrame

# Our names, and trec_eval's.
MEASURES = {
    "map": "map",
    "ndcg@10": "ndcg_cut_10",
    "p@10": "P_10",
    "mrr": "recip_rank",
    "recall@1000": "recall_1000",
}
_RECALLS = [level / 10 for level in range(11)]
_CURVE = [f"iprec_at_recall_{level:.2f}" for level in _RECALLS]


@dataclass(frozen=True)
class RetrievalScores:
    """How good some runs are.

    runs : for each `run`, the mean of each measure over all judged queries, and `p_value`: a
        two-sided paired t-test of its average precision against the first run's
    queries : the measures for each `run` and `query`
    curves : interpolated precision, with a row for each recall and a column for each run
    notes : what did not match, and how the judgements were read; each is also an `InputWarning`
    """

    runs: pd.DataFrame
    queries: pd.DataFrame
    curves: pd.DataFrame
    notes: list[str]

    def plot(self, target: PathLike, overwrite: bool = False) -> None:
        """Draw the precision-recall curves in a .png, .svg or .pdf file."""
        panel = charts.Panel("recall", "precision", _RECALLS, self.curves.to_dict("list"))
        charts.write_chart(target, "Interpolated precision at each recall", [panel], overwrite)


def evaluate_retrieval(
    runs: Source | Sequence[Source] | Mapping[str, Source],
    judgements: Source,
    by_position: bool = False,
    allow_missing: bool = False,
) -> RetrievalScores:
    """Score one run or several, each a TREC file or a DataFrame of `query`, `id` and `score`.

    `judgements` is a file, or what `read_judgements` gives. With `by_position`, they number a run's
    queries from 1. A run whose ids do not fit theirs is refused, unless `allow_missing`.
    """
    if not isinstance(judgements, pd.DataFrame):
        judgements = read_judgements(judgements)
    notes = list(judgements.attrs.get("notes", ()))
    judged = _checked(judgements, "grade", np.int64, "The table of judgements")
    evaluator = pytrec_eval.RelevanceEvaluator(
        _nested(judged, "grade"), {*MEASURES.values(), "iprec_at_recall"}
    )
    scores = {}
    for name, source in _named(runs).items():
        run = source if isinstance(source, pd.DataFrame) else read_plain_run(source)
        run = _checked(read_run(source) if run is None else run, "score", np.float64, name)
        run, faults = paired(name, run, judged, by_position, allow_missing)
        found = pd.DataFrame.from_dict(evaluator.evaluate(_nested(run, "score")), "index")
        found = found.reindex(judged["query"].unique(), columns=[*MEASURES.values(), *_CURVE])
        scores[name] = found.fillna(0.0).set_axis([*MEASURES, *_CURVE], axis=1)
        notes += faults
    for note in notes:
        warnings.warn(note, InputWarning, stacklevel=2)

    first = next(iter(scores.values()))["map"]
    means = [
        {"run": name, **each[list(MEASURES)].mean(), "p_value": _p_value(each["map"], first)}
        for name, each in scores.items()
    ]
    means[0]["p_value"] = np.nan
    return RetrievalScores(
        pd.DataFrame(means),
        pd.concat(scores, names=["run", "query"])[list(MEASURES)].reset_index(),
        pd.DataFrame(
            {name: each[_CURVE].mean().tolist() for name, each in scores.items()}, _RECALLS
        ),
        notes,
    )


def _named(runs: Any) -> dict[str, Source]:
    if isinstance(runs, str | os.PathLike | pd.DataFrame):
        runs = [runs]
    if not runs:
        raise InputError("There is no run to evaluate. Give at least one.")
    if isinstance(runs, Mapping):
        return dict(runs)
    named: dict[str, Source] = {}
    for number, run in enumerate(runs, 1):
        name = f"run {number}" if isinstance(run, pd.DataFrame) else os.fspath(run)
        named[f"{name} ({number})" if name in named else name] = run
    return named


def _checked(table: pd.DataFrame, value: str, kind: type, name: str) -> pd.DataFrame:
    columns = ["query", "id", value]
    if (
        not set(columns) <= set(table.columns)
        or table.empty
        or table[columns].isna().any(axis=None)
    ):
        raise InputError(f"{name} needs rows with a query, an id and a {value}, in those columns.")
    table = table[columns].astype({"query": str, "id": str, value: kind}).reset_index(drop=True)
    if (twice := table.duplicated(["query", "id"])).any():
        query, document, _ = table[twice].iloc[0]
        raise InputError(f"{name} lists {document!r} twice for query {query!r}. Remove one.")
    return table


def _nested(table: pd.DataFrame, value: str) -> dict[str, dict[str, Any]]:
    ids, values = table["id"].to_numpy(object), table[value].to_numpy()
    return {
        query: dict(zip(ids[rows], values[rows].tolist(), strict=True))
        for query, rows in table.groupby("query").indices.items()
    }


def _p_value(scores: pd.Series, others: pd.Series) -> float:
    """NaN for one query. Differences that do not vary leave no doubt, one way or the other."""
    differences = (scores - others).to_numpy()
    if len(differences) < 2:
        return np.nan
    if np.ptp(differences) < 1e-12:
        return float(abs(differences[0]) < 1e-12)
    from scipy.stats import ttest_rel

    return float(ttest_rel(scores, others).pvalue)
