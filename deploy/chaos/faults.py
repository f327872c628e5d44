"""Things that go wrong. Each fault strikes, lasts a while, and is over when its function returns."""

import random
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

import redis

from worker.broker.clients import new_admin

from ..local.process import Process, wait_for
from ..local.servers import Broker, Redis
from ..local.service import Service
from .proxy import END_TRANSACTION, PRODUCE, Proxy


@dataclass
class Scene:
    service: Service
    brokers: list[Broker]
    redis: Redis
    workers: list[Process]
    proxy: Proxy | None = None
    chance: random.Random = field(default_factory=lambda: random.Random(0))

    def outlast_timeouts(self) -> None:
        settings = self.service.settings
        time.sleep(max(settings.session_timeout, settings.transaction_timeout) + 2.5)

    def tell_redis(self, *command: str) -> None:
        with redis.Redis.from_url(self.redis.url) as client:
            client.execute_command(*command)

    def leader(self) -> Broker:
        """The broker that leads one of the output's partitions."""
        with closing(new_admin(self.service.settings)) as admin:
            (topic,) = admin.describe_topics([self.service.settings.output_topic])
        return self.brokers[self.chance.choice(topic["partitions"])["leader_id"]]  # type: ignore[no-any-return]


def kill_a_worker(scene: Scene) -> None:
    worker = scene.chance.choice(scene.workers)
    worker.kill()
    worker.start()


def freeze_a_worker(scene: Scene) -> None:
    worker = scene.chance.choice(scene.workers)
    worker.freeze()
    scene.outlast_timeouts()
    worker.thaw()


def restart_a_worker(scene: Scene) -> None:
    worker = scene.chance.choice(scene.workers)
    if status := worker.stop():
        raise AssertionError(f"SIGTERM gave exit status {status}:\n{worker.log}")
    worker.start()


def add_a_worker_for_a_while(scene: Scene) -> None:
    scene.service.worker().start().stop()


def kill_the_leader(scene: Scene) -> None:
    broker = scene.leader()
    if len(scene.brokers) == 1:
        broker.kill_and_restart()
        return
    broker.kill()
    wait_for(scene.service.drained, "the other brokers to carry on", 300)
    broker.start()


def freeze_the_leader(scene: Scene) -> None:
    broker = scene.leader()
    broker.freeze()
    scene.outlast_timeouts()
    broker.thaw()


def drop_replies(scene: Scene) -> None:
    """It takes effect at the next commit, whenever that is."""
    if scene.proxy:
        scene.proxy.replies_to_drop.update([PRODUCE, END_TRANSACTION])


def kill_redis(scene: Scene) -> None:
    """It comes back empty, or from whatever snapshot was last saved."""
    scene.redis.kill()
    time.sleep(1)
    scene.redis.start()


def restore_an_old_snapshot(scene: Scene) -> None:
    scene.tell_redis("SAVE")
    time.sleep(1)
    kill_redis(scene)


def flush_redis(scene: Scene) -> None:
    scene.tell_redis("FLUSHALL")


def flush_scripts(scene: Scene) -> None:
    scene.tell_redis("SCRIPT", "FLUSH")


def fill_redis(scene: Scene) -> None:
    scene.tell_redis("CONFIG", "SET", "maxmemory", "1")
    time.sleep(2)
    scene.tell_redis("CONFIG", "SET", "maxmemory", "0")


def make_redis_read_only(scene: Scene) -> None:
    """As a master becomes when it is demoted. Its new master is its own port, so that it reaches nothing else."""
    scene.tell_redis("REPLICAOF", "127.0.0.1", str(scene.redis.port))
    time.sleep(2)
    scene.tell_redis("REPLICAOF", "NO", "ONE")


Fault = Callable[[Scene], None]

WORKER_FAULTS: list[Fault] = [kill_a_worker, freeze_a_worker, restart_a_worker, add_a_worker_for_a_while]
KAFKA_FAULTS: list[Fault] = [kill_the_leader, freeze_the_leader, drop_replies]
REDIS_FAULTS: list[Fault] = [
    kill_redis,
    restore_an_old_snapshot,
    flush_redis,
    flush_scripts,
    fill_redis,
    make_redis_read_only,
]
