"""Runs the sample articles through real Kafka, Redis and a worker: `python -m deploy.demo`."""

import signal
import tempfile
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from .local.install import install
from .local.servers import Redis, kafka
from .local.service import SAMPLES, Service


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers stop too
    install()
    print("Starting Kafka and Redis", flush=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        kafka(Path(folder)) as (broker,),
        Redis(Path(folder)) as redis,
        Service(Path(folder), broker.address, redis.url) as service,
    ):
        print("Starting a worker. The first run compiles its kernels, which takes under a minute", flush=True)
        worker = service.worker().start()
        print("Publishing the sample articles, which are fictional", flush=True)
        service.command("publish", str(SAMPLES)).check_returncode()
        service.wait_until_drained()
        _show(service.records())
        worker.stop()
    print("Everything has stopped")


def _show(records: list[dict[str, Any]]) -> None:
    table = Table("Article", "Focused entities, with salience", "Others", title="The enriched topic", show_lines=True)
    for record in sorted(records, key=lambda record: record["id"]):
        focused = [entity for entity in record["entities"] if entity["focused"]]
        lines = (f"{entity['salience']:.2f} {entity['name']} ({entity['type'].lower()})" for entity in focused)
        table.add_row(
            Text(record["title"]), Text("\n".join(lines), "bold"), str(len(record["entities"]) - len(focused))
        )
    Console().print(table)


if __name__ == "__main__":
    main()
