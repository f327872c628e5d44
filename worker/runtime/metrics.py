"""What `/metrics` reports. The alerts and the dashboard in deploy/ are tested against these names."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

_LATENCIES = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600)

MESSAGES = Counter("fner_messages_total", "Input messages committed", registry=REGISTRY)
RECORDS = Counter("fner_records_total", "Records published, apart from rejects", registry=REGISTRY)
REJECTS = Counter("fner_rejects_total", "Rejects published", ["reason"], registry=REGISTRY)
LAG = Gauge("fner_lag_messages", "Offsets yet to be read in an assigned partition", ["partition"], registry=REGISTRY)
STAGE_SECONDS = Counter(
    "fner_stage_seconds_total", "Time in each stage; poll is mostly waiting", ["stage"], registry=REGISTRY
)
LATENCY = Histogram(
    "fner_latency_seconds", "From an input's timestamp to its commit", buckets=_LATENCIES, registry=REGISTRY
)
REBALANCES = Counter("fner_rebalances_total", "Times that this replica joined its group", registry=REGISTRY)
FAILURES = Counter("fner_failures_total", "Calls to a server that failed", ["server"], registry=REGISTRY)
READY = Gauge("fner_ready", "1 while /readyz succeeds", registry=REGISTRY)
TABLE_ARTICLES = Gauge("fner_table_articles", "Articles in the Redis table", registry=REGISTRY)
TABLE_ENTITIES = Gauge("fner_table_entities", "Entities in the Redis table", registry=REGISTRY)
REBUILDS = Counter("fner_table_rebuilds_total", "Rebuilds of the table that this replica began", registry=REGISTRY)
MODEL = Gauge("fner_model_info", "1 for each model in use", ["language", "model"], registry=REGISTRY)

for _server in "kafka", "redis":  # a series that first appears at 1 shows no increase
    FAILURES.labels(_server)
REJECTS.labels("internal_error")


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        STAGE_SECONDS.labels(name).inc(time.perf_counter() - start)
