"""What the benchmarks measure alike: CPU time, and whether a focused entity is right."""

import time
from collections.abc import Callable, Iterator, Sequence

from fner.records import Entity
from fner.training.corpus import Labelled
from fner.training.examples import comparable


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def judge(article: Labelled, entities: Sequence[Entity]) -> Iterator[bool]:
    """An entity is right if it shares a spelling with a focused one that no earlier entity has taken."""
    wanted = [set(map(comparable, entity.names)) for entity in article.entities if entity.focused]
    for entity in entities:
        spellings = {comparable(mention.text) for mention in entity.mentions}
        match = next((names for names in wanted if names & spellings), None)
        if match:
            wanted.remove(match)
        yield bool(match)
