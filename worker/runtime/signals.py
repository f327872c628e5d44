"""Stopping on request, and deadlines for calls that have no timeout of their own. Main thread only."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_LONGEST_WAIT_WHEN_STOPPING = 4.0
_AGAIN_SECONDS = 1.0  # in case the interrupted code hangs again as it cleans up


class _Alarm(BaseException):
    """Not an `Exception`, which the interrupted library might swallow."""


class Signals:
    def __init__(self) -> None:
        self.stopping = False  # a plain flag: a handler that took a lock could deadlock the thread that it interrupts

    @staticmethod
    def exit_on_sigterm() -> None:
        """While there is nothing to finish. A container's first process ignores a signal that it does not handle."""
        signal.signal(signal.SIGTERM, lambda *_: os._exit(0))

    def stop_on_sigterm(self) -> None:
        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, self._stop)

    def sleep(self, seconds: float) -> None:
        """Returns early on a request to stop."""
        until = time.monotonic() + seconds
        while not self.stopping and time.monotonic() < until:
            time.sleep(0.05)

    @contextmanager
    def deadline(self, seconds: float) -> Iterator[None]:
        """Interrupts the block with `TimeoutError`. What it was using may be left broken, and must be discarded."""
        if self.stopping:
            seconds = min(seconds, _LONGEST_WAIT_WHEN_STOPPING)
        signal.signal(signal.SIGALRM, _ring)
        try:
            try:
                signal.setitimer(signal.ITIMER_REAL, seconds, _AGAIN_SECONDS)
                yield
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
        except _Alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)  # it may have rung within the `finally`
            raise TimeoutError("no answer before the deadline") from None

    def _stop(self, *_: object) -> None:
        self.stopping = True
        remaining, _interval = signal.getitimer(signal.ITIMER_REAL)
        if remaining > _LONGEST_WAIT_WHEN_STOPPING:
            signal.setitimer(signal.ITIMER_REAL, _LONGEST_WAIT_WHEN_STOPPING, _AGAIN_SECONDS)


def _ring(*_: object) -> NoReturn:
    raise _Alarm
