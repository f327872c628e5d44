"""Where each kind of feed keeps each field, and where an envelope keeps its items."""

from collections.abc import Container, Mapping
from typing import Any

from fner.errors import ArticleError
from fner.feeds.options import FeedOptions

Item = Mapping[Any, Any]
Candidate = tuple[str, str, Any]  # a field, a key that may hold it, and what that key holds

# Each field's names, best first, without case or separators. In ninjs, `title` is a slug, so the headline wins.
_NAMES = {
    "id": "id uri guid uuid articleid itemid docid",
    "title": "headlines headline title webtitle heading titulo título titular 标题 標題",
    "body": "bodies bodyhtml bodyxhtml body bodytext contenthtml contenttext maintext articlebody articletext "
    "fulltext fullcontent contentencoded content text article paragraphs html cuerpo texto contenido 正文 内容 內容",
    "abstract": "descriptions descriptionhtml descriptiontext description summary abstract leadparagraph lead "
    "snippet excerpt teaser caption",
    "language": "language lang languagecode inlanguage locale idioma",
    "published": "published publishedat datepublished datepublish publisheddate publishdate publicationdate pubdate "
    "publishtime webpublicationdate firstcreated contentcreated date datetime createdat created timestamp "
    "fecha versioncreated",
    "updated": "updated updatedat versioncreated datemodified datemodify modified modifiedat lastmodified",
    "embargoed": "embargoed embargoeduntil embargo",
    "source": "source sourcename publisher publication outlet provider sitename sourcedomain infosources infosource",
    "url": "url link weburl canonicalurl permalink externalurl",
    "version": "version revision",
    "status": "pubstatus status",
}
_FIELDS_BY_NAME: dict[str, list[tuple[int, str]]] = {}
for _field, _names in _NAMES.items():
    for _rank, _name in enumerate(_names.split()):
        _FIELDS_BY_NAME.setdefault(_name, []).append((_rank, _field))

_RANKED: dict[tuple[Any, ...], list[tuple[int, str, str]]] = {}
_SEPARATORS = str.maketrans("", "", "_-: \xa0")
_LISTS = ("articles", "items", "entries", "results", "stories", "news", "posts", "docs", "hits", "data", "response")
_WRAPPERS = dict.fromkeys(("article", "item", "payload", "data", "_source", "fields", "attributes"))  # an ordered set


def plain_name(key: object) -> str:
    return str(key).lower().translate(_SEPARATORS)


def locate(item: Item, options: FeedOptions) -> list[Candidate]:
    """Each field's candidates, best first."""
    found, has_body = _by_usual_names(item)
    if not has_body and not _WRAPPERS.keys().isdisjoint(item):
        for wrapper in _WRAPPERS:
            if isinstance(inner := item.get(wrapper), Mapping):
                inside, _ = _by_usual_names(inner)
                found = _without(found, {field for field, _, _ in inside}) + inside
    if options.fields:
        mapped = [(field, path, follow(item, path)) for field, path in options.fields.items() if path]
        found = _without(found, options.fields) + [candidate for candidate in mapped if candidate[2] is not None]
    return found


def follow(value: Any, path: str) -> Any:
    """What lies at `path`, or None.

    >>> follow({"parts": [{"text": "a"}]}, "parts.0.text"), follow({"dc.title": "b"}, "dc.title")
    ('a', 'b')
    """
    if isinstance(value, Mapping) and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if isinstance(value, Mapping):
        inner = value.get(step)
    elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
        inner = value[int(step)]
    else:
        return None
    return follow(inner, rest) if rest else inner


def items_in(document: Any, options: FeedOptions) -> list[Any] | None:
    """An envelope's items, or None if `document` is itself one item."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return None
    path = options.fields.get("items")
    if path is None:
        items = _usual_list(document, options)
    elif not path:
        return None
    elif not isinstance(items := follow(document, path), list):
        raise ArticleError("invalid_field", f"the envelope has no list of items at {path!r}")
    if items is not None and _is_json_feed(document):
        shared = {"language": document.get("language"), "source": document.get("title")}
        return [shared | item if isinstance(item, dict) else item for item in items]
    return items


def _by_usual_names(item: Item) -> tuple[list[Candidate], bool]:
    """Also tells whether any is for the body."""
    found, has_body = [], False
    for _, field, key in _ranked(item):
        value = item[key]
        if value is not None and value != "" and not (key in _WRAPPERS and isinstance(value, Mapping)):
            found.append((field, key, value))
            has_body = has_body or field == "body"
    return found, has_body


def _without(candidates: list[Candidate], fields: Container[str]) -> list[Candidate]:
    return [candidate for candidate in candidates if candidate[0] not in fields]


def _fields(item: Item, options: FeedOptions) -> set[str]:
    return {field for field, _, _ in locate(item, options)}


def _ranked(item: Item) -> list[tuple[int, str, str]]:
    """A feed's items have the same few sets of keys, so the answer is kept for those of an ordinary size."""
    keys = tuple(item)
    if (ranked := _RANKED.get(keys)) is None:
        ranked = sorted((*place, key) for key in keys for place in _FIELDS_BY_NAME.get(plain_name(key), ()))
        if len(_RANKED) < 1000 and sum(len(str(key)) + 10 for key in keys) < 3000:
            _RANKED[keys] = ranked
    return ranked


def _usual_list(document: Item, options: FeedOptions) -> list[Any] | None:
    inside = [value for key, value in document.items() if type(value) in (list, dict) and key.lower() in _LISTS]
    if not inside:
        return None
    own = _fields(document, options)
    if "body" in own or ("id" in own and "title" in own):
        return None
    for value in inside:
        items = value if isinstance(value, list) else _usual_list(value, options)
        if items and any(isinstance(item, dict) and has_text(item, options) for item in items):
            return items
    # With no text anywhere, an empty list is an empty reply and a full one is worth a reject for each item.
    if _is_json_feed(document) or not own & {"id", "title", "abstract"}:
        return next((value for value in inside if isinstance(value, list)), None)
    return None


def has_text(item: Item, options: FeedOptions) -> bool:
    return bool(_fields(item, options) & {"title", "body", "abstract"})


def _is_json_feed(document: Item) -> bool:
    return str(document.get("version")).startswith("https://jsonfeed.org/")
