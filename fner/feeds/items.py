"""A feed's item to an Article."""

import msgspec

from fner.errors import ArticleError
from fner.feeds.options import DEFAULTS, FeedOptions
from fner.records import Article


def read_item(item: object, options: FeedOptions = DEFAULTS) -> Article:
    if not isinstance(item, dict):
        raise ArticleError("not_an_article", "an article must be a JSON object")
    try:
        return msgspec.convert({name: value for name, value in item.items() if value is not None}, Article)
    except msgspec.ValidationError as error:
        raise ArticleError("invalid_field", str(error)) from error
