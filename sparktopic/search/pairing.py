"""Pairing a run's ids with the judgements', and noticing when they do not belong together."""

import pandas as pd
import pyarrow as pa

from sparktopic.errors import InputError
from sparktopic.search.run_files import without_spaces

# More than this share of the judged queries, and at least this many, are "many".
_MANY_SHARE, _MANY = 0.1, 5
_FEW_DOCUMENTS_SHARE = 0.1
_POSITION_ADVICE = (
    "If the judgements number the queries by their position, as Cranfield's do, pass "
    "--by-position (by_position=True)."
)
_ALLOW_ADVICE = "If the ids are right, pass --allow-missing (allow_missing=True)."


def paired(
    name: str, run: pd.DataFrame, judged: pd.DataFrame, by_position: bool, allow_missing: bool
) -> tuple[pd.DataFrame, list[str]]:
    """The run with its ids spelt as in `judged`, and notes on what does not match."""
    queries = _positions(name, run["query"], judged) if by_position else run["query"]
    run = run.assign(query=_respelt(queries, judged["query"]), id=_respelt(run["id"], judged["id"]))
    notes = []
    for fault, advice, is_grave in (*_query_faults(run, judged), *_document_faults(run, judged)):
        if is_grave and not allow_missing:
            raise InputError(
                f"{name} {fault}, so its scores would be wrong. {advice} {_ALLOW_ADVICE}"
            )
        notes.append(f"{name} {fault}. {advice}".strip())
    return run, notes


def _respelt(ids: pd.Series, known: pd.Series) -> pd.Series:
    """`ids`, each replaced by the one of `known` that differs only in spaces or idle zeros.

    Where a side has both `7` and `007`, they are different ids and must match exactly.
    """
    codes, distinct = pd.factorize(ids)
    own, theirs = _plain(pd.Series(distinct)), _plain(pd.Series(known.unique()))
    spelling = pd.Series(theirs.index, theirs)[~theirs.duplicated(keep=False).to_numpy()]
    found = own.map(spelling).where(~own.duplicated(keep=False)).to_numpy(object)
    return pd.Series(pd.Series(found).fillna(pd.Series(distinct)).to_numpy()[codes], ids.index)


def _plain(ids: pd.Series) -> pd.Series:
    unspaced = without_spaces(pa.array(ids.tolist(), pa.large_string())).to_pylist()
    return pd.Series(unspaced, ids, dtype=object).str.replace(
        r"^0*(\d+)(?:\.0)?$", r"\1", regex=True
    )


def _positions(name: str, queries: pd.Series, judged: pd.DataFrame) -> pd.Series:
    """Numbered queries count in the order of their numbers, and others as they come."""
    distinct = queries.unique().tolist()
    if all(query.isdecimal() for query in distinct):
        distinct.sort(key=int)
    last = pd.to_numeric(judged["query"], errors="coerce").max()
    if len(distinct) < last:
        raise InputError(
            f"{name} has {len(distinct):,} queries and the judgements go up to {last:,.0f}, so the "
            "position of each is not known. Make the run again with `search --by-position`, and "
            "evaluate it without that option."
        )
    return queries.map({query: str(position) for position, query in enumerate(distinct, 1)})


def _query_faults(run: pd.DataFrame, judged: pd.DataFrame) -> list[tuple[str, str, bool]]:
    wanted, given = set(judged["query"].unique()), set(run["query"].unique())
    missing, unjudged = sorted(wanted - given), sorted(given - wanted)
    if not missing:
        return []
    fault = f"lacks {len(missing):,} of the {len(wanted):,} judged queries, such as {missing[0]!r}"
    if unjudged:
        fault += f", and has {len(unjudged):,} with no judgement, such as {unjudged[0]!r}"
    is_many = len(missing) > _MANY_SHARE * len(wanted)
    is_grave = is_many and bool(unjudged) and (len(missing) >= _MANY or not wanted & given)
    advice = "A query that it lacks scores 0."
    return [(fault, f"{advice} {_POSITION_ADVICE}" if is_many else advice, is_grave)]


def _document_faults(run: pd.DataFrame, judged: pd.DataFrame) -> list[tuple[str, str, bool]]:
    wanted = judged["id"][judged["query"].isin(run["query"].unique())].drop_duplicates()
    found = int(wanted.isin(run["id"].unique()).sum())
    if found >= _FEW_DOCUMENTS_SHARE * len(wanted):
        return []
    fault = (
        f"holds {found:,} of the {len(wanted):,} judged documents: its ids are like "
        f"{run['id'].iloc[0]!r}, and theirs like {wanted.iloc[0]!r}"
    )
    advice = "Index the corpus with the judgements' ids (--id-column)."
    return [(fault, advice, not found and len(wanted) >= _MANY)]
