"""An article as it arrived to the text that is tagged."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from fner.errors import ArticleError
from fner.feeds.dates import read_date
from fner.feeds.decoding import single_spaced, well_formed
from fner.feeds.furniture import Range, find_furniture
from fner.feeds.language import primary_tag, settle_language
from fner.feeds.limits import FIELD_CHARACTERS, MARKUP_CHARACTERS, TEXT_CHARACTERS, check_size
from fner.feeds.markup import read_markup
from fner.feeds.pages import Page
from fner.languages import LANGUAGES
from fner.records import Article, Field

_LABELS = ("id", "language", "source", "url", "version")
_labels_of = attrgetter(*_LABELS)
_DATES = ("published", "updated", "embargoed")
# What NewsAPI, GNews and WordPress put where they cut a text short.
_CUT = re.compile(r"\s?\[(?:\+?\d+ chars|…|\.\.\.)\]\s*\Z")
_LONGEST_CUT = 30
_MISREAD = re.compile("[ÃÂâ]|[\xc4-\xf4][^\0-\x7f]")  # how a character of UTF-8 begins, read as Windows-1252
_PIECE = re.compile(r".{1,200}[\u0300-\u036f]{0,8}", re.DOTALL)  # composing is quadratic in a run of accents


class Cleaned(NamedTuple):
    article: Article  # with an id, no markup and, if it has text, a language that has a model
    furniture: tuple[tuple[Field, int, int], ...] = ()  # disjoint and in order, the title's first


def clean(article: Article) -> Cleaned:
    """Raises ArticleError for an article that cannot be enriched.

    >>> cleaned = clean(Article(id="a", body="<p>OSLO (Wire) - Norvane has sold its ships.</p>"))
    >>> cleaned.article.body, cleaned.article.language, cleaned.furniture
    ('OSLO (Wire) - Norvane has sold its ships.', 'en', (('body', 0, 14),))
    """
    article = _with_sound_labels(article)
    title, body = article.title, article.body
    if article.status == "retracted" or (article.id and not title and not body):
        return Cleaned(_without_text(article))
    check_size("the article", len(title) + len(body), MARKUP_CHARACTERS)
    marked: Sequence[Range] = ()
    if isinstance(read := read_markup(_repaired(body)), str):
        body = read
    else:
        article = _with_sound_labels(_with_facts(article, read))
        body, marked = read.text, _marked_furniture(read)
    title = _line(article.title)
    check_size("the article's text", len(title) + len(body), TEXT_CHARACTERS)
    if cut := "]" in body[-_LONGEST_CUT:] and _CUT.search(body, len(body) - _LONGEST_CUT):
        body = body[: cut.start()]
    if (not title or title.isspace()) and (not body or body.isspace()):
        raise ArticleError("no_text", "the article has no text in its title or its body")
    language = settle_language(article.language, title, body)
    article = replace(
        article,
        id=article.id or article.url or _digest(title, body),
        title=title,
        body=body,
        language=language,
        truncated=article.truncated or bool(cut),
    )
    return Cleaned(article, find_furniture(article, language, marked))


def _digest(title: str, body: str) -> str:
    """The same for the same words, however they are spaced."""
    return blake2b(f"{single_spaced(title)} \0 {single_spaced(body)}".strip().encode(), digest_size=16).hexdigest()


def _with_sound_labels(article: Article) -> Article:
    changes: dict[str, str | None] = {}
    labels = _labels_of(article)
    if len(joined := "".join(filter(None, labels))) > FIELD_CHARACTERS or not joined.isascii():
        for field, label in zip(_LABELS, labels, strict=True):
            if label:
                check_size(f"the {field}", len(label), FIELD_CHARACTERS)
                changes[field] = well_formed(label)
    for field in _DATES:
        if (written := getattr(article, field)) is not None and (date := read_date(field, written)) != written:
            changes[field] = date
    return replace(article, **changes) if changes else article


def _without_text(article: Article) -> Article:
    """A retraction, or a picture or a recording that has no words."""
    if not (name := article.id or article.url):
        raise ArticleError("no_id", "a retraction needs the id or the URL of the article that it retracts")
    language = primary_tag(article.language or "")
    return replace(article, id=name, title="", body="", language=language if language in LANGUAGES else None)


def _marked_furniture(page: Page) -> list[Range]:
    """The parts of a page's text that its markup calls furniture."""
    marked, start = [], 0
    for text, furniture in page.paragraphs:
        if furniture:
            marked.append((start, start + len(text)))
        start += len(text) + len("\n\n")
    return marked


def _with_facts(article: Article, page: Page) -> Article:
    """Fills in what the feed left out and the page says of itself."""
    facts: dict[str, str | None] = {field: fact for field, fact in page.facts.items() if not getattr(article, field)}
    if published := facts.pop("published", None):
        with suppress(ArticleError):  # a page's own date is a bonus, and no reason to refuse it
            facts["published"] = read_date("published", published)
    return replace(article, **facts)


def _line(title: str) -> str:
    read = read_markup(_repaired(title))
    return read if isinstance(read, str) else " ".join(paragraph.text for paragraph in read.paragraphs)


def _repaired(text: str) -> str:
    """Mends UTF-8 that was once read as Windows-1252, as in "worldâ€™s" and "EspaÃ±a", and joins loose accents."""
    if text.isascii():
        return text
    text = well_formed(text)
    if "\u0301" in text or "\u0303" in text or "\u0308" in text:  # as macOS and PDFs give á, ñ and ü
        text = "".join(unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text))
    if "Ã" in text or ("€" in text and "â€" in text):
        from ftfy import fix_encoding  # slow to import, and rarely needed

        return well_formed(
            "\n".join(fix_encoding(line) if _MISREAD.search(line) else line for line in text.split("\n"))
        )
    return text
