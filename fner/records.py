"""The public values. Offsets are code points into a record's own `title` or `body`, end exclusive."""

from typing import Literal

from msgspec import Struct
from msgspec.json import Encoder

SCHEMA_VERSION = 1

EntityType = Literal["PERSON", "ORGANIZATION", "LOCATION", "PROPER"]
ValueType = Literal["DATE", "TIME", "MONEY", "PERCENT"]
Field = Literal["title", "body"]
Status = Literal["active", "retracted"]

ENTITY_TYPES: tuple[EntityType, ...] = ("PERSON", "ORGANIZATION", "LOCATION", "PROPER")
VALUE_TYPES: tuple[ValueType, ...] = ("DATE", "TIME", "MONEY", "PERCENT")
FIELDS: tuple[Field, ...] = ("title", "body")


class Origin(Struct, frozen=True, omit_defaults=True):
    """Where an input came from: a Kafka position or a file's line, and its place in an envelope."""

    topic: str | None = None
    partition: int | None = None
    offset: int | None = None
    file: str | None = None
    line: int | None = None
    index: int | None = None


class Article(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One news item. Only some text is required; dates are ISO 8601."""

    id: str | None = None
    title: str = ""
    body: str = ""
    language: str | None = None
    published: str | None = None
    source: str | None = None
    url: str | None = None
    version: str | None = None
    updated: str | None = None
    status: Status = "active"
    embargoed: str | None = None
    truncated: bool = False
    extra: dict[str, object] | None = None
    origin: Origin | None = None


class Mention(Struct, frozen=True, omit_defaults=True, gc=False):
    """One occurrence of a name. `furniture` marks one in a dateline, a byline or the like."""

    field: Field
    start: int
    end: int
    text: str
    furniture: bool = False


class Entity(Struct, frozen=True, omit_defaults=True, gc=False):
    """All of an article's mentions of one thing. `id` is the user's own, from their alias list."""

    key: str
    name: str
    type: EntityType
    focused: bool
    salience: float
    confidence: float
    document_frequency: int
    mentions: tuple[Mention, ...]
    id: str | None = None


class Value(Struct, frozen=True, gc=False):
    """A date, time, amount or percentage. `value` is None where the text is ambiguous."""

    type: ValueType
    field: Field
    start: int
    end: int
    text: str
    value: dict[str, str] | None


class Sentence(Struct, frozen=True, gc=False):
    """A sentence of the body."""

    start: int
    end: int


class Enriched(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An article with its entities, most salient first."""

    schema_version: int
    id: str
    status: Status
    language: str | None
    published: str | None = None
    source: str | None = None
    url: str | None = None
    version: str | None = None
    updated: str | None = None
    embargoed: str | None = None
    truncated: bool = False
    extra: dict[str, object] | None = None
    title: str
    body: str
    entities: tuple[Entity, ...]
    values: tuple[Value, ...]
    summary: tuple[Sentence, ...]
    corpus_size: int
    model: str | None
    key_version: int
    origin: Origin | None = None

    @property
    def focused(self) -> tuple[Entity, ...]:
        """The entities that the article is about."""
        return tuple(entity for entity in self.entities if entity.focused)


_ENCODER = Encoder()


def to_json(record: Enriched) -> bytes:
    """One line of UTF-8, without its line feed. Equal records give equal bytes."""
    return _ENCODER.encode(record)
