"""kafka-python's clients: how they are configured and closed, and what their failures mean."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, errors
from kafka.net.compat import KafkaNetClient

from fner.errors import FnerError

from ..errors import FatalError, ReconnectError
from ..runtime.logs import log
from ..settings import Settings
from .internals import Producer
from .tls import tls_context
from .topics import KAFKA_DEFAULT_LIMIT

CONNECT_SECONDS = 5
FETCH_BYTES = 2 << 20  # the client holds a reply several times over

_CREDENTIALS = "Check FNER_KAFKA_USERNAME, FNER_KAFKA_PASSWORD and FNER_KAFKA_SASL_MECHANISM."
_FIXES: dict[type[Exception], str] = {
    errors.SaslAuthenticationFailedError: _CREDENTIALS,
    errors.UnsupportedSaslMechanismError: _CREDENTIALS,
    errors.IllegalSaslStateError: "This listener takes no SASL: check FNER_KAFKA_SECURITY_PROTOCOL.",
    errors.AuthorizationError: "Grant this user the rights that docs/operations.md lists.",
    errors.InvalidSessionTimeoutError: "Set FNER_SESSION_TIMEOUT within the broker's limits.",
    errors.InvalidTransactionTimeoutError: "Set FNER_TRANSACTION_TIMEOUT within the broker's limit.",
    errors.UnsupportedVersionError: "For a broker without transactions, set FNER_DELIVERY=at-least-once.",
    errors.KafkaConfigurationError: "Check FNER_KAFKA_OPTIONS.",
}
_TLS_REFUSALS = ("CERTIFICATE_VERIFY_FAILED", "_ALERT_")  # the client passes these on only as text
_TLS_FIX = "Check FNER_KAFKA_CA, FNER_KAFKA_CERTIFICATE and FNER_KAFKA_KEY."


class _ClientLog(logging.Handler):
    """Takes the client's warnings, which alone say why a connection failed."""

    cause: Exception | None = None

    def emit(self, record: logging.LogRecord) -> None:
        log.debug("kafka client", message=record.getMessage())
        for argument in record.args or ():
            telling = isinstance(argument, Exception) and not isinstance(argument, errors.KafkaTimeoutError)
            if telling and not _fix(self.cause):
                self.cause = argument  # type: ignore[assignment]


_client_log = _ClientLog()
logging.getLogger("kafka").addHandler(_client_log)
logging.getLogger("kafka").setLevel(logging.WARNING)  # below this it logs passwords and whole records


@contextmanager
def kafka_failures(doing: str) -> Iterator[None]:
    """Turns whatever the clients raise into one of the two responses: end the process, or reconnect."""
    _client_log.cause = None
    try:
        yield
    except FnerError:
        raise
    except Exception as error:  # not only its own errors: a race with its I/O thread can give a KeyError, say
        for cause in error, _client_log.cause:
            if fix := _fix(cause):
                raise FatalError(f"Kafka refused while {doing}: {cause}. {fix}") from None
        cause_text = f" ({_client_log.cause})" if _client_log.cause else ""
        text = str(error) if isinstance(error, errors.KafkaError | OSError) else repr(error)
        raise ReconnectError(f"Kafka failed while {doing}: {text}{cause_text}") from error


def _fix(error: Exception | None) -> str | None:
    if any(refusal in str(error) for refusal in _TLS_REFUSALS):
        return _TLS_FIX
    return next((fix for kind, fix in _FIXES.items() if isinstance(error, kind)), None)


def new_consumer(settings: Settings, **options: Any) -> Any:
    safe = {
        "isolation_level": "read_committed",  # which also makes the broker give only stable committed offsets
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
        "fetch_max_wait_ms": 200,  # a fetch that waits on quiet partitions holds up the next one for a busy partition
        "fetch_max_bytes": FETCH_BYTES,
    }
    return _new_client(KafkaConsumer, settings, {**safe, **options})


def new_producer(settings: Settings, size_limit: int = KAFKA_DEFAULT_LIMIT, **options: Any) -> Any:
    safe: dict[str, Any] = {
        "acks": "all",
        "compression_type": "lz4",
        "batch_size": min(size_limit, 512 << 10),  # a partition has one batch in flight, so small ones are slow
        "max_request_size": 100 << 20,  # the topic's own limit is the one that counts
        "retry_backoff_ms": 3,  # paid whenever a transaction begins before the previous one has settled
    }
    if settings.delivery == "at-least-once":  # a broker without transactions may have no producer ids either
        safe |= {"enable_idempotence": False, "max_in_flight_requests_per_connection": 1}
    return _new_client(Producer, settings, {**safe, **options})


def new_admin(settings: Settings) -> Any:
    return _new_client(KafkaAdminClient, settings, {"request_timeout_ms": 15_000})


def _new_client(kind: Any, settings: Settings, options: dict[str, Any]) -> Any:
    connections = []

    def connect(**config: Any) -> Any:
        connections.append(KafkaNetClient(**config))
        return connections[-1]

    config = {
        "bootstrap_servers": settings.kafka_brokers,
        "bootstrap_timeout_ms": CONNECT_SECONDS * 1000,
        "client_id": f"fner-{socket.gethostname()}-{os.getpid()}",
        "reconnect_backoff_max_ms": 1000,
        "allow_auto_create_topics": False,
        "metrics_enabled": False,
        "kafka_client": connect,
        **_security(settings),
        **options,
        **settings.kafka_options,
    }
    try:
        return kind(**{name: value for name, value in config.items() if name in kind.DEFAULT_CONFIG})
    except BaseException as error:
        for connection in connections:  # a constructor that fails leaves its thread and sockets behind
            connection.close()
        if isinstance(error, TypeError | ValueError):
            raise errors.KafkaConfigurationError(error) from error
        raise


def _security(settings: Settings) -> dict[str, Any]:
    protocol = settings.kafka_security_protocol
    config: dict[str, Any] = {"security_protocol": protocol}
    if protocol.endswith("SSL"):
        config["ssl_context"] = tls_context(settings)
    if protocol.startswith("SASL"):
        config["sasl_mechanism"] = settings.kafka_sasl_mechanism
        config["sasl_plain_username"] = settings.kafka_username
        config["sasl_plain_password"] = settings.kafka_password.get_secret_value()
    return config
