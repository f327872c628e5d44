"""The settings for a feed that cannot be read without help."""

from typing import Literal

from msgspec import Struct, field

from fner.errors import FnerError
from fner.languages import LANGUAGES

DateOrder = Literal["dmy", "mdy"]

MAPPABLE = (
    *("id", "title", "body", "language", "published", "source", "url", "version", "updated", "status", "embargoed"),
    "items",
)


class FeedOptions(Struct, frozen=True, kw_only=True):
    """A path is keys and list positions joined by dots, such as `story.parts.0.text`."""

    fields: dict[str, str] = field(default_factory=dict)  # one of MAPPABLE -> its path; "" ignores the field
    carry: tuple[str, ...] = ()  # paths to copy into the record's `extra`
    id_from_key: bool = False  # the Kafka key is the id
    language: str | None = None  # of articles that state none, in place of detection
    date_order: DateOrder | None = None  # how to read 01/02/2026

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.fields) - set(MAPPABLE)):
            raise FnerError(f"cannot map the field {unknown[0]!r}: choose from {', '.join(MAPPABLE)}")
        if self.language not in (None, *LANGUAGES):
            raise FnerError(f"there is no model for the language {self.language!r}: choose from {', '.join(LANGUAGES)}")


DEFAULTS = FeedOptions()
