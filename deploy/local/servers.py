"""Apache's Kafka broker and `redis-server`, each keeping its files in a folder of the caller's."""

import base64
import subprocess
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .install import JARS
from .process import LOOPBACK, Process, free_port, wait_for

# A small young generation keeps the collector's pauses under 10 ms, where the default's reach 50.
_JAVA = ["java", "-Xmx512m", "-Xmn16m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{JARS}/*"]
_KAFKA_READY = "Kafka Server started"
_FENCED = "Fencing broker"

_PROPERTIES: dict[str, object] = {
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


class Node(Process):
    """A broker, a controller, or both. Making it formats its storage."""

    def __init__(self, folder: Path, properties: Mapping[str, object], format_options: Sequence[str]) -> None:
        home = folder / f"kafka-{properties['node.id']}"
        file = home.with_suffix(".properties")
        file.write_text("".join(f"{name}={value}\n" for name, value in {"log.dirs": home, **properties}.items()))
        storage = ["kafka.tools.StorageTool", "format", f"--config={file}", *format_options]
        subprocess.run([*_JAVA, *storage], check=True, stdout=subprocess.DEVNULL)
        command = [*_JAVA, "-Dlog4j2.level=INFO", "kafka.Kafka", str(file)]
        super().__init__(command, home.with_suffix(".log"), _KAFKA_READY)


class Broker(Node):
    address: str
    controller: Node | None  # where it has one of its own

    def kill_and_restart(self) -> None:
        """Waits until the controller has missed the broker.

        A lone broker that is back sooner resumes its commits, then finds itself fenced and drops their markers, which
        leaves those transactions open for ever (Kafka 4.3). It needs `separate_controller` to be safe from that.
        """
        controller = self.controller
        if controller is None:
            raise ValueError("start the broker with separate_controller=True")
        before = controller.log.count(_FENCED)
        self.kill()
        wait_for(lambda: controller.log.count(_FENCED) > before, "the controller to miss the broker")
        self.start()


@contextmanager
def kafka(
    folder: Path,
    nodes: int = 1,
    *,
    separate_controller: bool = False,
    port: int | None = None,
    listeners: Sequence[str] = (),
    properties: Mapping[str, object] | None = None,
    format_options: Sequence[str] = (),
) -> Iterator[list[Broker]]:
    """Runs a cluster of brokers. `port` and more `listeners`, such as `SSL://127.0.0.1:9093`, are for a single one."""
    if not JARS.is_dir():
        raise FileNotFoundError("Kafka's jars are missing: run `python -m deploy.local.install`")
    cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
    format_options = [f"--cluster-id={cluster_id}", *format_options]
    voters = {node: f"{LOOPBACK}:{free_port()}" for node in ([nodes] if separate_controller else range(nodes))}
    quorum = ",".join(f"{node}@{address}" for node, address in voters.items())
    common = {**_PROPERTIES, **_replication(nodes), "controller.quorum.voters": quorum}

    controller = None
    if separate_controller:
        role = {"node.id": nodes, "process.roles": "controller", "listeners": f"CONTROLLER://{voters[nodes]}"}
        controller = Node(folder, {**common, **role}, format_options)
    brokers = []
    for node in range(nodes):
        address = f"{LOOPBACK}:{port or free_port()}"
        voting = [f"CONTROLLER://{voters[node]}"] if node in voters else []
        role = {
            "node.id": node,
            "process.roles": "broker,controller" if voting else "broker",
            "listeners": ",".join([f"PLAINTEXT://{address}", *voting, *listeners]),
        }
        brokers.append(broker := Broker(folder, {**common, **role, **(properties or {})}, format_options))
        broker.address, broker.controller = address, controller
    with ExitStack() as running:
        for process in filter(None, [controller, *brokers]):  # none is ready until most have started
            running.callback(process.launch().kill)
        yield [broker.wait_for_log(_KAFKA_READY) for broker in brokers]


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
