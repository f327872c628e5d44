"""Labelled articles, and their labels as token spans."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fner.arrays.compiled import Flags, Indices
from fner.records import FIELDS, Article, EntityType, Field, ValueType
from fner.tagging.spans import CLASSES, OUTSIDE, Spans
from fner.text.tokens import Tokens, tokenise_fields, unit_of


class LabelledEntity(Struct, frozen=True):
    names: tuple[str, ...]
    focused: bool = False
    type: EntityType | None = None
    votes: tuple[int | bool, ...] = ()


class Labelled(Struct, frozen=True, kw_only=True):
    """One line of a corpus. A class that is not in `types` is unlabelled here, not absent."""

    id: str | int | None = None
    language: str | None = None
    title: str = ""
    body: str = ""
    published: str | None = None
    types: tuple[EntityType | ValueType, ...] = ()
    mentions: tuple[tuple[Field, int, int, EntityType | ValueType], ...] = ()
    unknown: tuple[tuple[Field, int, int], ...] = ()
    entities: tuple[LabelledEntity, ...] = ()
    story: str | int | None = None
    summaries: tuple[str, ...] = ()

    @property
    def article(self) -> Article:
        identity = None if self.id is None else str(self.id)
        return Article(id=identity, title=self.title, body=self.body, language=self.language, published=self.published)


class Aligned(NamedTuple):
    """A batch's tokens with what is known of their classes."""

    tokens: Tokens
    spans: Spans
    unknown: Flags  # [tokens] may be of any class: marked so, or under a label that cuts a token
    labelled: Flags  # [articles, classes] whether the article labels this class


def align(articles: Sequence[Labelled], language: str) -> Aligned:
    """Tokenises `articles` and moves their labels from offsets to tokens."""
    tokens = tokenise_fields([text for article in articles for text in (article.title, article.body)], language)
    marks = [
        (2 * number + FIELDS.index(field), start, end, CLASSES.index(label))
        for number, article in enumerate(articles)
        for field, start, end, label in (*article.mentions, *((*place, CLASSES[OUTSIDE]) for place in article.unknown))
    ]
    field, start, end, label = np.array(sorted(marks), np.int32).reshape(-1, 4).T
    start, end = start + tokens.field_offsets[field], end + tokens.field_offsets[field]
    first = np.searchsorted(tokens.end, start, side="right").astype(np.int32)
    stop = np.searchsorted(tokens.start, end).astype(np.int32)
    covers = first < stop
    first, stop, start, end, label = first[covers], stop[covers], start[covers], end[covers], label[covers]
    usable = (label != OUTSIDE) & _fits(tokens, first, stop, start, end)
    unknown = np.zeros(len(tokens.start), np.bool_)
    for low, high in zip(first[~usable], stop[~usable], strict=True):
        unknown[low:high] = True
    spans = Spans(first, stop, label.astype(np.uint8), np.ones(len(first), np.float32)).select(usable)
    labelled = np.array([[name in article.types for name in CLASSES] for article in articles], np.bool_)
    return Aligned(tokens, spans, unknown, labelled.reshape(-1, len(CLASSES)))


def _fits(tokens: Tokens, first: Indices, stop: Indices, start: Indices, end: Indices) -> Flags:
    """Whether each label is whole tokens of one paragraph, clear of the labels before it."""
    overhang = tokens.end[stop - 1] - end
    spares_stop = (overhang == 1) & (tokens.folded[end] == ord("."))
    whole = (tokens.start[first] >= start) & ((overhang <= 0) | spares_stop)
    one_paragraph = unit_of(tokens.paragraph_bounds, first) == unit_of(tokens.paragraph_bounds, stop - 1)
    clear = first >= np.append(0, np.maximum.accumulate(stop))[:-1]
    fits: Flags = whole & one_paragraph & clear
    return fits
