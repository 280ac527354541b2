"""Cutting a column into a few groups: periods, ranges of numbers or the commonest values."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopic.reporting import values
from sparktopic.reporting.masking import shown
from sparktopic.text.strings import integers

MOST_CATEGORIES = 24
MOST_PERIODS = 60
_RANGES = 10
_NAME_LENGTH = 40
# A column holds dates, or numbers, if this share of its values does.
_READABLE = 0.9
# The time axis leaves out up to this share at each end, if it lies far from the rest.
_STRAY = 0.02
_DOCUMENTS_PER_PERIOD = 10
_MISSING = ["", "null", "NULL", "NaN", "nan", "NaT", "N/A", "n/a", "#N/A", "\\N"]
_TIME_NAME = re.compile(r"time|date|created|updated|posted|epoch|utc|(?:\b|_)(?:ts|at)$", re.I)
# Postcodes, account and phone numbers name things, and have no order.
_CODE = r"^(?:0\d+|\+?\d{9,})$"
# Each period's NumPy unit, length in those units, and an offset that makes it start roundly.
_PERIODS = {
    "hour": ("h", 1, 0),
    "day": ("D", 1, 0),
    "week": ("D", 7, 3),
    "month": ("M", 1, 0),
    "quarter": ("M", 3, 0),
    "year": ("Y", 1, 0),
    "5 years": ("Y", 5, 1970),
    "decade": ("Y", 10, 1970),
    "50 years": ("Y", 50, 1970),
    "200 years": ("Y", 200, 1970),
}
Reader = Callable[[pa.Array], np.ndarray]


@dataclass(frozen=True)
class Grouping:
    """Named groups, then one for other values and one for documents without a value.

    kind : "time", "number" or "category"
    locate : the group of each string; anything outside `names` means "other"
    """

    kind: str
    names: list[str]
    locate: Reader
    period: str = ""
    note: str = ""

    def __len__(self) -> int:
        return len(self.names) + 2

    def __call__(self, column: pa.Array) -> np.ndarray:
        """int64: the group of each value of a `cleaned` column."""
        distinct, other = column.dictionary_encode(), len(self.names)
        found = self.locate(distinct.dictionary)
        found = np.where((found >= 0) & (found < other), found, other)
        return np.append(found, other + 1).astype(np.int64)[integers(distinct.indices)]


def cleaned(column: pa.Array) -> pa.Array:
    """Strings without spaces around them, and with null for the ways to write "no value"."""
    trimmed = pc.utf8_trim_whitespace(column.cast(pa.large_string()))
    return pc.if_else(pc.is_in(trimmed, pa.array(_MISSING, trimmed.type)), None, trimmed)


def choose_grouping(sample: pa.Array, name: str, fewest: int = 1) -> Grouping:
    """The grouping that suits a sample of the column `name`, which has no nulls.

    A category with under `fewest` documents in the sample is not named.
    """
    if not len(sample):
        return replace(_categories(sample, fewest), note=f"The column “{name}” has no values.")
    readers: list[Reader] = [partial(values.dates, day_first=first) for first in (True, False)]
    readers.append(values.years)
    if _TIME_NAME.search(name):
        readers += [values.unix_times, values.spreadsheet_days]
    readings = [read(sample) for read in readers]
    readable = [np.mean(~np.isnat(times)) for times in readings]
    best = int(np.argmax(readable))
    if readable[best] >= _READABLE:
        same = np.array_equal(readings[0], readings[1], equal_nan=True)
        if best == 0 and readable[0] == readable[1] and not same:
            note = (
                f"The dates in “{name}” could have the day or the month first, so they are shown "
                "as categories. For a time line, write them as 2024-03-05."
            )
            return replace(_categories(sample, fewest), note=note)
        return _periods(readings[best][~np.isnat(readings[best])], readers[best])
    found = values.numbers(sample)
    is_code = np.array(pc.match_substring_regex(sample, _CODE))
    if np.isfinite(found).mean() >= _READABLE and is_code.mean() < 1 - _READABLE:
        return _ranges(found[np.isfinite(found)])
    return _categories(sample, fewest)


def _categories(sample: pa.Array, fewest: int) -> Grouping:
    counts = Counter(sample.to_pylist())
    if len(counts) > MOST_CATEGORIES:
        fewest = max(fewest, 2)
    ranked = sorted(counts, key=lambda value: (-counts[value], value))[:MOST_CATEGORIES]
    kept = [value for value in ranked if counts[value] >= fewest]
    names = [shown(value, _NAME_LENGTH) for value in kept]
    # Masking and cutting can make two names one.
    names = [
        f"{name} ({names[: place + 1].count(name)})" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]
    known = pa.array(kept, pa.large_string())
    note = "" if kept else "No value of the column is common enough to make a group."
    return Grouping(
        "category", names, lambda strings: integers(pc.index_in(strings, known)), note=note
    )


def _ranges(found: np.ndarray) -> Grouping:
    """One group for each number or, if there are many, ranges with about as many documents."""
    distinct = np.unique(found)
    if len(distinct) <= MOST_CATEGORIES:
        known = pa.array(distinct)
        return Grouping(
            "number",
            list(map(_figure, distinct)),
            lambda strings: integers(pc.index_in(pa.array(values.numbers(strings)), known)),
        )
    cuts = np.quantile(found, np.arange(1, _RANGES) / _RANGES, method="lower")
    cuts = np.unique(np.append(cuts, distinct[1]) if cuts[0] == distinct[0] else cuts)
    for digits in range(2, 16):
        rounded = np.array([float(f"{cut:.{digits}g}") for cut in cuts[cuts > distinct[0]]])
        if (np.diff(rounded, prepend=distinct[0]) > 0).all() and rounded[-1] <= distinct[-1]:
            break
    ends = list(map(_figure, rounded))
    inner = [f"{low} to under {high}" for low, high in pairwise(ends)]

    def locate(strings: pa.Array) -> np.ndarray:
        numbers = values.numbers(strings)
        return np.where(np.isfinite(numbers), np.searchsorted(rounded, numbers, "right"), -1)

    return Grouping("number", [f"under {ends[0]}", *inner, f"{ends[-1]} or more"], locate)


def _figure(number: float) -> str:
    return f"{number:,.12g}"


def _periods(times: np.ndarray, read: Reader) -> Grouping:
    """The shortest period that is no finer than the data, and gives few enough groups."""
    hours = times.astype(np.int64)
    low, high = np.quantile(hours, [_STRAY, 1 - _STRAY])
    reach = 2 * (high - low) or np.inf
    times = times[(hours >= low - reach) & (hours <= high + reach)]
    most = np.clip(len(times) // _DOCUMENTS_PER_PERIOD, 12, MOST_PERIODS)
    # Monthly data would leave most weeks empty.
    exact = [name for name in ("day", "month", "quarter", "year") if _starts(times, name)]
    names = list(_PERIODS)
    for period in names[names.index(exact[-1]) if exact else 0 :]:
        steps = _steps(times, period)
        first, last = int(steps.min()), int(steps.max())
        if last - first < most:
            break

    def locate(strings: pa.Array) -> np.ndarray:
        found = read(strings)
        return np.where(np.isnat(found), -1, _steps(found, period) - first)

    return Grouping(
        "time", [_name(step, period) for step in range(first, last + 1)], locate, period
    )


def _steps(times: np.ndarray, period: str) -> np.ndarray:
    unit, length, offset = _PERIODS[period]
    return (times.astype(f"datetime64[{unit}]").astype(np.int64) + offset) // length


def _starts(times: np.ndarray, period: str) -> bool:
    """Whether each time is the first hour of such a period."""
    return bool((_steps(times - np.timedelta64(1, "h"), period) < _steps(times, period)).all())


def _name(step: int, period: str) -> str:
    unit, length, offset = _PERIODS[period]
    start = str(np.array(step * length - offset).astype(f"datetime64[{unit}]"))
    if period == "quarter":
        return f"{start[:4]} Q{step % 4 + 1}"
    if unit == "Y" and length > 1:
        return f"{start}–{int(start) + length - 1}"
    return start.replace("T", " ") + ":00" if unit == "h" else start
