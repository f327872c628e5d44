"""The records of the rejected topic."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from fner.records import Origin

from .broker.messages import Message, Outgoing, forwarded_headers

SCHEMA_VERSION = 1

_LONGEST_MESSAGE = 2000


class Reject(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """schemas/reject.json describes each field. Bytes are written in base64."""

    schema_version: int
    reason: str
    message: str
    origin: Origin
    id: str | None = None
    key: bytes | None = None
    original: bytes | None
    original_omitted: bool = False


class Refusal(NamedTuple):
    """Why a message, or one `item` of an envelope, gives no record."""

    source: Message
    item: int | None
    reason: str
    message: str
    id: str | None = None


def to_rejects(refusals: Sequence[Refusal], topic: str, size_limit: int) -> Iterator[Outgoing]:
    """In input order. Only an envelope's first reject holds its bytes, lest the output grow as the input's square."""
    previous = None
    for refusal in sorted(refusals, key=lambda one: (one.source.partition, one.source.offset, one.item or 0)):
        source = refusal.source
        origin = Origin(source.topic, source.partition, source.offset, index=refusal.item)
        brief = Reject(
            schema_version=SCHEMA_VERSION,
            reason=refusal.reason,
            message=refusal.message[:_LONGEST_MESSAGE].encode(errors="backslashreplace").decode(),
            origin=origin,
            id=refusal.id,
            original=None,
            original_omitted=True,
        )
        report = {"reason": brief.reason, "message": brief.message, "id": brief.id, **msgspec.to_builtins(origin)}
        whole = None
        if source is not previous:
            value = msgspec.structs.replace(brief, key=source.key, original=source.value, original_omitted=False)
            whole = Outgoing(topic, source.key, msgspec.json.encode(value), forwarded_headers(source), report)
        if whole and whole.size <= size_limit:
            yield whole
        else:
            key = source.key if len(source.key or b"") < size_limit // 2 else None
            yield Outgoing(topic, key, msgspec.json.encode(brief), forwarded_headers(source), report)
        previous = source
