"""The worker with default settings, on real Kafka and Redis: `python -m benchmarks.worker [CORPORA]`. Linux only.

The servers, the worker and this client share the machine, so run it on an idle one.
"""

import gc
import json
import os
import re
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice, zip_longest
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

import click
import msgspec
import numpy as np
import redis
from kafka import TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.peers import SPACY_MODELS, Spacy, rate
from benchmarks.texts import as_articles, other_news, read_lines
from deploy.chaos.traffic import traffic
from deploy.local.install import install
from deploy.local.process import LOOPBACK, Process, wait_for
from deploy.local.servers import Redis, kafka
from deploy.local.service import Service
from fner.languages import LANGUAGES
from fner.records import Article
from worker.broker.clients import new_admin, new_consumer, new_producer
from worker.broker.topics import committed_offsets, end_offsets, partitions_of

RUNS = 5
PARTITIONS = 12  # as `fner-worker setup` makes
RATE = 100  # articles a second, for the latency
BACKLOG = 5000  # is sent well within a session, while the workers are held

Messages = Sequence[tuple[bytes, bytes | None]]


class Rig(NamedTuple):
    service: Service
    broker: Process
    redis: Redis
    ids: Iterator[int]

    def messages(self, articles: Sequence[Article], count: int | None = None) -> Messages:
        """The articles under new ids, over and over if `count` is more than there are."""
        keyed = ((str(next(self.ids)), article) for article in islice(cycle(articles), count or len(articles)))
        return [(key.encode(), msgspec.json.encode(msgspec.structs.replace(one, id=key))) for key, one in keyed]


@click.command()
@click.argument("corpora", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--soak", default=0, help="Instead, send this many short articles with ever-new names, and watch memory.")
def main(corpora: Path | None, soak: int) -> None:
    install()
    with (
        tempfile.TemporaryDirectory() as folder,
        kafka(Path(folder)) as (broker,),
        Redis(Path(folder)) as table,
        Service(Path(folder), broker.address, table.url, PARTITIONS) as service,
    ):
        rig = Rig(service, broker, table, iter(range(10**9)))
        if soak:
            click.echo(soak_memory(rig, soak))
            return
        articles = {language: as_articles(read_lines(corpora, language), language) for language in LANGUAGES}
        english = articles["en"]
        earlier = other_news(corpora, "en", english)
        with service.worker() as worker:  # warms the broker's JVM, and leaves any compiling to another process
            _work_off(rig, [worker], rig.messages(english, 2000))
            _delays(rig, rig.messages(english, 10 * RATE))
            worker.stop()
        click.echo("| What | Language | Ours | Peer | Theirs | Ratio |\n|---|---|--:|---|--:|--:|")
        details = [throughput(rig, english, earlier), latency(rig, english), memory(rig, articles)]
        details += scaling(rig, english)
        click.echo("".join(f"\n- {detail}" for detail in details))


def throughput(rig: Rig, articles: Sequence[Article], earlier: Sequence[Article]) -> str:
    """Each run is a new process that reads each article once, so no cache has seen the text. spaCy runs between."""
    peer, stages = Spacy(SPACY_MODELS["en"]), {}

    def our_rate(warming: Sequence[Article]) -> float:
        with rig.service.worker() as worker:
            _work_off(rig, [worker], rig.messages(warming))
            before, stages_before = _cpu_seconds(worker), _stage_seconds(worker)
            _work_off(rig, [worker], rig.messages(articles))
            spent = _cpu_seconds(worker) - before
            stages.update({name: total - stages_before[name] for name, total in _stage_seconds(worker).items()})
            worker.stop()
        return len(articles) / spent

    runs = [(our_rate(earlier[:1]), our_rate(earlier), rate(peer, articles)) for _ in range(RUNS)]
    cold, warm, theirs = map(median, zip(*runs, strict=True))
    for what, ours in (("Worker, articles a second of its CPU", warm), ("The same with empty caches", cold)):
        click.echo(f"| {what} | en | {ours:,.0f} | spaCy | {theirs:,.1f} | {ours / theirs:.1f} |")
    each = ", ".join(f"{name} {1e6 * seconds / len(articles):.0f}" for name, seconds in stages.items())
    return f"µs an article by the clock, with the waits for Redis (count) and Kafka (commit): {each}"


def latency(rig: Rig, articles: Sequence[Article], seconds: int = 60) -> str:
    with rig.service.worker() as worker:
        middle, p90, p99 = 1000 * np.percentile(_delays(rig, rig.messages(articles, seconds * RATE)), [50, 90, 99])
        before = _cpu_seconds(worker)
        time.sleep(5)
        idle = (_cpu_seconds(worker) - before) / 5
        worker.stop()
    click.echo(f"| Worker, p99 from topic to topic at {RATE} articles/s | en | {p99:.0f} ms | | | |")
    return f"From topic to topic: median {middle:.0f} ms, p90 {p90:.0f} ms. An idle replica uses {idle:.1%} of a core"


def memory(rig: Rig, articles: dict[str, list[Article]]) -> str:
    mixed = [article for turn in zip_longest(*articles.values()) for article in turn if article]
    with rig.service.worker() as worker:
        at_start = _megabytes(worker, "VmRSS")
        for backlog in *articles.values(), mixed:
            _work_off(rig, [worker], rig.messages(backlog))
        click.echo(f"| Worker, peak memory | {', '.join(articles)} | {_megabytes(worker, 'VmHWM'):.0f} MB | | | |")
        worker.stop()
    return f"Memory before the first article: {at_start:.0f} MB"


def scaling(rig: Rig, articles: Sequence[Article], count: int = 10_000) -> Iterator[str]:
    """The text repeats here. The window is full, so each new article also expires an old one."""
    with redis.Redis.from_url(rig.redis.url) as client:
        window = int(client.hlen(next(client.scan_iter("*:articles"))))
        workers: list[Process] = []
        for replicas in range(1, max(2, (os.cpu_count() or 1) // 2) + 1):
            workers.append(rig.service.worker(window_articles=window).start())
            _work_off(rig, workers, rig.messages(articles))
            parts: dict[str, Sequence[Process]] = {
                "the replicas": workers,
                "the broker": [rig.broker],
                "Redis": [rig.redis],
            }
            before = {name: sum(map(_cpu_seconds, processes)) for name, processes in parts.items()}
            seconds = _work_off(rig, workers, rig.messages(articles, count))
            each = ", ".join(
                f"{name} {1e6 * (sum(map(_cpu_seconds, processes)) - before[name]) / count:.0f}"
                for name, processes in parts.items()
            )
            yield f"Replicas {replicas}: {count / seconds:,.0f} articles/s by the clock. µs of CPU an article: {each}"
        full = client.info()["used_memory"]
        client.flushall()
        yield f"Redis holds {(full - client.info()['used_memory']) / window:,.0f} bytes an article"
    logs = (re.search(".*rebuilt the table.*", worker.log) for worker in cycle(workers))
    done = json.loads(wait_for(lambda: next(logs), "the rebuild", 600)[0])
    yield f"Rebuilding the table: {done['records'] / done['seconds']:,.0f} records/s"


def soak_memory(rig: Rig, count: int) -> str:
    feed, sizes = traffic(), []
    with rig.service.worker() as worker:
        for _ in range(10):
            _work_off(rig, [worker], list(islice(feed, count // 10)))
            sizes.append(f"{_megabytes(worker, 'VmRSS'):.0f}")
        return f"MB after each tenth of {count:,} articles: {' '.join(sizes)}. Peak: {_megabytes(worker, 'VmHWM'):.0f}"


def _work_off(rig: Rig, workers: Sequence[Process], messages: Messages) -> float:
    """Returns the seconds that the workers took, from a standing backlog."""
    settings, seconds = rig.service.settings, 0.0
    with closing(new_admin(settings)) as admin:
        for start in range(0, len(messages), BACKLOG):
            for worker in workers:
                worker.freeze()
            rig.service.send(messages[start : start + BACKLOG])
            goal = sum(end_offsets(admin, partitions_of(admin, [settings.input_topic])).values())
            started = time.monotonic()
            for worker in workers:
                worker.thaw()
            wait_for(
                lambda goal=goal: sum(committed_offsets(admin, settings.group, settings.input_topic).values()) == goal,  # type: ignore[misc]
                "the backlog to be done",
            )
            seconds += time.monotonic() - started
    return seconds


def _delays(rig: Rig, messages: Messages) -> list[float]:
    """From when each article is due to be sent until a `read_committed` reader has its record."""
    settings = rig.service.settings
    due: dict[bytes, float] = {}
    delays: list[float] = []

    def send() -> None:
        start = time.monotonic()
        for number, (key, value) in enumerate(messages):
            due[key] = start + number / RATE
            time.sleep(max(0, due[key] - time.monotonic()))
            producer.send(settings.input_topic, value, key)

    with new_producer(settings) as producer, closing(new_consumer(settings)) as consumer:
        partitions = [TopicPartition(settings.output_topic, number) for number in range(PARTITIONS)]
        consumer.assign(partitions)
        for partition, end in consumer.end_offsets(partitions).items():
            consumer.seek(partition, end)
        gc.freeze()  # or collecting spaCy's objects would stall the reader
        threading.Thread(target=send, daemon=True).start()
        while len(delays) < len(messages):
            polled = consumer.poll(1000)
            delays += [time.monotonic() - due[record.key] for records in polled.values() for record in records]
    return delays[RATE:]  # the first second has the clients' connecting


def _cpu_seconds(process: Process) -> float:
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def _megabytes(process: Process, field: str) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def _stage_seconds(worker: Process) -> dict[str, float]:
    """All but `poll`, which includes the time held."""
    port = json.loads(worker.log.partition("\n")[0])["http_port"]
    with build_opener(ProxyHandler({})).open(f"http://{LOOPBACK}:{port}/metrics") as reply:
        families = text_string_to_metric_families(reply.read().decode())
    samples = (one for family in families for one in family.samples if one.name == "fner_stage_seconds_total")
    return {one.labels["stage"]: one.value for one in samples if one.labels["stage"] != "poll"}


if __name__ == "__main__":
    main()
