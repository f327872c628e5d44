"""`/healthz`, `/readyz` and `/metrics`. Health follows the loop's progress, not the life of the process."""

import errno
import threading
import time
from collections.abc import Callable, Iterable
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

from prometheus_client import make_wsgi_app

from ..errors import FatalError
from . import metrics

_CONTACT_SECONDS = 15
_PORTS_TRIED = 256


class Health:
    """Each `why_not` method gives None when all is well."""

    def __init__(self, longest_turn: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._longest_turn = longest_turn
        self._clock = clock
        self._last_turn = clock()
        self._last_contact = -float("inf")
        self._obstacle: str | None = "starting"

    def turned(self, last_contact: float, obstacle: str | None) -> None:
        self._last_turn, self._last_contact, self._obstacle = self._clock(), last_contact, obstacle

    def why_not_live(self) -> str | None:
        """Depends on neither server, because a restart would mend neither."""
        stalled = self._clock() - self._last_turn
        return f"the loop has not turned for {stalled:.0f} s" if stalled > self._longest_turn else None

    def why_not_ready(self) -> str | None:
        silent = self._clock() - self._last_contact > _CONTACT_SECONDS
        return self._obstacle or ("no recent progress with Kafka" if silent else None)


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def handle_error(self, *_: Any) -> None:
        """A probe that hangs up is not worth a traceback."""


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: Any) -> None:
        """Nor is each one worth a line."""


def serve(health: Health, host: str, first_port: int) -> int:
    """Listens on the first free port from `first_port`, so that replicas can share a host, and returns it."""
    checks = {"/healthz": health.why_not_live, "/readyz": health.why_not_ready}
    metrics.READY.set_function(lambda: health.why_not_ready() is None)
    exposition = make_wsgi_app(metrics.REGISTRY)

    def application(request: dict[str, Any], respond: Any) -> Iterable[bytes]:
        path = request["PATH_INFO"]
        if path == "/metrics":
            return exposition(request, respond)  # type: ignore[no-any-return]
        if path not in checks:
            status, text = "404 Not Found", "try /healthz, /readyz or /metrics"
        elif problem := checks[path]():
            status, text = "503 Service Unavailable", problem
        else:
            status, text = "200 OK", "ok"
        respond(status, [("Content-Type", "text/plain; charset=utf-8")])
        return [f"{text}\n".encode()]

    for port in range(first_port, min(first_port + _PORTS_TRIED, 1 << 16)):
        try:
            server = make_server(host, port, application, _Server, _Handler)
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                continue
            raise FatalError(
                f"Cannot listen on {host}:{port}: {error}. Check FNER_HTTP_HOST and FNER_HTTP_PORT."
            ) from None
        threading.Thread(target=server.serve_forever, args=(60,), name="http", daemon=True).start()
        return server.server_port
    raise FatalError(f"No port from {first_port} on is free. Set FNER_HTTP_PORT to another, or to 0 for any.")
