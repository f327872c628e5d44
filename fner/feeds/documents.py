"""The forms of file that are read whole: JSON documents, RSS and Atom, tables, web pages and plain text."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from reprlib import repr as shortened
from typing import Any

from msgspec.structs import replace

from fner.errors import ArticleError
from fner.feeds.decoding import decode_value, next_value
from fner.feeds.limits import MARKUP_CHARACTERS
from fner.feeds.messages import Rejected, read_envelope, read_placed
from fner.feeds.options import FeedOptions
from fner.feeds.shapes import has_text, items_in
from fner.records import Article, Origin

Results = Iterator[Article | Rejected]

_LONGEST_TITLE = 200
_HEADER_LINES, _HEADER_REACH = 10, 100_000
_MOST_BAD_VALUES = 100  # each costs a pass over the file, to count its lines


def read_json(text: str, origin: Origin, options: FeedOptions) -> Results:
    """One JSON value over any number of lines, or several one after another, as `jq` writes them."""
    position, counted, line, bad = next_value(text), 0, 1, 0
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        place = replace(origin, line=line)
        try:
            document, position = decode_value(text, position)
            items = items_in(document, options)
        except ArticleError as error:
            yield Rejected.because(error, place)
            if position == counted:
                position = text.find("\n{", position) + 1 or len(text)
            if (bad := bad + 1) > _MOST_BAD_VALUES and position < len(text):
                raise ArticleError("invalid_json", f"too many faults: nothing after line {line:,} was read") from None
            continue
        yield from [read_placed(document, place, options)] if items is None else read_envelope(items, place, options)


def read_syndication(text: str, origin: Origin, options: FeedOptions) -> Results:
    """RSS or Atom."""
    import feedparser  # slow to import

    try:
        # As a stream, because feedparser would take a string for an address and fetch it.
        feed = feedparser.parse(
            io.BytesIO(text.encode()),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError):
        raise ArticleError("unreadable_file", "the XML has a reference, as in &#...;, to no character") from None
    if not feed.get("version"):
        raise ArticleError("unsupported_file", "this XML is neither RSS nor Atom")
    shared: dict[str, Any] = {"language": feed.feed.get("language"), "source": feed.feed.get("title")}
    yield from read_envelope([shared | dict(entry.items()) for entry in feed.entries], origin, options)
    if feed.bozo and "</rss>" not in text and "</feed>" not in text and "</rdf:RDF>" not in text:
        raise ArticleError("unreadable_file", "the feed is cut short, so its last item may be too")


def read_table(text: str, origin: Origin, options: FeedOptions) -> Results:
    """Rows under a header of field names."""
    csv.field_size_limit(max(csv.field_size_limit(), MARKUP_CHARACTERS + 1))
    above, delimiter = _header(text, options)
    lines = islice(io.StringIO(text, newline=""), above, None)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=delimiter != "\t")
    names: list[str] = []
    while True:
        place = replace(origin, line=above + rows.line_num + 1)
        try:
            row = [cell.strip() for cell in next(rows)]
        except StopIteration:
            return
        except csv.Error as error:
            yield Rejected("invalid_row", f"not a valid row: {error}", place)
            continue
        if not names:
            names = row
        elif any(row[len(names) :]):
            yield Rejected("invalid_row", f"the row has {len(row)} cells and the header has {len(names)}", place)
        elif any(row):
            yield read_placed(dict(zip(names, row, strict=False)), place, options)


def _header(text: str, options: FeedOptions) -> tuple[int, str]:
    """How many lines stand above the header, as a spreadsheet's title may, and the delimiter."""
    lines = text[:_HEADER_REACH].splitlines()[:_HEADER_LINES]
    for number, line in enumerate(lines):
        delimiter = max(",;\t|", key=line.count)
        names = {name.strip(' "'): "text" for name in line.split(delimiter)}
        if has_text(names, options):
            return number, delimiter
    raise ArticleError("no_text", f"no column is a title or a body in {shortened(lines[0])}; map one, as in body=Story")


def read_html(text: str, origin: Origin, options: FeedOptions) -> Results:
    """`clean` finds the title and the article in it."""
    yield Article(body=text, language=options.language, origin=origin)


def read_text(text: str, origin: Origin, options: FeedOptions) -> Results:
    """One article. A first line that stands alone and has no full stop is its title."""
    title, *rest = [line.rstrip() for line in text.strip().splitlines()]
    if rest and not rest[0] and len(title) <= _LONGEST_TITLE and not title.endswith((".", "。")):
        title, body = title.lstrip("# "), "\n".join(rest).lstrip("\n")
    else:
        title, body = "", "\n".join([title, *rest])
    yield Article(title=title, body=body, language=options.language, origin=origin)
