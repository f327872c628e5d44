"""The guards around kafka-python, each against the fault that it is there for."""

import threading
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from kafka import OffsetAndMetadata, TopicPartition

from deploy.chaos.proxy import ADD_PARTITIONS, END_TRANSACTION, PRODUCE
from deploy.local.process import free_port, wait_for
from worker.broker.clients import new_admin
from worker.broker.exchange import Exchange
from worker.broker.messages import Outgoing
from worker.errors import FatalError, ReconnectError
from worker.runtime.signals import Signals


@pytest.fixture
def service(new_service):
    service = new_service(partitions=1)
    service.send((b"key", b"%d" % number) for number in range(5))
    return service


@pytest.fixture
def new_exchange(request, service):
    def new(**changes):
        settings = service.settings_with(**changes)
        exchange = Exchange(settings, Signals(), settings.group, settings.input_topic, [settings.output_topic])
        request.addfinalizer(exchange.close)
        exchange.connect()
        return exchange

    return new


def take(exchange):
    for _ in range(200):
        if (batch := exchange.poll()) and batch.messages:
            return batch
    raise AssertionError("nothing came")


def copy(exchange, batch):
    (topic,) = exchange.publisher.topics
    exchange.commit(batch, [Outgoing(topic, message.key, message.value, []) for message in batch.messages])


def finish_afresh(exchange, service):
    exchange.close()
    exchange.connect()
    while not service.drained():
        if batch := exchange.poll():
            copy(exchange, batch)


def test_records_that_expire_undelivered_fail_the_commit(service, new_exchange, proxy):
    """Each record is a batch, and the later ones expire in the queue. A retried one the client would notice."""
    impatient = {"delivery_timeout_ms": 3000, "request_timeout_ms": 2800, "batch_size": 1}
    exchange = new_exchange(kafka_brokers=proxy.address, transaction_timeout=30, kafka_options=impatient)
    batch = take(exchange)
    proxy.delays[PRODUCE] = 1.2
    with pytest.raises(ReconnectError):
        copy(exchange, batch)
    proxy.delays.clear()
    finish_afresh(exchange, service)
    assert service.records() == [0, 1, 2, 3, 4]


def test_a_replica_that_stalls_past_the_poll_interval_is_fenced(service, new_exchange):
    zombie = new_exchange(session_timeout=2, poll_interval=2)
    stale = take(zombie)
    time.sleep(2.5)
    successor = new_exchange()
    copy(successor, take(successor))
    with pytest.raises(ReconnectError, match="mismatch"):
        copy(zombie, stale)
    zombie.close()
    zombie.connect()  # which aborts what it had sent
    assert service.records() == [0, 1, 2, 3, 4]


def test_a_commit_that_is_never_answered_meets_its_deadline(service, new_exchange, proxy):
    exchange = new_exchange(kafka_brokers=proxy.address, transaction_timeout=3)
    batch = take(exchange)
    proxy.replies_to_drop[END_TRANSACTION] = 1_000_000
    with pytest.raises(ReconnectError, match="deadline"):
        copy(exchange, batch)
    proxy.replies_to_drop.clear()
    finish_afresh(exchange, service)
    assert service.records() == [0, 1, 2, 3, 4]


def test_dropped_replies_double_nothing(service, new_exchange, proxy):
    exchange = new_exchange(kafka_brokers=proxy.address)
    proxy.replies_to_drop.update([PRODUCE, END_TRANSACTION])
    copy(exchange, take(exchange))
    assert proxy.replies_to_drop.total() == 0
    assert service.records() == [0, 1, 2, 3, 4]


def test_a_rebalance_rewinds_a_partition_that_was_kept(new_exchange):
    exchange = new_exchange()
    take(exchange)
    exchange._consumer._coordinator.request_rejoin()
    assert take(exchange).messages[0].offset == 0


def test_a_batch_is_bounded_in_bytes_and_the_rest_follows(service, new_exchange):
    service.send([(b"key", b'"%s"' % (b"x" * 1_000_000))] * 12)
    exchange = new_exchange()
    copy(exchange, batch := take(exchange))
    assert 5 < len(batch.messages) <= 7
    while not service.drained():
        copy(exchange, take(exchange))
    assert len(service.records()) == 17


def test_batches_of_long_messages_shrink_and_grow_again(service, new_exchange):
    exchange = new_exchange()
    copy(exchange, take(exchange))
    service.send([(b"key", b'"%s"' % (b"x" * 100_000))] * 50 + [(b"key", b"0")] * 200)
    sizes = []
    while sum(sizes) < 250:
        copy(exchange, batch := take(exchange))
        sizes.append(len(batch.messages))
    assert sizes[1] == 5
    assert max(sizes) >= 30


def test_a_batch_that_was_fetched_ahead_takes_in_what_has_come_since(service, new_exchange, monkeypatch):
    monkeypatch.setattr("worker.broker.exchange._TOP_UP_MILLISECONDS", 10_000)
    exchange = new_exchange(batch_size=4)
    copy(exchange, take(exchange))
    service.send([(b"key", b"5")])
    assert [message.value for message in take(exchange).messages] == [b"4", b"5"]


def test_a_transaction_adds_all_its_partitions_at_once(new_service, proxy):
    service = new_service(partitions=12)
    service.send((b"%d" % number, b"0") for number in range(200))
    settings = service.settings_with(kafka_brokers=proxy.address)
    with closing(
        Exchange(settings, Signals(), settings.group, settings.input_topic, [settings.output_topic])
    ) as exchange:
        exchange.connect()
        batch = take(exchange)
        proxy.requests.clear()
        copy(exchange, batch)
    assert len({message.partition for message in batch.messages}) > 1
    assert proxy.requests[ADD_PARTITIONS] == 1


def test_a_retry_within_a_transaction_pauses_only_briefly(new_exchange, proxy, monkeypatch):
    """The same pause is paid whenever a transaction begins before the previous one has settled."""
    exchange = new_exchange(kafka_brokers=proxy.address)
    batch, pauses = take(exchange), []
    monkeypatch.setattr("kafka.producer.sender.time", SimpleNamespace(monotonic=time.monotonic, sleep=pauses.append))
    proxy.replies_to_drop[END_TRANSACTION] = 1
    copy(exchange, batch)
    assert 0 < max(pauses) <= 0.01


def test_input_that_waits_but_never_arrives_is_a_failure(new_exchange, monkeypatch):
    monkeypatch.setattr("worker.broker.exchange._PROBE_SECONDS", 0.5)
    exchange = new_exchange(session_timeout=3, poll_interval=3)
    monkeypatch.setattr(exchange._consumer._fetcher, "send_fetches", dict)
    with pytest.raises(ReconnectError, match="none arrives"):
        take(exchange)


@pytest.mark.parametrize("cause", ["expired", "past the end"])
def test_an_offset_out_of_range_is_never_skipped_in_silence(service, new_exchange, cause):
    partition = TopicPartition(service.settings.input_topic, 0)
    with closing(new_admin(service.settings)) as admin:
        admin.delete_records({partition: 3})
        admin.alter_group_offsets(
            service.settings.group, {partition: OffsetAndMetadata(1 if cause == "expired" else 99)}
        )
    with closing(new_exchange()) as exchange, pytest.raises(FatalError, match="FNER_SKIP_LOST_INPUT"):
        take(exchange)
    exchange = new_exchange(skip_lost_input=True)
    copy(exchange, take(exchange))
    assert service.records() == [3, 4]


def test_a_missing_topic_names_the_fix(new_exchange):
    with pytest.raises(FatalError, match=r"absent does not exist.*fner-worker setup"):
        new_exchange(output_topic="absent")


def test_failed_connections_leave_no_threads(new_exchange, monkeypatch):
    monkeypatch.setattr("worker.broker.clients.CONNECT_SECONDS", 0.2)
    before = set(threading.enumerate())
    with pytest.raises(ReconnectError, match="bootstrap"):
        new_exchange(kafka_brokers=f"127.0.0.1:{free_port()}")
    wait_for(lambda: set(threading.enumerate()) <= before, "the client's threads to end", 10)


def test_a_topic_whose_limit_is_hidden_and_small_does_not_jam(service, new_exchange, monkeypatch):
    with closing(new_admin(service.settings)) as admin:
        admin.create_topics(
            {f"{service.settings.group}.small": {"configs": {"max.message.bytes": "100"}}}, wait_for_metadata=True
        )
    monkeypatch.setattr("worker.broker.publisher.size_limit", lambda *_: None)
    exchange = new_exchange(output_topic=f"{service.settings.group}.small")
    (topic,) = exchange.publisher.topics
    record = Outgoing(topic, None, bytes(range(256)), [])
    with pytest.raises(ReconnectError):
        exchange.commit(take(exchange), [record])
    exchange.close()
    exchange.connect()
    assert exchange.publisher.size_limits[topic] < record.size


def test_a_bad_client_option_is_fatal(new_exchange):
    with pytest.raises(FatalError, match=r"rar.*FNER_KAFKA_OPTIONS"):
        new_exchange(kafka_options={"compression_type": "rar"})


def test_a_topic_deleted_under_a_replica_is_named(service, new_exchange):
    exchange = new_exchange(transaction_timeout=2)
    batch = take(exchange)
    with closing(new_admin(service.settings)) as admin:
        admin.delete_topics([service.settings.output_topic])
        wait_for(lambda: service.settings.output_topic not in admin.list_topics(), "the deletion")
    with pytest.raises(ReconnectError):
        copy(exchange, batch)
    with pytest.raises(FatalError, match="does not exist"):
        finish_afresh(exchange, service)


def test_there_is_no_batch_to_work_on_while_the_group_rebalances(new_exchange):
    take(new_exchange())  # and polls no more, which holds up the next join
    joining = new_exchange()
    assert [joining.poll() for _ in range(4)] == [None] * 4
