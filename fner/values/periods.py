"""Stretches of the calendar, and how ISO 8601 writes them."""

from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120, "century": 1200}
_WRITTEN_BY = {"weekend": "day", "quarter": "month", "half": "month", "decade": "year", "century": "year"}
_SATURDAY = 5


class Period(NamedTuple):
    first: date
    last: date
    precision: str  # day, week, month or year

    def iso(self) -> str:
        first, last = _written(self.first, self.precision), _written(self.last, self.precision)
        return first if first == last else f"{first}/{last}"

    def through(self, other: "Period") -> "Period":
        if other.last < self.last:
            raise ValueError("the range runs backwards")
        return Period(self.first, other.last, self.precision)


def period_around(day: date, unit: str, shift: int = 0) -> Period:
    """The day, week, month or longer unit that holds `day`, moved by `shift` units.

    >>> period_around(date(2026, 3, 2), "quarter", -1).iso()
    '2025-10/2025-12'
    """
    precision = _WRITTEN_BY.get(unit, unit)
    if unit == "day":
        moved = day + timedelta(shift)
        return Period(moved, moved, precision)
    if unit in ("week", "weekend"):
        monday = day + timedelta(7 * shift - day.weekday())
        return Period(monday + timedelta(_SATURDAY if unit == "weekend" else 0), monday + timedelta(6), precision)
    length = MONTHS_IN[unit]
    first = ((12 * day.year + day.month - 1) // length + shift) * length
    year, month = divmod(first + length - 1, 12)
    last = date(year, month + 1, monthrange(year, month + 1)[1])
    return Period(date(first // 12, first % 12 + 1, 1), last, precision)


def _written(day: date, precision: str) -> str:
    if precision == "week":
        year, week, _ = day.isocalendar()
        return f"{year:04}-W{week:02}"
    return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[precision]]
