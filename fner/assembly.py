"""From a batch's arrays to the public records. Only here is a Python object made for each mention."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Indices
from fner.focus.classifier import Verdict
from fner.names.entities import Entities
from fner.names.lexicon import KEY_VERSION
from fner.names.mentions import Mentions
from fner.records import FIELDS, SCHEMA_VERSION, Article, Enriched, Entity, Field, Mention, Sentence, Value, ValueType
from fner.tagging.spans import CLASSES
from fner.text.tokens import Tokens

Item = TypeVar("Item")

_FIELDS = np.array(FIELDS, object)
_CLASSES = np.array(CLASSES, object)
_STEPS = 1e4  # of a probability


def by_article(items: Sequence[Item], article: Indices, articles: int) -> list[Sequence[Item]]:
    """Cuts items that are in order of `article` into one run for each."""
    return _runs(items, np.bincount(article, minlength=articles))


def value_places(tokens: Tokens, values: Mentions) -> list[Sequence[tuple[ValueType, Field, int, int]]]:
    """Each article's dates, times, amounts and percentages."""
    places = zip(*_lists(_CLASSES.take(values.label), *_in_fields(tokens, values)), strict=True)
    return by_article(list(places), values.article, len(tokens.field_bounds) // 2)


def entity_records(
    tokens: Tokens, mentions: Mentions, entities: Entities, verdict: Verdict, frequencies: NDArray[np.int64]
) -> list[Sequence[Entity]]:
    """Each article's entities, most salient first. `verdict` and `frequencies` have a row for every entity."""
    text, grouped = tokens.text, entities.of_mention.argsort(kind="stable")
    mentions = mentions.select(grouped)
    texts = [text[start:end] for start, end in zip(*_lists(mentions.start, mentions.end), strict=True)]
    records = tuple(map(Mention, *_lists(*_in_fields(tokens, mentions)), texts, mentions.furniture.tolist()))
    salience = _rounded(verdict.salience)
    columns = (entities.key, entities.name, _CLASSES.take(entities.label), verdict.focused, salience)
    runs: Any = _runs(records, np.bincount(entities.of_mention))
    named = list(map(Entity, *_lists(*columns, _rounded(entities.confidence), frequencies), runs, entities.id.tolist()))
    order = (entities.article * 2.0 - salience).argsort(kind="stable").tolist()
    return by_article(tuple([named[row] for row in order]), entities.article, len(tokens.field_bounds) // 2)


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


def _in_fields(tokens: Tokens, mentions: Mentions) -> tuple[NDArray[np.object_], Indices, Indices]:
    """Each one's field, and its offsets into that."""
    offset = tokens.field_offsets.take(mentions.field)
    return _FIELDS.take(mentions.field & 1), mentions.start - offset, mentions.end - offset


def _runs(items: Sequence[Item], sizes: NDArray[np.intp]) -> list[Sequence[Item]]:
    return [items[first:stop] for first, stop in pairwise(accumulate(sizes.tolist(), initial=0))]


def _lists(*columns: NDArray[Any]) -> list[list[Any]]:
    return [column.tolist() for column in columns]


def _rounded(probabilities: NDArray[Any]) -> NDArray[np.float64]:
    rounded: NDArray[np.float64] = np.rint(np.multiply(probabilities, _STEPS, dtype=np.float64)) / _STEPS
    return rounded
