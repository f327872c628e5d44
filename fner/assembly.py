"""From a batch's arrays to the public records. Only here is a Python object made for each mention."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fner.arrays.columns import items, runs, stretches
from fner.arrays.compiled import Indices
from fner.focus.classifier import Verdict
from fner.names.entities import Entities
from fner.names.lexicon import KEY_VERSION
from fner.names.mentions import Mentions
from fner.records import FIELDS, SCHEMA_VERSION, Article, Enriched, Entity, Mention, Sentence, Value
from fner.tagging.spans import CLASSES
from fner.text.tokens import Tokens
from fner.values.reader import Place

_FIELDS = np.array(FIELDS, object)
_CLASSES = np.array(CLASSES, object)
_STEPS = 1e4  # of a probability


def value_places(tokens: Tokens, values: Mentions) -> Iterator[tuple[Place, ...]]:
    """Each article's dates, times, amounts and percentages."""
    places = zip(*map(items, (_CLASSES.take(values.label), *_in_fields(tokens, values))), strict=True)
    return runs(places, _per_article(tokens, values.article))


def entity_records(
    tokens: Tokens, mentions: Mentions, entities: Entities, verdict: Verdict, frequencies: NDArray[np.int64]
) -> Iterator[tuple[Entity, ...]]:
    """Each article's entities, most salient first. `verdict` and `frequencies` have a row for every entity."""
    salience, confidence = _rounded(verdict.salience), _rounded(entities.confidence)
    order = (entities.article * 2.0 - salience).argsort(kind="stable")
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    owners, shown = rank.take(entities.of_mention), entities.shown.take(order)
    names = stretches(tokens.text, mentions.start.take(shown), mentions.end.take(shown))
    ids: Iterable[str | None] = repeat(None)
    if entities.given:
        given, ids = (items(column.take(order)) for column in entities.given)
        names = (own or name for own, name in zip(given, names, strict=True))
    keys, kinds = items(entities.key.take(order)), items(_CLASSES.take(entities.label.take(order)))
    figures = (items(column.take(order)) for column in (verdict.focused, salience, confidence, frequencies))
    grouped: Any = runs(_mention_records(tokens, mentions.select(owners.argsort(kind="stable"))), np.bincount(owners))
    return runs(map(Entity, keys, names, kinds, *figures, grouped, ids), _per_article(tokens, entities.article))


def enriched(
    article: Article,
    corpus_size: int,
    model: str | None = None,
    entities: Sequence[Entity] = (),
    values: Sequence[Value] = (),
    summary: Sequence[Sentence] = (),
) -> Enriched:
    return Enriched(
        schema_version=SCHEMA_VERSION,
        id=article.id or "",
        status=article.status,
        language=article.language,
        published=article.published,
        source=article.source,
        url=article.url,
        version=article.version,
        updated=article.updated,
        embargoed=article.embargoed,
        truncated=article.truncated,
        extra=article.extra,
        title=article.title,
        body=article.body,
        entities=tuple(entities),
        values=tuple(values),
        summary=tuple(summary),
        corpus_size=corpus_size,
        model=model,
        key_version=KEY_VERSION,
        origin=article.origin,
    )


def _mention_records(tokens: Tokens, mentions: Mentions) -> Iterator[Mention]:
    texts = stretches(tokens.text, mentions.start, mentions.end)
    return map(Mention, *map(items, _in_fields(tokens, mentions)), texts, items(mentions.furniture))


def _in_fields(tokens: Tokens, mentions: Mentions) -> tuple[NDArray[np.object_], Indices, Indices]:
    """Each one's field, and its offsets into that."""
    offset = tokens.field_offsets.take(mentions.field)
    return _FIELDS.take(mentions.field & 1), mentions.start - offset, mentions.end - offset


def _per_article(tokens: Tokens, article: Indices) -> NDArray[np.intp]:
    return np.bincount(article, minlength=len(tokens.field_bounds) // 2)


def _rounded(probabilities: NDArray[Any]) -> NDArray[np.float64]:
    rounded: NDArray[np.float64] = np.rint(np.multiply(probabilities, _STEPS, dtype=np.float64)) / _STEPS
    return rounded
