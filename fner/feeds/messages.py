"""A message's bytes to the articles in it."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from fner.errors import ArticleError
from fner.feeds.decoding import decode_json
from fner.feeds.items import read_item
from fner.feeds.limits import MESSAGE_BYTES, MESSAGE_ITEMS, check_size
from fner.feeds.options import DEFAULTS, FeedOptions
from fner.feeds.shapes import items_in
from fner.records import Article, Origin

_FRAME_BYTES = 5  # Schema Registry's: a zero, with which no JSON begins, and the schema's id


class Rejected(Struct, frozen=True):
    """An input that is not a usable article. `reason` is a short code, and `message` names the cause."""

    reason: str
    message: str
    origin: Origin | None

    @classmethod
    def because(cls, error: ArticleError, origin: Origin | None) -> "Rejected":
        return cls(error.reason, error.message, origin)


def read_message(
    value: bytes | None, *, key: bytes | None = None, origin: Origin | None = None, options: FeedOptions = DEFAULTS
) -> list[Article | Rejected]:
    """Never raises. An envelope gives one result an item, and a tombstone (no value) gives a retraction.

    >>> [article.origin.index for article in read_message(b'{"articles": [{"title": "A"}, {"title": "B"}]}')]
    [0, 1]
    """
    try:
        if value is None:
            if not key:
                raise ArticleError("no_id", "a tombstone needs the article's id as its key, and this one has no key")
            return [Article(id=_read_key(key), status="retracted", origin=origin)]
        document = _decode(value)
        items = items_in(document, options)
        if items is not None:
            check_size("the envelope", len(items), MESSAGE_ITEMS, "items")
            return list(read_envelope(items, origin, options))
        article = read_item(document, options)
        return [replace(article, id=_read_key(key) if key and options.id_from_key else article.id, origin=origin)]
    except ArticleError as error:
        return [Rejected.because(error, origin)]


def read_envelope(items: list[object], origin: Origin | None, options: FeedOptions) -> Iterator[Article | Rejected]:
    for index, item in enumerate(items):
        yield read_placed(item, replace(origin or Origin(), index=index), options)


def read_placed(item: object, origin: Origin, options: FeedOptions) -> Article | Rejected:
    try:
        return replace(read_item(item, options), origin=origin)
    except ArticleError as error:
        return Rejected.because(error, origin)


def _decode(value: bytes) -> object:
    check_size("the message", len(value), MESSAGE_BYTES, "bytes")
    if value[:1] == b"\0":
        try:
            return decode_json(value[_FRAME_BYTES:])
        except ArticleError as error:
            cause = f"in Schema Registry framing only JSON is read, not Avro or Protobuf ({error.message})"
            raise ArticleError(error.reason, cause) from None
    return decode_json(value)


def _read_key(key: bytes) -> str:
    if key[:1] == b"\0" and key[_FRAME_BYTES : _FRAME_BYTES + 1] == b'"':
        return str(_decode(key))
    # Escaping keeps binary keys distinct, where replacement would give many articles one id.
    return key.decode(errors="backslashreplace")
