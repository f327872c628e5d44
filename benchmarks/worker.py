"""The worker with default settings, on real Kafka and Redis: `python -m benchmarks.worker [CORPORA]`.

CPU time and memory are the worker's own, from its `/metrics`, which has them on Linux.
"""

import json
import re
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import click
import msgspec
import numpy as np
import redis
from kafka import TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from deploy.chaos.traffic import traffic
from deploy.local.install import install
from deploy.local.process import LOOPBACK, Process, wait_for
from deploy.local.servers import Redis, kafka
from deploy.local.service import Service
from fner.feeds import read_files
from fner.records import Article
from worker.clients import discard_producer, new_consumer, new_producer

from .peers import spacy_rate

SAMPLES = Path(__file__).parents[1] / "samples" / "articles.jsonl"
PARTITIONS = 4
CPU, MEMORY, MESSAGES = "process_cpu_seconds_total", "process_resident_memory_bytes", "fner_messages_total"

Feed = Iterator[tuple[bytes, bytes]]


@click.command(context_settings={"show_default": True})
@click.argument("corpora", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--articles", "count", default=10_000, help="Articles in each measure of throughput.")
@click.option("--replicas", default=1, help="Also measure throughput with up to this many.")
@click.option("--soak", default=0, help="Then send this many short articles with ever-new names, and watch memory.")
@click.option("--peer/--no-peer", default=True, help="Compare with spaCy, which `make peers` installs.")
def main(corpora: Path | None, count: int, replicas: int, soak: int, peer: bool) -> None:
    source = corpora / "en" / "bench.jsonl.gz" if corpora else SAMPLES
    articles = [article for article in read_files([str(source)]) if isinstance(article, Article)]
    feed = _under_new_ids(articles)
    install()
    with (
        tempfile.TemporaryDirectory() as folder,
        kafka(Path(folder)) as (broker,),
        Redis(Path(folder)) as table,
        Service(Path(folder), broker.address, table.url, PARTITIONS, window_articles=100_000) as service,
    ):
        workers = [service.worker().start()]
        _work_off(service, workers, list(islice(feed, 2000)))  # so that the broker's JVM is warm too
        rate = _throughput(service, workers, feed, count)
        if peer:
            spacy = spacy_rate(articles, "en")
            click.echo(f"That is {rate / spacy:.0f} times spaCy's NER, at {spacy:.1f} articles a second of CPU")
        _latency(service, feed)
        _idleness(workers[0])
        _rebuild(service, workers[0])
        if soak:
            _soak(service, workers[0], soak)
        while len(workers) < replicas:
            workers.append(service.worker().start())
            time.sleep(3)  # for the others to rejoin
            seconds = _work_off(service, workers, list(islice(feed, count)))
            click.echo(f"{len(workers)} replicas: {count / seconds:,.0f} articles/s by the clock")


def _under_new_ids(articles: Sequence[Article]) -> Feed:
    for number, article in enumerate(cycle(articles)):
        yield b"%d" % number, msgspec.json.encode(msgspec.structs.replace(article, id=str(number), origin=None))


def _measure(worker: Process) -> dict[str, float]:
    port = json.loads(worker.log.partition("\n")[0])["http_port"]
    with build_opener(ProxyHandler({})).open(f"http://{LOOPBACK}:{port}/metrics") as reply:
        families = text_string_to_metric_families(reply.read().decode())
    return {" ".join([one.name, *one.labels.values()]): one.value for family in families for one in family.samples}


def _work_off(service: Service, workers: Sequence[Process], messages: Sequence[tuple[bytes, bytes | None]]) -> float:
    """Returns the seconds taken. The workers are held while each part of the backlog is sent, within their session."""
    seconds = 0.0
    for start in range(0, len(messages), 5000):
        part = messages[start : start + 5000]
        goal = sum(_measure(worker)[MESSAGES] for worker in workers) + len(part)
        for worker in workers:
            worker.freeze()
        service.send(part)
        started = time.monotonic()
        for worker in workers:
            worker.thaw()
        while sum(_measure(worker)[MESSAGES] for worker in workers) < goal:
            time.sleep(0.2)
        seconds += time.monotonic() - started
    return seconds


def _throughput(service: Service, workers: Sequence[Process], feed: Feed, count: int) -> float:
    with redis.Redis.from_url(service.settings.redis_url.get_secret_value()) as client:
        before, redis_before = _measure(workers[0]), client.info()
        seconds = _work_off(service, workers, list(islice(feed, count)))
        after, redis_after = _measure(workers[0]), client.info()
    cpu = after[CPU] - before[CPU]
    click.echo(f"1 replica: {count / cpu:,.0f} articles a second of its CPU; {count / seconds:,.0f} by the clock")
    stages = {name.split()[1]: after[name] - before[name] for name in after if "stage_seconds_total" in name}
    del stages["poll"]  # which includes the time held
    click.echo(
        "µs an article by the clock: " + ", ".join(f"{name} {1e6 * t / count:.0f}" for name, t in stages.items())
    )
    used = {
        name: (redis_after[name] - redis_before[name]) / count
        for name in ("used_cpu_user", "used_cpu_sys", "used_memory")
    }
    click.echo(
        f"Redis: {1e6 * (used['used_cpu_user'] + used['used_cpu_sys']):.0f} µs of CPU and "
        f"{used['used_memory']:,.0f} bytes an article. The worker's memory: {after[MEMORY] / 1e6:.0f} MB"
    )
    return count / cpu


def _latency(service: Service, feed: Feed, rate: int = 100, seconds: int = 20) -> None:
    """From just before an article is sent until a `read_committed` reader has its record."""
    messages = list(islice(feed, rate * seconds))
    sent: dict[bytes, float] = {}
    delays: list[float] = []
    producer = new_producer(service.settings, linger_ms=0)

    def send() -> None:
        start = time.monotonic()
        for number, (key, value) in enumerate(messages):
            time.sleep(max(0, start + number / rate - time.monotonic()))
            sent[key] = time.monotonic()
            producer.send(service.settings.input_topic, value, key)

    with closing(new_consumer(service.settings)) as consumer:
        partitions = [TopicPartition(service.settings.output_topic, number) for number in range(PARTITIONS)]
        consumer.assign(partitions)
        for partition, end in consumer.end_offsets(partitions).items():
            consumer.seek(partition, end)
        threading.Thread(target=send, daemon=True).start()
        while len(delays) < len(messages):
            polled = consumer.poll(1000)
            delays += [time.monotonic() - sent[record.key] for records in polled.values() for record in records]
    discard_producer(producer)
    median, p99 = 1000 * np.percentile(delays[rate:], [50, 99])  # the first second has the clients' connecting
    click.echo(f"From topic to topic at {rate} articles/s: median {median:.0f} ms, p99 {p99:.0f} ms")


def _idleness(worker: Process, seconds: int = 10) -> None:
    before = _measure(worker)[CPU]
    time.sleep(seconds)
    click.echo(f"Idle: {(_measure(worker)[CPU] - before) / seconds:.1%} of a core")


def _rebuild(service: Service, worker: Process) -> None:
    with redis.Redis.from_url(service.settings.redis_url.get_secret_value()) as client:
        client.flushall()
    done = json.loads(wait_for(lambda: re.search(".*rebuilt the table.*", worker.log), "the rebuild", 600)[0])
    click.echo(f"Rebuilding the table: {done['records'] / done['seconds']:,.0f} records/s")


def _soak(service: Service, worker: Process, count: int) -> None:
    feed, sizes = traffic(), []
    for _ in range(10):
        for start in range(0, count // 10, 10_000):
            service.send(islice(feed, min(10_000, count // 10 - start)))
            service.wait_until_drained(600)
        sizes.append(f"{_measure(worker)[MEMORY] / 1e6:.0f}")
    click.echo(f"MB after each tenth of {count:,} articles: {' '.join(sizes)}")


if __name__ == "__main__":
    main()
