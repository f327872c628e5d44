"""The limits on input. Each is far above real articles; input past one is refused, never cut."""

from fner.errors import ArticleError

MESSAGE_BYTES = 32 * 2**20  # a Kafka value or a line of JSON Lines
MARKUP_CHARACTERS = 8_000_000  # title and body as they arrive
TEXT_CHARACTERS = 2_000_000  # title and body once the markup is gone
FIELD_CHARACTERS = 4096  # an id, a URL or any other field that is not the text
JSON_DEPTH = 100


def check_size(what: str, size: int, limit: int, unit: str = "characters") -> None:
    if size > limit:
        raise ArticleError("too_large", f"{what} has {size:,} {unit}, and the limit is {limit:,}")
