"""Reading a fixed stretch of a topic, outside any group."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing

from kafka import TopicPartition

from ..settings import Settings
from .clients import new_consumer
from .messages import Message

_PATIENCE_SECONDS = 60


def read_between(
    settings: Settings, starts: Mapping[TopicPartition, int], ends: Mapping[TopicPartition, int]
) -> Iterator[list[Message]]:
    """Yields the committed messages, in a list (perhaps empty) at least once a second."""
    unread = {partition: start for partition, start in starts.items() if 0 <= start < ends[partition]}
    if not unread:
        return
    with closing(new_consumer(settings)) as consumer:
        consumer.assign(list(unread))
        for partition, start in unread.items():
            consumer.seek(partition, start)
        moved = time.monotonic()
        while unread:
            polled = consumer.poll(200)
            yield [message for partition in polled for message in polled[partition] if message.offset < ends[partition]]
            for partition in list(unread):
                position = consumer.position(partition, 100) or 0
                if position > unread[partition]:
                    unread[partition], moved = position, time.monotonic()
                if position >= ends[partition]:
                    consumer.pause(partition)
                    del unread[partition]
            if time.monotonic() - moved > _PATIENCE_SECONDS:
                raise TimeoutError(f"nothing came from {sorted(unread)} for {_PATIENCE_SECONDS} s")
