"""Document frequencies (section 4.9): how many articles of a language name each entity."""

import math
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

Precedence = tuple[float | None, float | None]


class Document(NamedTuple):
    """What a table is told: this article, at this version, has these entities."""

    id: str
    language: str | None  # None only in a retraction
    keys: Sequence[str]  # distinct; an entity seen only in furniture is among `uncounted` instead
    uncounted: Sequence[str] = ()  # looked up, never counted
    version: str | None = None
    updated: str | None = None
    retracted: bool = False


class Counts(NamedTuple):
    """A table's answer for one document."""

    corpus_size: int
    frequencies: Sequence[int]  # for `keys`, then for `uncounted`
    superseded: bool = False  # a newer version had been seen, so nothing changed


class FrequencyTable(Protocol):
    def observe(self, documents: Sequence[Document]) -> list[Counts]:
        """Records each document in order, replacing earlier versions of its id. Safe to repeat."""
        ...


class Baseline(Protocol):
    """Counts that a table starts from, such as a model's."""

    @property
    def corpus_size(self) -> int: ...

    @property
    def frequencies(self) -> Mapping[str, int]: ...


class _Nothing(NamedTuple):
    corpus_size: int = 0
    frequencies: Mapping[str, int] = {}


def precedence(document: Document) -> Precedence:
    """The version as a number and `updated` in seconds, each None where it is absent or unreadable.

    >>> precedence(Document("a", "en", [], version="2", updated="1970-01-02"))
    (2.0, 86400.0)
    """
    version = updated = None
    if document.version is not None:
        with suppress(ValueError):
            version = number if math.isfinite(number := float(document.version)) else None
    if document.updated is not None:
        with suppress(ValueError):
            moment = datetime.fromisoformat(document.updated)
            updated = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    return version, updated


def succeed(new: Precedence, earlier: Precedence) -> Precedence | None:
    """What to remember of a version that arrives after another, or None if it is the older of the two.

    The first number that both have, and that differs, orders them. Failing that, arrival does.

    >>> succeed((None, 5.0), (3.0, None)), succeed((2.0, 9.0), (3.0, 5.0))
    ((3.0, 5.0), None)
    """
    both = list(zip(new, earlier, strict=True))
    if next((now < then for now, then in both if now is not None and then is not None and now != then), False):
        return None
    version, updated = (then if now is None else now for now, then in both)
    return version, updated


class _Seen(NamedTuple):
    precedence: Precedence
    language: str | None  # None where nothing is counted
    keys: Sequence[str]


class EmbeddedTable:
    """Counts in memory: a baseline for each language and, if it learns, the latest `capacity` articles.

    >>> EmbeddedTable(learn=True).observe([Document("a", "en", ["person:ada"]), Document("b", "en", ["person:ada"])])[1]
    Counts(corpus_size=2, frequencies=[2], superseded=False)
    """

    def __init__(
        self,
        baseline: Callable[[str], Baseline] = lambda _: _Nothing(),
        *,
        learn: bool = False,
        capacity: int = 200_000,
    ) -> None:
        self._baseline, self._learns, self._capacity = baseline, learn, capacity
        self._seen: OrderedDict[str, _Seen] = OrderedDict()
        self._sizes: Counter[str] = Counter()
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def observe(self, documents: Sequence[Document]) -> list[Counts]:
        return [
            Counts(0, (), superseded=True) if self._learns and not self._record(document) else self._look_up(document)
            for document in documents
        ]

    def _look_up(self, document: Document) -> Counts:
        if document.language is None:
            return Counts(0, ())
        baseline, keys = self._baseline(document.language), (*document.keys, *document.uncounted)
        size = baseline.corpus_size + self._sizes[document.language]
        if document.retracted:
            return Counts(size, ())
        frequencies = list(map(baseline.frequencies.get, keys, (0,) * len(keys)))
        if self._learns:
            learnt = self._counts[document.language]
            frequencies = [frequency + learnt[key] for key, frequency in zip(keys, frequencies, strict=True)]
        return Counts(size, frequencies)

    def _record(self, document: Document) -> bool:
        """Counts a document in place of its earlier version, unless that one is newer."""
        earlier = self._seen.get(document.id)
        if not (order := succeed(precedence(document), earlier.precedence if earlier else (None, None))):
            return False
        if earlier:
            self._count(self._seen.pop(document.id), -1)
        seen = self._seen[document.id] = _Seen(order, None if document.retracted else document.language, document.keys)
        self._count(seen, 1)
        if len(self._seen) > self._capacity:
            self._count(self._seen.popitem(last=False)[1], -1)
        return True

    def _count(self, seen: _Seen, change: int) -> None:
        if seen.language is None:
            return
        self._sizes[seen.language] += change
        counts = self._counts[seen.language]
        for key in seen.keys:
            counts[key] += change
            if not counts[key]:
                del counts[key]
