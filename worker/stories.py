"""Enriched records to story records.

The tracker's state is in memory. Each change of it rides, as a memo, on the story record that caused it, and so commits
or aborts with that record. Whenever the state may differ from what is committed, it is restored from those memos.
"""

import heapq
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import closing
from typing import Any, NamedTuple

import msgspec
from kafka import TopicPartition
from kafka.coordinator.assignors.range import RangePartitionAssignor
from kafka.protocol.consumer.metadata import ConsumerProtocolAssignment

from fner.uses.stories import Tracker

from .broker.clients import kafka_failures, new_admin
from .broker.messages import MEMO, Batch, Outgoing, enriched_record, forwarded_headers, header, received
from .broker.reading import read_between
from .broker.topics import end_offsets, first_offsets, partitions_of
from .errors import UnavailableError
from .runtime import metrics
from .runtime.logs import log
from .settings import Settings

_NUMBER_BYTES = 8


class AllToOne(RangePartitionAssignor):  # type: ignore[misc]
    """Stories cross partitions, so one member of the group gets them all, and the others stand by."""

    name = "all-to-one"

    def assign(self, cluster: Any, members: list[Any]) -> Any:
        chosen = min(members, key=lambda member: member.member_id)
        none_of = {member.member_id: ConsumerProtocolAssignment(self.version, [], b"") for member in members}
        return none_of | super().assign(cluster, [chosen])


class _Point(NamedTuple):
    """Whose work the state reflects, and up to which offsets."""

    member_id: str
    offsets: Mapping[TopicPartition, int]


class _State(NamedTuple):
    tracker: Tracker
    last_number: int


class StoryTeller:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._point: _Point | None = None
        self._state: Future[_State] = Future()
        self._numbered = 0  # since the state was restored

    def __call__(self, batch: Batch) -> list[Outgoing]:
        if not batch.progress:
            self._point, self._state = None, Future()  # a standby needs no state
            return []
        # A failed commit, or another member's turn, shows as a batch that does not start where the last one ended.
        start = _Point(batch.member.member_id, {partition: at.start for partition, at in batch.progress.items()})
        if start != self._point:
            self._point, self._state, self._numbered = start, Future(), 0
            threading.Thread(target=_restore, args=(self._settings, self._state), name="restore", daemon=True).start()
        try:
            state = self._state.result(timeout=0.5)
        except TimeoutError:
            raise UnavailableError("the stories are being restored from their topic") from None
        with metrics.stage("track"):
            records = self._track(batch, state)
        self._point = start._replace(offsets={partition: at.end for partition, at in batch.progress.items()})
        return records

    def _track(self, batch: Batch, state: _State) -> list[Outgoing]:
        language = self._settings.story_language
        wanted = []
        for message in batch.messages:
            if (record := enriched_record(message)) is None:
                log.warning("skipped what is not a record", partition=message.partition, offset=message.offset)
            elif language is None or record.language in (language, None):
                wanted.append((message, record))
        steps = state.tracker.track(
            [record for _, record in wanted], [received(message) / 1000 for message, _ in wanted]
        )
        outgoing = []
        for (message, record), (placement, memo) in zip(wanted, steps, strict=True):
            if memo is not None:  # otherwise a newer version has been placed already
                self._numbered += 1
                number = (state.last_number + self._numbered).to_bytes(_NUMBER_BYTES)
                headers = [*forwarded_headers(message), (MEMO, number + memo)]
                value = msgspec.json.encode(placement)
                outgoing.append(Outgoing(self._settings.stories_topic, record.id.encode(), value, headers))
        return outgoing


def _restore(settings: Settings, state: Future[_State]) -> None:
    try:
        with kafka_failures("restoring the stories"):
            memos = _newest_memos(settings)
        tracker = Tracker(settings.tracker_settings())
        for memo in memos:
            tracker.restore(memo[_NUMBER_BYTES:])
    except Exception as error:
        state.set_exception(error)
    else:
        log.info("restored the stories", articles=len(memos), stories=tracker.live_stories)
        state.set_result(_State(tracker, _number(memos[-1]) if memos else 0))


def _newest_memos(settings: Settings) -> list[bytes]:
    """Oldest first. Steps back through each partition until its memos are older than any that is needed."""
    with closing(new_admin(settings)) as admin:
        partitions = partitions_of(admin, [settings.stories_topic])
        firsts, ends = first_offsets(admin, partitions), end_offsets(admin, partitions)
    capacity = settings.story_capacity
    memos: list[bytes] = []
    stride = 5 * capacity // (4 * len(partitions)) + 1
    while ends:
        starts = {partition: max(firsts[partition], end - stride) for partition, end in ends.items()}
        oldest: dict[int, bytes] = {}
        for messages in read_between(settings, starts, ends):
            for message in messages:
                if memo := header(message, MEMO):
                    oldest.setdefault(message.partition, memo)
                    (heapq.heappush if len(memos) < capacity else heapq.heappushpop)(memos, memo)
        ends = {
            partition: start
            for partition, start in starts.items()
            if start > firsts[partition]
            and (len(memos) < capacity or oldest.get(partition.partition, memos[0]) >= memos[0])
        }
        stride *= 2
    return sorted(memos)  # by their numbers, which come first


def _number(memo: bytes) -> int:
    return int.from_bytes(memo[:_NUMBER_BYTES])
