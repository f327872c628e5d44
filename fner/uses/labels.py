"""A story's label, from the focused entities of its articles."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from fner.records import Enriched

Subjects = tuple[tuple[str, str], ...]  # the key and name of each focused entity; with none, "" and the title

_MOST_ENTITIES = 3
_LONGEST_NAME = 80  # characters


def subjects_of(record: Enriched) -> Subjects:
    focused = [(entity.key, entity.name) for entity in record.entities if entity.focused][: 2 * _MOST_ENTITIES]
    named = focused or [("", record.title or record.body)]
    return tuple([(key, " ".join(name[:_LONGEST_NAME].split())) for key, name in named])


def story_label(articles: Sequence[Subjects]) -> tuple[str, tuple[str, ...]]:
    """The label and its entities' keys: those focused in a third of the articles or more, each by its usual name.

    >>> story_label([(("person:ada", "Ada"), ("location:oslo", "Oslo")), *[(("person:ada", "Ada Stone"),)] * 3])
    ('Ada Stone', ('person:ada',))
    """
    times: dict[str, int] = {}
    names: dict[str, str] = {}
    for (key, name), count in Counter(chain.from_iterable(articles)).most_common():
        times[key] = times.get(key, 0) + count
        names.setdefault(key, name)
    ranked = sorted(filter(None, times), key=times.__getitem__, reverse=True)[:_MOST_ENTITIES]
    keys = tuple([key for key in ranked if 3 * times[key] >= len(articles)] or ranked[:1])
    return ", ".join({names[key]: None for key in keys}) or names.get("", ""), keys
