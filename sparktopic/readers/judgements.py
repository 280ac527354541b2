"""Relevance judgements as TREC, SMART and BEIR publish them, or a user's own table."""

import numpy as np
import pandas as pd

from sparktopic.errors import InputError
from sparktopic.filesystems import PathLike
from sparktopic.readers.runs import DOCUMENT_NAMES, QUERY_NAMES, read_fields
from sparktopic.readers.sheets import Sheet

GRADES = ("higher", "lower", "all")
_GRADE_NAMES = ("grade", "relevance", "rel", "relevant", "score", "label", "judgement", "judgment")
_CRANFIELD_GRADES = {-1, 1, 2, 3, 4}
_HIGHEST_GRADE = 1000


def read_judgements(
    path: PathLike, grades: str | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """`query`, `id` and `grade`, which is 0 if not relevant and otherwise higher for better.

    `grades` says which of the file's positive grades are better, "higher" or "lower", or that
    "all" listed documents are relevant. By default Cranfield's and CACM's files are told by their
    form, and `attrs["notes"]` then says how they were read.
    """
    if grades is not None and grades.lower() not in GRADES:
        raise InputError(f"grades (--grades) is {grades!r}. Choose one of {', '.join(GRADES)}.")
    sheet = read_fields(path, (3, 4), (*QUERY_NAMES, *DOCUMENT_NAMES, *_GRADE_NAMES), encoding)
    query, document, graded = _columns(sheet)
    notes = []
    if graded is None or (grades or "").lower() == "all":
        values = np.ones(len(sheet.cells))
        if graded is None and len(sheet.columns) > 2:
            notes.append("The judgements have no grades: every listed document counts as relevant.")
    else:
        values = sheet.numbers(graded)
        sheet.refuse(
            pd.Series((values % 1 != 0) | (values > _HIGHEST_GRADE), sheet.cells.index),
            graded,
            f"is not a grade. Give a whole number up to {_HIGHEST_GRADE:,}, 0 for not relevant.",
        )
        if grades is None and {-1, 4} <= set(values) <= _CRANFIELD_GRADES:
            grades = "lower"
            notes.append(
                "The grades are -1 and 1 to 4, as Cranfield's are, so 1 counts as the best. "
                "If 4 is the best, pass --grades higher."
            )
        if (grades or "").lower() == "lower":
            values = np.where(values > 0, values.max() + 1 - values, 0)
    if not (values > 0).any():
        raise InputError(
            f"No document in {sheet.source!r} has a grade above 0, so none is relevant. If every "
            "listed one is, pass --grades all."
        )
    table = pd.DataFrame({"query": sheet.words(query), "id": sheet.words(document)})
    table = table.assign(grade=values.clip(0).astype(np.int64)).drop_duplicates()
    sheet.refuse(
        table.duplicated(["query", "id"]), document, "has two grades for its query. Keep one."
    )
    table = table.reset_index(drop=True)
    table.attrs["notes"] = notes
    return table


def _columns(sheet: Sheet) -> tuple[int, int, int | None]:
    """The columns of the query, the document and, if there is one, the grade."""
    query, document = sheet.named(QUERY_NAMES), sheet.named(DOCUMENT_NAMES)
    if query is not None and document is not None:
        others = [column for column in sheet.columns if column not in (query, document)]
        grade = sheet.score_column(_GRADE_NAMES, others)
        return query, document, others[-1] if grade is None and others else grade
    width = len(sheet.columns)
    if width in (2, 3):
        return 0, 1, 2 if width == 3 else None
    if width == 4:
        zeros = [sheet.cells[column].str.fullmatch(r"0+([.,]0*)?").all() for column in (2, 3)]
        # SMART's `query document 0 0`, against TREC's `query iteration document grade`.
        return (0, 1, None) if all(zeros) else (0, 2, 3)
    raise InputError(
        f"{sheet.source!r} does not hold judgements: it has {width} columns. Each line must be "
        "'query 0 document grade' or 'query document grade', or a header must name those columns."
    )
