"""What a date phrase says before anything is known of its article.

It may fix a frame (2019, last year, next week) and a place within a frame (May 5, Monday, the third quarter).
"""

from functools import lru_cache

from msgspec import Struct

from fner.values.grammar import grammar
from fner.values.periods import MONTHS_IN, SATURDAY, SUNDAY, Period, day_of, days, months, number_of, period_of
from fner.values.slots import Slots
from fner.values.table import CACHED_PHRASES

_CENTURY_OF_SHORT_DECADES = 1900  # "the '80s"
_FIRST_SHORT_DECADE = 30  # "the '20s" has two readings
_LONGEST_SHORT_RANGE = 20  # years, as in 2019-20


class Place(Struct, frozen=True, gc=False):
    """Some days or months of each week, month or year. They count from one, and zero is unsaid."""

    cycle: str
    first_month: int = 0
    last_month: int = 0
    first_day: int = 0
    last_day: int = 0

    def within(self, number: int) -> Period:
        """The place in the cycle that has this number. Raises ValueError where there is none, as for February 30."""
        if self.cycle == "week":
            return days(7 * number + self.first_day, 7 * number + self.last_day)
        first = last = number
        if self.cycle == "year":
            first, last = 12 * number + self.first_month - 1, 12 * number + self.last_month - 1
        if not self.first_day:
            return months(first, last)
        return days(day_of(first, self.first_day), day_of(last, self.last_day))


class Phrase(Struct, frozen=True, eq=False, gc=False):  # hashed by identity, which is quick
    fixed: Period | None = None  # the whole meaning, where that needs no context
    unit: str | None = None  # the frame is `shift` of these from the day of publication
    shift: int = 0
    anaphoric: bool = False  # or rather from the date mentioned before it
    place: Place | None = None
    weekday: int = 0  # said beside a day of the month
    direction: int = 0  # "last" or "next", said of a place


@lru_cache(CACHED_PHRASES)
def read_phrase(text: str, language: str) -> Phrase | None:
    slots = grammar(language, "DATE").parse(text)
    try:
        return _phrase(slots) if slots else None
    except (ValueError, OverflowError):
        return None


def framed(frame: Period, place: Place | None) -> Period:
    """Raises ValueError where the frame is not one cycle of the place, as in "Monday, 2019"."""
    if place is None or frame.first == frame.last:
        return frame
    number = number_of(frame.first, place.cycle)
    if frame != period_of(place.cycle, number):
        raise ValueError("the place does not fit its frame")
    return place.within(number)


def _phrase(slots: Slots) -> Phrase | None:
    place = _place(slots)
    if frame := _fixed_frame(slots):
        return Phrase(framed(frame, place))
    if relative := slots.relative or slots.anaphor:
        unit, shift = relative.split()
        return Phrase(None, unit, int(shift), bool(slots.anaphor), place)
    if slots.count:
        return Phrase(None, slots.unit, slots.count * slots.away, False, place)
    weekday = slots.weekday if place and place.cycle != "week" and place.first_day else 0
    return Phrase(place=place, weekday=weekday, direction=slots.direction) if place else None


def _fixed_frame(slots: Slots) -> Period | None:
    if year := slots.year:
        year += slots.era
        last = year if slots.last_year is None else slots.last_year
        if last < 100 and (last := year + (last - year) % 100) > year + _LONGEST_SHORT_RANGE:
            raise ValueError("not a range of years")
        return months(12 * year, 12 * last + 11, "year")
    century = slots.century
    if decade := slots.decade:
        if decade < 100 and (century or decade >= _FIRST_SHORT_DECADE):
            decade += 100 * (century - 1) if century else _CENTURY_OF_SHORT_DECADES
        if decade < 100 or decade % 10 or (decade % 100 == 0 and decade != 2000):  # "the 1900s" may be a century
            raise ValueError("not one decade")
        return period_of("decade", decade // 10)
    return period_of("century", century - 1) if century else None


def _place(slots: Slots) -> Place | None:
    if ordinal := slots.quarter or slots.half:
        length = MONTHS_IN["quarter" if slots.quarter else "half"]
        return Place("year", (ordinal - 1) * length + 1, ordinal * length)
    month, day = _month_and_day(slots)
    first_months = slots.months or 3 * slots.quarters  # "the first five months"
    last_month, last_day = slots.last_month or first_months or month, slots.last_day or day
    if month > 12 or last_month > 12:
        raise ValueError("no such month")
    if last_month:
        return Place("year", month or 1, last_month, day, last_day)
    if day:
        return Place("month", 0, 0, day, last_day)
    if slots.weekday:
        return Place("week", 0, 0, slots.weekday, slots.weekday)
    return Place("week", 0, 0, SATURDAY, SUNDAY) if slots.weekend else None


def _month_and_day(slots: Slots) -> tuple[int, int]:
    if slots.holiday:
        month, day = map(int, slots.holiday.split("-"))
        return month, day
    if slots.month_or_day is not None:  # 3/25/2019 has one reading, and 3/4/2019 has two
        month, day = sorted((slots.month_or_day, slots.day_or_month))
        if month != day <= 12:
            raise ValueError("either order is a date")
        return month, day
    return slots.month or slots.month_number, slots.day
