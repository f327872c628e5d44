"""The current version of each article, among records that may hold corrections and retractions."""

from collections.abc import Iterable
from typing import TypeVar

from fner.focus.frequencies import Document, Precedence, precedence, succeed
from fner.records import Enriched

Kept = TypeVar("Kept")


def rank_of(record: Enriched) -> Precedence:
    return precedence(Document(record.id, record.language, (), version=record.version, updated=record.updated))


def current(pairs: Iterable[tuple[Enriched, Kept]]) -> list[Kept]:
    """What was paired with each article's newest record, unless that is a retraction. The records are not held."""
    newest: dict[str, tuple[Precedence, list[Kept]]] = {}
    for record, kept in pairs:
        rank: Precedence | None = rank_of(record)
        if rank and record.id in newest:
            rank = succeed(rank, newest[record.id][0])
        if rank:
            newest[record.id] = (rank, [kept] if record.status == "active" else [])
    return [kept for _, held in newest.values() for kept in held]
