"""What must hold after any fault. It reads the topics and Redis for itself, and shares no logic with the table."""

from collections import Counter
from contextlib import closing
from typing import NamedTuple

import msgspec
from kafka import IsolationLevel, OffsetSpec

from fner.records import Enriched, Origin
from worker.broker.clients import new_admin
from worker.broker.topics import end_offsets, partitions_of
from worker.counts.clients import new_redis
from worker.counts.table import RedisTable, entity_hasher
from worker.rejects import Reject

from ..local.process import wait_for
from ..local.service import Service


class Totals(NamedTuple):
    inputs: int
    records: int
    rejects: Counter[str]  # by reason


class _Live(NamedTuple):
    language: str
    fields: list[str]  # of Redis's hash of counts


def check(service: Service, *, exactly_once: bool = True, seconds: float = 120) -> Totals:
    """Waits for the workers to finish, then raises `AssertionError` or `TimeoutError` unless all is well.

    The recount assumes that the table's window has dropped nothing.
    """
    settings = service.settings
    service.wait_until_drained(seconds)
    wait_for(lambda: _no_transaction_is_open(service), "every transaction to end", seconds)

    outcomes: list[Origin] = []
    live: dict[str, _Live | None] = {}
    latest: dict[tuple[str, int | None], tuple[int, int]] = {}
    for message in service.read(settings.output_topic):
        record = msgspec.json.decode(message.value or b"", type=Enriched)
        origin = record.origin or Origin()
        place = (origin.offset or 0, origin.index or 0)
        _require(message.key == record.id.encode(), f"{record.id} has the key {message.key!r}")
        in_order = latest.get((record.id, origin.partition), (-1, 0)) < place
        _require(in_order or not exactly_once, f"{record.id} is doubled or out of order at {origin}")
        latest[record.id, origin.partition] = place
        live[record.id] = _counted(record)
        outcomes.append(origin)
    records = len(outcomes)
    rejects: Counter[str] = Counter()
    for message in service.read(settings.rejected_topic):
        reject = msgspec.json.decode(message.value or b"", type=Reject)
        rejects[reject.reason] += 1
        outcomes.append(reject.origin)

    inputs = {(message.partition, message.offset) for message in service.read(settings.input_topic)}
    answered = {(origin.partition, origin.offset) for origin in outcomes}
    _require(not inputs - answered, f"{len(inputs - answered)} inputs were lost")
    _require(not answered - inputs, f"{len(answered - inputs)} outputs have no committed input")
    doubled = len(outcomes) - len(set(outcomes))
    _require(not doubled or not exactly_once, f"{doubled} outputs are doubles")
    _check_table(service, [article for article in live.values() if article], seconds)
    return Totals(len(inputs), records, rejects)


def _counted(record: Enriched) -> _Live | None:
    if record.status == "retracted" or not record.language or not (record.title or record.body):
        return None
    keys = {entity.key for entity in record.entities if any(not mention.furniture for mention in entity.mentions)}
    return _Live(record.language, [entity_hasher(record.language)(key) for key in keys])


def _check_table(service: Service, articles: list[_Live], seconds: float) -> None:
    keys = RedisTable(service.settings).keys
    with closing(new_redis(service.settings)) as redis:
        wait_for(lambda: not redis.hexists(keys["meta"], "rebuilder"), "the rebuild to end", seconds)
        counts = {field.decode(): int(count) for field, count in redis.hscan_iter(keys["counts"], count=10_000)}
        meta = {field.decode(): value for field, value in redis.hgetall(keys["meta"]).items()}
    recount = Counter(field for article in articles for field in article.fields)
    wrong = sum(counts.get(field) != recount.get(field) for field in counts.keys() | recount.keys())
    _require(not wrong, f"{wrong} of Redis's counts differ from a recount")
    sizes = Counter(
        {field.removeprefix("size "): int(size) for field, size in meta.items() if field.startswith("size ")}
    )
    languages = Counter(article.language for article in articles)
    _require(sizes == languages, f"Redis's corpus sizes are {sizes}, and a recount gives {languages}")


def _no_transaction_is_open(service: Service) -> bool:
    with closing(new_admin(service.settings)) as admin:
        partitions = partitions_of(admin, [service.settings.output_topic, service.settings.rejected_topic])
        stable = admin.list_partition_offsets(
            dict.fromkeys(partitions, OffsetSpec.LATEST), IsolationLevel.READ_COMMITTED
        )
        return {partition: at.offset for partition, at in stable.items()} == end_offsets(admin, partitions)


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise AssertionError(problem)
