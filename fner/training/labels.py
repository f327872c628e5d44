"""The names that other corpora give to the classes."""

from collections.abc import Sequence

from msgspec.structs import replace

from fner.records import ENTITY_TYPES, VALUE_TYPES, EntityType, ValueType
from fner.training.corpus import Labelled

Class = EntityType | ValueType
ALL_CLASSES: tuple[Class, ...] = (*ENTITY_TYPES, *VALUE_TYPES)

_OTHER_NAMES: dict[Class | None, str] = {
    "PERSON": "PER PERS NR",
    "ORGANIZATION": "ORG ORGANISATION CORPORATION GROUP NT",
    "LOCATION": "LOC GPE FAC FACILITY NS",
    "PROPER": "MISC OTH NORP EVENT PRODUCT WORK_OF_ART CREATIVE-WORK LAW LANGUAGE NZ",
    None: "CARDINAL ORDINAL QUANTITY MEASURE DURATION",  # neither names nor values here
}
CLASS_OF: dict[str, Class | None] = {name: name for name in ALL_CLASSES}
CLASS_OF |= {name: label for label, names in _OTHER_NAMES.items() for name in names.split()}


class MalformedError(Exception):
    """A fault on one line of a corpus, whose file the reader does not know."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def class_named(name: str, line: int) -> Class | None:
    if name.upper() not in CLASS_OF:
        raise MalformedError(line, f"{name!r} is not a known class. Rename it to one of {', '.join(ALL_CLASSES)}.")
    return CLASS_OF[name.upper()]


def with_types(articles: Sequence[Labelled]) -> list[Labelled]:
    """Where a corpus does not say which classes it labels, they are those that occur in it."""
    if any(article.types for article in articles):
        return list(articles)
    used = {label for article in articles for *_, label in article.mentions}
    types = tuple(label for label in ALL_CLASSES if label in used)
    return [replace(article, types=types) for article in articles]
