"""What is read from Kafka and written to it."""

import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import msgspec

from fner.records import Enriched

Headers = list[tuple[str, bytes]]

RECEIVED = "fner-received"  # on a record: its input's Kafka timestamp, in milliseconds
MEMO = "fner-memo"  # on a story record: its number in eight bytes, then the tracker's change of state
ITEMS = "fner-items"  # on a replayed envelope: a JSON array of the items to take
OWN_SHAPE = "fner-article"  # on an input that `publish` has already read: the feed's field mapping does not apply

_FORWARDED = ("traceparent", "tracestate", "baggage", OWN_SHAPE)
_LONGEST_HEADER = 8192  # the W3C's limit for baggage, the longest of them
_FRAMING_BYTES = 256  # more than Kafka adds to a record and its batch
_ENRICHED = msgspec.json.Decoder(Enriched)


class Message(Protocol):
    """A consumed record."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, bytes | None]]


class Progress(NamedTuple):
    """A partition's offsets: the group's committed one if it has any, and those before and after a batch."""

    committed: int | None
    start: int
    end: int


class Batch(NamedTuple):
    messages: Sequence[Message]  # empty when the input is idle
    progress: Mapping[Any, Progress]  # for every TopicPartition that is assigned
    member: Any  # who this replica was in its group when it read them


class Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers
    report: dict[str, Any] | None = None  # of a reject: what to log and count once it is committed
    partition: int | None = None  # by default the key decides

    @property
    def size(self) -> int:
        headers = sum(len(name) + len(value) for name, value in self.headers)
        return len(self.key or b"") + len(self.value or b"") + headers + _FRAMING_BYTES


def header(message: Message, name: str) -> bytes | None:
    return dict(message.headers).get(name) if message.headers else None


def forwarded_headers(message: Message) -> Headers:
    if not message.headers:
        return []
    found = dict(message.headers)
    return [(name, value) for name in _FORWARDED if (value := found.get(name)) and len(value) <= _LONGEST_HEADER]


def arrival(message: Message) -> int:
    """The message's timestamp in milliseconds, or the present where it has none or a future one."""
    now = int(time.time() * 1000)
    return message.timestamp if 0 < message.timestamp < now else now


def received(record: Message) -> int:
    """When the input behind a published record arrived."""
    stamp = header(record, RECEIVED)
    return int(stamp) if stamp and stamp.isdigit() and len(stamp) < 16 else arrival(record)


def enriched_record(message: Message) -> Enriched | None:
    """None for what someone else has written to the enriched topic."""
    try:
        return _ENRICHED.decode(message.value or b"")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
