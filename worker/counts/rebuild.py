"""Restoring what Redis lost from the enriched topic, on a thread, while the replicas wait in their group."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from kafka import TopicPartition

from fner.errors import FnerError
from fner.focus.frequencies import Document
from fner.names.lexicon import KEY_VERSION
from fner.records import Enriched

from ..broker.clients import kafka_failures, new_admin
from ..broker.messages import Message, enriched_record, received
from ..broker.reading import read_between
from ..broker.topics import committed_offsets, end_offsets, first_offsets, partitions_of
from ..runtime import metrics
from ..runtime.logs import log
from ..settings import Settings
from .table import Arrival, RedisTable, source_name

_CLOCK_SKEW_SECONDS = 120
_OFFSETS_AN_ARTICLE = 4  # room for commit markers, corrections and uneven partitions


def rebuild(settings: Settings, token: str) -> None:
    """If this fails or dies, its claim lapses and some replica starts again."""
    metrics.REBUILDS.inc()
    log.warning("rebuilding the table", topic=settings.output_topic)
    started = time.monotonic()
    try:
        with closing(RedisTable(settings)) as table, kafka_failures("rebuilding the table"):
            records = _restore(settings, table, token)
    except FnerError as error:
        log.error("the rebuild stopped, and will be tried again", cause=str(error))
    else:
        log.info("rebuilt the table", records=records, seconds=round(time.monotonic() - started, 1))


def _restore(settings: Settings, table: RedisTable, token: str) -> int:
    started = time.time()
    with closing(new_admin(settings)) as admin:
        # Read before the ends, so that every record committed up to these offsets lies before those.
        committed = committed_offsets(admin, settings.group, settings.input_topic)
        ends = end_offsets(admin, partitions_of(admin, [settings.output_topic]))
        offsets = {source_name(*partition): offset for partition, offset in committed.items()}
        checkpoints = {source: table.checkpoint(source) for source in offsets}
        behind = {source: offset for source, offset in offsets.items() if checkpoints[source].offset < offset}
        since = min((checkpoints[source].time for source in behind), default=started)
        starts = _starts(admin, ends, since - _CLOCK_SKEW_SECONDS, settings.window_articles)
    total = 0
    for messages in read_between(settings, starts, ends):
        found = list(_published(messages))
        table.restore(token, [document for document, _ in found], [arrival for _, arrival in found])
        total += len(found)
    table.finish_rebuild(token, behind, started)
    return total


def _starts(admin: Any, ends: dict[TopicPartition, int], since: float, window: int) -> dict[TopicPartition, int]:
    """Skips what the table still has, and what its window could not hold."""
    reach = _OFFSETS_AN_ARTICLE * window // len(ends) + 1000
    firsts = first_offsets(admin, ends, since)
    return {partition: max(first, ends[partition] - reach) for partition, first in firsts.items() if first >= 0}


def _published(messages: Sequence[Message]) -> Iterator[tuple[Document, Arrival]]:
    for message in messages:
        if (record := enriched_record(message)) and (origin := record.origin) and origin.offset is not None:
            source = source_name(origin.topic, origin.partition)
            yield _document(record), Arrival(source, origin.offset, origin.index or 0, received(message))


def _document(record: Enriched) -> Document:
    """A record with keys of another version cannot be counted, but it still supersedes older ones."""
    uncounted = record.status == "retracted" or record.key_version != KEY_VERSION or not (record.title or record.body)
    named = (entity.key for entity in record.entities if not all(mention.furniture for mention in entity.mentions))
    keys = [] if uncounted else list(dict.fromkeys(named))
    return Document(
        record.id, record.language, keys, version=record.version, updated=record.updated, retracted=uncounted
    )
