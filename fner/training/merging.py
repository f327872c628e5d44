"""How well names are merged within an article, and how well keys follow an entity across articles."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Indices
from fner.names.entities import Entities
from fner.text.characters import fold
from fner.training.corpus import Labelled, LabelledEntity
from fner.training.examples import UNLISTED, Answers, Score, Tagged, comparable

FOLLOWED = 100


class Pairwise(NamedTuple):
    mentions: Score
    spellings: Score  # the harder test, since equal spellings earn nothing


def pairwise(tagged: Tagged, answers: Answers, entities: Entities) -> Pairwise:
    """Scores the pairs that are put in one entity, among the mentions that the labels know."""
    known = np.flatnonzero(answers.entity != UNLISTED)
    text, start, end = tagged.tokens.text, tagged.mentions.start, tagged.mentions.end
    spellings = {
        (answers.entity[mention], comparable(text[start[mention] : end[mention]])): mention for mention in known
    }
    once = list(spellings.values())
    return Pairwise(*(_pairs(answers.entity[chosen], entities.of_mention[chosen]) for chosen in (known, once)))


def _pairs(truth: Indices, found: Indices) -> Score:
    def together(groups: Iterable[object]) -> int:
        return sum(size * (size - 1) // 2 for size in Counter(groups).values())

    return Score(together(zip(truth, found, strict=True)), together(found), together(truth))


def following(
    articles: Sequence[Labelled], tagged: Tagged, answers: Answers, entities: Entities, same: dict[str, str]
) -> Score:
    """Follows each of the most frequent entities by its commonest key, and scores the articles that this brings.

    `same` comes from `identities`.
    """
    language = tagged.tokens.language
    identity = [
        same.get(name := _fullest(entity, language), name) for article in articles for entity in article.entities
    ]
    covered: defaultdict[str, set[int]] = defaultdict(set)
    for name, article in zip(identity, answers.article.tolist(), strict=True):
        covered[name].add(article)
    brought: defaultdict[str, set[int]] = defaultdict(set)
    for key, article in zip(entities.key, entities.article.tolist(), strict=True):
        brought[key].add(article)
    keys: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for labelled, entity in sorted(set(zip(answers.entity.tolist(), entities.of_mention.tolist(), strict=True))):
        if labelled != UNLISTED:
            keys[identity[labelled]][entities.key[entity]] += 1
    score = Score()
    for name in sorted(covered, key=lambda name: -len(covered[name]))[:FOLLOWED]:
        found = brought[keys[name].most_common(1)[0][0]] if keys[name] else set()
        score = score.plus(Score(len(found & covered[name]), len(found), len(covered[name])))
    return score


def identities(articles: Iterable[Labelled], language: str) -> dict[str, str]:
    """Labels do not join articles, so a spelling is read as the longer one that they mostly list it with."""
    listed: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for article in articles:
        for entity in article.entities:
            fullest = _fullest(entity, language)
            for name in _spellings(entity, language) - {fullest}:
                listed[name][fullest] += 1
    same = {
        name: top for name, seen in listed.items() for top, count in seen.most_common(1) if 2 * count > seen.total()
    }
    for name in sorted(same, key=lambda name: (-len(name), name)):
        same[name] = same.get(same[name], same[name])
    return same


def _spellings(entity: LabelledEntity, language: str) -> set[str]:
    return {comparable(fold(name, language)) for name in entity.names}


def _fullest(entity: LabelledEntity, language: str) -> str:
    return min(_spellings(entity, language), key=lambda name: (-len(name), name), default="")
