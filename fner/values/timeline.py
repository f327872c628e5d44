"""Settles the dates of one text together, since "Monday" or "that day" may lean on the date beside it."""

from collections.abc import Sequence

from fner.values.context import are_joined, tense
from fner.values.dates import Meanings, nearest, resolve
from fner.values.periods import Period, number_of
from fner.values.phrases import Phrase, read_phrase

Extent = tuple[int, int]

_ANTECEDENT_REACH = 400  # characters between "that day" and the date that it refers to
_HISTORY = 400  # days before publication; after such a date, "in June" may belong to its year


def settle(text: str, extents: Sequence[Extent], language: str, today: int | None) -> list[Period | None]:
    """The period that each date phrase in `text` means, given the day of publication."""
    phrases = [read_phrase(text[start:end], language) for start, end in extents]
    periods = [phrase.fixed if phrase else None for phrase in phrases]
    leaning: list[tuple[int, Phrase, Period | Meanings | None]] = []
    for number, phrase in enumerate(phrases):
        if phrase and not phrase.fixed:
            alone = resolve(phrase, today) if today and not phrase.anaphoric else None
            if isinstance(alone, Period):
                periods[number] = alone
            if phrase.anaphoric or not phrase.unit:
                leaning.append((number, phrase, alone))
    for number, phrase, alone in leaning:
        start, end = extents[number]
        previous_end = extents[number - 1][1] if number else 0
        previous = periods[number - 1] if number and start - previous_end < _ANTECEDENT_REACH else None
        following = periods[number + 1] if number + 1 < len(periods) else None
        if phrase.anaphoric or phrase.place is None:
            periods[number] = _after(previous, phrase)
        elif following and are_joined(text, end, extents[number + 1][0], language):
            periods[number] = nearest(phrase, phrase.place, following)  # "April and May 1940", "Thursday (May 7)"
        elif number and phrases[number - 1] and are_joined(text, previous_end, start, language):
            periods[number] = nearest(phrase, phrase.place, previous) if previous else periods[number]
        elif phrase.place.cycle != "week" and _is_history(previous, today) and "\n" not in text[previous_end:start]:
            periods[number] = None
        elif isinstance(alone, Meanings):
            periods[number] = alone.given(tense(text, start, end, language))
    return periods


def _is_history(period: Period | None, today: int | None) -> bool:
    return period is not None and today is not None and today - period.last > _HISTORY


def _after(previous: Period | None, phrase: Phrase) -> Period | None:
    """The phrase "that day" needs one day before it, and "that year" any date within one year."""
    unit = phrase.unit or "day"
    if previous is None or number_of(previous.first, unit) != number_of(previous.last, unit):
        return None
    period = resolve(phrase, previous.first)
    return period if isinstance(period, Period) else None
