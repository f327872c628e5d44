"""`setup` and `status`."""

from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

from kafka import errors

from ..broker.clients import kafka_failures, new_admin
from ..broker.topics import ROOMY_LIMIT, committed_offsets, end_offsets, first_offsets, partitions_of
from ..counts.table import RedisTable
from ..errors import FatalError, UnavailableError
from ..settings import Settings


def create_topics(settings: Settings, partitions: int, replicas: int | None) -> Iterator[str]:
    """Leaves a topic that exists as it is. Yields a line about each."""
    with kafka_failures("creating topics"), closing(new_admin(settings)) as admin:
        brokers = len(admin.describe_cluster()["brokers"])
        replicas = replicas or min(3, brokers)
        if replicas > brokers:
            raise FatalError(f"{replicas} replicas need as many brokers, and there are {brokers}. Lower --replicas.")
        configs = {"max.message.bytes": str(ROOMY_LIMIT), "min.insync.replicas": str(max(1, replicas - 1))}
        for topic in settings.input_topic, settings.output_topic, settings.rejected_topic, settings.stories_topic:
            wanted = {"num_partitions": partitions, "replication_factor": replicas, "configs": configs}
            try:
                admin.create_topics({topic: wanted}, wait_for_metadata=True)
            except errors.TopicAlreadyExistsError:
                yield f"{topic}: exists"
            else:
                yield f"{topic}: created, partitions {wanted['num_partitions']}, replicas {replicas}"


def status(settings: Settings) -> dict[str, Any]:
    with kafka_failures("reading the groups"), closing(new_admin(settings)) as admin:
        groups = [_group(admin, settings.group, settings.input_topic)]
        tracker = _group(admin, settings.tracker_group, settings.output_topic)
    if tracker["replicas"] or any(partition["committed"] for partition in tracker["partitions"]):
        groups.append(tracker)
    table = None
    with suppress(UnavailableError), closing(RedisTable(settings)) as redis:
        table = redis.size()._asdict()
    return {"groups": groups, "table": table}


def _group(admin: Any, group: str, topic: str) -> dict[str, Any]:
    partitions = partitions_of(admin, [topic])
    committed = committed_offsets(admin, group, topic)
    firsts, ends = first_offsets(admin, partitions), end_offsets(admin, partitions)
    members = []
    with suppress(errors.GroupIdNotFoundError):
        members = admin.describe_groups([group])[group]["members"]
    owners = {
        number: member["client_id"]
        for member in members
        for assigned in (member["member_assignment"] or {}).get("assigned_partitions", ())
        for number in assigned["partitions"]
    }
    rows = [
        {
            "partition": partition.partition,
            "committed": committed.get(partition),
            "end": ends[partition],
            "lag": max(0, ends[partition] - committed.get(partition, firsts[partition])),
            "replica": owners.get(partition.partition),
        }
        for partition in partitions
    ]
    return {
        "group": group,
        "topic": topic,
        "replicas": sorted(member["client_id"] for member in members),
        "lag": sum(row["lag"] for row in rows),
        "partitions": rows,
    }
