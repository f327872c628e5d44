"""A proxy in front of a local broker, which can count and delay Kafka's requests and lose its replies, by kind."""

import socket
import socketserver
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import BinaryIO, Self

from ..local.process import LOOPBACK, free_port

PRODUCE, ADD_PARTITIONS, END_TRANSACTION = 0, 24, 26  # Kafka's API keys


class Proxy(socketserver.ThreadingTCPServer):
    """Start the broker with `listener` and `advertised`, and give clients `address`."""

    daemon_threads = True

    def __init__(self) -> None:
        port, self.target = free_port(), free_port()
        super().__init__((LOOPBACK, port), _Connection)
        self.address = f"{LOOPBACK}:{port}"
        self.listener = f"PROXIED://{LOOPBACK}:{self.target}"
        self.advertised = f"PROXIED://{self.address}"
        self.requests: Counter[int] = Counter()
        self.delays: dict[int, float] = {}  # seconds
        self.replies_to_drop: Counter[int] = Counter()  # the broker acts, but the connection breaks before its reply

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Connection(socketserver.StreamRequestHandler):
    """Passes on one request at a time, which is how a broker takes them anyway."""

    server: Proxy
    disable_nagle_algorithm = True

    def handle(self) -> None:
        proxy = self.server
        with (
            suppress(OSError),
            socket.create_connection((LOOPBACK, proxy.target)) as broker,
            broker.makefile("rb") as replies,
        ):
            while request := _frame(self.rfile):  # type: ignore[arg-type]
                kind = int.from_bytes(request[4:6])
                proxy.requests[kind] += 1
                if delay := proxy.delays.get(kind):
                    time.sleep(delay)
                broker.sendall(request)
                if not (reply := _frame(replies)):
                    return
                if proxy.replies_to_drop[kind] > 0:
                    proxy.replies_to_drop[kind] -= 1
                    return
                self.wfile.write(reply)


def _frame(stream: BinaryIO) -> bytes:
    length = stream.read(4)
    return length + stream.read(int.from_bytes(length))
