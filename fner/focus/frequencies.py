"""Document frequencies (section 4.9): how many articles of a language name each entity."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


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
