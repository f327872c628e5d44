"""A message's bytes to the articles in it."""

import json

from msgspec import Struct
from msgspec.structs import replace

from fner.errors import ArticleError
from fner.feeds.items import read_item
from fner.feeds.options import DEFAULTS, FeedOptions
from fner.records import Article, Origin


class Rejected(Struct, frozen=True):
    """An input that is not a usable article. `reason` is a short code, and `message` names the cause."""

    reason: str
    message: str
    origin: Origin | None


def read_message(
    value: bytes | None, *, key: bytes | None = None, origin: Origin | None = None, options: FeedOptions = DEFAULTS
) -> list[Article | Rejected]:
    """Never raises. An envelope gives one result an item, and a tombstone (no value) gives a retraction."""
    if value is None:
        if not key:
            return [Rejected("no_id", "a tombstone needs the article's id as its key", origin)]
        return [Article(id=key.decode(errors="replace"), status="retracted", origin=origin)]
    try:
        return [replace(read_item(json.loads(value), options), origin=origin)]
    except (ValueError, RecursionError) as error:
        return [Rejected("invalid_json", f"not JSON: {error}", origin)]
    except ArticleError as error:
        return [Rejected(error.reason, error.message, origin)]
