"""Apache's Kafka broker and `redis-server`, each keeping its files in a folder of the caller's."""

import base64
import subprocess
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .install import JARS
from .process import LOOPBACK, Process, free_port

_JAVA = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{JARS}/*"]
_BROKER_READY = "Kafka Server started"

_PROPERTIES: dict[str, object] = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
}


class Broker(Process):
    def __init__(self, properties_file: Path, address: str) -> None:
        command = [*_JAVA, "-Dlog4j2.level=INFO", "kafka.Kafka", str(properties_file)]
        super().__init__(command, properties_file.with_suffix(".log"), _BROKER_READY)
        self.address = address


@contextmanager
def kafka(
    folder: Path,
    nodes: int = 1,
    *,
    listeners: Sequence[str] = (),
    properties: Mapping[str, object] | None = None,
    format_options: Sequence[str] = (),
    port: int | None = None,
) -> Iterator[list[Broker]]:
    """Runs a cluster. `listeners`, such as `SSL://127.0.0.1:9093`, and `port` are for a single node."""
    if not JARS.is_dir():
        raise FileNotFoundError("Kafka's jars are missing: run `python -m deploy.local.install`")
    cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    controllers = [f"{LOOPBACK}:{free_port()}" for _ in range(nodes)]
    brokers = []
    for node, controller in enumerate(controllers):
        address = f"{LOOPBACK}:{port or free_port()}"
        own = {
            "node.id": node,
            "controller.quorum.voters": ",".join(f"{number}@{voter}" for number, voter in enumerate(controllers)),
            "listeners": ",".join([f"PLAINTEXT://{address}", f"CONTROLLER://{controller}", *listeners]),
            "log.dirs": folder / f"kafka-{node}",
            **_replication(nodes),
        }
        file = folder / f"kafka-{node}.properties"
        file.write_text(
            "".join(f"{name}={value}\n" for name, value in {**_PROPERTIES, **own, **(properties or {})}.items())
        )
        storage = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster_id}", f"--config={file}"]
        subprocess.run([*_JAVA, *storage, *format_options], check=True, stdout=subprocess.DEVNULL)
        brokers.append(Broker(file, address))
    with ExitStack() as running:
        for broker in brokers:  # none is ready until most have started
            running.callback(broker.launch().kill)
        yield [broker.wait_for_log(_BROKER_READY) for broker in brokers]


def _replication(nodes: int) -> dict[str, object]:
    copies = min(nodes, 3)
    majority = copies // 2 + 1
    return {
        "default.replication.factor": copies,
        "offsets.topic.replication.factor": copies,
        "transaction.state.log.replication.factor": copies,
        "min.insync.replicas": majority,
        "transaction.state.log.min.isr": majority,
    }


class Redis(Process):
    """A server that saves only when told to. Each of `lines` is added to its configuration file."""

    def __init__(self, folder: Path, *lines: str, sentinel: bool = False) -> None:
        self.port = free_port()
        self.url = f"redis://{LOOPBACK}:{self.port}"
        home = folder / f"redis-{self.port}"
        home.mkdir()
        file = home / "redis.conf"
        file.write_text("\n".join([f"bind {LOOPBACK}", f"port {self.port}", f'dir "{home}"', 'save ""', *lines, ""]))
        command = ["redis-server", str(file), *(["--sentinel"] if sentinel else [])]
        super().__init__(command, home / "redis.log", "+monitor" if sentinel else "Ready to accept connections")
