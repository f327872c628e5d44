"""Date phrases against a day. A place with no frame recurs, so it has an occurrence on either side of that day."""

from functools import lru_cache

from msgspec import Struct

from fner.values.context import PAST
from fner.values.periods import Period, number_of, period_of
from fner.values.phrases import Phrase, Place, framed
from fner.values.table import CACHED_PHRASES

# An occurrence within this many days of publication is the one meant, whatever the tense of the verbs near it.
_NEAR = {"week": 0, "month": 3, "year": 45}
# Where the tense points past an occurrence within this many days, the two signs disagree and neither is followed.
_RIVAL_BEHIND = {"week": 1, "month": 7, "year": 135}
_RIVAL_AHEAD = {"week": 1, "month": 7, "year": 62}


class Meanings(Struct, frozen=True, gc=False):
    """What a phrase means in the past tense, in no clear tense, and in the future tense."""

    past: Period | None
    unknown: Period | None
    future: Period | None

    def given(self, tense: int) -> Period | None:
        return (self.past, self.unknown, self.future)[tense - PAST]


@lru_cache(CACHED_PHRASES)
def resolve(phrase: Phrase, today: int) -> Period | Meanings | None:
    """`today` is the day of publication, or for a phrase such as "the next day" the date that came before it."""
    if phrase.unit is None:
        return _recurring(phrase, phrase.place, today) if phrase.place else phrase.fixed
    try:
        return framed(period_of(phrase.unit, number_of(today, phrase.unit) + phrase.shift), phrase.place)
    except (ValueError, OverflowError):
        return None


def nearest(phrase: Phrase, place: Place, other: Period) -> Period | None:
    """The occurrence that is closest to `other`, or that is within it if it is a year."""
    if other.last - other.first > (366 if place.cycle == "year" else 7):
        return None
    number = number_of(other.first, place.cycle)
    shifts = (0,) if other.precision == "year" else (-1, 0, 1)
    found = filter(None, [_occurrence(phrase, place, number + shift) for shift in shifts])
    return min(found, key=lambda period: abs(period.first - other.first), default=None)


def _recurring(phrase: Phrase, place: Place, today: int) -> Period | Meanings | None:
    number = number_of(today, place.cycle)
    current = _occurrence(phrase, place, number)
    if current and current.first <= today <= current.last:
        if not phrase.direction:
            return current
        if place.cycle != "week" and current.first == current.last:
            return None  # "next May 5" on May 5 is a year away, unless the paper was written the night before
    past = current if current and current.last < today else _occurrence(phrase, place, number - 1)
    future = current if current and current.first > today else _occurrence(phrase, place, number + 1)
    if phrase.direction:
        return past if phrase.direction == PAST else future
    return _either(past, future, place, today) if past and future else past or future


def _either(past: Period, future: Period, place: Place, today: int) -> Period | Meanings:
    behind, ahead, cycle = today - past.last, future.first - today, place.cycle
    if behind <= _NEAR[cycle] or (ahead <= _NEAR[cycle] and place.first_day):
        return past if behind < ahead else future
    is_weekend = cycle == "week" and place.first_day != place.last_day
    usual = future if (ahead if is_weekend else 3 * ahead) < behind else past if 4 * behind <= 3 * ahead else None
    return Meanings(
        past if ahead > _RIVAL_AHEAD[cycle] else None, usual, future if behind > _RIVAL_BEHIND[cycle] else None
    )


def _occurrence(phrase: Phrase, place: Place, number: int) -> Period | None:
    try:
        period = place.within(number)
    except (ValueError, OverflowError):  # not every month has a 31st
        return None
    return None if phrase.weekday and period.first % 7 != phrase.weekday % 7 else period
