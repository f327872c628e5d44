"""Sends articles through random faults, then checks that none is lost or doubled: `python -m deploy.chaos`."""

import random
import signal
import tempfile
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import click

from ..local.install import install
from ..local.process import LOOPBACK, free_port
from ..local.servers import Redis, kafka
from ..local.service import Service
from .faults import KAFKA_FAULTS, REDIS_FAULTS, WORKER_FAULTS, Fault, Scene, kill_a_worker, kill_the_leader
from .invariants import check
from .proxy import Proxy
from .traffic import traffic

_PATIENCE_SECONDS = 900


@click.command(context_settings={"show_default": True})
@click.option("--articles", default=200_000, help="Messages to send.")
@click.option("--faults", default=50, help="Faults to strike with.")
@click.option("--brokers", default=1, help="With more than one, every other fault kills a leader.")
@click.option("--seed", default=0)
@click.option(
    "--folder", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Keep logs and data here."
)
def main(articles: int, faults: int, brokers: int, seed: int, folder: Path | None) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    install()
    with ExitStack() as stack:
        scene = _set_up(stack, folder or Path(stack.enter_context(tempfile.TemporaryDirectory())), brokers, seed)
        feed, started = traffic(seed), time.monotonic()
        for number, fault in enumerate(_plan(faults, brokers, scene.chance), 1):
            scene.service.send(islice(feed, -(-articles // faults)))
            time.sleep(scene.chance.uniform(0, 0.3))
            click.echo(
                f"{time.monotonic() - started:5.0f} s  {number:3}  {fault.__name__}, at lag {scene.service.lag()}"
            )
            fault(scene)
            scene.service.wait_until_drained(_PATIENCE_SECONDS)
            for worker in scene.workers:
                if not worker.running:
                    raise click.ClickException(f"a worker died:\n{worker.log[-4000:]}")
        scene.service.send(islice(feed, 100))  # so that a last loss of Redis's data is met
        totals = check(scene.service, seconds=_PATIENCE_SECONDS)
    click.echo(f"{totals.inputs:,} messages gave {totals.records:,} records and rejects {dict(totals.rejects)}")
    click.echo(f"After {faults} faults none is lost or doubled, and Redis equals a recount")


def _set_up(stack: ExitStack, folder: Path, nodes: int, seed: int) -> Scene:
    proxy = None
    if nodes > 1:
        brokers = stack.enter_context(kafka(folder, nodes))
    else:
        proxy, port = stack.enter_context(Proxy()), free_port()
        properties = {
            "advertised.listeners": f"PLAINTEXT://{LOOPBACK}:{port},{proxy.advertised}",
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,PROXIED:PLAINTEXT",
        }
        brokers = stack.enter_context(
            kafka(folder, separate_controller=True, listeners=[proxy.listener], properties=properties, port=port)
        )
    redis = stack.enter_context(Redis(folder))
    addresses = ",".join(broker.address for broker in brokers)
    service = stack.enter_context(Service(folder, addresses, redis.url, 6, session_timeout=4, transaction_timeout=4))
    workers = service.workers(2, kafka_brokers=proxy.address if proxy else addresses)
    return Scene(service, brokers, redis, workers, proxy, random.Random(seed))


def _plan(count: int, brokers: int, chance: random.Random) -> list[Fault]:
    """Deals from a shuffled pack, so that a long run meets every kind."""
    if brokers > 1:
        return [chance.choice(WORKER_FAULTS) if number % 2 else kill_the_leader for number in range(count)]
    pack = [kill_a_worker, kill_a_worker, *WORKER_FAULTS, *KAFKA_FAULTS, *REDIS_FAULTS]
    return [fault for _ in range(0, count, len(pack)) for fault in chance.sample(pack, len(pack))][:count]


main()
