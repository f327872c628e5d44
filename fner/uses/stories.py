"""Topic detection and tracking (section 2.3): each article joins the story most like it, or starts one.

All of the tracker's state follows from its newest `capacity` steps. Each step gives a memo, and restoring those memos
in order gives a tracker that will decide exactly as this one would have.
"""

import math
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import chain, islice, repeat
from typing import NamedTuple

import msgspec
import numpy as np

from fner.errors import FnerError
from fner.focus.frequencies import Document, Precedence, precedence, succeed
from fner.languages import LANGUAGES
from fner.records import Enriched
from fner.uses.labels import Subjects, story_label, subjects_of
from fner.uses.placements import STORY_SCHEMA_VERSION, Placement, TrackerSettings
from fner.uses.profiles import PROFILE, Profiles, profiles_of
from fner.uses.versions import rank_of
from fner.uses.window import Numbers, copies, empty_window, insert, search, similarities

MEMO_VERSION = 1

_CANDIDATE_ARTICLES, _CANDIDATE_STORIES = 12, 4
_COMPARED_MEMBERS = 12  # a story is what its newest articles say, so it can develop
_CLOSEST_SHARE = 0.5  # of a story's score comes from its closest article, and the rest from the mean
_DAY = 86_400
_NO_PROFILE = np.zeros(1, PROFILE)


class _Entry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What is remembered of a step, beside its profile."""

    id: str
    precedence: Precedence
    story: str | None  # for a retraction, the story that the article left
    retracted: bool = False
    original: str | None = None
    subjects: Subjects = ()


class _Memo(msgspec.Struct, frozen=True, array_like=True):
    version: int
    entry: _Entry
    time: float
    profile: bytes


class Step(NamedTuple):
    placement: Placement
    memo: bytes | None  # None where nothing changed


class Tracker:
    def __init__(self, settings: TrackerSettings | None = None) -> None:
        self.settings = settings or TrackerSettings()
        self._half_life = float(self.settings.half_life_days * _DAY)
        self._window = empty_window(self.settings.capacity)
        self._entries: dict[int, _Entry] = {}
        self._next = self.settings.capacity + 1  # the next step's number
        self._latest: dict[str, int] = {}  # by article id
        self._members: dict[str, dict[int, None]] = {}  # by story id, oldest first

    @property
    def live_stories(self) -> int:
        return len(self._members)

    def track(self, records: Sequence[Enriched], received: Sequence[float] | None = None) -> list[Step]:
        """Places each record in turn. `received`, in seconds since 1970, dates the records that have no date."""
        profiles = self._profiles(records)
        times = map(_time, records, repeat(math.nan) if received is None else received)
        return [
            self._step(record, profiles[n : n + 1], time)
            for n, (record, time) in enumerate(zip(records, times, strict=True))
        ]

    def restore(self, memo: bytes) -> None:
        """Repeats a step's change of state, without deciding again."""
        try:
            found = _MEMOS.decode(memo)
        except msgspec.DecodeError as error:
            raise FnerError(f"Cannot read a memo of the tracker ({error}).") from error
        if found.version != MEMO_VERSION or len(found.profile) != PROFILE.itemsize:
            raise FnerError(
                f"A memo of the tracker has version {found.version}, and this release reads {MEMO_VERSION}."
            )
        self._apply(found.entry, np.frombuffer(bytearray(found.profile), PROFILE), found.time)

    def _profiles(self, records: Sequence[Enriched]) -> Profiles:
        profiles = np.zeros(len(records), PROFILE)
        for language in LANGUAGES:
            if places := [
                n for n, record in enumerate(records) if record.language == language and record.status == "active"
            ]:
                chosen = [records[place] for place in places]
                profiles[places] = profiles_of(chosen, language, self.settings.focus_weight, self.settings.model)
        return profiles

    def _step(self, record: Enriched, profile: Profiles, time: float) -> Step:
        rank = rank_of(record)
        if earlier := self._entries.get(self._latest.get(record.id, -1)):
            if (newer := succeed(rank, earlier.precedence)) is None:
                return Step(self._placement(record, earlier, superseded=True), None)
            rank = newer
        left = earlier.story if earlier and not earlier.retracted else None
        new_story = False
        if record.status == "retracted":
            entry = _Entry(record.id, rank, earlier.story if earlier else None, retracted=True)
        else:
            story, original = self._decide(record.id, left, profile, time)
            new_story = story is None
            entry = _Entry(
                record.id, rank, story or _story_id(record.id, profile), False, original, subjects_of(record)
            )
        self._apply(entry, profile, time)
        placement = self._placement(record, entry, new_story=new_story, left=left)
        return Step(placement, _ENCODER.encode(_Memo(MEMO_VERSION, entry, time, profile.tobytes())))

    def _decide(self, article: str, left: str | None, profile: Profiles, time: float) -> tuple[str | None, str | None]:
        """The story to join, if any, and the article that this one copies, if any."""
        own = self._latest.get(article, -1)
        found = search(self._window, self._next - self.settings.capacity, profile, _CANDIDATE_ARTICLES)
        found = found[found != own]
        source = self._source(article, copies(self._window, found, profile, time, self._half_life))
        original = None if source is None else source.original if self._is_live(source.original) else source.id
        if left and self._is_revision(own, profile):
            return left, original
        return (source.story, original) if source else (self._closest_story(found.tolist(), own, profile, time), None)

    def _source(self, article: str, copied: Numbers) -> _Entry | None:
        """The first of the articles with this body. A corrected article is no copy of its own copies."""
        entries = [self._entries[number] for number in sorted(copied.tolist())]
        return None if any(entry.original == article for entry in entries) else next(iter(entries), None)

    def _is_revision(self, own: int, profile: Profiles) -> bool:
        """Whether a new version still tells of the same thing, however much later."""
        similarity = similarities(self._window, np.array([own]), profile, math.nan, 1.0)[0]
        return bool(similarity >= self.settings.threshold or not profile["weights"].any())

    def _closest_story(self, found: list[int], own: int, profile: Profiles, time: float) -> str | None:
        matched: dict[str, int] = {}
        for number in found:
            matched.setdefault(self._entries[number].story or "", number)
        groups = {
            story: [number, *(member for member in self._newest(story) if member != own)]
            for story, number in islice(matched.items(), _CANDIDATE_STORIES)
        }
        numbers = np.array([*chain.from_iterable(groups.values())], np.int64)
        alike = iter(similarities(self._window, numbers, profile, time, self._half_life).tolist())
        best, best_score = None, self.settings.threshold
        for story, group in groups.items():
            match, *newest = islice(alike, len(group))
            score = _CLOSEST_SHARE * max(match, *newest) + (1 - _CLOSEST_SHARE) * sum(newest) / len(newest)
            if score >= best_score:
                best, best_score = story, score
        return best

    def _newest(self, story: str | None) -> Iterator[int]:
        return islice(reversed(self._members.get(story or "", {})), _COMPARED_MEMBERS)

    def _is_live(self, article: str | None) -> bool:
        return article in self._latest and not self._entries[self._latest[article]].retracted

    def _apply(self, entry: _Entry, profile: Profiles, time: float) -> None:
        self._forget(self._latest.get(entry.id, -1))
        self._forget(self._next - self.settings.capacity)
        insert(self._window, self._next, profile, time)
        self._entries[self._next], self._latest[entry.id] = entry, self._next
        if entry.story and not entry.retracted:
            self._members.setdefault(entry.story, {})[self._next] = None
        self._next += 1

    def _forget(self, number: int) -> None:
        if entry := self._entries.pop(number, None):
            del self._latest[entry.id]
            self._window.live[number % self.settings.capacity] = False
            if entry.story and not entry.retracted:
                del self._members[entry.story][number]
                if not self._members[entry.story]:
                    del self._members[entry.story]

    def _placement(
        self,
        record: Enriched,
        entry: _Entry,
        *,
        new_story: bool = False,
        left: str | None = None,
        superseded: bool = False,
    ) -> Placement:
        label, keys = story_label([self._entries[member].subjects for member in self._newest(entry.story)])
        return Placement(
            schema_version=STORY_SCHEMA_VERSION,
            id=record.id,
            status=record.status,
            language=record.language,
            published=record.published,
            version=record.version,
            embargoed=record.embargoed,
            story_id=entry.story,
            new_story=new_story,
            story_label=label,
            story_entities=keys,
            story_size=len(self._members.get(entry.story or "", ())),
            duplicate_of=entry.original,
            previous_story_id=left if left != entry.story else None,
            superseded=superseded,
        )


_ENCODER, _MEMOS = msgspec.msgpack.Encoder(), msgspec.msgpack.Decoder(_Memo)


def _story_id(article: str, profile: Profiles) -> str:
    """From the first article alone, so that it is the same after a restart, and new if that article is rewritten."""
    return "story-" + blake2b(article.encode() + profile.tobytes(), digest_size=8).hexdigest()


def _time(record: Enriched, received: float) -> float:
    """A date is read as `updated` is when versions are ordered."""
    seconds = precedence(Document(record.id, None, (), updated=record.published or record.updated))[1]
    return float(received) if seconds is None else seconds
