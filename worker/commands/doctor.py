"""Checks what a replica needs, and says what to fix. It joins no group and publishes nothing."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Literal, NamedTuple

from kafka import errors

from fner.errors import FnerError

from ..broker.clients import kafka_failures, new_admin
from ..broker.publisher import Publisher
from ..broker.topics import (
    KAFKA_DEFAULT_LIMIT,
    committed_offsets,
    end_offsets,
    first_offsets,
    partitions_of,
    size_limit,
)
from ..counts.table import RedisTable
from ..errors import ReconnectError, UnavailableError
from ..services import warm_pipeline
from ..settings import Settings, misspelt_variables

_ADVICE = {
    ReconnectError: "Check FNER_KAFKA_BROKERS, FNER_KAFKA_SECURITY_PROTOCOL, and the broker's advertised address.",
    UnavailableError: "Check FNER_REDIS_URL, and that the server is a master with memory to spare.",
}
_NO_TRANSACTIONS = (
    "Transactions do not start. With under three brokers, lower transaction.state.log.replication.factor and "
    "transaction.state.log.min.isr. Where a broker has no transactions, set FNER_DELIVERY=at-least-once."
)


class Finding(NamedTuple):
    level: Literal["ok", "warning", "failed"]
    text: str


def examine(settings: Settings) -> Iterator[tuple[str, Finding]]:
    checks: dict[str, Callable[[Settings], Iterator[Finding]]] = {
        "settings": _settings,
        "kafka": _kafka,
        "redis": _redis,
        "models": _models,
    }
    for subject, check in checks.items():
        try:
            for finding in check(settings):
                yield subject, finding
        except FnerError as error:
            yield subject, Finding("failed", f"{error} {_ADVICE.get(type(error), '')}".strip())


def _settings(_: Settings) -> Iterator[Finding]:
    yield Finding("ok", "valid")
    for variable, setting in misspelt_variables().items():
        yield Finding("warning", f"{variable} is not a setting. Did you mean {setting}?")


def _kafka(settings: Settings) -> Iterator[Finding]:
    with kafka_failures("connecting"), closing(new_admin(settings)) as admin:
        yield Finding("ok", f"brokers: {len(admin.describe_cluster()['brokers'])}")
        for topic in settings.input_topic, settings.output_topic, settings.rejected_topic:
            yield Finding("ok", f"{topic} has partitions: {len(partitions_of(admin, [topic]))}")

        if (limit := size_limit(admin, settings.output_topic) or KAFKA_DEFAULT_LIMIT) < 4 * KAFKA_DEFAULT_LIMIT:
            yield Finding(
                "warning",
                f"{settings.output_topic} is taken to hold {limit:,} bytes a record, so an article of a third of that "
                "may be rejected. Raise its max.message.bytes, and let this user describe its configuration.",
            )
        partitions = partitions_of(admin, [settings.input_topic])
        firsts, ends = first_offsets(admin, partitions), end_offsets(admin, partitions)
        for partition, offset in committed_offsets(admin, settings.group, settings.input_topic).items():
            if not firsts[partition] <= offset <= ends[partition]:
                yield Finding(
                    "failed",
                    f"Offset {offset} of partition {partition.partition} is gone, unread. "
                    "Start a replica once with FNER_SKIP_LOST_INPUT=true.",
                )
        with closing(Publisher(settings, settings.group, [settings.output_topic])) as publisher:
            try:
                publisher.connect(admin)
            except errors.KafkaTimeoutError:
                yield Finding("failed", _NO_TRANSACTIONS)
                return
        yield Finding("ok", f"{settings.delivery} delivery is available")


def _redis(settings: Settings) -> Iterator[Finding]:
    with closing(RedisTable(settings)) as table:
        if (size := table.size()).rebuilding:
            yield Finding("warning", "The table is being rebuilt, and replicas wait for it.")
            return
        table.observe([])
    yield Finding("ok", f"writable; articles: {size.articles:,}, entities: {size.entities:,}")


def _models(settings: Settings) -> Iterator[Finding]:
    yield Finding("ok", ", ".join(warm_pipeline(settings).models.values()))
