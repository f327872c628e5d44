"""From what feeds send to clean articles.

`read_message` turns bytes into articles, whatever their shape, and `read_item` does so for one decoded object.
`clean` then settles an article's id and language, takes out its markup and finds its furniture.
"""

from fner.feeds.cleaning import Cleaned, clean
from fner.feeds.items import read_item
from fner.feeds.messages import Rejected, read_message
from fner.feeds.options import FeedOptions

__all__ = ["Cleaned", "FeedOptions", "Rejected", "clean", "read_item", "read_message"]
