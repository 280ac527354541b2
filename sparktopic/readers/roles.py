"""Choosing the id and the text among a table's columns, without losing any of them."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sparktopic.errors import InputError, InputWarning
from sparktopic.readers.names import ID_NAMES, TEXT_NAMES
from sparktopic.readers.records import distinct_names
from sparktopic.readers.schema import RECORD_ID

#: Metadata of a column: its name in the input, or "" if the input had no such column.
INPUT_NAME = "sparktopic.inputName"

_TEXT_TYPES = ("string", "array<string>", "array<array<string>>")
_NAMES_SHOWN = 30


def list_columns(names: Collection[str]) -> str:
    """A sentence for an error message."""
    shown = ", ".join(f"{name!r:.60}" for name in list(names)[:_NAMES_SHOWN])
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return f"The columns are {shown}{more}."


class Roles:
    """Which of a table's columns make the `id` and the `text`.

    `types` has the source's columns, each with its type as Spark SQL spells it. `fitted_on`
    has the text columns that a model was fitted on, for where the names leave the choice open.
    """

    def __init__(
        self,
        types: Mapping[str, str],
        texts: Sequence[str],
        id_column: str | None,
        fitted_on: Sequence[str] = (),
    ) -> None:
        self._types = types
        by_name = {name.lower(): name for name in types}
        self.id = next((by_name[name] for name in ID_NAMES if name in by_name), RECORD_ID)
        if id_column is not None:
            self.id = self._find(id_column, "--id-column")
        earlier = [by_name.get(name.strip().lower(), "") for name in fitted_on]
        self.texts = [self._find(name, "--text-column") for name in texts]
        self.texts = self.texts or self._guess_texts(earlier if all(earlier) else [])
        for name in self.texts:
            self._check_type(name)

    def layout(self) -> list[tuple[str, list[str], str]]:
        """The corpus's columns, `id` and `text` first.

        Each has its name, the columns that make it, and the name that `restore_columns` gives it.
        """
        roles = {"id": [self.id], "text": self.texts}
        found = []
        for role, sources in roles.items():
            is_own = [each.lower() for each in sources] == [role]
            restored = sources[0] if is_own else role if sources == [RECORD_ID] else ""
            found.append((role, sources, restored))
        for name in self._types:
            if name.lower() not in roles:
                found.append((name, [name], name))
            elif roles[name.lower()] != [name]:
                found.append((distinct_names([*self._types, f"original_{name}"])[-1], [name], name))
        return found

    def _find(self, name: str, option: str) -> str:
        matches = [each for each in self._types if each.lower() == name.strip().lower()]
        if not matches:
            raise InputError(
                f"There is no column {name!r}. {list_columns(self._types)} "
                f"Name one of them with {option}."
            )
        return matches[0]

    def _guess_texts(self, earlier: list[str]) -> list[str]:
        names = [name for name in self._types if name != self.id]
        texts = [name for name in names if self._types[name] in _TEXT_TYPES]
        for candidates in (
            [name for name in names if name.lower() == "text"],
            [name for name in texts if name.lower() in TEXT_NAMES],
            # A name that reads like a sentence is the first record of a file with no header.
            texts if all(map(str.isidentifier, texts)) else [],
        ):
            if len(candidates) == 1:
                if earlier and earlier != candidates:
                    warnings.warn(
                        f"The text is taken from the column {candidates[0]!r}, and the model was "
                        f"fitted on {' and '.join(map(repr, earlier))}. Choose with --text-column.",
                        InputWarning,
                        stacklevel=2,
                    )
                return candidates
        if earlier:
            return earlier
        raise InputError(
            f"It is not clear which column holds the text. {list_columns(self._types)} "
            "Name it with --text-column. If those are values, not names, add "
            "--format csv-no-header or tsv-no-header."
        )

    def _check_type(self, name: str) -> None:
        kind = self._types[name]
        if kind not in _TEXT_TYPES:
            raise InputError(
                f"Column {name!r} holds {kind}, not text or lists of tokens. "
                f"{list_columns(self._types)} Name another with --text-column."
            )
        if kind != "string" and len(self.texts) > 1:
            raise InputError(
                f"Column {name!r} holds tokens, which cannot be joined with other columns. "
                "Give it as the only --text-column."
            )


def restore_columns(frame: Any) -> Any:
    """Give a frame made from `read_corpus` its input's own columns back, for writing it out.

    Columns added since are kept, and so is an `id` made of the file and record number.
    """
    if not hasattr(type(frame), "iloc"):
        from sparktopic.readers.columns import restored

        return restored(frame)
    names = frame.attrs.get(INPUT_NAME, {})
    frame = frame[[each for each in frame if names.get(each) != ""]].rename(columns=names)
    frame.attrs.pop(INPUT_NAME, None)
    return frame
