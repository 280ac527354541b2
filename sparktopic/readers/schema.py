"""The types of parsed columns, and records as Arrow batches."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

#: A column's type: a key of `_SCALARS`, "json", or "[" and the type of a list's items.
Kind = str
#: The type of each column, by name as spelt in the files.
Kinds = dict[str, Kind]
#: Records that follow each other.
Run: TypeAlias = list[dict[str, Any]] | pa.Table

#: The column in which readers pass on the default id.
RECORD_ID = "sparktopic_record_id"

_SCALARS = {
    "str": pa.string(),
    "bool": pa.bool_(),
    "int": pa.int64(),
    "float": pa.float64(),
}
_BATCH_ROWS = 10_000
_BATCH_CHARACTERS = 8 << 20


def numbered(name: str, before: int, count: int) -> pa.Array:
    """The default ids of `count` records of a file that has `before` above them."""
    numbers = pa.array(before + 1 + np.arange(count)).cast(pa.string())
    return pc.binary_join_element_wise(name, numbers, ":")


def runs(items: Iterable[dict[str, Any] | pa.Table]) -> Iterator[Run]:
    """The records in order, a few megabytes at a time."""
    held: list[dict[str, Any]] = []
    size = 0
    for item in items:
        if is_record := isinstance(item, dict):
            held.append(item)
            size += sum([len(each) for each in item.values() if isinstance(each, str | list)])
        if held and (not is_record or len(held) == _BATCH_ROWS or size >= _BATCH_CHARACTERS):
            yield held
            held, size = [], 0
        if not is_record and len(item):
            yield item
    if held:
        yield held


def kinds_of(runs: Iterable[Run]) -> Kinds:
    """The narrowest types that hold every value."""
    return merge_kinds(pair for run in runs for pair in _pairs(run))


def _pairs(run: Run) -> Iterable[tuple[str, Kind]]:
    if isinstance(run, pa.Table):
        return [(field.name, _arrow_kind(field.type)) for field in run.schema]
    return ((name, _kind(value)) for record in run for name, value in record.items())


def _arrow_kind(kind: pa.DataType) -> Kind:
    if pa.types.is_list(kind):
        return "[" + _arrow_kind(kind.value_type)
    return next((name for name, each in _SCALARS.items() if each == kind), "null")


def merge_kinds(pairs: Iterable[tuple[str, Kind]]) -> Kinds:
    """One type for each name, in order of first appearance."""
    kinds: Kinds = {}
    for name, kind in pairs:
        if kinds.setdefault(name, kind) != kind:
            kinds[name] = _wider(kinds[name], kind)
    return kinds


def _kind(value: Any) -> Kind:
    if isinstance(value, str):
        return "str"
    if value is None:
        return "null"
    if isinstance(value, list):
        if set(map(type, value)) == {str}:
            return "[str"
        return "[" + merge_kinds(("", _kind(item)) for item in value).get("", "null")
    if isinstance(value, dict) or (isinstance(value, int) and abs(value) >= 2**63):
        return "json"
    return type(value).__name__


def _wider(one: Kind, other: Kind) -> Kind:
    if one == other or "null" in (one, other):
        return other if one == "null" else one
    if one[0] == other[0] == "[":
        return "[" + _wider(one[1:], other[1:])
    return "float" if {one, other} == {"int", "float"} else "json"


def _arrow_type(kind: Kind) -> pa.DataType:
    return pa.list_(_arrow_type(kind[1:])) if kind[0] == "[" else _SCALARS.get(kind, pa.string())


def _as_kind(value: Any, kind: Kind) -> Any:
    """The value as its column stores it."""
    if value is None or kind in ("bool", "int"):
        return value
    if kind[0] == "[":
        return [_as_kind(item, kind[1:]) for item in value]
    if kind == "float":
        return float(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell half of a surrogate pair, as in a cut-off emoji. UTF-8 cannot.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class Batcher:
    """Turns records into batches of one schema. Names that differ only in case are one column."""

    def __init__(self, kinds: Kinds) -> None:
        self._spellings: dict[str, list[str]] = {}
        for name in kinds:
            self._spellings.setdefault(name.lower(), []).append(name)
        self._kinds = merge_kinds((name.lower(), kind) for name, kind in kinds.items())
        self.schema = pa.schema(
            (self._spellings[key][0], _arrow_type(kind)) for key, kind in self._kinds.items()
        )

    def suits(self, table: pa.Table) -> bool:
        """Whether `batches` can give the table's values their columns' types."""
        return all(
            values.null_count == len(values)
            or (values.type, _arrow_type(self._kinds[name.lower()])) == (pa.int64(), pa.float64())
            or values.type == _arrow_type(self._kinds[name.lower()])
            for name, values in zip(table.column_names, table.columns, strict=True)
        )

    def batches(self, run: Run) -> list[pa.RecordBatch]:
        """The same records, in the schema."""
        if not isinstance(run, pa.Table):
            return [pa.record_batch([self._array(run, key) for key in self._kinds], self.schema)]
        filled = {
            name.lower(): values
            for name, values in zip(run.column_names, run.columns, strict=True)
            if values.null_count < len(run)
        }
        columns = [
            filled[key].cast(kind, safe=False) if key in filled else pa.nulls(len(run), kind)
            for key, kind in zip(self._kinds, self.schema.types, strict=True)
        ]
        return pa.table(columns, schema=self.schema).to_batches()

    def _array(self, records: list[dict[str, Any]], key: str) -> pa.Array:
        first, *others = self._spellings[key]
        values = [record.get(first) for record in records]
        for name in others:
            values = [each.get(name, value) for each, value in zip(records, values, strict=True)]
        kind = self._kinds[key]
        try:
            return pa.array(values, _arrow_type(kind))
        except (pa.ArrowException, UnicodeError):
            return pa.array([_as_kind(value, kind) for value in values], _arrow_type(kind))
