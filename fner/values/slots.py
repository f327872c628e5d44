"""What a phrase can say. Each `<slot>` in a language's `values.toml` is one of these fields."""

from decimal import Decimal

from msgspec import Struct


class Padded(int):
    """A number that was written with a leading zero."""


class Slots(Struct, frozen=True, gc=False):
    """A whole number that was given as a fraction is zero."""

    # Dates
    era: int = 0  # the year before its first
    century: int = 0
    decade: int = 0
    year: int = 0
    last_year: int | None = None
    half: int = 0
    quarter: int = 0
    quarters: int = 0  # "the first three quarters"
    months: int = 0
    month: int = 0
    month_number: int = 0
    last_month: int = 0
    day: int = 0
    last_day: int = 0
    month_or_day: int | None = None
    day_or_month: int = 0
    weekday: int = 0
    weekend: int = 0
    holiday: str = ""  # MM-DD
    relative: str = ""  # a unit, and how many of them from the day of publication
    anaphor: str = ""  # the same, from the date before
    count: int = 0  # "three weeks ago" is a count, a unit and a way
    unit: str = ""
    away: int = 0
    direction: int = 0
    # Times
    hour: int | None = None
    named_hour: int | None = None
    minute: int = 0
    fraction: int = 0  # of an hour, in minutes
    second: int | None = None
    meridiem: str = ""
    period: str = ""
    full_clock: int = 0
    zone: str = ""
    # Money and percentages
    amount: Decimal | None = None
    sign: int = 1
    currency: str = ""
    shared_name: str = ""
    cents: str = ""
    percent: str = ""
    tenths: int | None = None
    hundredths: int = 0
