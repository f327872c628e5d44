"""Settles the dates of one text together, since "Monday" or "that day" may lean on the date beside it."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from fner.values.context import are_joined, tense
from fner.values.dates import Recurring, nearest, resolve
from fner.values.grammar import CACHED_PHRASES, Slots, parse
from fner.values.periods import Period

Extent = tuple[int, int]

_ANTECEDENT_REACH = 400  # characters between "that day" and the date that it refers to


def settle(text: str, extents: Sequence[Extent], language: str, today: date | None) -> list[Period | None]:
    """The period that each date phrase in `text` means."""
    readings = [_read(text[start:end], language, today) for start, end in extents]
    periods: list[Period | None] = []
    for number, (slots, reading) in enumerate(readings):
        if slots is None or isinstance(reading, Period):
            periods.append(reading if isinstance(reading, Period) else None)
            continue
        start, end = extents[number]
        previous_end = extents[number - 1][1] if number else 0
        previous = periods[-1] if number and start - previous_end < _ANTECEDENT_REACH else None
        following = readings[number + 1][1] if number + 1 < len(readings) else None
        if isinstance(following, Recurring):
            following = following.settled
        if "anaphor" in slots.words:
            period = _after(previous, slots)
        elif following and are_joined(text, end, extents[number + 1][0], language):
            period = nearest(slots, following)  # "between April and May 1940", "Thursday (February 11)"
        elif number and readings[number - 1][0] and are_joined(text, previous_end, start, language):
            period = nearest(slots, previous) if previous else reading and reading.settled
        elif reading is None or (_in_history(previous, reading) and text.find("\n", previous_end, start) < 0):
            period = None
        else:
            period = reading.settled or reading.given(tense(text, start, end, language))
        periods.append(period)
    return periods


@lru_cache(CACHED_PHRASES)
def _read(phrase: str, language: str, today: date | None) -> tuple[Slots | None, Period | Recurring | None]:
    slots = parse("DATE", phrase, language)
    return slots, resolve(slots, today) if slots and "anaphor" not in slots.words else None


def _in_history(previous: Period | None, reading: Recurring) -> bool:
    """Whether the text is telling of an earlier year, to which "in June" may belong."""
    return previous is not None and reading.cycle != "week" and (reading.today - previous.last).days > 400


def _after(previous: Period | None, slots: Slots) -> Period | None:
    """The phrase "that day" needs a day before it, and "that year" any date within one year."""
    if previous is None or previous.first.year != previous.last.year:
        return None
    fits = previous.first == previous.last or slots.words["anaphor"].startswith("year")
    period = resolve(slots, previous.first) if fits else None
    return period if isinstance(period, Period) else None
