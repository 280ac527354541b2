"""Arrow batches as lines of CSV or JSON. Spark's tasks and this process's threads both call it."""

import base64
import json
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from sparktopic.errors import InputError
from sparktopic.spreadsheets import as_texts

_TEXT = pa.large_string()
_CONTROLS = 32


def header_line(names: list[str], separator: str) -> pa.Array:
    """The one line above `delimited_lines`."""
    return delimited_lines(pa.record_batch([[name] for name in names], names), separator)


def delimited_lines(batch: pa.RecordBatch, separator: str) -> pa.Array:
    """A record for each row, quoted as in RFC 4180, without its line end."""
    # Readers skip a blank line, so a row that is one null needs its quotes.
    null = '""' if batch.num_columns == 1 else ""
    return _joined(*(_cells(each).fill_null(null) for each in batch.columns), between=separator)


def json_lines(batch: pa.RecordBatch, verbatim: Collection[str] = ()) -> pa.Array:
    """An object with every field for each row. The `verbatim` columns hold JSON already."""
    names = batch.schema.names
    columns = zip(names, batch.columns, strict=True)
    return _objects(names, [each if name in verbatim else _json(each) for name, each in columns])


def _cells(values: pa.Array) -> pa.Array:
    if _is_bare(values.type):
        return _spelt(values)
    if types.is_nested(values.type):
        texts = _json(values)
    elif types.is_binary(values.type):
        texts = _each(values, lambda data: data.hex().upper())
    else:
        texts = as_texts(_spelt(values))
    return _joined('"', _replaced(texts, '"', '""'), '"')


def _json(values: pa.Array) -> pa.Array:
    """Each value as JSON, or null."""
    kind = values.type
    if types.is_struct(kind):
        objects = _objects([field.name for field in kind], list(map(_json, values.flatten())))
        return pc.if_else(values.is_valid(), objects, None)
    if types.is_map(kind):
        lists = values.view(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        keys, items = lists.flatten().flatten()
        names = _json(_json(keys) if types.is_nested(keys.type) else _spelt(keys))
        entries = _joined(names, ":", _json(items).fill_null("null"))
        return _joined("{", _listed(lists, entries), "}")
    if types.is_nested(kind):
        return _joined("[", _listed(values, _json(values.flatten()).fill_null("null")), "]")
    if types.is_binary(kind):
        return _joined('"', _each(values, lambda data: base64.b64encode(data).decode()), '"')
    if types.is_timestamp(kind):
        return _joined('"', _times(values, iso=True), '"')
    texts = _spelt(values)
    if types.is_floating(kind) and not pc.all(finite := pc.is_finite(values), min_count=0).as_py():
        return pc.if_else(finite, texts, _joined('"', texts, '"'))
    return texts if _is_bare(kind) else _joined('"', _escaped(texts), '"')


def _objects(names: list[str], columns: list[pa.Array]) -> Any:
    parts = []
    for name, column in zip(names, columns, strict=True):
        parts += [",", json.dumps(name, ensure_ascii=False) + ":", column.fill_null("null")]
    return _joined("{", *parts[1:], "}")


def _listed(lists: pa.Array, items: pa.Array) -> pa.Array:
    """For each of the `lists`, its share of `items` with commas between."""
    ends = np.cumsum(pc.list_value_length(lists).fill_null(0).to_numpy(), dtype=np.int64)
    grouped = pa.LargeListArray.from_arrays(np.append(0, ends), items, mask=lists.is_null())
    return pc.binary_join(grouped, pa.scalar(",", _TEXT))


def _is_bare(kind: pa.DataType) -> bool:
    tests = types.is_integer, types.is_floating, types.is_decimal, types.is_boolean
    return any(test(kind) for test in tests)


def _spelt(values: pa.Array) -> pa.Array:
    """Single values as text."""
    if types.is_floating(values.type):
        return _floats(values)
    if types.is_decimal(values.type):
        return _each(values, "{:f}".format)
    if types.is_timestamp(values.type):
        return _times(values, iso=False)
    if types.is_duration(values.type):
        return _each(values, str)
    try:
        return values.cast(_TEXT)
    except pa.ArrowException:
        raise InputError(
            f"Values of type {values.type} cannot be written as text. Convert or drop their "
            "column, or write a .parquet folder."
        ) from None


def _floats(values: pa.Array) -> pa.Array:
    """The shortest digits that read back exactly. A whole number keeps `.0`, and so its type."""
    texts = values.cast(_TEXT)
    odd = pc.or_(pc.equal(pc.floor(values), values), pc.is_nan(values)).fill_null(False)
    if not odd.true_count:
        return texts
    spelt = pc.replace_substring_regex(texts.filter(odd), r"^-?\d+$", r"\0.0")
    spelt = _replaced(_replaced(spelt, "nan", "NaN"), "inf", "Infinity")
    return pc.replace_with_mask(texts, odd, spelt)


def _times(values: pa.Array, iso: bool) -> pa.Array:
    """The time on the clock of the values' zone. `iso`: with a T, milliseconds and the offset."""
    unit, zone = values.type.unit, values.type.tz
    offset: Any = ""
    try:
        if zone and iso:
            offset = pc.replace_substring_regex(pc.strftime(values, "%Ez"), r"\+00:00", "Z")
        clock = pc.local_timestamp(values)
    except pa.ArrowInvalid:  # Java knows zones that Arrow does not.
        clock, offset = values.cast(pa.timestamp(unit)), "Z"
    texts = clock.cast(_TEXT)
    if iso:
        texts = pc.replace_substring_regex(texts, r" (.+\.\d{3}(?:\d{3})*?)(?:000)*$", r"T\1")
    else:
        texts = pc.replace_substring_regex(texts, r"\.0+$|(\.\d*[1-9])0+$", r"\1")
    return _joined(texts, offset)


def _escaped(texts: pa.Array) -> pa.Array:
    """The inside of each text's JSON string."""
    data = np.frombuffer(_text_bytes(texts), np.uint8)
    controls = np.flatnonzero(np.bincount(data[data < _CONTROLS]))
    for character in ["\\", '"', *map(chr, controls)]:
        texts = _replaced(texts, character, json.dumps(character)[1:-1])
    return texts


def _replaced(texts: pa.Array, old: str, new: str) -> pa.Array:
    is_there = (np.frombuffer(_text_bytes(texts), np.uint8) == ord(old[0])).any()
    return pc.replace_substring(texts, old, new) if is_there else texts


def _text_bytes(texts: pa.Array) -> pa.Buffer:
    """The bytes of all of a `large_string` array's texts, end to end, without a copy."""
    _, offsets, data = texts.buffers()
    if not len(texts) or data is None:
        return pa.py_buffer(b"")
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    return data[int(ends[0]) : int(ends[-1])]


def ended(lines: pa.Array) -> pa.Buffer:
    """The bytes of a file that holds these lines."""
    return _text_bytes(_joined(lines, "\n"))


def _each(values: pa.Array, spell: Callable[[Any], str]) -> pa.Array:
    """For the rare types that Arrow has no kernel to spell."""
    return pa.array([None if each is None else spell(each) for each in values.to_pylist()], _TEXT)


def _joined(*parts: pa.Array | str, between: str = "") -> Any:
    """Row by row; null where any part is."""
    texts = [
        pa.scalar(part, _TEXT) if isinstance(part, str) else part.cast(_TEXT)
        for part in (*parts, between)
    ]
    return pc.binary_join_element_wise(*texts)
