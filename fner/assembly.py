"""From a batch's arrays to the public records. Only here is a Python object made for each mention."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Indices
from fner.focus.classifier import Verdict
from fner.names.entities import Entities
from fner.names.lexicon import KEY_VERSION
from fner.names.mentions import Mentions
from fner.records import FIELDS, SCHEMA_VERSION, Article, Enriched, Entity, Field, Mention, Sentence, Value, ValueType
from fner.tagging.spans import CLASSES, Spans
from fner.text.tokens import Tokens, unit_of

Item = TypeVar("Item")

_FIELDS = np.array(FIELDS, object)
_CLASSES = np.array(CLASSES, object)
_DECIMALS = 4


def by_article(items: Sequence[Item], article: Indices, articles: int) -> list[Sequence[Item]]:
    """Cuts items that are in order of `article` into one run for each."""
    return _runs(items, np.bincount(article, minlength=articles))


def value_places(tokens: Tokens, spans: Spans) -> list[Sequence[tuple[ValueType, Field, int, int]]]:
    """Each article's dates, times, amounts and percentages."""
    first, stop, label, _ = spans.select(~spans.is_name)
    field = unit_of(tokens.field_bounds, first)
    offset = tokens.field_offsets[field]
    columns = _lists(_CLASSES[label], _FIELDS[field & 1], tokens.start[first] - offset, tokens.end[stop - 1] - offset)
    return by_article(list(zip(*columns, strict=True)), field >> 1, len(tokens.field_bounds) // 2)


def entity_records(
    tokens: Tokens, mentions: Mentions, entities: Entities, verdict: Verdict, frequencies: NDArray[np.int64]
) -> list[Sequence[Entity]]:
    """Each article's entities, most salient first. `verdict` and `frequencies` have a row for every entity."""
    text, offset = tokens.text, tokens.field_offsets[mentions.field]
    texts = np.array(
        [text[start:end] for start, end in zip(*_lists(mentions.start, mentions.end), strict=True)], object
    )
    salience = _rounded(verdict.salience)
    order = np.argsort(entities.article * 2.0 - salience, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    grouped = np.argsort(place[entities.of_mention], kind="stable")
    of_mentions = (
        _FIELDS[mentions.field & 1],
        mentions.start - offset,
        mentions.end - offset,
        texts,
        mentions.furniture,
    )
    mention_records = tuple(map(Mention, *_lists(*(column[grouped] for column in of_mentions))))
    of_entities = (
        entities.key,
        entities.name,
        _CLASSES[entities.label],
        verdict.focused,
        salience,
        _rounded(entities.confidence),
        frequencies,
    )
    runs: Any = _runs(mention_records, np.bincount(entities.of_mention)[order])
    records = tuple(map(Entity, *_lists(*(column[order] for column in of_entities)), runs, entities.id[order].tolist()))
    return by_article(records, entities.article, len(tokens.field_bounds) // 2)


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


def _runs(items: Sequence[Item], sizes: NDArray[np.intp]) -> list[Sequence[Item]]:
    return [items[first:stop] for first, stop in pairwise([0, *sizes.cumsum().tolist()])]


def _lists(*columns: NDArray[Any]) -> Iterator[list[Any]]:
    return (column.tolist() for column in columns)


def _rounded(probabilities: NDArray[Any]) -> NDArray[np.float64]:
    return probabilities.astype(np.float64).round(_DECIMALS)
