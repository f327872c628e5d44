"""Connecting to one Redis, to the master that Sentinel names, or to a Cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.exceptions import AuthenticationError, NoPermissionError, RedisClusterException, RedisError
from redis.retry import Retry

from ..errors import FatalError, UnavailableError
from ..runtime import metrics
from ..settings import Settings

_TIMEOUTS: dict[str, Any] = {"socket_timeout": 5, "socket_connect_timeout": 2}


def new_redis(settings: Settings) -> Any:
    url = settings.redis_url.get_secret_value()
    # The loop does the retrying, because it must poll Kafka meanwhile.
    options = {**_TIMEOUTS, "retry": Retry(NoBackoff(), 0)}
    if settings.redis_cluster:
        return redis.RedisCluster.from_url(url, **options)
    if not settings.redis_sentinels:
        return redis.Redis.from_url(url, **options)
    master = parse_url(url)  # type: ignore[no-untyped-call]
    master.pop("host", None)
    master.pop("port", None)
    tls = {name: value for name, value in master.items() if name.startswith("ssl_")}
    if master.pop("connection_class", None):
        master["ssl"] = tls["ssl"] = True
    addresses = [
        (host, int(port)) for host, _, port in (address.rpartition(":") for address in settings.redis_sentinels)
    ]
    password = settings.redis_sentinel_password.get_secret_value() or None
    sentinel = redis.Sentinel(addresses, sentinel_kwargs={**options, **tls, "password": password})
    return sentinel.master_for(settings.redis_service, **{**options, **master})


@contextmanager
def redis_failures() -> Iterator[None]:
    """Wrong credentials end the process. Anything else is waited out."""
    try:
        yield
    except (RedisError, RedisClusterException, OSError) as error:
        for cause in error, error.__cause__:
            if isinstance(cause, AuthenticationError | NoPermissionError):
                raise FatalError(f"Redis refused: {cause} Check the user and password in FNER_REDIS_URL.") from None
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise FatalError(f"Redis is not trusted: {error} Add ?ssl_ca_certs=FILE to FNER_REDIS_URL.") from None
        metrics.FAILURES.labels("redis").inc()
        raise UnavailableError(f"Redis failed: {error}") from error
