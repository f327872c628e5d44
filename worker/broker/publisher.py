"""The writing half of an exchange: a batch's output and its offsets, all or nothing."""

import socket
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from kafka import OffsetAndMetadata, TopicPartition, errors

from ..settings import Settings
from .clients import new_producer
from .messages import Outgoing
from .topics import KAFKA_DEFAULT_LIMIT, size_limit


class Publisher:
    def __init__(self, settings: Settings, group: str, topics: Sequence[str]) -> None:
        self.topics = topics
        self.size_limits: dict[str, int] = {}
        self._settings = settings
        self._assumed_limits = dict.fromkeys(topics, KAFKA_DEFAULT_LIMIT)
        # One for the life of the process: a new producer then fences the old one and aborts what it left open.
        self._transactional_id = f"{group}.{socket.gethostname()}.{uuid.uuid4().hex[:12]}"
        self._transactional = settings.delivery == "exactly-once"
        self._producer: Any = None

    def connect(self, admin: Any) -> None:
        self.size_limits = {topic: size_limit(admin, topic) or self._assumed_limits[topic] for topic in self.topics}
        timeout = int(self._settings.transaction_timeout * 1000)
        self._producer = new_producer(
            self._settings,
            min(self.size_limits.values()),
            transactional_id=self._transactional_id if self._transactional else None,
            transaction_timeout_ms=timeout,
            max_block_ms=timeout,
            delivery_timeout_ms=timeout,
            request_timeout_ms=timeout * 3 // 4,
        )
        if self._transactional:
            self._producer.init_transactions()

    def close(self) -> None:
        """Must follow any failure: a failed producer carries its rejected offsets into its next transaction."""
        producer, self._producer = self._producer, None
        if producer:
            producer.discard()

    def commit(
        self, records: Sequence[Outgoing], ends: Mapping[TopicPartition, int], member: Any, consumer: Any
    ) -> None:
        """May wait for ever, so the caller sets a deadline."""
        offsets = {partition: OffsetAndMetadata(end) for partition, end in ends.items()}
        producer = self._producer
        if not self._transactional:
            self._confirm(records, producer.dispatch(records))
            consumer.commit(offsets)
            return
        producer.begin_transaction()
        futures = producer.dispatch(records)
        try:
            # `member` was copied when the batch was read. After an eviction, the live value is one that fences nothing.
            producer.send_offsets_to_transaction(offsets, member)
        except errors.KafkaError:
            self._confirm(records, futures)  # a record that failed meanwhile is the real cause
            raise
        self._confirm(records, futures)
        producer.commit_transaction()

    def _confirm(self, records: Sequence[Outgoing], futures: Sequence[Any]) -> None:
        try:
            self._producer.confirm(futures)
        except errors.MessageSizeTooLargeError:
            # For a topic whose limit cannot be read: the largest record is rejected next time, and so nothing jams.
            failed = [record for record, future in zip(records, futures, strict=True) if future.failed()]
            largest = max(failed, key=lambda record: record.size)
            self._assumed_limits[largest.topic] = largest.size - 1
            raise
