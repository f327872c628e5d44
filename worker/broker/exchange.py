"""A replica's whole conversation with Kafka: take a batch, then commit its output or put it back.

Nothing is held from one poll to the next, so a rebalance needs no commit logic. Every method has a deadline, and raises
`FatalError` or `ReconnectError`; after the second, `close` and `connect` resume from the committed offsets.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

from kafka import TopicPartition, errors
from kafka.structs import MemberState

from ..errors import FatalError, ReconnectError
from ..runtime import metrics
from ..runtime.logs import log
from ..runtime.signals import Signals
from ..settings import Settings
from .clients import CONNECT_SECONDS, FETCH_BYTES, kafka_failures, new_admin, new_consumer
from .internals import has_fetched_ahead
from .messages import Batch, Message, Outgoing, Progress
from .publisher import Publisher
from .topics import partitions_of

_POLL_MILLISECONDS = 500
_TOP_UP_MILLISECONDS = 5
_PROBE_SECONDS = 5
_ABORT_SECONDS = 15  # a broker looks for expired transactions every ten seconds


class Exchange:
    def __init__(
        self,
        settings: Settings,
        signals: Signals,
        group: str,
        source: str,
        sinks: Sequence[str],
        *,
        batch_bytes: int = 600_000,
        **options: Any,
    ) -> None:
        """Reads `source` in `group`, with any further consumer `options`, and writes to `sinks`.

        A batch aims at `batch_bytes` and ends at half as much again, since its work takes many times that memory.
        """
        self.publisher = Publisher(settings, group, sinks)
        self.last_contact = -float("inf")
        self._settings = settings
        self._signals = signals
        self._group = group
        self._source = source
        self._options = options
        self._batch_size = settings.batch_size
        self._batch_bytes = batch_bytes
        self._consumer: Any = None
        self._member: Any = None
        self._offsets: dict[TopicPartition, Progress] = {}
        self._last_advance = 0.0
        self._paused = False

    @property
    def connected(self) -> bool:
        return self._consumer is not None

    def connect(self) -> None:
        settings = self._settings
        with self._call("connecting", 4 * CONNECT_SECONDS + settings.transaction_timeout):
            with closing(new_admin(settings)) as admin:
                partitions_of(admin, [self._source, *self.publisher.topics])
                self.publisher.connect(admin)
            self._consumer = new_consumer(
                settings,
                group_id=self._group,
                auto_offset_reset="none",  # any other policy would skip expired input in silence
                session_timeout_ms=int(settings.session_timeout * 1000),
                heartbeat_interval_ms=int(settings.session_timeout * 100),
                max_poll_interval_ms=int(settings.poll_interval * 1000),
                metadata_max_age_ms=30_000,  # how soon new partitions are found
                fetch_max_bytes=min(2 * self._batch_bytes, FETCH_BYTES),
                **self._options,
            )
            self._consumer.subscribe([self._source])
            # Asked only to fetch the topic's metadata, without which a first join assigns no partitions.
            self._consumer.end_offsets([TopicPartition(self._source, 0)])

    def close(self) -> None:
        consumer, self._consumer, self._member, self._offsets = self._consumer, None, None, {}
        self.last_contact = -float("inf")
        metrics.LAG.clear()
        with suppress(ReconnectError), self._call("closing", 3):
            self.publisher.close()
        if consumer:
            with suppress(ReconnectError), self._call("leaving the group", 3):
                consumer.close(autocommit=False, timeout_ms=1000)

    def poll(self, *, paused: bool = False) -> Batch | None:
        """Waits up to half a second. A `paused` poll reads nothing, and keeps this replica in its group.

        None means that the group is rebalancing. Poll again at once: the client throws away a join that completes
        between two polls.
        """
        consumer = self._consumer
        with self._call("reading", self._settings.transaction_timeout + _ABORT_SECONDS):
            if paused or self._paused:
                (consumer.pause if paused else consumer.resume)(*consumer.assignment())
            self._paused = paused
            polled = self._fetch()
            member = consumer.group_metadata()
            if member.state != MemberState.STABLE:
                return None
            if member != self._member:
                self._join(member)
                return None
            messages = self._within_bounds(polled)
            ends = {TopicPartition(message.topic, message.partition): message.offset + 1 for message in messages}
            if not messages:
                ends = self._idle(paused)
        progress = {tp: at._replace(end=ends.get(tp, at.start)) for tp, at in self._offsets.items()}
        return Batch(messages, progress, member)

    def commit(self, batch: Batch, records: Sequence[Outgoing]) -> None:
        ends = {partition: at.end for partition, at in batch.progress.items() if at.end > at.start}
        if not ends:
            return
        try:
            with self._call("committing", self._settings.transaction_timeout + 2):
                self.publisher.commit(records, ends, batch.member, self._consumer)
        except ReconnectError:
            self._batch_size = max(1, self._batch_size // 2)  # in case it was too much for the time allowed
            raise
        fitting = _how_many_fit(batch.messages, self._batch_bytes)
        self._batch_size = min(self._batch_size * 2, self._settings.batch_size, fitting)
        self.last_contact = self._last_advance = time.monotonic()
        for partition, end in ends.items():
            self._offsets[partition] = Progress(end, end, end)
            metrics.LAG.labels(partition.partition).set(max(0, (self._consumer.highwater(partition) or 0) - end))

    def rewind(self) -> None:
        """Puts back what was read since the last commit."""
        for partition, at in self._offsets.items():
            self._consumer.seek(partition, at.start)

    @contextmanager
    def _call(self, doing: str, seconds: float) -> Iterator[None]:
        with kafka_failures(doing), self._signals.deadline(seconds):
            yield

    def _fetch(self) -> dict[TopicPartition, list[Message]]:
        try:
            stale = has_fetched_ahead(self._consumer)
            polled: dict[TopicPartition, list[Message]] = self._consumer.poll(_POLL_MILLISECONDS, self._batch_size)
            if stale and (room := self._batch_size - sum(map(len, polled.values()))):
                # Or the client stays one fetch ahead for good, and every message waits for a whole extra batch.
                for partition, newer in self._consumer.poll(_TOP_UP_MILLISECONDS, room).items():
                    polled.setdefault(partition, []).extend(newer)
            return polled
        except errors.NoOffsetForPartitionError:
            return {}  # a new group: _join starts it at the beginning
        except errors.OffsetOutOfRangeError as error:
            for partition, offset in error.args[0].items():
                self._skip_lost_input(partition, offset)
            self.rewind()
            return {}

    def _skip_lost_input(self, partition: TopicPartition, offset: int) -> None:
        first = self._consumer.beginning_offsets([partition])[partition]
        if not self._settings.skip_lost_input:
            raise FatalError(
                f"The group {self._group} is at offset {offset} of {partition.topic} partition {partition.partition}, "
                "which Kafka does not have: input expired or was deleted unread. To go on from the first offset "
                f"that it has ({first}), start once with FNER_SKIP_LOST_INPUT=true."
            )
        log.warning("lost input was skipped", **partition._asdict(), offset=offset, resumed_at=first)
        self._offsets[partition] = Progress(None, first, first)

    def _join(self, member: Any) -> None:
        """Starts from the committed offsets. A kept position is stale if its partition left and came back."""
        assigned = sorted(self._consumer.assignment())
        self._offsets = {}
        for partition in assigned:
            committed = self._consumer.committed(partition)  # waits for a dead replica's transaction to be aborted
            start = self._consumer.beginning_offsets([partition])[partition] if committed is None else committed
            self._offsets[partition] = Progress(committed, start, start)
        self.rewind()
        self._member = member
        self.last_contact = self._last_advance = time.monotonic()
        metrics.LAG.clear()
        metrics.REBALANCES.inc()
        log.info("joined", group=self._group, partitions=[partition.partition for partition in assigned])

    def _within_bounds(self, polled: dict[TopicPartition, list[Message]]) -> list[Message]:
        """Takes at least one message, and puts back those past the bound on bytes."""
        messages = []
        room = self._batch_bytes * 3 // 2
        for partition, fetched in polled.items():
            for message in fetched:
                if room <= 0:
                    self._consumer.seek(partition, message.offset)
                    break
                messages.append(message)
                room -= len(message.value or b"")
        return messages

    def _idle(self, paused: bool) -> dict[TopicPartition, int]:
        """Checks that the quiet is real. Returns the positions, which also pass aborted input and commit markers."""
        now = time.monotonic()
        if now - self.last_contact > _PROBE_SECONDS:
            # The client reports no dead broker, and no stuck fetch, to a poll: it just returns nothing.
            ends = self._consumer.end_offsets(list(self._offsets) or [TopicPartition(self._source, 0)], 10_000)
            lags = {partition: max(0, ends[partition] - at.start) for partition, at in self._offsets.items()}
            for partition, lag in lags.items():
                metrics.LAG.labels(partition.partition).set(lag)
            self.last_contact = now
            if paused or not any(lags.values()):
                self._last_advance = now
            elif now - self._last_advance > max(self._settings.poll_interval, 3 * _PROBE_SECONDS):
                raise TimeoutError("input is waiting, but none arrives")
        return {} if paused else {tp: self._consumer.position(tp) for tp in self._offsets}


def _how_many_fit(like: Sequence[Message], room: int) -> int:
    """A poll is bounded by count, and what it gives past the bound on bytes has to be fetched again."""
    return max(1, room * max(1, len(like)) // (1 + sum(len(message.value or b"") for message in like)))
