"""One item of any feed to an Article. `shapes` finds the fields; this reads their values."""

from collections.abc import Mapping
from datetime import date
from reprlib import repr as shortened
from typing import Any

from fner.errors import ArticleError
from fner.feeds.dates import read_date
from fner.feeds.decoding import well_formed_json
from fner.feeds.options import DEFAULTS, FeedOptions
from fner.feeds.shapes import Candidate, Item, follow, locate, plain_name
from fner.records import Article

_RETRACTED = {"retracted", "canceled", "cancelled", "withheld", "withdrawn", "killed", "kill", "deleted"}
_MEDIA = ("picture", "graphic", "audio", "video", "composite", "component", "event", "planning")  # ninjs types
_RENDITIONS = ("bodies", "descriptions")  # ninjs lists of the same text in several forms
# Where a field that is an object keeps its text.
_INNER_KEYS = (
    *("value", "rendered", "html", "text", "content", "main", "name", "title", "code", "href"),
    *("#text", "$oid", "$date", "$numberLong", "string"),  # XML, MongoDB and Avro, written as JSON
)


def read_item(item: object, options: FeedOptions = DEFAULTS) -> Article:
    """Raises ArticleError for an item that is not an article.

    >>> read_item({"guid": 17, "headline": "Port shut", "pubDate": "Mon, 02 Mar 2026 09:00:00 GMT"}).published
    '2026-03-02T09:00:00Z'
    """
    if not isinstance(item, (dict, Mapping)):  # a dict is far quicker to recognise
        raise ArticleError("not_an_article", f"an article must be a JSON object, not {shortened(item)}")
    texts = _texts(locate(item, options))
    retracted = "status" in texts and texts["status"].lower().rpartition(":")[2] in _RETRACTED
    title, body = texts.get("title", ""), texts.get("body") or texts.get("abstract", "")
    if not (title or body or retracted or ("uri" in item and item.get("type") in _MEDIA)):
        keys = shortened(list(item))
        raise ArticleError("no_text", f"no title or body among the fields {keys}; map one, as in body=story.text")

    dates = {}
    # A kill must go through, so only the date that orders it among the versions has to be readable.
    for field in ("updated",) if retracted else ("published", "updated", "embargoed"):
        if field in texts:
            dates[field] = read_date(field, texts[field], options.date_order)
    return Article(
        id=texts.get("id"),
        title=title,
        body=body,
        language=texts.get("language") or options.language,
        published=dates.get("published"),
        source=texts.get("source"),
        url=texts.get("url"),
        version=texts.get("version"),
        updated=dates.get("updated"),
        status="retracted" if retracted else "active",
        embargoed=dates.get("embargoed"),
        truncated=item.get("truncated") is True,
        extra=_extra(item, options) if options.carry or "extra" in item else None,
    )


def _texts(candidates: list[Candidate]) -> dict[str, str]:
    """Each field's best candidate that has text."""
    texts: dict[str, str] = {}
    unread = []
    for field, key, value in candidates:
        if field in texts:
            continue
        text = value if type(value) is str else (_whole if field in ("body", "abstract") else _first)(key, value)
        if stripped := text.strip():
            texts[field] = text if field in ("title", "body", "abstract") else stripped
        elif field in ("title", "body"):
            unread.append((field, key, value))
    for field, key, value in unread:
        if field not in texts and not _is_blank(value):  # or the text would be lost
            raise ArticleError("invalid_field", f"{key!r} should be text, but is {shortened(value)}")
    return texts


def _first(key: str, value: Any) -> str:
    """One short value: a number as its digits, and of several the main one."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, (int, float, date)):
        return "" if value is False or value != value else str(value)  # only NaN differs from itself
    if isinstance(value, list):
        ordered = sorted(value, key=lambda one: not str(follow(one, "role")).endswith("main"))
        return next(filter(None, (_first(key, one) for one in ordered)), "")
    return next(filter(None, (_first(key, one) for one in _inside(value))), "")


def _whole(key: str, value: Any) -> str:
    """A long text: of several renditions the fullest, and paragraphs joined."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        parts = [part for one in value if (part := _whole(key, one))]
        return max(parts, key=len, default="") if plain_name(key) in _RENDITIONS else "\n\n".join(parts)
    return next(filter(None, (_whole(key, one) for one in _inside(value))), "")


def _inside(value: Any) -> list[Any]:
    return [value[key] for key in _INNER_KEYS if key in value] if isinstance(value, Mapping) else []


def _is_blank(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_blank, value))
    if inside := _inside(value):
        return all(isinstance(one, str) or one is None for one in inside)
    return isinstance(value, str) or not value or value != value


def _extra(item: Item, options: FeedOptions) -> dict[str, object] | None:
    extra = {path: value for path in options.carry if (value := follow(item, path)) is not None}
    if isinstance(own := item.get("extra"), dict):
        extra = own | extra
    return well_formed_json(extra) if extra else None
