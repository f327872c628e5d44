"""`fner track`: enriched records to the same records with their stories."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click
import msgspec

from fner.cli._records import record_files, tracker_options
from fner.cli._running import runs_kernels
from fner.uses.placements import Placement, TrackerSettings

if TYPE_CHECKING:
    from fner.uses.files import Batch

_ALWAYS = ("story_id", "new_story", "story_label", "story_entities", "story_size", "duplicate_of")
_WHERE_SET = ("previous_story_id", "superseded")
_FIELDS = msgspec.json.Decoder(dict[str, msgspec.Raw])


@click.command("track", short_help="Group enriched articles into stories.")
@record_files
@click.option(
    "--follow",
    "followed",
    metavar="NAME",
    multiple=True,
    help="Write only the stories that focus on this entity (a name, key or id), or that have this story id.",
)
@tracker_options
@runs_kernels
def command(batches: Iterator["Batch"], followed: tuple[str, ...], settings: TrackerSettings) -> None:
    """Group enriched articles into stories, as in `fner enrich news.jsonl | fner track`.

    Each record is written back, in order, with its `story_id`, `new_story`, `story_label`, `story_entities`,
    `story_size` and `duplicate_of`.
    """
    from fner.uses.following import Follower
    from fner.uses.stories import Tracker

    tracker, follower = Tracker(settings), Follower(followed, settings.capacity)
    for records, lines in batches:
        placements = [step.placement for step in tracker.track(records)]
        wanted = follower.wants(records, placements) if followed else [True] * len(records)
        placed = zip(lines, placements, wanted, strict=True)
        sys.stdout.buffer.write(b"".join([_with_story(line, placement) for line, placement, want in placed if want]))
        sys.stdout.buffer.flush()


def _with_story(line: bytes, placement: Placement) -> bytes:
    """Keeps every field of the record as it was written, the user's own too."""
    record: dict[str, object] = {name: raw for name, raw in _FIELDS.decode(line).items() if name not in _WHERE_SET}
    record |= {name: getattr(placement, name) for name in _ALWAYS}
    record |= {name: value for name in _WHERE_SET if (value := getattr(placement, name))}
    return msgspec.json.encode(record) + b"\n"
