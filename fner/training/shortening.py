"""Labelled articles cut down to what some feeds send: no title, or a title and one sentence."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from fner.text.tokens import tokenise
from fner.training.corpus import Labelled


def untitled(articles: Iterable[Labelled]) -> list[Labelled]:
    return [_cut(article, "", article.body) for article in articles if article.body.strip()]


def briefs(articles: Sequence[Labelled], language: str) -> list[Labelled]:
    tokens = tokenise([article.article for article in articles], language)
    following = np.searchsorted(tokens.sentence_bounds, tokens.field_bounds[1::2], side="right")
    stops = np.minimum(tokens.sentence_bounds.take(following, mode="clip"), tokens.field_bounds[2::2])
    ends = np.maximum(np.append(0, tokens.end)[stops] - tokens.field_offsets[1::2], 0)
    return [_cut(article, article.title, article.body[:end]) for article, end in zip(articles, ends, strict=True)]


def _cut(article: Labelled, title: str, body: str) -> Labelled:
    """Keeps the labels of what remains."""
    texts = {"title": title, "body": body}
    return replace(
        article,
        title=title,
        body=body,
        mentions=tuple(mention for mention in article.mentions if mention[2] <= len(texts[mention[0]])),
        unknown=(),
        entities=tuple(entity for entity in article.entities if any(n in title or n in body for n in entity.names)),
    )
