"""The tracker's settings and its answers. Importing these loads no model."""

from pathlib import Path

from msgspec import Struct

from fner.errors import FnerError
from fner.records import Status

STORY_SCHEMA_VERSION = 1


class TrackerSettings(Struct, frozen=True, kw_only=True):
    capacity: int = 100_000  # the newest articles, corrections and retractions that are remembered
    threshold: float = 0.3  # the least similarity at which an article joins a story
    half_life_days: float = 14.0  # similarity halves with each such time between two articles
    focus_weight: float = 2.0  # how much more a focused entity weighs than another
    model: Path | None = None  # a folder of your own models

    def __post_init__(self) -> None:
        for name in ("capacity", "threshold", "half_life_days", "focus_weight"):
            if not getattr(self, name) > 0:
                raise FnerError(f"The tracker's {name} is {getattr(self, name)}, and must be above zero.")
        if self.threshold > 1:
            raise FnerError(f"The tracker's threshold is {self.threshold}, and no similarity is above 1.")


class Placement(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An article's story, as it stands once the article is in it, or for a retraction out of it."""

    schema_version: int
    id: str
    status: Status
    language: str | None
    published: str | None = None
    version: str | None = None
    embargoed: str | None = None
    story_id: str | None  # None only in the retraction of an article that is not remembered
    new_story: bool
    story_label: str
    story_entities: tuple[str, ...]  # the keys of the entities in the label
    story_size: int  # its remembered articles
    duplicate_of: str | None  # the id of the article that this one is a copy of
    previous_story_id: str | None = None  # where a correction has moved the article
    superseded: bool = False  # a newer version had been seen: nothing changed, and this is that version's story
