"""The limits on input. Each is far above real articles; input past one is refused, never cut."""

from fner.errors import ArticleError

MESSAGE_BYTES = 32 * 2**20  # a Kafka value or a line of JSON Lines
MESSAGE_ITEMS = 10_000  # in such a message's envelope
DOCUMENT_BYTES = 512 * 2**20  # a file that is not JSON Lines, and so is read whole
MARKUP_CHARACTERS = 8_000_000  # title and body as they arrive
TEXT_CHARACTERS = 2_000_000  # title and body once the markup is gone
FIELD_CHARACTERS = 4096  # an id, a URL or any other field that is not the text
JSON_DEPTH = 100
MARKUP_DEPTH = 1000


def check_size(what: str, size: int, limit: int, unit: str = "characters") -> None:
    if size > limit:
        raise too_large(what, limit, unit)


def too_large(what: str, limit: int, unit: str) -> ArticleError:
    return ArticleError("too_large", f"{what} has more than the limit of {limit:,} {unit}")


def too_deep(what: str, limit: int) -> ArticleError:
    return ArticleError("too_deep", f"{what} is nested deeper than the limit of {limit:,} levels")
