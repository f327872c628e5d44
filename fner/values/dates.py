"""Date phrases to periods of the calendar.

A phrase may fix a frame (2019, last year, next week) and a place within a frame (May 5, Monday, the third quarter).
A place with no frame recurs, and its occurrences on either side of the day of publication are both given.
"""

from datetime import date, timedelta
from typing import NamedTuple

from fner.values.context import PAST
from fner.values.grammar import Slots
from fner.values.periods import MONTHS_IN, Period, period_around

# An occurrence within this many days of publication is the one meant, whatever the tense of the verbs near it.
_NEAR = {"week": 0, "month": 3, "year": 45}
# Where the tense points past an occurrence within this many days, the two signs disagree and neither is followed.
_RIVAL_BEHIND = {"week": 1, "month": 7, "year": 135}
_RIVAL_AHEAD = {"week": 1, "month": 7, "year": 62}
_CENTURY_OF_SHORT_DECADES = 1900  # "the '80s"; "the '20s" has two readings
_FIRST_SHORT_DECADE = 30


class Recurring(NamedTuple):
    """What a phrase such as "Monday" means in the past tense, in no clear tense, and in the future tense."""

    cycle: str
    today: date
    past: Period | None
    unknown: Period | None
    future: Period | None

    @property
    def settled(self) -> Period | None:
        """The meaning where the tense makes no difference."""
        return self.past if self.past is self.future else None

    def given(self, tense: int) -> Period | None:
        return (self.past, self.unknown, self.future)[tense - PAST]


def resolve(slots: Slots, today: date | None) -> Period | Recurring | None:
    """`today` is the day of publication, or for a phrase such as "the next day" the date that came before it."""
    try:
        return _resolve(slots, today)
    except (ValueError, OverflowError):  # no such day
        return None


def _resolve(slots: Slots, today: date | None) -> Period | Recurring | None:
    cycle = _cycle(slots)
    if (frame := _frame(slots, today)) is not None:
        if cycle is None or frame.first == frame.last:
            return frame
        return _place(slots, cycle, frame.first) if frame == period_around(frame.first, cycle) else None
    if today is None or cycle is None:
        return None
    return _recurring(slots, cycle, today)


def _frame(slots: Slots, today: date | None) -> Period | None:
    if (year := slots.whole("year")) is not None:
        return _years(year + (slots.whole("era") or 0), slots)
    if (decade := slots.whole("decade")) is not None:
        return _decade(decade, slots, today)
    if (century := slots.whole("century")) is not None:
        return period_around(date(100 * century - 1, 1, 1), "century")
    if today is None:
        return None
    if relative := slots.words.get("relative") or slots.words.get("anaphor"):
        unit, shift = relative.split()
        return period_around(today, unit, int(shift))
    if (count := slots.numbers.get("count")) is not None and count == int(count):
        return period_around(today, slots.words["unit"], int(count) * int(slots.words["away"]))
    return None


def _years(year: int, slots: Slots) -> Period:
    first = period_around(date(year, 1, 1), "year")
    if (last := slots.whole("last_year")) is None:
        return first
    if last < 100:  # 2019-20
        last = year + (last - year) % 100
        if last - year > 20:
            raise ValueError("not a range of years")
    return first.through(period_around(date(last, 1, 1), "year"))


def _decade(decade: int, slots: Slots, today: date | None) -> Period | None:
    if decade < 100:
        if century := slots.whole("century"):
            decade += 100 * (century - 1)
        elif decade >= _FIRST_SHORT_DECADE and (today is None or today.year % 100 < decade):
            decade += _CENTURY_OF_SHORT_DECADES
        else:
            return None
    # "The 1900s" may be ten years or a hundred.
    is_decade = decade % 10 == 0 and (decade % 100 or decade == 2000)
    return period_around(date(decade, 1, 1), "decade") if is_decade else None


def _cycle(slots: Slots) -> str | None:
    """The unit within which the phrase names a place."""
    named = slots.written.keys()
    if not named.isdisjoint(
        ("month", "month_number", "month_or_day", "holiday", "quarter", "half", "months", "quarters")
    ):
        return "year"
    if "day" in named:
        return "month"
    return "week" if "weekday" in named or "weekend" in named else None


def _place(slots: Slots, cycle: str, within: date) -> Period:
    """The phrase's place in the cycle that holds `within`."""
    if cycle == "week":
        if (weekday := slots.whole("weekday")) is None:
            return period_around(within, "weekend")
        return period_around(within + timedelta(weekday - within.isoweekday()), "day")
    for unit in ("quarter", "half"):
        if ordinal := slots.whole(unit):
            return period_around(date(within.year, (ordinal - 1) * MONTHS_IN[unit] + 1, 1), unit)
    if months := slots.whole("months") or 3 * (slots.whole("quarters") or 0):  # "the first five months"
        january = period_around(date(within.year, 1, 1), "month")
        return january.through(period_around(date(within.year, months, 1), "month"))
    month, day = _month_and_day(slots, within.month)
    unit = "month" if day is None else "day"
    first = date(within.year, month, 1 if day is None else day)
    last_month, last_day = slots.whole("last_month"), slots.whole("last_day")
    if last_month is None and last_day is None:
        return period_around(first, unit)
    last = date(within.year, last_month or month, last_day or first.day)
    return period_around(first, unit).through(period_around(last, unit))


def _month_and_day(slots: Slots, current_month: int) -> tuple[int, int | None]:
    if holiday := slots.words.get("holiday"):
        month, day = map(int, holiday.split("-"))
        return month, day
    if "month_or_day" in slots.numbers:  # 3/25/2019 has one reading, and 3/4/2019 has two
        month, day = sorted((int(slots.numbers["month_or_day"]), int(slots.numbers["day_or_month"])))
        if month != day <= 12:
            raise ValueError("either order is a date")
        return month, day
    named = slots.whole("month") or slots.whole("month_number")
    return current_month if named is None else named, slots.whole("day")


def nearest(slots: Slots, other: Period) -> Period | None:
    """The occurrence of a recurring phrase that is closest to `other`."""
    cycle = _cycle(slots)
    if cycle is None or (other.last - other.first).days > (366 if cycle == "year" else 7):
        return None
    if other.precision == "year":
        return next((period for period in _occurrences(slots, cycle, other.first, (0,))), None)
    found = _occurrences(slots, cycle, other.first, (-1, 0, 1))
    return min(found, key=lambda period: abs(period.first - other.first), default=None)


def _recurring(slots: Slots, cycle: str, today: date) -> Recurring:
    found = _occurrences(slots, cycle, today, (0,))
    direction = slots.whole("direction")
    if found and found[0].first <= today <= found[0].last and not direction:
        return Recurring(cycle, today, found[0], found[0], found[0])
    if not found or found[0].last >= today:
        found = _occurrences(slots, cycle, today, (-1,)) + found
    if not found or found[-1].first <= today:
        found += _occurrences(slots, cycle, today, (1,))
    past = next((period for period in reversed(found) if period.last < today), None)
    future = next((period for period in found if period.first > today), None)
    if direction:
        chosen = past if direction == PAST else future
        # "Next May 5" on May 5 is a year away, unless the paper was written the night before.
        chosen = None if cycle != "week" and any(period.first == today == period.last for period in found) else chosen
    elif past is None or future is None:
        chosen = past or future
    else:
        behind, ahead = (today - past.last).days, (future.first - today).days
        if behind > _NEAR[cycle] and (ahead > _NEAR[cycle] or future.precision == "month"):
            usual = past if 4 * behind <= 3 * ahead else future if 3 * ahead < behind else None
            if "weekend" in slots.words and ahead < behind:
                usual = future
            tensed = past if ahead > _RIVAL_AHEAD[cycle] else None, future if behind > _RIVAL_BEHIND[cycle] else None
            return Recurring(cycle, today, tensed[0], usual, tensed[1])
        chosen = past if behind < ahead else future
    return Recurring(cycle, today, chosen, chosen, chosen)


def _occurrences(slots: Slots, cycle: str, today: date, shifts: tuple[int, ...]) -> list[Period]:
    found = []
    for shift in shifts:
        try:
            within = period_around(today, cycle, shift).first if shift else today
            period = _place(slots, cycle, within)
        except (ValueError, OverflowError):  # not every month has a 31st
            continue
        if period.precision != "day" or slots.whole("weekday") in (None, period.first.isoweekday()):
            found.append(period)
    return found
