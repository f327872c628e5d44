"""A child process that can be killed, frozen and started again."""

import random
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self, TypeVar

Found = TypeVar("Found")

LOOPBACK = "127.0.0.1"

# Below the range that the system gives to outgoing connections, so that a stopped server finds its port still free.
_ports = iter(random.SystemRandom().sample(range(15000, 30000), 15000))


def free_port() -> int:
    for port in _ports:
        with socket.socket() as probe:
            try:
                probe.bind((LOOPBACK, port))
            except OSError:
                continue
            return port
    raise OSError("no port is free")


def wait_for(condition: Callable[[], Found | None], what: str, seconds: float = 120) -> Found:
    """Returns the first true result of `condition`."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.1)
    return found


class Process:
    """Runs `command` with its output in `log_file`. It is ready once it has logged `ready`."""

    def __init__(
        self, command: Sequence[str], log_file: Path, ready: str, environment: Mapping[str, str] | None = None
    ) -> None:
        self._command = command
        self._log_file = log_file
        self._ready = ready
        self._environment = environment
        self._log_start = 0
        self._child: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            return self.start()
        except BaseException:
            self.kill()
            raise

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def pid(self) -> int:
        return self._started.pid

    @property
    def log(self) -> str:
        """The output since the latest start."""
        return self._log_file.read_bytes()[self._log_start :].decode(errors="replace")

    def start(self) -> Self:
        return self.launch().wait_for_log(self._ready)

    def launch(self) -> Self:
        """Starts without waiting until it is ready."""
        with self._log_file.open("ab") as log:
            self._log_start = log.tell()
            self._child = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._environment
            )
        return self

    def wait_for_log(self, text: str) -> Self:
        wait_for(lambda: not self.running or text in self.log, f"{text!r} in {self._log_file}", 300)
        if text not in self.log:
            raise ChildProcessError(f"{self._command[0]} ended without logging {text!r}:\n{self.log[-4000:]}")
        return self

    def wait(self, seconds: float = 120) -> int:
        """Returns the exit status."""
        return self._started.wait(seconds)

    def stop(self, seconds: float = 30) -> int:
        """Sends SIGTERM and returns the exit status."""
        self._started.terminate()
        return self.wait(seconds)

    def kill(self) -> None:
        if self._child:
            self._child.kill()
            self._child.wait()

    def freeze(self) -> None:
        self._started.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._started.send_signal(signal.SIGCONT)

    @property
    def _started(self) -> subprocess.Popen[bytes]:
        if self._child is None:
            raise ChildProcessError(f"{self._command[0]} has not been started")
        return self._child
