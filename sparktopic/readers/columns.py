"""Choosing the id and the text among a table's columns, without losing any of them."""

from collections.abc import Sequence

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from sparktopic.errors import InputError
from sparktopic.readers.names import ID_NAMES, TEXT_NAMES
from sparktopic.readers.records import distinct_names
from sparktopic.readers.schema import RECORD_ID

# Field metadata: the column's name in the input, or "" if the input had no such column.
_INPUT_NAME = "sparktopic.inputName"
_TEXT_TYPES = ("string", "array<string>", "array<array<string>>")
_NAMES_SHOWN = 30


def column(name: str) -> Column:
    """The column of exactly this name, which may hold dots or backticks."""
    return F.col("`" + name.replace("`", "``") + "`")


def input_fields(table: DataFrame) -> list[StructField]:
    """The columns that came from the source."""
    return [field for field in table.schema if field.name != RECORD_ID]


def list_columns(fields: Sequence[StructField]) -> str:
    """A sentence for an error message."""
    names = ", ".join(f"{field.name!r:.60}" for field in fields[:_NAMES_SHOWN])
    more = f" and {len(fields) - _NAMES_SHOWN} more" if len(fields) > _NAMES_SHOWN else ""
    return f"The columns are {names}{more}."


class Roles:
    """Which of a table's columns make the `id` and the `text`."""

    def __init__(
        self, fields: Sequence[StructField], texts: Sequence[str], id_column: str | None
    ) -> None:
        self._fields = fields
        by_name = {field.name.lower(): field for field in fields}
        self._id = next((by_name[name] for name in ID_NAMES if name in by_name), None)
        if id_column is not None:
            self._id = self._find(id_column, "--id-column")
        self._texts = [self._find(name, "--text-column") for name in texts] or [self._guess_text()]
        for field in self._texts:
            self._check_type(field)

    def columns(self) -> dict[str, Column]:
        """The values of `id` and `text`."""
        texts = [column(field.name) for field in self._texts]
        if len(texts) > 1:
            texts = [F.concat_ws("\n\n", *(F.when(text != "", text) for text in texts))]
        return {"id": column(self._id.name if self._id else RECORD_ID), "text": texts[0]}

    def layout(self) -> list[tuple[str, list[str]]]:
        """The corpus's columns, `id` and `text` first: each name, and the columns that make it."""
        roles = {
            "id": [self._id.name if self._id else RECORD_ID],
            "text": [field.name for field in self._texts],
        }
        names = [field.name for field in self._fields]
        others = []
        for name in names:
            if name.lower() not in roles:
                others.append((name, [name]))
            elif roles[name.lower()] != [name]:
                others.append((distinct_names([*names, f"original_{name}"])[-1], [name]))
        return [*roles.items(), *others]

    def select(self, table: DataFrame) -> DataFrame:
        """The columns of `layout`, marked so that `restore_columns` can undo this."""
        fields, roles = {field.name: field for field in self._fields}, self.columns()
        selected = []
        for name, sources in self.layout():
            if name not in roles or [each.lower() for each in sources] == [name]:
                selected.append(_renamed(fields[sources[0]], name))
            else:
                marks = {} if sources == [RECORD_ID] else {_INPUT_NAME: ""}
                selected.append(roles[name].alias(name, metadata=marks))
        return table.select(*selected)

    def _find(self, name: str, option: str) -> StructField:
        matches = [each for each in self._fields if each.name.lower() == name.strip().lower()]
        if not matches:
            raise InputError(
                f"There is no column {name!r}. {list_columns(self._fields)} "
                f"Name one of them with {option}."
            )
        return matches[0]

    def _guess_text(self) -> StructField:
        fields = [field for field in self._fields if field is not self._id]
        texts = [field for field in fields if field.dataType.simpleString() in _TEXT_TYPES]
        for candidates in (
            [field for field in fields if field.name.lower() == "text"],
            [field for field in texts if field.name.lower() in TEXT_NAMES],
            # A name that reads like a sentence is the first record of a file with no header.
            texts if all(field.name.isidentifier() for field in texts) else [],
        ):
            if len(candidates) == 1:
                return candidates[0]
        raise InputError(
            f"It is not clear which column holds the text. {list_columns(self._fields)} "
            "Name it with --text-column. If those are values, not names, add "
            "--format csv-no-header or tsv-no-header."
        )

    def _check_type(self, field: StructField) -> None:
        kind = field.dataType.simpleString()
        if kind not in _TEXT_TYPES:
            raise InputError(
                f"Column {field.name!r} holds {kind}, not text or lists of tokens. "
                f"{list_columns(self._fields)} Name another with --text-column."
            )
        if kind != "string" and len(self._texts) > 1:
            raise InputError(
                f"Column {field.name!r} holds tokens, which cannot be joined with other columns. "
                "Give it as the only --text-column."
            )


def restore_columns(frame: DataFrame) -> DataFrame:
    """Give a frame made from `read_corpus` its input's own columns back, for writing it out.

    Columns added since are kept, and so is an `id` made of the file and record number.
    """
    names = [(field, field.metadata.get(_INPUT_NAME, field.name)) for field in frame.schema]
    return frame.select(*(_renamed(field, name, mark=False) for field, name in names if name))


def _renamed(field: StructField, name: str, mark: bool = True) -> Column:
    """The column under `name`, with no earlier mark. `mark`: record the name that it had."""
    values, metadata = column(field.name), dict(field.metadata)
    if metadata.pop(_INPUT_NAME, None) is not None:
        # Spark 3.5 takes empty metadata to mean "inherit", and a cast has none to pass on.
        values = values.cast(field.dataType)
    if mark and name != field.name:
        metadata[_INPUT_NAME] = field.name
    return values.alias(name, metadata=metadata)
