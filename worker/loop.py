"""The one loop of every service: poll, process, commit."""

import random
import time
from collections.abc import Callable, Sequence

from .broker.exchange import Exchange
from .broker.messages import Batch, Outgoing
from .errors import ReconnectError, UnavailableError
from .runtime import metrics
from .runtime.health import Health
from .runtime.logs import log
from .runtime.signals import Signals

# Gives a batch's output, or raises UnavailableError. It is also called with empty batches, and with repeated ones.
Process = Callable[[Batch], Sequence[Outgoing]]

_LONGEST_BACKOFF_SECONDS = 5
_REMINDER_SECONDS = 60
_REJECTS_LOGGED_A_BATCH = 20


class Loop:
    def __init__(self, exchange: Exchange, process: Process, signals: Signals, health: Health) -> None:
        self._exchange = exchange
        self._process = process
        self._signals = signals
        self._health = health
        self._failures = 0
        self._obstacle: str | None = None
        self._reported = 0.0

    def run(self) -> None:
        """Returns on a request to stop, having finished the batch in hand."""
        try:
            while not self._signals.stopping:
                try:
                    self._turn()
                except ReconnectError as error:
                    self._start_afresh(error)
                self._health.turned(self._exchange.last_contact, self._obstacle)
        finally:
            self._exchange.close()

    def _turn(self) -> None:
        if not self._exchange.connected:
            self._exchange.connect()
        with metrics.stage("poll"):
            batch = self._exchange.poll(paused=self._obstacle is not None)
        if batch is None:
            return
        try:
            records = self._process(batch)
        except UnavailableError as error:
            self._exchange.rewind()
            self._pause(str(error))
            return
        if self._obstacle:
            self._obstacle = None
            log.info("resumed")
        with metrics.stage("commit"):
            self._exchange.commit(batch, records)
        self._failures = 0
        _report(batch, records)

    def _pause(self, obstacle: str) -> None:
        if obstacle != self._obstacle or time.monotonic() - self._reported > _REMINDER_SECONDS:
            log.warning("paused", cause=obstacle)
            self._reported = time.monotonic()
        self._obstacle = obstacle

    def _start_afresh(self, error: ReconnectError) -> None:
        log.warning("reconnecting", cause=str(error))
        metrics.FAILURES.labels("kafka").inc()
        self._exchange.close()
        self._health.turned(self._exchange.last_contact, self._obstacle)
        self._failures = min(self._failures + 1, 10)
        self._signals.sleep(min(0.1 * 2**self._failures, _LONGEST_BACKOFF_SECONDS) * random.uniform(0.5, 1))


def _report(batch: Batch, records: Sequence[Outgoing]) -> None:
    """Runs after the commit, so that a repeated batch is counted once."""
    now = time.time()
    for message in batch.messages:
        metrics.LATENCY.observe(max(0, now - message.timestamp / 1000))
    reports = [record.report for record in records if record.report]
    metrics.MESSAGES.inc(len(batch.messages))
    metrics.RECORDS.inc(len(records) - len(reports))
    for report in reports:
        metrics.REJECTS.labels(report["reason"]).inc()
    for report in reports[:_REJECTS_LOGGED_A_BATCH]:
        log.warning("rejected", **report)
    if len(reports) > _REJECTS_LOGGED_A_BATCH:
        log.warning("more were rejected", count=len(reports) - _REJECTS_LOGGED_A_BATCH)
