"""One consumer group with topics of its own, on servers that are already running."""

import json
import os
import subprocess
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, Self

import structlog
from kafka.errors import KafkaError

from worker.broker.clients import new_admin, new_producer
from worker.broker.messages import Message
from worker.broker.reading import read_between
from worker.broker.topics import committed_offsets, end_offsets, first_offsets, partitions_of
from worker.commands import admin
from worker.runtime import logs
from worker.settings import PREFIX, Settings

from .process import Process, wait_for

COMMAND = [sys.executable, "-m", "fner_worker"]
SAMPLES = Path(__file__).parents[2] / "samples" / "articles.jsonl"

_JOINED = '"joined"'


class Service(ExitStack):
    """Entering creates the topics, and leaving kills the workers. `settings` are named as in `Settings`."""

    def __init__(self, folder: Path, brokers: str, redis_url: str, partitions: int = 4, **settings: Any) -> None:
        super().__init__()
        name = f"fner-{uuid.uuid4().hex[:8]}"
        topics = {f"{kind}_topic": f"{name}.{kind}" for kind in ("input", "output", "rejected", "stories")}
        self._values = {
            "kafka_brokers": brokers,
            "redis_url": redis_url,
            "group": name,
            "http_port": 0,
            **topics,
            **settings,
        }
        self._folder = folder
        self._partitions = partitions
        self.settings = self.settings_with()

    def __enter__(self) -> Self:
        if not structlog.is_configured():
            logs.configure("warning")  # or this process's own clients would print their debugging
        list(admin.create_topics(self.settings, self._partitions, None))
        return self

    def settings_with(self, **changes: Any) -> Settings:
        """Every default is spelt out, so that the caller's own FNER_ variables never lead to a real cluster."""
        defaults = {name: field.default for name, field in Settings.model_fields.items()}
        return Settings(**{**defaults, **self._values, **changes})

    def environment(self, **changes: Any) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
        return inherited | {
            PREFIX + name.upper(): json.dumps(value) if isinstance(value, dict) else str(value)
            for name, value in {**self._values, **changes}.items()
        }

    def worker(self, command: str = "run", **changes: Any) -> Process:
        """A replica, not yet started. It is ready when it has joined its group."""
        log_file = self._folder / f"{command}-{uuid.uuid4().hex[:8]}.log"
        worker = Process([*COMMAND, command], log_file, _JOINED, self.environment(**changes))
        self.callback(worker.kill)
        return worker

    def workers(self, count: int, command: str = "run", **changes: Any) -> list[Process]:
        """Replicas that start together, and have joined their group."""
        launched = [self.worker(command, **changes).launch() for _ in range(count)]
        return [worker.wait_for_log(_JOINED) for worker in launched]

    def command(self, *arguments: str, **changes: Any) -> subprocess.CompletedProcess[str]:
        environment = self.environment(**changes)
        return subprocess.run([*COMMAND, *arguments], env=environment, capture_output=True, text=True, timeout=300)

    def send(self, messages: Iterable[tuple[bytes | None, bytes | None]], **options: Any) -> None:
        """Sends (key, value) pairs to the input topic. `options` go to each `KafkaProducer.send`."""
        with new_producer(self.settings, linger_ms=1000) as producer:  # for full batches: `confirm` does not wait
            topic = self.settings.input_topic
            producer.confirm([producer.send(topic, value, key, **options) for key, value in messages])

    def read(self, topic: str) -> Iterator[Message]:
        """All that has been committed to a topic."""
        with closing(new_admin(self.settings)) as client:
            partitions = partitions_of(client, [topic])
            starts, ends = first_offsets(client, partitions), end_offsets(client, partitions)
        for messages in read_between(self.settings, starts, ends):
            yield from messages

    def records(self, topic: str | None = None) -> list[dict[str, Any]]:
        return [json.loads(message.value or b"") for message in self.read(topic or self.settings.output_topic)]

    def lag(self, group: str | None = None, topic: str | None = None) -> int:
        """Of the enriching group, unless another is named."""
        topic = topic or self.settings.input_topic
        with closing(new_admin(self.settings)) as client:
            committed = committed_offsets(client, group or self.settings.group, topic)
            ends = end_offsets(client, partitions_of(client, [topic]))
        return sum(end - committed.get(partition, 0) for partition, end in ends.items())

    def drained(self) -> bool:
        try:
            return self.lag() == 0
        except KafkaError:  # a broker is down, or has only just come back
            return False

    def wait_until_drained(self, seconds: float = 120) -> None:
        wait_for(self.drained, "the workers to reach the end of their input", seconds)
