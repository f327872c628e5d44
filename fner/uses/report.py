"""One self-contained page of stories and their articles.

The records go into the page as JSON, which its script shows through text nodes alone, so no article's text is ever
parsed as markup. The page's own policy forbids every request, and every script but that one.
"""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import islice
from pathlib import Path

import msgspec

from fner.records import FIELDS, Enriched
from fner.uses.placements import Placement, TrackerSettings
from fner.uses.stories import Tracker
from fner.uses.versions import current

_FOLDER = Path(__file__).parent
_RECORDS_AT_ONCE = 200


def report(records: Iterable[Enriched], settings: TrackerSettings | None = None) -> str:
    """The HTML for the current version of each article, with the largest story first."""
    tracker = Tracker(settings)
    labels: dict[str | None, str] = {}
    stories: dict[str | None, list[msgspec.Raw]] = {}
    for story, article in current(_placed(iter(records), tracker, labels)):
        stories.setdefault(story, []).append(article)
    largest_first = sorted(stories, key=lambda story: -len(stories[story]))
    data = [{"id": story, "label": labels[story], "articles": stories[story]} for story in largest_first]
    page, style, script = ((_FOLDER / f"report.{kind}").read_text("utf-8") for kind in ("html", "css", "js"))
    return page.format(
        style=style,
        script=script,
        style_hash=_digest(style),
        script_hash=_digest(script),
        data=msgspec.json.encode(data).replace(b"<", rb"\u003c").decode(),
    )


def _placed(
    records: Iterator[Enriched], tracker: Tracker, labels: dict[str | None, str]
) -> Iterator[tuple[Enriched, tuple[str | None, msgspec.Raw]]]:
    while batch := list(islice(records, _RECORDS_AT_ONCE)):
        for record, (placement, _) in zip(batch, tracker.track(batch), strict=True):
            if placement.story_label or placement.story_id not in labels:
                labels[placement.story_id] = placement.story_label
            yield record, (placement.story_id, _article(record, placement))


def _article(record: Enriched, placement: Placement) -> msgspec.Raw:
    """Only what the page shows. A mention is its field's number, its start and its end."""
    entities = [
        {
            "key": entity.key,
            "name": entity.name,
            "type": entity.type.lower(),
            "focused": entity.focused,
            "salience": entity.salience,
            "variants": list({mention.text: None for mention in entity.mentions if mention.text != entity.name}),
            "mentions": [(FIELDS.index(mention.field), mention.start, mention.end) for mention in entity.mentions],
        }
        for entity in record.entities
    ]
    shown = ("id", "language", "title", "body", "published", "source", "url", "embargoed")
    fields = {name: getattr(record, name) for name in shown}
    return msgspec.Raw(msgspec.json.encode(fields | {"entities": entities, "copies": placement.duplicate_of}))


def _digest(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()
