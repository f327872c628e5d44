"""An article's tagged values as records."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from fner.records import Article, Field, Value, ValueType
from fner.values.amounts import Money, money, percent
from fner.values.context import local_currency
from fner.values.grammar import grammar
from fner.values.periods import Period, iso
from fner.values.table import CACHED_PHRASES, value_table
from fner.values.timeline import Extent, settle
from fner.values.times import clock_time

Place = tuple[ValueType, Field, int, int]
Reading = dict[str, str] | None

_LONGEST_PHRASE = 80  # characters; this also bounds what the caches hold


def read_values(article: Article, places: Sequence[Place]) -> tuple[Value, ...]:
    """The values at `places`, which are in text order. The article's language must be set."""
    if not places:
        return ()
    language, title, body = article.language or "", article.title, article.body
    periods = iter(_periods(article, places))
    currencies: dict[str, str | None] = {}
    values = []
    for kind, field, start, end in places:
        text = (body if field == "body" else title)[start:end]
        reading: Reading
        if end - start > _LONGEST_PHRASE:
            reading = None
        elif kind == "DATE":
            reading = {"date": iso(period)} if (period := next(periods)) else None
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


def _periods(article: Article, places: Sequence[Place]) -> list[Period | None]:
    """One for each date that is short enough to read. The title's and the body's are settled apart."""
    in_title: list[Extent] = []
    in_body: list[Extent] = []
    for kind, field, start, end in places:
        if kind == "DATE" and end - start <= _LONGEST_PHRASE:
            (in_body if field == "body" else in_title).append((start, end))
    language, today = article.language or "", _day(article.published)
    periods = settle(article.body.replace("\xa0", " "), in_body, language, today)
    return settle(article.title.replace("\xa0", " "), in_title, language, today) + periods if in_title else periods


def _in_currency(found: Money, article: Article, settled: dict[str, str | None]) -> Reading:
    if found.currency not in settled:
        shared = value_table(article.language).shared_names.get(found.currency)
        settled[found.currency] = (
            local_currency(shared, (article.title + article.body).replace("\xa0", " ")) if shared else found.currency
        )
    currency = settled[found.currency]
    return {"amount": found.amount, "currency": currency} if currency else None


@lru_cache(CACHED_PHRASES)
def _money(text: str, language: str) -> Money | None:
    slots = grammar(language, "MONEY").parse(text)
    return money(slots) if slots else None


@lru_cache(CACHED_PHRASES)
def _time_or_percent(kind: ValueType, text: str, language: str) -> Reading:
    slots = grammar(language, kind).parse(text)
    return (clock_time if kind == "TIME" else percent)(slots) if slots else None


def _day(published: str | None) -> int | None:
    """The day as it was written, in the publisher's own time zone."""
    try:
        return date.fromisoformat(published[:10]).toordinal() if published else None
    except ValueError:  # a year or a month alone anchors nothing
        return None
