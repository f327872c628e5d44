"""A batch as the features see it: without its furniture, and with sums and ranks over its entities."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Flags, Floats, Indices, kernel
from fner.focus.words import Words, read_words
from fner.names.entities import Entities, best_of
from fner.names.mentions import Mentions
from fner.text.hashing import distinct
from fner.text.tokens import Tokens, unit_of

Column = NDArray[Any]  # a number for each candidate
Features = dict[str, Column]


_SCATTER = np.uint64(0x9E3779B97F4A7C15)
_PLACES = 5
_LITTLE = 1e-3


class Standing(NamedTuple):
    rank: Floats  # how many have a greater value, up to a few
    rival: Floats  # the greatest of the others' values
    share: Floats  # of the article's total
    against_rival: Floats  # the share of its own and its rival's


class Scene:
    """The candidates for focus are the entities that are named outside furniture, in order of first mention."""

    def __init__(self, tokens: Tokens, furniture: Flags, mentions: Mentions, entities: Entities) -> None:
        entity = entities.of_mention
        if furniture.any():
            entity = entity[~mentions.furniture]
            tokens, mentions = _without(furniture, tokens, mentions.select(~mentions.furniture))
        self.tokens, self.mentions = tokens, mentions
        numbers: tuple[Indices, Indices] = distinct(entity.astype(np.uint64) * _SCATTER)
        self.owner, self.first_mention = numbers  # each mention's candidate, and each candidate's first mention
        self.entity: Indices = entity[self.first_mention]  # each candidate's row in `entities`
        self.article: Indices = entities.article[self.entity]
        self.label = entities.label[self.entity]
        self.confidence = entities.confidence[self.entity]
        self.articles = len(tokens.field_bounds) // 2

    def __len__(self) -> int:
        return len(self.entity)

    @cached_property
    def in_title(self) -> Flags:
        """[mentions]"""
        return self.mentions.field & 1 < 1

    @cached_property
    def sentence(self) -> Indices:
        """[mentions]"""
        return unit_of(self.tokens.sentence_bounds, self.mentions.first)

    @cached_property
    def count(self) -> Column:
        return np.bincount(self.owner).astype(np.float32)

    @cached_property
    def titled(self) -> Flags:
        return self.in_title.take(self.first_mention)

    @cached_property
    def size(self) -> Column:
        """The number of tokens in each candidate's article."""
        return self.tokens.field_bounds[2::2][self.article] - self.tokens.field_bounds[::2][self.article]

    @cached_property
    def words(self) -> Words:
        return read_words(self.tokens)

    @cached_property
    def lead(self) -> Indices:
        """Each candidate's first mention in the body or, if it has none there, in the title."""
        return best_of(self.owner, (self.mentions.field & 1).astype(np.int64))

    @cached_property
    def depth(self) -> Column:
        """[mentions] 0 in the title, 1 in the body's first sentence, and so on."""
        opening = np.searchsorted(self.tokens.sentence_bounds, self.tokens.field_bounds[1::2])
        return np.where(self.in_title, 0, self.sentence - opening[self.mentions.article] + 1)

    def total(self, values: NDArray[Any]) -> Floats:
        """Sums a value over each candidate's mentions."""
        return _pool(self.owner, values.astype(np.float32), len(self.entity), False)

    def most(self, values: NDArray[Any]) -> Floats:
        """The greatest value among each candidate's mentions. None may be negative."""
        return _pool(self.owner, values.astype(np.float32), len(self.entity), True)

    def in_article(self, values: Column) -> Floats:
        """Sums a value over all candidates of each candidate's article."""
        return _pool(self.article, values.astype(np.float32), self.articles, False).take(self.article)

    def standing(self, values: Column) -> Standing:
        """Compares each candidate's value, which may not be negative, with the others' in its article."""
        return Standing(*_standing(self.article, values.astype(np.float32)))


@kernel
def _pool(group: Indices, values: Floats, groups: int, greatest: bool) -> Floats:
    pooled = np.zeros(groups, np.float32)
    for row in range(len(group)):
        pooled[group[row]] = max(pooled[group[row]], values[row]) if greatest else pooled[group[row]] + values[row]
    return pooled


@kernel
def _standing(article: Indices, values: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    rank, rival = np.zeros(len(values), np.float32), np.zeros(len(values), np.float32)
    share, odds = np.zeros(len(values), np.float32), np.zeros(len(values), np.float32)
    best, first = np.zeros(_PLACES, np.float32), 0
    while first < len(values):
        stop, total = first, _LITTLE
        while stop < len(values) and article[stop] == article[first]:
            value = values[stop]
            stop, total = stop + 1, total + value
            for place in range(_PLACES):
                best[place], value = max(best[place], value), min(best[place], value)
        for candidate in range(first, stop):
            value = values[candidate]
            for place in range(_PLACES):
                rank[candidate] += best[place] > value
            rival[candidate] = best[0] if rank[candidate] else best[1]
            share[candidate], odds[candidate] = (
                value / total,
                (value + _LITTLE) / (value + rival[candidate] + 2 * _LITTLE),
            )
        best[:], first = 0, stop
    return rank, rival, share, odds


def _without(furniture: Flags, tokens: Tokens, mentions: Mentions) -> tuple[Tokens, Mentions]:
    kept, dropped = ~furniture, np.flatnonzero(furniture)

    def moved(places: Indices) -> Indices:
        return places - np.searchsorted(dropped, places).astype(np.int32)

    def units(bounds: Indices) -> Indices:
        bounds = moved(bounds)
        return bounds.compress(np.append(True, bounds[1:] != bounds[:-1]))

    remaining = tokens._replace(
        start=tokens.start[kept],
        end=tokens.end[kept],
        word=tokens.word[kept],
        shape=tokens.shape[kept],
        sentence_bounds=units(tokens.sentence_bounds),
        paragraph_bounds=units(tokens.paragraph_bounds),
        field_bounds=moved(tokens.field_bounds),
    )
    return remaining, mentions._replace(first=moved(mentions.first), stop=moved(mentions.stop))
