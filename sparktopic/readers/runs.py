"""TREC runs: a line `query Q0 document rank score tag` for each hit."""

from collections.abc import Collection

import pandas as pd

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.sheets import Sheet, read_lines, read_sheet

QUERY_NAMES = ("queryid", "qid", "query", "topicid", "topic", "questionid")
DOCUMENT_NAMES = ("corpusid", "docid", "documentid", "docno", "document", "doc", "pid", "id")
_SCORE_NAMES = ("score", "sim", "similarity")


def read_run(path: PathLike, encoding: str | None = None) -> pd.DataFrame:
    """`query`, `id` and `score` of a TREC run, or of a table with such columns."""
    sheet = read_fields(path, (6,), (*QUERY_NAMES, *DOCUMENT_NAMES, *_SCORE_NAMES), encoding)
    named = [sheet.named(names) for names in (QUERY_NAMES, DOCUMENT_NAMES, _SCORE_NAMES)]
    columns = [column for column in named if column is not None]
    if len(columns) < 3:
        if len(sheet.columns) != 6:
            raise InputError(
                f"{sheet.source!r} is not a run: it has {len(sheet.columns)} columns. Each line "
                "must be 'query Q0 document rank score tag', as `search --queries` writes it."
            )
        columns = [0, 2, 4]
    query, document, score = columns
    run = pd.DataFrame(
        {"query": sheet.words(query), "id": sheet.words(document), "score": sheet.numbers(score)}
    )
    sheet.refuse(run["score"].isna(), score, "is not a score. Give one, or remove the line.")
    sheet.refuse(
        run.duplicated(["query", "id"]), document, "is listed twice for its query. Remove one."
    )
    return run.reset_index(drop=True)


def read_fields(
    path: PathLike, widths: Collection[int], header_keys: Collection[str], encoding: str | None
) -> Sheet:
    """Lines of TREC's own form, whose ids may hold any punctuation, or else any small table."""
    if ".parquet" not in str(path).lower():
        lines = pd.Series(read_lines(path, encoding), dtype=str)
        lines.index += 1
        lines = lines[lines.str.strip() != ""]
        separator = "\t" if lines.str.strip().str.count("\t").ge(2).all() else None
        cells = lines.str.strip().str.split(separator, expand=True)
        if cells.shape[1] in widths and cells.notna().all(axis=None):
            cells = cells.apply(lambda column: column.str.strip())
            # A header has no number, and a spreadsheet leaves quotes or separators at the edges.
            has_number = cells.iloc[0].str.fullmatch(r"-?[\d.]+").any()
            if has_number and not cells[0].str.contains(r'^["#|]|[,;]$').any():
                return Sheet(str(path), (), cells)
    return read_sheet(path, header_keys, encoding)
