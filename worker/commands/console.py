"""`publish` and `tail`: articles in and records out, by hand."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice

import msgspec

from fner.records import Article

from ..broker.clients import kafka_failures, new_admin, new_consumer, new_producer
from ..broker.messages import OWN_SHAPE, Outgoing
from ..broker.reading import read_between
from ..broker.topics import KAFKA_DEFAULT_LIMIT, end_offsets, first_offsets, partitions_of, size_limit
from ..settings import Settings

_IN_FLIGHT = 1000  # the producer's buffer has no limit of its own


def publish(settings: Settings, articles: Iterable[Article]) -> Iterator[tuple[Article, str | None]]:
    """Keys each article by its id. Yields it once Kafka has it, or with the reason why it was not sent."""
    topic, remaining = settings.input_topic, iter(articles)
    with kafka_failures("connecting"):
        with closing(new_admin(settings)) as admin:
            partitions_of(admin, [topic])
            limit = size_limit(admin, topic) or KAFKA_DEFAULT_LIMIT
        producer = new_producer(settings, limit)
    with producer:
        while chunk := list(islice(remaining, _IN_FLIGHT)):
            messages = [(article, _to_message(topic, article)) for article in chunk]
            with kafka_failures("publishing"):
                producer.deliver([one for _, one in messages if one.size <= limit])
            for article, one in messages:
                yield article, None if one.size <= limit else f"it has {one.size:,} bytes, and {topic} takes {limit:,}"


def _to_message(topic: str, article: Article) -> Outgoing:
    key = article.id or article.url
    value = msgspec.json.encode(msgspec.structs.replace(article, origin=None))
    return Outgoing(topic, key.encode() if key else None, value, [(OWN_SHAPE, b"1")])


def tail(settings: Settings, topic: str, *, from_start: bool, follow: bool) -> Iterator[bytes]:
    """Yields committed values. It joins no group, so it takes nothing from anyone."""
    with kafka_failures("reading"):
        with closing(new_admin(settings)) as admin:
            partitions = partitions_of(admin, [topic])
            ends = end_offsets(admin, partitions)
            starts = first_offsets(admin, partitions) if from_start else ends
        for messages in read_between(settings, starts, ends):
            yield from (message.value for message in messages if message.value)
        if not follow:
            return
        with closing(new_consumer(settings)) as consumer:
            consumer.assign(partitions)
            for partition, end in ends.items():
                consumer.seek(partition, end)
            yield from (message.value for message in consumer if message.value)
