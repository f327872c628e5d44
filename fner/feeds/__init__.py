"""From what feeds send to clean articles.

`read_files`, `read_message` and `read_item` give articles from files, from bytes and from a decoded object.
`clean` then settles an article's id and language, takes out its markup and finds its furniture.
"""

from fner.feeds.cleaning import Cleaned, clean
from fner.feeds.files import read_files
from fner.feeds.items import read_item
from fner.feeds.messages import Rejected, read_message
from fner.feeds.options import FeedOptions

__all__ = ["Cleaned", "FeedOptions", "Rejected", "clean", "read_files", "read_item", "read_message"]
