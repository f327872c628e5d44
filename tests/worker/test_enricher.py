"""Messages in and records out, through real Kafka and Redis."""

import base64
import json
import time
from contextlib import closing
from itertools import islice

import pytest
from kafka import KafkaProducer
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.record.default_records import DefaultRecordBatchBuilder

from deploy.chaos.invariants import check
from deploy.chaos.traffic import traffic
from fner.pipeline import Pipeline
from worker.broker.clients import new_admin
from worker.commands.replay import replay
from worker.errors import FatalError, UnavailableError

TRACE = ("traceparent", b"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01")


class Fragile(Pipeline):
    """Crashes on an article whose id begins with the name of a step."""

    def analyse(self, cleaned):
        if any(item.article.id.startswith("analyse") for item in cleaned):
            raise IndexError("boom")
        return super().analyse(cleaned)

    def finish(self, analysis, counts):
        if any(document.id.startswith("finish") for document in analysis.documents):
            raise IndexError("boom")
        return super().finish(analysis, counts)


def rejects(service):
    return service.records(service.settings.rejected_topic)


def limit_topic(service, topic, size):
    with closing(new_admin(service.settings)) as admin:
        admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, {"max.message.bytes": str(size)})])
    time.sleep(0.5)


def test_a_mixed_feed_gives_records_and_rejects_that_fit_their_schemas(service, drain, validate):
    messages = list(islice(traffic(), 600))
    service.send(messages)
    drain(service)
    totals = check(service)
    assert set(totals.rejects) == {"invalid_json", "superseded"}
    validate("article", [json.loads(value) for _, value in messages if value and value.endswith(b"}")])
    validate("enriched", service.records())
    validate("reject", rejects(service))


def test_records_carry_the_live_counts(new_service, drain, article):
    service = new_service(partitions=1)
    service.send(article(str(number)) for number in range(3))
    drain(service)
    found = [
        (record["corpus_size"], entity["document_frequency"])
        for record in service.records()
        for entity in record["entities"]
        if entity["key"] == "location:canada"
    ]
    assert found == [(1, 1), (2, 2), (3, 3)]


def test_an_articles_life_in_one_batch(service, drain, article):
    service.send([article("a", version=1), article("a", "Oslo won.", version=2), (b"a", None), article("a", version=1)])
    drain(service)
    assert check(service).rejects == {"superseded": 1}
    assert [(record["status"], record.get("version")) for record in service.records()] == [
        ("active", "1"),
        ("active", "2"),
        ("retracted", None),
    ]


def test_bad_messages_are_rejected_whole_and_the_partition_moves_on(new_service, drain, article):
    service = new_service(partitions=1)
    bad = [b"{not json", b'{"body": "caf\xe9"}', b"", b"[" * 5000, b'{"id": "x", "language": "fi", "body": "Hei"}']
    service.send([*((b"\xff", value) for value in bad), (None, article("keyless")[1])])
    service.send([article("future")], timestamp_ms=int(time.time() + 3000) * 1000)
    drain(service)
    check(service)
    assert [record["id"] for record in service.records()] == ["keyless", "future"]
    assert [base64.b64decode(reject["original"]) for reject in rejects(service)] == bad
    assert [reject["origin"]["offset"] for reject in rejects(service)] == list(range(len(bad)))
    assert rejects(service)[-1]["reason"] == "unsupported_language"


def test_trace_headers_pass_through_and_null_ones_do_no_harm(service, drain, article, monkeypatch):
    append = DefaultRecordBatchBuilder.append
    with monkeypatch.context() as patch:  # kafka-python will not send what other clients do
        headers = [TRACE, ("tracestate", None), ("private", b"1")]
        patch.setattr(
            DefaultRecordBatchBuilder,
            "append",
            lambda *args, **named: append(*args[:5], **{**named, "headers": headers}),
        )
        service.send([article("a"), (b"b", b"rubbish")])
    drain(service)
    (record,), (reject,) = (
        service.read(topic) for topic in (service.settings.output_topic, service.settings.rejected_topic)
    )
    assert [name for name, _ in record.headers] == ["traceparent", "fner-received"]
    assert [record.headers[0]] == reject.headers == [TRACE]


def test_every_codec_is_read_and_aborted_input_is_not(service, drain, article):
    for codec in "gzip", "snappy", "lz4", "zstd":
        options = {
            "bootstrap_servers": service.settings.kafka_brokers,
            "compression_type": codec,
            "retry_backoff_ms": 10,
        }
        with KafkaProducer(transactional_id=service.settings.group, **options) as producer:
            producer.init_transactions()
            for name, end in (codec, producer.commit_transaction), ("aborted", producer.abort_transaction):
                key, value = article(name, "Canada won. " * 50)
                producer.begin_transaction()
                producer.send(service.settings.input_topic, value, key).get()
                end()
    drain(service)
    check(service)
    assert sorted(record["id"] for record in service.records()) == ["gzip", "lz4", "snappy", "zstd"]


def test_feed_settings_reach_the_reader(service, drain):
    service.send([(b"from-key", b'{"story": {"words": "Canada won."}, "desk": "sport"}')])
    drain(service, fields={"body": "story.words"}, carry="desk", id_from_key=True, language="en")
    (record,) = service.records()
    assert (record["id"], record["body"], record["extra"]) == ("from-key", "Canada won.", {"desk": "sport"})


def test_a_record_too_large_is_rejected_uncounted_and_can_be_replayed(service, drain, article, validate):
    for topic in service.settings.output_topic, service.settings.rejected_topic:
        limit_topic(service, topic, 20_000)
    service.send([article("a", version=1), article("a", "Mr Quill left Oslo. " * 1500, version=2)])
    drain(service)
    assert check(service).rejects == {"record_too_large": 1}
    assert rejects(service)[0]["original_omitted"]
    validate("reject", rejects(service))

    limit_topic(service, service.settings.output_topic, 4 << 20)
    assert replay(service.settings) == {"sent again": 1}
    drain(service)
    check(service)
    assert [record["version"] for record in service.records()] == ["1", "2"]


def test_an_article_that_crashes_is_isolated_and_replayed_once(new_service, drain, article):
    service = new_service(partitions=1)
    envelope = {"status": "ok", "articles": [json.loads(article(name)[1]) for name in ("3", "analyse-2", "finish-2")]}
    service.send([*map(article, ["1", "analyse-1", "2", "finish-1"]), (None, json.dumps(envelope).encode())])
    drain(service, Fragile())
    assert check(service).rejects == {"internal_error": 4}
    assert [record["id"] for record in service.records()] == ["1", "2", "3"]
    assert [reject["original"] is None for reject in rejects(service)] == [False, False, False, True]

    assert replay(service.settings) == {"sent again": 4}
    assert replay(service.settings) == {}
    drain(service)
    check(service)
    assert [record["id"] for record in service.records()[3:]] == ["analyse-1", "finish-1", "analyse-2", "finish-2"]


def test_a_run_of_internal_errors_stops_the_worker_with_its_input_unread(new_service, drain, article):
    service = new_service(partitions=1)
    service.send([article("fine"), *(article(f"analyse-{number}") for number in range(60))])
    with pytest.raises(FatalError, match="IndexError: boom"):
        drain(service, Fragile())
    assert not rejects(service)
    drain(service)
    assert check(service).records == 61


def test_at_least_once_needs_no_transactions(service, drain):
    service.send(islice(traffic(), 100))
    drain(service, delivery="at-least-once")
    assert check(service, exactly_once=False).inputs == 100
    with closing(new_admin(service.settings)) as admin:
        assert service.settings.group not in str(admin.list_transactions())


def stall():
    time.sleep(3)


def find_redis_down():
    raise UnavailableError("down")


@pytest.mark.parametrize("trouble", [stall, find_redis_down])
def test_a_batch_that_was_counted_but_not_committed_is_done_again(service, drain, trouble):
    troubles = [trouble]

    def once(process):
        def troubled(batch):
            records = process(batch)
            if records and troubles:
                troubles.pop()()
            return records

        return troubled

    service.send(islice(traffic(), 200))
    drain(service, around=once, session_timeout=2, poll_interval=2)
    assert not troubles
    assert check(service).inputs == 200
