"""An article's tagged values as records."""

from collections.abc import Iterable
from datetime import date
from functools import lru_cache

from fner.records import Article, Field, Value, ValueType
from fner.values.amounts import Money, money, percent
from fner.values.context import local_currency
from fner.values.grammar import CACHED_PHRASES, parse
from fner.values.periods import iso
from fner.values.table import value_table
from fner.values.timeline import settle
from fner.values.times import clock_time

Place = tuple[ValueType, Field, int, int]
Reading = dict[str, str] | None

_LONGEST_PHRASE = 80  # characters; this also bounds what the caches hold


def read_values(article: Article, places: Iterable[Place]) -> tuple[Value, ...]:
    """The values at `places`, which are in text order. The article's language must be set."""
    language, today = article.language or "", _day(article.published)
    texts = {"title": article.title, "body": article.body}
    places = list(places)
    dates: dict[Field, list[tuple[int, int]]] = {}
    for kind, field, start, end in places:
        if kind == "DATE" and end - start <= _LONGEST_PHRASE:
            dates.setdefault(field, []).append((start, end))
    periods = {field: iter(settle(texts[field], extents, language, today)) for field, extents in dates.items()}
    currencies: dict[str, str | None] = {}
    values = []
    for kind, field, start, end in places:
        text = texts[field][start:end]
        reading: Reading
        if end - start > _LONGEST_PHRASE:
            reading = None
        elif kind == "DATE":
            reading = {"date": iso(period)} if (period := next(periods[field])) else None
        elif kind == "MONEY":
            reading = _in_currency(found, article, currencies) if (found := _money(text, language)) else None
        else:
            reading = fixed.copy() if (fixed := _time_or_percent(kind, text, language)) else None
        values.append(Value(kind, field, start, end, text, reading))
    return tuple(values)


def read_value(kind: ValueType, text: str, language: str, published: str | None = None) -> Reading:
    """The value of a phrase on its own, or None where it is ambiguous.

    >>> read_value("MONEY", "1.200 millones de euros", "es")
    {'amount': '1200000000', 'currency': 'EUR'}
    >>> read_value("DATE", "去年3月", "zh", published="2026-03-02T09:00:00Z")
    {'date': '2025-03'}
    """
    article = Article(body=text, language=language, published=published)
    return read_values(article, [(kind, "body", 0, len(text))])[0].value


def _in_currency(found: Money, article: Article, settled: dict[str, str | None]) -> Reading:
    if found.currency not in settled:
        shared = value_table(article.language).shared_names.get(found.currency)
        settled[found.currency] = local_currency(shared, article.title + article.body) if shared else found.currency
    currency = settled[found.currency]
    return {"amount": found.amount, "currency": currency} if currency else None


@lru_cache(CACHED_PHRASES)
def _money(text: str, language: str) -> Money | None:
    slots = parse("MONEY", text, language)
    return money(slots, value_table(language).shared_names) if slots else None


@lru_cache(CACHED_PHRASES)
def _time_or_percent(kind: ValueType, text: str, language: str) -> Reading:
    slots = parse(kind, text, language)
    return (clock_time if kind == "TIME" else percent)(slots) if slots else None


def _day(published: str | None) -> int | None:
    """The day as it was written, in the publisher's own time zone."""
    try:
        return date.fromisoformat(published[:10]).toordinal() if published else None
    except ValueError:  # a year or a month alone anchors nothing
        return None
