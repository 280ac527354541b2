"""`report`: from a model and its documents to one HTML page that works offline."""

from __future__ import annotations

import html
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from sparktopic.errors import InputError, InputWarning
from sparktopic.filesystems import PathLike
from sparktopic.frames import Frame, column_names, find_column, map_rows
from sparktopic.readers.columns import column
from sparktopic.readers.names import TITLE_NAMES
from sparktopic.reporting.content import content
from sparktopic.reporting.masking import shown
from sparktopic.reporting.rendering import page_html
from sparktopic.reporting.senses import MOST_WORDS
from sparktopic.reporting.survey import read_piece, survey
from sparktopic.single_files import check_file, writing
from sparktopic.topics.fitted import FittedTopics
from sparktopic.topics.model import TopicModel

if TYPE_CHECKING:
    from sparktopic.embeddings.spaces import FittedSpaces

_TITLE_LENGTH = 120


@dataclass(frozen=True, repr=False)
class Report:
    """A page: its `html`, and the `data` that it shows. A notebook displays it inline."""

    html: str
    data: dict[str, Any]

    def save(self, path: PathLike, overwrite: bool = False) -> None:
        check_page(path, overwrite)
        with writing(path, overwrite) as new:
            new.write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Topic report" sandbox="allow-scripts" '
            f'srcdoc="{html.escape(self.html)}" '
            'style="width:100%;height:820px;border:1px solid #8884;border-radius:8px"></iframe>'
        )

    def __repr__(self) -> str:
        return f"Report(topics={len(self.data['topics'])}, documents={self.data['documents']})"


def report(
    model: TopicModel | FittedTopics | PathLike,
    dataset: Frame,
    out: PathLike | None = None,
    *,
    by: str | None = None,
    spaces: Any = None,
    senses: Sequence[str] = (),
    documents: bool = True,
    title: str = "Topic report",
    titleCol: str | None = None,
    idCol: str | None = None,
    partitions: int | None = None,
    overwrite: bool = False,
) -> Report:
    """Describe a model's topics, as they occur in `dataset`, on one page; see docs/report.md.

    Parameters
    ----------
    model : a topic model, or the path of a saved one.
    dataset : a Spark or pandas DataFrame with the model's input column.
    out : a `.html` file to save the page as.
    by : a column of dates, numbers or categories to compare the topics' shares by.
    spaces : topic spaces or their path, to show words' senses.
    senses : words to show the senses of, besides those that the report chooses.
    documents : whether to show typical documents: their excerpts, titles and ids.
    titleCol, idCol : by default `title`, `headline` or `subject`, and `id`, if there are such.
    """
    if out is not None:
        check_page(out, overwrite)
    stage = model if isinstance(model, TopicModel) else TopicModel(_fitted(model, FittedTopics))
    fitted = stage.fitted
    if spaces is not None:
        from sparktopic.embeddings.spaces import FittedSpaces

        spaces = _fitted(spaces, FittedSpaces)
    senses = [senses] if isinstance(senses, str) else list(senses)
    _check_senses(spaces, senses)
    names = _columns(dataset, stage._input(dataset), by, titleCol, idCol, documents)

    rows = _as_strings(dataset, names)
    read = partial(read_piece, fitted, documents)
    pieces = map_rows(rows, {role: role for role in names}, read, partitions)
    found = survey(pieces, fitted, names.get("by"), documents)
    data = content(fitted, found, names.get("by"), spaces, senses)
    data |= {"title": shown(title, _TITLE_LENGTH), "with_documents": documents}
    if data["note"]:
        warnings.warn(data["note"], InputWarning, stacklevel=2)
    made = Report(page_html(data), data)
    if out is not None:
        made.save(out, overwrite)
    return made


def check_page(path: PathLike, overwrite: bool) -> None:
    """Raise now what saving a page at `path` would raise."""
    if not os.fspath(path).lower().endswith((".html", ".htm")):
        raise InputError(
            f"The report is a web page, and a browser would not open {os.fspath(path)!r} as one. "
            "Give a name that ends in .html."
        )
    check_file(path, overwrite)


def _fitted(source: Any, kind: Any) -> Any:
    """The plain object of class `kind`, from itself, its `pyspark.ml` stage or its path."""
    if isinstance(source, str | os.PathLike):
        return kind.load(source)
    fitted = getattr(source, "fitted", source)
    if not isinstance(fitted, kind):
        wanted = "a topic model" if kind is FittedTopics else "topic spaces"
        raise InputError(
            f"Expected {wanted}, not a {type(source).__name__}. Give what fit returned, or the "
            "path that it was saved in."
        )
    return fitted


def _check_senses(spaces: FittedSpaces | None, words: list[str]) -> None:
    if not words:
        return
    if spaces is None:
        raise InputError(
            "Senses come from topic spaces. Give spaces (--spaces), which embed makes."
        )
    if len(words) > MOST_WORDS:
        raise InputError(
            f"senses (--senses) has {len(words):,} words, and a page has room for "
            f"{MOST_WORDS}. Give fewer, and ask the command neighbours about the others."
        )
    for word, found in zip(words, spaces.ids(words), strict=True):
        if found < 0:
            raise InputError(spaces.why_unknown(word))


def _columns(
    frame: Frame, text: str, by: str | None, title: str | None, id: str | None, documents: bool
) -> dict[str, str]:
    """The column for each role that `read_piece` knows."""
    present = {name.lower(): name for name in column_names(frame)}
    title = title or next((present[name] for name in TITLE_NAMES if name in present), None)
    asked = {
        "title": (title, "titleCol (--title-column)"),
        "id": (id or present.get("id"), "idCol"),
        "by": (by, "by (--by)"),
    }
    names = {"text": text} | {
        role: find_column(frame, name, param) for role, (name, param) in asked.items() if name
    }
    if documents:
        return names
    if names.get("by") in {names.get(role, "") for role in ("text", "title", "id")}:
        raise InputError(
            f"Groups by {by!r} would be named after documents, which the page is to leave out "
            "(--no-documents). Group by another column."
        )
    return {role: name for role, name in names.items() if role in ("text", "by")}


def _as_strings(frame: Frame, names: dict[str, str]) -> Frame:
    """A column for each role. All but the text become strings, whichever type they have."""
    if isinstance(frame, pd.DataFrame):
        columns = {role: frame.iloc[:, column_names(frame).index(n)] for role, n in names.items()}
        return pd.DataFrame(
            {
                role: (each if role == "text" else each.astype("string")).array
                for role, each in columns.items()
            }
        )
    return frame.select(
        [
            (column(name) if role == "text" else column(name).cast("string")).alias(role)
            for role, name in names.items()
        ]
    )
