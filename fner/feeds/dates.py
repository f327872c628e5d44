"""The usual spellings of dates to ISO 8601. Nothing is guessed, and nothing is filled in from the clock."""

import re
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from reprlib import repr as shortened

from fner.errors import ArticleError
from fner.feeds.options import DateOrder
from fner.feeds.tables import feed_tables

_ABSENT = {"", "0", "-", "null", "none", "n/a", "na", "nan", "nat", "false", "unknown", "0000-00-00 00:00:00"}
_LONGEST = 100
_NORMAL = re.compile(r"\d{4}-(?:0\d|1[0-2])-\d\d(?:T(?:[01]\d|2[0-3]):\d\d:\d\dZ)?", re.ASCII)  # as we would write it
_EPOCH = re.compile(r"(\d{10}|[3-9]\d{8})(?:\d{3}|\d{6}|\d{9})?(?:\.\d+)?", re.ASCII)  # seconds, down to nanoseconds
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2\d{2,4}")
# dateutil reads GMT+8 as POSIX does, eight hours west, and JavaScript ends with the zone's name in brackets.
_NOISE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\([^()]*\)$|\[[^][]*\]$")
_ZONE_HOURS = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2}
_ZONE_HOURS |= {"EEST": 3, "MSK": 3, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12}
_ZONE_HOURS |= {"NZDT": 13, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}


def read_date(field: str, text: str, order: DateOrder | None = None) -> str | None:
    """Keeps the feed's offset, because "Monday" in the text is the writer's Monday.

    >>> read_date("published", "2 de marzo de 2026"), read_date("published", "1772442000000")
    ('2026-03-02', '2026-03-02T09:00:00Z')
    """
    try:
        return _as_iso(text.strip(), order)
    except (ValueError, ArithmeticError) as error:
        cause = str(error) if isinstance(error, _UnclearError) else f"is not a date; to ignore it, map {field}="
        raise ArticleError("invalid_date", f"{field} {shortened(text)} {cause}") from None


class _UnclearError(ValueError):
    """A date that could be read in more than one way."""


@lru_cache(maxsize=2048)  # a batch's dates are read twice: with their items, and when the articles are cleaned
def _as_iso(text: str, order: DateOrder | None) -> str | None:
    if _NORMAL.fullmatch(text):
        datetime.fromisoformat(text)  # raises for a day that there never was
        return text
    return None if text.lower() in _ABSENT else _parse(text, order).isoformat().replace("+00:00", "Z")


def _parse(text: str, order: DateOrder | None) -> date:
    if len(text) > _LONGEST:
        raise ValueError(text)
    if epoch := _EPOCH.fullmatch(text):
        whole, _, fraction = text[epoch.end(1) :].partition(".")
        return datetime.fromtimestamp(int(epoch[1]), UTC) + timedelta(seconds=float(f"0.{whole}{fraction}0"))
    try:
        if text.isdigit() and len(text) > len("20260302"):
            raise ValueError(text)  # fromisoformat would take the ninth digit for a separator
        return date.fromisoformat(text) if len(text) <= len("2026-03-02") else datetime.fromisoformat(text)
    except ValueError:
        return _parse_written(text, order)


def _parse_written(text: str, order: DateOrder | None) -> date:
    from dateutil.parser import parse  # slow to import, and most feeds never need it

    words, pattern = _date_words()
    text = pattern.sub(lambda word: words.get(word[0].lower(), word[0]), _NOISE.sub("", text))
    day_first = _is_day_first(text, order)
    # Whatever the text leaves out shows as a difference between two readings.
    first, second = (
        parse(text, default=datetime(year, part, part, part - 1), dayfirst=day_first, tzinfos=_zone)  # noqa: DTZ001
        for year, part in ((2000, 1), (2004, 3))
    )
    if first.date() != second.date():
        raise ValueError(text)
    return first if first.hour == second.hour else first.date()


def _is_day_first(text: str, order: DateOrder | None) -> bool:
    numbers = _DAY_AND_MONTH.search(text)
    if not numbers:
        return False
    first, second = int(numbers[1]), int(numbers[3])
    if order is None and numbers[2] != "." and first != second and max(first, second) <= 12:
        raise _UnclearError("could have the day or the month first; set the date order to dmy or mdy")
    return order != "mdy"


def _zone(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name is None:
        return None
    if name not in _ZONE_HOURS:
        raise _UnclearError(f"has the time zone {name}, which is unknown or ambiguous; send an offset such as +05:30")
    return timezone(timedelta(hours=_ZONE_HOURS[name]))


@cache
def _date_words() -> tuple[dict[str, str], re.Pattern[str]]:
    words = {word: english for table in feed_tables().values() for word, english in table.date_words.items()}
    choices = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return words, re.compile(f"(?<![a-z])(?:{choices})(?![a-z])", re.IGNORECASE)
