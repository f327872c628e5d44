"""What the brokers say about topics and groups."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from kafka import IsolationLevel, OffsetSpec, TopicPartition, errors
from kafka.admin import ConfigResource, ConfigResourceType

from ..errors import FatalError

KAFKA_DEFAULT_LIMIT = 1 << 20
ROOMY_LIMIT = 16 << 20  # a record is some three times the size of its article

_COORDINATOR_TRIES = 60
_COORDINATOR_ERRORS = (
    errors.CoordinatorNotAvailableError,
    errors.CoordinatorLoadInProgressError,
    errors.NotCoordinatorError,
)


def partitions_of(admin: Any, topics: Sequence[str]) -> list[TopicPartition]:
    partitions = []
    for description in admin.describe_topics(topics):
        name, error = description["name"], errors.for_code(description["error_code"])
        if error is errors.UnknownTopicOrPartitionError:
            raise FatalError(f"The topic {name} does not exist. Create it with `fner-worker setup`.")
        if error is not errors.NoError:
            raise error(name)
        partitions += [TopicPartition(name, partition["partition_index"]) for partition in description["partitions"]]
    return sorted(partitions)


def size_limit(admin: Any, topic: str) -> int | None:
    """The topic's `max.message.bytes`, or None where this user may not read it."""
    resource = ConfigResource(ConfigResourceType.TOPIC, topic, {"max.message.bytes": None})
    try:
        return int(
            admin.describe_configs([resource], config_filter="all")["topic"][topic]["max.message.bytes"]["value"]
        )
    except (errors.AuthorizationError, errors.UnsupportedVersionError, KeyError):
        return None


def committed_offsets(admin: Any, group: str, topic: str) -> dict[TopicPartition, int]:
    for _ in range(_COORDINATOR_TRIES):  # the admin client does not wait for a new cluster to make its offsets topic
        with suppress(*_COORDINATOR_ERRORS):
            offsets = admin.list_group_offsets(group).get(group, {})
            break
        time.sleep(0.25)
    else:
        raise errors.CoordinatorNotAvailableError(group)
    return {partition: at.offset for partition, at in offsets.items() if partition.topic == topic and at.offset >= 0}


def first_offsets(admin: Any, partitions: Iterable[TopicPartition], since: float = 0) -> dict[TopicPartition, int]:
    """Where the records stamped at or after `since` begin, or -1 where there are none."""
    return _offsets(admin, partitions, int(since * 1000) if since > 0 else OffsetSpec.EARLIEST)


def end_offsets(admin: Any, partitions: Iterable[TopicPartition]) -> dict[TopicPartition, int]:
    """The ends past any open transaction, behind which committed records may be waiting."""
    return _offsets(admin, partitions, OffsetSpec.LATEST)


def _offsets(admin: Any, partitions: Iterable[TopicPartition], spec: int) -> dict[TopicPartition, int]:
    found = admin.list_partition_offsets(dict.fromkeys(partitions, spec), IsolationLevel.READ_UNCOMMITTED)
    return {partition: at.offset for partition, at in found.items()}
