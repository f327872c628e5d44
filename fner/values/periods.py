"""Stretches of the calendar, and how ISO 8601 writes them.

A day is its proleptic ordinal, and each week, month or longer unit has a running number too, so that "next" is + 1.
"""

from calendar import monthrange
from datetime import date
from functools import lru_cache

from msgspec import Struct

MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120, "century": 1200}
SATURDAY, SUNDAY = 6, 7

_LAST_DAY = date.max.toordinal()
_LENGTHS = {"day": 10, "month": 7, "year": 4}  # of an ISO date
_CACHED = 1 << 12


class Period(Struct, frozen=True, gc=False):
    first: int  # day
    last: int
    precision: str  # day, week, month or year


@lru_cache(_CACHED)
def number_of(day: int, unit: str) -> int:
    """The number of the unit that holds `day`."""
    if unit in MONTHS_IN:
        moment = date.fromordinal(day)
        return (12 * moment.year + moment.month - 1) // MONTHS_IN[unit]
    return day if unit == "day" else (day - 1) // 7


def period_of(unit: str, number: int) -> Period:
    """Raises ValueError beyond the years 1 to 9999.

    >>> iso(period_of("quarter", number_of(date(2026, 3, 2).toordinal(), "quarter") - 1))
    '2025-10/2025-12'
    """
    if length := MONTHS_IN.get(unit):
        return months(number * length, (number + 1) * length - 1, "year" if length >= 12 else "month")
    if unit == "day":
        return days(number, number)
    return (
        days(7 * number + SATURDAY, 7 * number + SUNDAY)
        if unit == "weekend"
        else days(7 * number + 1, 7 * number + SUNDAY, "week")
    )


def days(first: int, last: int, precision: str = "day") -> Period:
    if not 0 < first <= last <= _LAST_DAY:
        raise ValueError("no such days")
    return Period(first, last, precision)


@lru_cache(_CACHED)
def months(first: int, last: int, precision: str = "month") -> Period:
    """From one month's number to another's."""
    year, month = last // 12, last % 12 + 1
    return days(day_of(first, 1), date(year, month, monthrange(year, month)[1]).toordinal(), precision)


@lru_cache(_CACHED)
def day_of(month: int, day: int) -> int:
    return date(month // 12, month % 12 + 1, day).toordinal()


@lru_cache(_CACHED)
def iso(period: Period) -> str:
    if period.first == period.last:
        return date.fromordinal(period.first).isoformat()
    first, last = _written(period.first, period.precision), _written(period.last, period.precision)
    return first if first == last else f"{first}/{last}"


def _written(day: int, precision: str) -> str:
    if precision == "week":
        year, week, _ = date.fromordinal(day).isocalendar()
        return f"{year:04}-W{week:02}"
    return date.fromordinal(day).isoformat()[: _LENGTHS[precision]]
