"""Document frequencies in Redis, shared by all replicas. table.lua is the other half.

Redis cannot join a Kafka transaction, so it is never told to add one. It is told that an article, at a version and a
Kafka position, has certain entities: that is harmless to repeat, and covers corrections and retractions too.
"""

import time
import uuid
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from fner.focus.frequencies import Counts, Document, precedence
from fner.names.lexicon import KEY_VERSION

from ..errors import UnavailableError
from ..runtime import metrics
from ..settings import Settings
from .clients import new_redis, redis_failures

FORMAT_VERSION = 1

_SCRIPT = Path(__file__).with_name("table.lua").read_text()
_KEYS = ("meta", "counts", "articles", "ages", "late")
_DOCUMENTS_A_CALL = 2000  # Redis does nothing else during a call


class Arrival(NamedTuple):
    """Where and when a document came in."""

    source: str  # a topic's partition, as `source_name` gives it
    offset: int
    item: int  # its place in an envelope
    time: int  # milliseconds since 1970


class Checkpoint(NamedTuple):
    """How far the table has seen a partition, and when it got there."""

    offset: int = 0
    time: float = 0


class Size(NamedTuple):
    articles: int
    entities: int
    rebuilding: bool


class RebuildingError(UnavailableError):
    """The table lacks data that Kafka has committed. `token` is set for the one caller that is to restore it."""

    def __init__(self, token: str | None) -> None:
        super().__init__("Redis lacks counts, and the table is being rebuilt from the enriched topic")
        self.token = token


class _Reply(msgspec.Struct):
    state: Literal["ok", "wait", "rebuild"]
    answers: list[tuple[int, list[int], bool]] = []
    articles: int = 0
    entities: int = 0


_decode_reply = msgspec.msgpack.Decoder(_Reply).decode


class RedisTable:
    """Every method may raise `UnavailableError` or `FatalError`. One instance serves one thread."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        prefix = settings.redis_prefix or settings.group
        # The braces keep the keys on one node of a Cluster. The versions let a rolling upgrade use a table of its own.
        self.keys = {name: f"{prefix}:{{{prefix}}}:t{FORMAT_VERSION}:k{KEY_VERSION}:{name}" for name in _KEYS}
        self._script: Any = None

    def observe(
        self,
        documents: Sequence[Document],
        arrivals: Sequence[Arrival] | None = None,
        *,
        committed: Mapping[str, int] | None = None,
        reached: Mapping[str, int] | None = None,
    ) -> list[Counts]:
        """Records each document in order, replacing earlier versions of its id. Safe to repeat.

        `committed` gives Kafka's offsets, and `reached` those that this call brings the table to. If the table is
        behind the former it has lost data: nothing is recorded, and `RebuildingError` is raised.
        """
        if arrivals is None:
            source, now = uuid.uuid4().hex, int(time.time() * 1000)
            arrivals = [Arrival(source, offset, 0, now) for offset in range(len(documents))]
        return self._call("observe", uuid.uuid4().hex, documents, arrivals, committed or {}, reached or {})

    def undo(self, documents: Sequence[Document], arrivals: Sequence[Arrival]) -> None:
        """Takes out documents of the latest `observe`, and brings back the versions that they replaced."""
        self._call("undo", "", documents[::-1], arrivals[::-1], {}, {})

    def restore(self, token: str, documents: Sequence[Document], arrivals: Sequence[Arrival]) -> None:
        """Records published documents during a rebuild. Call it every few seconds, or another replica takes over."""
        self._call("restore", token, documents, arrivals, {}, {})

    def finish_rebuild(self, token: str, reached: Mapping[str, int], as_of: float) -> None:
        """`as_of` is when `reached` was read: a later rebuild goes back to then for what was committed since."""
        self._call("finish", token, [], [], {}, reached, as_of)

    def checkpoint(self, source: str) -> Checkpoint:
        offset, reached_at = self._meta(f"offset {source}", f"time {source}")
        return Checkpoint(int(offset or 0), float(reached_at or 0))

    def size(self) -> Size:
        articles, entities, rebuilder = self._meta("articles", "entities", "rebuilder")
        return Size(int(articles or 0), int(entities or 0), rebuilder is not None)

    def close(self) -> None:
        script, self._script = self._script, None
        if script:
            script.registered_client.close()

    def _call(
        self,
        action: str,
        token: str,
        documents: Sequence[Document],
        arrivals: Sequence[Arrival],
        committed: Mapping[str, int],
        reached: Mapping[str, int],
        as_of: float | None = None,
    ) -> list[Counts]:
        packed = [_pack(document, arrival) for document, arrival in zip(documents, arrivals, strict=True)]
        counts: list[Counts] = []
        for start in range(0, len(packed) or 1, _DOCUMENTS_A_CALL):
            end = start + _DOCUMENTS_A_CALL
            request = {
                "action": action,
                "token": token,
                "documents": packed[start:end],
                "committed": committed,
                "reached": reached if end >= len(packed) else {},
                "clock": int(as_of or time.time()),  # ours, which stamps the published records, and not Redis's
                "max_articles": self._settings.window_articles,
                "max_age": int(self._settings.window_days * 86_400_000),
            }
            arguments = [msgspec.msgpack.encode(request)]
            reply = _decode_reply(self._use(lambda script, arguments=arguments: script(self.keys.values(), arguments)))
            if reply.state != "ok":
                raise RebuildingError(token if reply.state == "rebuild" else None)
            counts += map(Counts._make, reply.answers)
            metrics.TABLE_ARTICLES.set(reply.articles)
            metrics.TABLE_ENTITIES.set(reply.entities)
        return counts

    def _meta(self, *fields: str) -> Any:
        return self._use(lambda script: script.registered_client.hmget(self.keys["meta"], fields))

    def _use(self, action: Callable[..., Any]) -> Any:
        try:
            with redis_failures():
                self._script = self._script or new_redis(self._settings).register_script(_SCRIPT)
                return action(self._script)
        except UnavailableError:
            self.close()  # a new client looks for the master afresh
            raise


def source_name(topic: str | None, partition: int | None) -> str:
    return f"{topic}/{partition}"


def _pack(document: Document, arrival: Arrival) -> tuple[object, ...]:
    """Lua's arrays cannot hold nil, so False stands for it."""
    language = document.language or ""
    version, updated = (False if number is None else number for number in precedence(document))
    hashed = entity_hasher(language)
    counted_in = "" if document.retracted else language
    article = (*arrival, version, updated, counted_in, "".join(map(hashed, document.keys)), False)
    return _hash(document.id, 16), article, language, "".join(map(hashed, document.uncounted))


@cache
def entity_hasher(language: str) -> Callable[[str], str]:
    """Gives the field under which each entity of a language is counted."""
    return lru_cache(1 << 13)(lambda key: _hash(f"{language} {key}", 10))


def _hash(text: str, length: int) -> str:
    """Six bits a character. It is text because Redis's MessagePack reader takes no binary."""
    return b64encode(blake2b(text.encode(), digest_size=12).digest()).decode()[:length]
