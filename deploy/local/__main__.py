"""Runs Kafka and Redis until interrupted: `python -m deploy.local`."""

import signal
import tempfile
from contextlib import suppress
from pathlib import Path

from .install import install
from .servers import Redis, kafka

install()
signal.signal(signal.SIGTERM, signal.default_int_handler)
with (
    suppress(KeyboardInterrupt),
    tempfile.TemporaryDirectory() as folder,
    kafka(Path(folder)) as (broker,),
    Redis(Path(folder)) as redis,
):
    print("Kafka and Redis are running. Their data goes when you press Ctrl-C. In another terminal:\n")
    print(f"export FNER_KAFKA_BROKERS={broker.address} FNER_REDIS_URL={redis.url}", flush=True)
    signal.pause()
