"""An article as it arrived to the text that is tagged."""

from hashlib import blake2b
from typing import NamedTuple

from msgspec.structs import replace

from fner.errors import ArticleError
from fner.languages import LANGUAGES
from fner.records import Article, Field


class Cleaned(NamedTuple):
    article: Article  # with an id, no markup and, unless it is a retraction, a language that has a model
    furniture: tuple[tuple[Field, int, int], ...] = ()  # disjoint and in order, the title's first


def clean(article: Article) -> Cleaned:
    """Raises ArticleError for an article that cannot be enriched."""
    name = (
        article.id or article.url or blake2b(ascii((article.title, article.body)).encode(), digest_size=16).hexdigest()
    )
    if article.status == "retracted":
        return Cleaned(replace(article, id=name, title="", body=""))
    if not (article.title or article.body):
        raise ArticleError("no_text", "the article has no title and no body")
    language = (article.language or "en")[:2].lower()
    if language not in LANGUAGES:
        raise ArticleError("unsupported_language", f"there is no model for the language {article.language!r}")
    return Cleaned(replace(article, id=name, language=language))
