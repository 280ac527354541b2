"""Reading strings as numbers and as times. What cannot be read is NaN or NaT."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NUMBER = r"^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?$"
_CURRENCY = r"^[$€£¥] ?| ?[$€£¥%]$"
_THOUSANDS = r"^[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?$"
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_CLOCK = r"(?:(?:t|,? +)(?P<hour>\d\d?):\d\d[\d:.]* ?(?P<half>[ap]m)?.*|z)?"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4}|\d\d)"
_LAYOUTS = [
    rf"(?P<year>\d{{4}})[-/.]{_MONTH}[-/.]{_DAY}{_CLOCK}",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:t(?P<hour>\d\d).*)?",
    r"(?P<year>\d{4})[-/](?P<month>\d\d)",
    rf"{_MONTH}/(?P<year>\d{{4}})",
    rf"{_DAY}\.{_MONTH}\.(?P<year>\d{{4}}){_CLOCK}",
    rf"{_WEEKDAY}(?:{_DAY}(?:st|nd|rd|th)?[- ]+)?{_NAME}[-, ]+(?P<year>\d{{4}}){_CLOCK}",
    rf"{_WEEKDAY}{_DAY}[- ]+{_NAME}[-, ]+(?P<year>\d\d){_CLOCK}",
    rf"{_WEEKDAY}{_NAME} +{_DAY}(?:st|nd|rd|th)?,? +(?P<year>\d{{4}}){_CLOCK}",
    rf"{_WEEKDAY}{_NAME} +{_DAY} (?P<hour>\d\d):.* (?P<year>\d{{4}})",
]
_DAY_FIRST = rf"{_DAY}[-/]{_MONTH}[-/]{_YEAR}{_CLOCK}"
_MONTH_FIRST = rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}{_CLOCK}"
# Two digits are a year from 1969 to 2068, as in POSIX.
_FIRST_SHORT_YEAR = 69
_SPREADSHEET_1970 = 25_569
_HOURS = "datetime64[h]"


def numbers(strings: pa.Array) -> np.ndarray:
    """float64: the value of each decimal number, which may have a currency sign and thousands."""
    strings = pc.replace_substring_regex(pc.replace_substring(strings, "−", "-"), _CURRENCY, "")
    has_commas = pc.match_substring_regex(strings, _THOUSANDS)
    strings = pc.if_else(has_commas, pc.replace_substring(strings, ",", ""), strings)
    plain = pc.if_else(pc.match_substring_regex(strings, _NUMBER), strings, None)
    return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)


def dates(strings: pa.Array, day_first: bool) -> np.ndarray:
    """datetime64[h]: each date, at the hour that is written, whatever its time zone."""
    strings = pc.utf8_lower(strings)
    found = np.full(len(strings), "NaT", _HOURS)
    for layout in [*_LAYOUTS, _DAY_FIRST if day_first else _MONTH_FIRST]:
        parts = pc.extract_regex(strings, f"^{layout}$")
        if parts.null_count < len(parts):
            found[np.array(parts.is_valid())] = _assembled(parts.drop_null())
    return found


def years(strings: pa.Array) -> np.ndarray:
    """datetime64[h]: the start of each whole year from 1000 to 2199."""
    values = numbers(strings)
    valid = (values >= 1000) & (values < 2200) & (values == np.floor(values))
    return _times(values - 1970, valid, "Y")


def unix_times(strings: pa.Array) -> np.ndarray:
    """datetime64[h]: seconds or milliseconds since 1970, for the years 1973 to 2096."""
    values = numbers(strings)
    seconds = np.where(values >= 1e11, values / 1000, values)
    return _times(seconds, (seconds >= 1e8) & (seconds < 4e9), "s")


def spreadsheet_days(strings: pa.Array) -> np.ndarray:
    """datetime64[h]: days as spreadsheets count them, for the years 1982 to 2064."""
    days = numbers(strings)
    return _times((days - _SPREADSHEET_1970) * 24, (days >= 30_000) & (days < 60_000), "h")


def _times(steps: np.ndarray, valid: np.ndarray, unit: str) -> np.ndarray:
    times = np.where(valid, steps, 0).astype(np.int64).astype(f"datetime64[{unit}]")
    return np.where(valid, times.astype(_HOURS), np.datetime64("NaT", "h"))


def _assembled(parts: pa.StructArray) -> np.ndarray:
    fields = dict(zip((field.name for field in parts.type), parts.flatten(), strict=True))

    def number(name: str, default: int) -> np.ndarray:
        values = numbers(fields[name]) if name in fields else np.full(len(parts), np.nan)
        return np.nan_to_num(values, nan=default).astype(np.int64)

    year, month, day, hour = (
        number("year", 0),
        number("month", 0),
        number("day", 1),
        number("hour", 0),
    )
    if "name" in fields:
        month = 1 + np.array(pc.index_in(fields["name"], pa.array(_MONTHS)))
    if "half" in fields:
        half = fields["half"].to_numpy(zero_copy_only=False)
        hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    is_short = np.array(pc.binary_length(fields["year"])) == 2
    year = year + is_short * np.where(year < _FIRST_SHORT_YEAR, 2000, 1900)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    times = months.astype(_HOURS) + ((day - 1) * 24 + hour).astype("timedelta64[h]")
    valid = (month >= 1) & (month <= 12) & (year >= 1) & (times.astype(months.dtype) == months)
    return np.where(valid, times, np.datetime64("NaT", "h"))
