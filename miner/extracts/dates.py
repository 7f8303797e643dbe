"""Dates and day offsets, however they are spelled, as numbers of days."""

import re
from collections.abc import Callable, Sequence
from datetime import date

import polars as pl

from miner.extracts import cells
from miner.extracts.errors import AmbiguousExtractError, Question, UnreadableExtractError
from miner.extracts.mapping import DateOrder
from miner.extracts.names import squash

DAYS_PER_YEAR = 365.25

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_YEAR = r"(?P<year>\d{4}|\d\d)(?:$|[\s:t,])"
_EITHER_WAY = rf"^(?P<first>\d\d?)(?P<mark>[-/. ]) ?(?P<second>\d\d?)[-/. ] ?{_YEAR}"
_SPELLINGS = (
    r"^(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)(?:$|\D)",
    r"^(?P<year>[12]\d{3})(?P<month>[01]\d)(?P<day>[0-3]\d)(?:$|\.0$|[t ]|\d{4,6}$)",
    rf"^(?:[a-z]+,? )?(?P<day>\d\d?)(?:st|nd|rd|th)?[-/. ]*{_MONTH}[-/., ]*{_YEAR}",
    rf"^(?:[a-z]+,? )?{_MONTH}[-/. ]*(?P<day>\d\d?)(?:st|nd|rd|th)?[-/., ]+{_YEAR}",
    r"^(?P<year>[12]\d{3})[-/](?P<month>\d\d?)(?P<day>)$",
    r"^(?P<year>(?:18|19|20|21)\d\d)(?P<month>)(?P<day>)(?:\.0)?$",
)
_ANY_FULL_DATE = re.compile(
    "|".join(re.sub(r"\?P<\w+>", "", each) for each in (_EITHER_WAY, *_SPELLINGS[:5]))
)
# A spreadsheet counts days from 1899-12-30. Smaller numbers are years or offsets.
_SERIAL_OF_1970 = 25_569
_SERIALS = (2_200, 120_000)
_UNIX_SECONDS = (1e8, 1e10)
_DAYS_PER = {"year": DAYS_PER_YEAR, "yr": DAYS_PER_YEAR, "month": DAYS_PER_YEAR / 12, "week": 7.0, "day": 1.0}
# Nobody is followed for longer, so fractions below this are years.
_LONGEST_LIFE_YEARS = 125


def are_written_dates(values: Sequence[str]) -> bool:
    return 2 * sum(bool(_ANY_FULL_DATE.match(value.lower())) for value in values) > len(values)


def are_numbers(values: Sequence[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(r"-?[\d.,]+([eE][-+]?\d+)?", value)) for value in values) > len(values)


def are_offsets(name: str, values: Sequence[str]) -> bool:
    """Whether a column counts time from each patient's own start, and not by the calendar."""
    if are_written_dates(values) or not are_numbers(values):
        return False
    if not re.search(r"date|dt$|dob|dod|birth|born|yob|stamp", squash(name)):
        return True
    whole = [int(value) for value in values if re.fullmatch(r"-?\d+", value)]
    return bool(whole) and max(whole) < 1800


def days_per_unit(name: str) -> float | None:
    return next((days for unit, days in _DAYS_PER.items() if unit in name.lower()), None)


def read_offsets(texts: pl.Series, name: str) -> pl.Series:
    values = cells.numbers(texts)
    unit = days_per_unit(name)
    if unit is None:
        in_years = (values.abs() < _LONGEST_LIFE_YEARS).all() and (values != values.round()).any()
        unit = DAYS_PER_YEAR if in_years else 1.0
    return (values * unit).round().cast(pl.Int32, strict=False)


def order_shown(texts: pl.Series, where: str) -> DateOrder | None:
    """The order of day and month that the values prove, if they do."""
    parts = cells.evaluate(texts, lambda text: text.str.extract_groups(_EITHER_WAY)).struct.unnest()
    first, second = parts["first"].cast(pl.Int32), parts["second"].cast(pl.Int32)
    day_first, month_first = (first > 12) & (second <= 12), (second > 12) & (first <= 12)
    if day_first.any() and month_first.any():
        raise UnreadableExtractError(
            f"{where} has dates both ways round: {texts.filter(day_first)[0]} and "
            f"{texts.filter(month_first)[0]}. Write them all as year-month-day."
        )
    if month_first.any():
        return DateOrder.MONTH_FIRST
    # Only those who put the day first write dates with dots.
    return DateOrder.DAY_FIRST if day_first.any() or (parts["mark"] == ".").any() else None


def read_dates(texts: pl.Series, where: str, usual_order: Callable[[], DateOrder | None]) -> pl.Series:
    """Days since 1970, whatever the time and zone. `usual_order` decides where the column does not."""

    def read(distinct: pl.Series) -> pl.Series:
        iso = distinct.str.slice(0, 10)
        days = iso.str.to_date("%Y-%m-%d", strict=False).cast(pl.Int32)
        others = (days.is_null() | (iso.str.slice(4, 1) != "-")).arg_true()
        if others.is_empty():
            return days
        rest = cells.evaluate(distinct.gather(others), cells.tidy)
        return days.scatter(others, _read_spelled(rest, where, usual_order))

    return cells.by_distinct(texts, read)


def _read_spelled(texts: pl.Series, where: str, usual_order: Callable[[], DateOrder | None]) -> pl.Series:
    text = pl.col("text")
    either = text.str.extract_groups(_EITHER_WAY).struct
    first, second = either["first"], either["second"]
    frame = texts.to_frame("text")
    order = order_shown(texts, where) or usual_order()
    unsure = frame.filter(first.cast(pl.Int32) != second.cast(pl.Int32))["text"]
    if order is None and len(unsure):
        asked = f"In {where}, does {unsure.sort()[0]} give the day first (dmy) or the month first (mdy)?"
        raise AmbiguousExtractError(Question("date_order", asked, tuple(map(str, DateOrder))))
    day, month = (first, second) if order is DateOrder.DAY_FIRST else (second, first)
    spelled = (text.str.extract_groups(spelling).struct for spelling in _SPELLINGS)
    value = cells.number(text)
    return frame.select(
        pl.coalesce(
            _days(either["year"], month, day),
            *(_days(parts["year"], parts["month"], parts["day"]) for parts in spelled),
            pl.when(value.is_between(*_SERIALS)).then(value.floor() - _SERIAL_OF_1970),
            pl.when(value.is_between(*_UNIX_SECONDS)).then(value // 86_400),
            pl.when((value / 1000).is_between(*_UNIX_SECONDS)).then(value // 86_400_000),
        ).cast(pl.Int32)
    ).to_series()


def _days(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    """A year or a month alone stands for its middle. A year of two digits is the latest that has begun."""
    this_year = date.today().year
    number = year.cast(pl.Int32)
    number = pl.when(number < 100).then(this_year - (this_year - number) % 100).otherwise(number)
    day = pl.when(month == "").then(pl.lit("1")).otherwise(day.replace("", "15"))
    month = month.replace({name: str(place) for place, name in enumerate(_MONTHS, 1)} | {"": "7"})
    written = pl.concat_str(number, month, day, separator="-")
    return written.str.to_date("%Y-%m-%d", strict=False).cast(pl.Int32)
