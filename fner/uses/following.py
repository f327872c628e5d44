"""Picks out the stories that a user follows."""

from collections.abc import Sequence

from fner.records import Enriched
from fner.uses.placements import Placement
from fner.uses.ranking import called


class Follower:
    """Follows stories by their ids, and a story from the first of its articles that focuses on a followed entity."""

    def __init__(self, names: Sequence[str], capacity: int) -> None:
        self._names = names
        self._capacity = capacity
        self._stories: dict[str | None, None] = {}  # the least recently heard of first

    def wants(self, records: Sequence[Enriched], placements: Sequence[Placement]) -> list[bool]:
        """Which of these to pass on, corrections and retractions included."""
        matches = [called(name, records) for name in self._names]
        wanted = []
        for number, placement in enumerate(placements):
            story = placement.story_id
            focused = any(entity.focused for found in matches for entity in found[number])
            if focused or story in self._stories or story in self._names:
                self._stories.pop(story, None)
                self._stories[story] = None
                if len(self._stories) > self._capacity:
                    del self._stories[next(iter(self._stories))]
            wanted.append(story in self._stories or placement.previous_story_id in self._stories)
        return wanted
