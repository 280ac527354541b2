from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sparktopic.reporting.groups import MOST_CATEGORIES, MOST_PERIODS, choose_grouping, cleaned

DAYS = pd.date_range("2023-01-01 15:30", "2024-12-31 15:30")


def grouped(values, name="column"):
    """The grouping, and each value's group by name."""
    column = cleaned(pa.array(list(values), pa.large_string()))
    grouping = choose_grouping(column.drop_null(), name)
    names = [*grouping.names, "other", "missing"]
    return grouping, [names[group] for group in grouping(column)]


@pytest.mark.parametrize(
    "layout",
    [
        "%Y-%m-%d",
        " %Y-%m-%dT%H:%M:%S.000+09:00 ",
        "%Y/%m/%d %H:%M",
        "%Y%m%d",
        "%Y-%m",
        "%d/%m/%Y",
        "%m/%d/%Y %I:%M %p",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%Y %H:%M:%S.79",
        "%d-%b-%y",
        "%B %d, %Y",
        "%b %Y",
        "%a, %d %b %Y %H:%M:%S GMT",
        "%a %b %d %H:%M:%S +0000 %Y",
    ],
)
def test_dates_as_people_write_them_fall_in_their_month(layout):
    assert grouped(DAYS.strftime(layout))[1] == list(DAYS.strftime("%Y-%m"))


@pytest.mark.parametrize("scale", [1, 1000])
def test_unix_times_need_a_column_named_like_a_time(scale):
    stamps = [str(int(day.timestamp()) * scale) for day in DAYS]
    assert grouped(stamps, "created_at")[1] == list(DAYS.strftime("%Y-%m"))
    assert grouped(stamps, "account")[0].kind == "category"


@pytest.mark.parametrize(
    ("step", "count", "period", "first"),
    [
        ("5min", 300, "hour", "2024-01-03 00:00"),
        ("h", 900, "day", "2024-01-03"),
        ("6h", 900, "week", "2024-01-01"),
        ("MS", 3, "month", "2024-02"),
        ("3D", 900, "quarter", "2024 Q1"),
        ("20D", 900, "year", "2024"),
    ],
)
def test_the_period_suits_the_span(step, count, period, first):
    grouping, found = grouped(map(str, pd.date_range("2024-01-03", periods=count, freq=step)))
    assert (grouping.period, found[0], found[-1]) == (period, first, grouping.names[-1])
    assert len(grouping.names) <= MOST_PERIODS


def test_twelve_hour_clocks():
    times = ["1/13/2024 12:05 AM", "1/13/2024 1:05 am", "1/13/2024 11:05 AM"]
    assert [name[-5:] for name in grouped(times)[1]] == ["00:00", "01:00", "11:00"]
    assert grouped(["1/13/2024 12:05 PM", "1/13/2024 1:05 PM"])[1][1] == "2024-01-13 13:00"


def test_years_keep_their_gaps():
    grouping, found = grouped(["1999", "2002.0", None])
    assert grouping.names == ["1999", "2000", "2001", "2002"]
    assert found == ["1999", "2002", "missing"]


def test_stray_and_impossible_dates_do_not_stretch_the_axis():
    odd = ["1970-01-01", "9999-12-31", "2023-02-30", "soon", " ", "NULL"]
    grouping, found = grouped([*DAYS.strftime("%F"), *odd])
    assert len(grouping.names) == 24
    assert found[-6:] == ["other"] * 4 + ["missing"] * 2


def test_day_and_month_are_not_guessed():
    grouping, found = grouped(["01/02/2024", "01/03/2024"])
    assert found == ["01/02/2024", "01/03/2024"]
    assert "day or the month first" in grouping.note


def test_few_numbers_are_in_order_of_size():
    assert grouped(["10", "9", "9.0", "-1"])[0].names == ["-1", "9", "10"]
    assert grouped(["$1,200.50", "−7", "15 %"])[0].names == ["-7", "15", "1,200.5"]


def test_a_spreadsheets_day_numbers():
    assert grouped(["45316", "45318"], "Date")[1] == ["2024-01-25", "2024-01-27"]


@pytest.mark.parametrize("zeros", [0, 5000, 100_000])
def test_many_numbers_fall_in_the_range_that_names_them(zeros):
    numbers = np.append(np.random.default_rng(0).lognormal(3, 2, 2000), np.zeros(zeros))
    grouping, found = grouped(map(str, numbers))
    assert set(found) == set(grouping.names) and len(grouping.names) > 1
    for name, members in pd.Series(numbers).groupby(np.array(found)):
        low, _, high = name.replace(",", "").removesuffix(" or more").partition("under ")
        assert members.min() >= float(low.removesuffix(" to ") or 0)
        assert members.max() < float(high or "inf")
    assert zeros or max(Counter(found).values()) < 250


def test_only_the_commonest_categories_are_named():
    values = [f"team {n}" for n in range(100) for _ in range(n)]
    grouping, found = grouped(values)
    assert grouping.names == [f"team {99 - n}" for n in range(MOST_CATEGORIES)]
    assert found.count("other") == sum(range(100 - MOST_CATEGORIES))
    assert grouped(f"ticket {n}" for n in range(100))[0].note


def test_masked_names_stay_apart():
    assert grouped(["a@example.org", "b@example.org"])[1] == ["[email] (1)", "[email] (2)"]
