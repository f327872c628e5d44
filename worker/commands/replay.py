"""Sending rejected input through again. A group of its own remembers which rejects have been sent."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import msgspec
from kafka import TopicPartition

from ..broker.clients import kafka_failures, new_admin
from ..broker.exchange import Exchange
from ..broker.messages import ITEMS, Message, Outgoing, forwarded_headers
from ..broker.reading import read_between
from ..broker.topics import end_offsets, first_offsets, partitions_of
from ..rejects import Reject
from ..runtime.signals import Signals
from ..settings import Settings

_decode = msgspec.json.Decoder(Reject).decode


def replay(settings: Settings) -> Counter[str]:
    """Takes the rejects that exist now, so that what fails again waits for the next replay. Counts the outcomes."""
    settings = settings.model_copy(update={"skip_lost_input": True, "transaction_timeout": 60})
    outcomes: Counter[str] = Counter()
    exchange = Exchange(
        settings, Signals(), f"{settings.group}.replay", settings.rejected_topic, [settings.input_topic]
    )
    with kafka_failures("replaying"), closing(new_admin(settings)) as admin, closing(exchange):
        ends = end_offsets(admin, partitions_of(admin, [settings.rejected_topic]))
        exchange.connect()
        while True:
            if (batch := exchange.poll()) is None:
                continue
            messages = [one for one in batch.messages if one.offset < ends[TopicPartition(one.topic, one.partition)]]
            progress = {tp: at._replace(end=min(at.end, ends[tp])) for tp, at in batch.progress.items()}
            limit = exchange.publisher.size_limits[settings.input_topic]
            exchange.commit(
                batch._replace(progress=progress), list(_inputs(settings, admin, messages, limit, outcomes))
            )
            if progress and all(at.end >= ends[partition] for partition, at in progress.items()):
                return outcomes


def _inputs(
    settings: Settings, admin: Any, messages: Sequence[Message], limit: int, outcomes: Counter[str]
) -> Iterator[Outgoing]:
    by_input: defaultdict[tuple[int, int], list[tuple[Message, Reject]]] = defaultdict(list)
    for message in messages:
        try:
            reject = _decode(message.value or b"")
        except (msgspec.DecodeError, UnicodeDecodeError):
            outcomes["skipped: not a reject"] += 1
            continue
        if reject.origin.topic != settings.input_topic:
            outcomes["skipped: from another topic"] += 1
        elif reject.reason == "superseded":
            outcomes["skipped: superseded"] += 1
        else:
            by_input[reject.origin.partition or 0, reject.origin.offset or 0].append((message, reject))

    for (partition, offset), found in sorted(by_input.items()):
        message, reject = found[0]
        key, value = reject.key, reject.original
        if reject.original_omitted:
            key, value = _fetch(settings, admin, TopicPartition(settings.input_topic, partition), offset)
        headers = forwarded_headers(message)
        if items := [one.origin.index for _, one in found if one.origin.index is not None]:
            headers.append((ITEMS, msgspec.json.encode(items)))  # the envelope's other items were published
        again = Outgoing(settings.input_topic, key, value, headers, partition=partition)
        if key is None and value is None:
            outcomes["skipped: empty, or expired from the input topic"] += len(found)
        elif again.size > limit:
            outcomes["skipped: too large for the input topic"] += len(found)
        else:
            outcomes["sent again"] += len(found)
            yield again


def _fetch(settings: Settings, admin: Any, partition: TopicPartition, offset: int) -> tuple[bytes | None, bytes | None]:
    if first_offsets(admin, [partition])[partition] <= offset < end_offsets(admin, [partition])[partition]:
        for messages in read_between(settings, {partition: offset}, {partition: offset + 1}):
            for message in messages:
                return message.key, message.value
    return None, None
