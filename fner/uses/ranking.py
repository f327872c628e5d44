"""Search results for a name (section 2.2): the articles that focus on it first, and then by its frequency."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from fner.errors import FnerError
from fner.languages import LANGUAGES
from fner.names.forms import forms_of
from fner.records import Enriched, Entity
from fner.uses.versions import current

_RECORDS_AT_ONCE = 200
_text_of = attrgetter("text")


class Hit(Struct, frozen=True, omit_defaults=True):
    """An article that names what was sought."""

    id: str
    title: str
    key: str
    name: str
    focused: bool
    frequency: int  # mentions, under all of the entity's variants, outside furniture
    salience: float
    published: str | None = None
    url: str | None = None


class _Seen(NamedTuple):
    """What is kept of a record until all are read."""

    heading: tuple[str, str, str | None, str | None]
    entities: list[tuple[str, str, bool, int, float]]  # the fields of a Hit, from `key` to `salience`
    called: set[str]  # the keys of those that the article calls by the name


def search(name: str, records: Iterable[Enriched]) -> list[Hit]:
    """Ranks the current version of each article that has an entity of this name, key or id.

    An article that only uses another variant counts too, if its entity has the key that the name most often leads to.
    """
    seen = current(_read(name, iter(records)))
    usual = Counter(key for article in seen for key in article.called).most_common(1)
    hits = []
    for article in seen:
        keys = article.called | {key for key, _ in usual}
        if found := [entity for entity in article.entities if entity[0] in keys]:
            identity, title, published, url = article.heading
            hits.append(Hit(identity, title, *max(found, key=lambda entity: entity[2:]), published, url))
    return sorted(hits, key=lambda hit: (hit.focused, hit.frequency, hit.salience), reverse=True)


def called(name: str, records: Sequence[Enriched]) -> list[list[Entity]]:
    """Each record's entities that go by `name`, whatever its case, accents, script, punctuation or legal suffix."""
    if not name.strip():
        raise FnerError("The name to look for is empty.")
    spellings = {language: _spellings(name, language, records) for language in LANGUAGES}
    return [_going_by(name, spellings.get(record.language or "", set()), record) for record in records]


def _spellings(name: str, language: str, records: Sequence[Enriched]) -> set[str]:
    """The mentions, and the keys without their types, that are `name` written one way or another."""
    entities = [entity for record in records if record.language == language for entity in record.entities]
    if not entities:
        return set()
    mentions = {mention.text for entity in entities for mention in entity.mentions}
    texts = list(mentions | {entity.key.partition(":")[2] for entity in entities})
    return {texts[match] for match in (forms_of(texts, language).hash == _form(name, language)).nonzero()[0]}


def _going_by(name: str, spellings: set[str], record: Enriched) -> list[Entity]:
    return [
        entity
        for entity in record.entities
        if name in (entity.key, entity.id)
        or (
            spellings
            and (entity.key.partition(":")[2] in spellings or not spellings.isdisjoint(map(_text_of, entity.mentions)))
        )
    ]


@lru_cache(len(LANGUAGES))
def _form(name: str, language: str) -> object:
    return forms_of([name], language).hash[0]


def _read(name: str, records: Iterator[Enriched]) -> Iterator[tuple[Enriched, _Seen]]:
    while batch := list(islice(records, _RECORDS_AT_ONCE)):
        for record, matched in zip(batch, called(name, batch), strict=True):
            entities = [
                (entity.key, entity.name, entity.focused, frequency, entity.salience)
                for entity in record.entities
                if (frequency := sum([not mention.furniture for mention in entity.mentions]))
            ]
            heading = (record.id, record.title, record.published, record.url)
            yield record, _Seen(heading, entities, {entity.key for entity in matched})
