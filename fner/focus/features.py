"""The features of section 4 of Zhang, Pan and Zhang, "Focused Named Entity Recognition using Machine Learning"."""

import math
from collections.abc import Iterable

import numpy as np

from fner.arrays.compiled import Floats, Indices, Record, Records, inlined, kernel
from fner.focus.scene import Column, Features, Scene
from fner.focus.tables import Table
from fner.records import ENTITY_TYPES
from fner.text.scanner import PUNCTUATION

RAREST = 1 / 1000
CONTINUOUS = ("distribution", "tf_idf")  # the others are integers
EVERY_SECTION = (1, 2, 4, 5, 6, 7, 8, 9)  # 4.9 stands in for 4.3

_PARTS = 10  # of an article
_TYPES = tuple(name.lower() for name in ENTITY_TYPES)
_SECTIONS = {
    1: [f"is_{name}" for name in _TYPES],
    2: ["in_title"],
    3: ["frequency"],
    4: ["distribution"],
    5: [f"{side}_{name}" for side in ("left", "right") for name in (*_TYPES, "word")],
    6: ["first_sentence"],
    7: ["title_has_entity"],
    8: ["entity_count"],
    9: ["tf_idf"],
}
PAPER = Table(" ".join(name for names in _SECTIONS.values() for name in names))
_IS, _LEFT, _RIGHT = (PAPER.names.index(f"{kind}_{_TYPES[0]}") for kind in ("is", "left", "right"))
_WORD = len(_TYPES)  # the last of each side's columns


def paper_features(scene: Scene, idf: Column, sections: Iterable[int] = EVERY_SECTION) -> Features:
    """The features of the given subsections of section 4."""
    columns = dict(zip(PAPER.names, paper_values(scene, idf).T, strict=True))
    return {name: columns[name] for section in sections for name in _SECTIONS[section]}


def paper_values(scene: Scene, idf: Column) -> Floats:
    rows, values = PAPER.blank(scene)
    _measure(scene, idf, np.zeros((len(rows), _PARTS), np.int32), rows, values)
    return values


def inverse_frequency(frequencies: Column, corpus_size: Column) -> Column:
    """log(N / df). Rarer than `RAREST` counts as that, so a vast table gives the values seen in training."""
    idf: Column = np.log(np.maximum(corpus_size, 1) / np.maximum(frequencies, RAREST * np.maximum(corpus_size, 1)))
    return np.maximum(idf, 0)


@kernel
def _measure(scene: Scene, idf: Column, parts: Indices, rows: Records, values: Floats) -> None:
    for mention in scene.mentions:
        article = scene.articles[mention.article]
        parts[mention.owner, (mention.first - article.title) * _PARTS // (article.end - article.title)] += 1
        _neighbours(mention, scene.words, values)
        rows[mention.owner].first_sentence += mention.opens_paragraph & (mention.depth > 0)  # 4.6
    for number in range(len(rows)):
        row, candidate = rows[number], scene.candidates[number]
        article = scene.articles[candidate.article]
        values[number, _IS + candidate.label - 1] = 1  # 4.1
        row.in_title = candidate.titled  # 4.2
        row.frequency = candidate.count  # 4.3
        row.distribution = _distribution(parts, number, candidate.count)
        row.title_has_entity = scene.candidates[article.first].titled  # 4.7
        row.entity_count = article.stop - article.first  # 4.8
        row.tf_idf = candidate.count / (article.end - article.title) * idf[number]  # 4.9


@inlined
def _distribution(parts: Indices, candidate: int, count: float) -> float:
    """4.4: the entropy of an entity's mentions over ten equal parts of the article."""
    entropy = 0.0
    for part in range(_PARTS if count > 1 else 0):
        if parts[candidate, part]:
            entropy += parts[candidate, part] / count * math.log(count / parts[candidate, part])
    return entropy


@inlined
def _neighbours(mention: Record, words: Records, values: Floats) -> None:
    """4.5: how often each type of name, or an ordinary word, stands on each side. Punctuation may come between."""
    left = mention.gap_before <= (words[mention.first - 1].shape == PUNCTUATION)
    right = mention.gap_after <= (words[mention.stop].shape == PUNCTUATION)
    values[mention.owner, _LEFT + (mention.label_before - 1 if left else _WORD)] += 1
    values[mention.owner, _RIGHT + (mention.label_after - 1 if right else _WORD)] += 1
