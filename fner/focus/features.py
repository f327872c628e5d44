"""The features of section 4 of Zhang, Pan and Zhang, "Focused Named Entity Recognition using Machine Learning"."""

from collections.abc import Callable, Iterable

import numpy as np

from fner.compiled import Codes
from fner.focus.scene import Column, Features, Scene
from fner.records import ENTITY_TYPES
from fner.tagging.spans import OUTSIDE
from fner.text.scanner import PUNCTUATION

SECTIONS = 10
RAREST = 1 / 1000
CONTINUOUS = ("distribution", "tf_idf")  # the others are integers

_TYPES = tuple(name.lower() for name in ENTITY_TYPES)


def entity_type(scene: Scene) -> Features:
    """4.1"""
    return {f"is_{name}": scene.label == label for label, name in enumerate(_TYPES, 1)}


def in_title(scene: Scene) -> Features:
    """4.2"""
    return {"in_title": scene.titled}


def frequency(scene: Scene) -> Features:
    """4.3"""
    return {"frequency": scene.count}


def distribution(scene: Scene) -> Features:
    """4.4: the entropy of an entity's mentions over ten equal parts of the article."""
    position = scene.mentions.first - scene.tokens.article_bounds[scene.mentions.article]
    cell = scene.owner * SECTIONS + position * SECTIONS // scene.size[scene.owner]
    share = np.bincount(cell)[cell] / scene.count[scene.owner]
    return {"distribution": scene.total(-np.log(share)) / scene.count}


def neighbours(scene: Scene) -> Features:
    """4.5: how often each type of name, or an ordinary word, stands on each side. Punctuation may come between."""
    mentions, label = scene.mentions, scene.label[scene.owner]
    gap = mentions.first[1:] - mentions.stop[:-1]
    close = (gap == 0) | ((gap == 1) & (scene.tokens.shape[mentions.stop[:-1]] == PUNCTUATION))
    close &= scene.sentence[1:] == scene.sentence[:-1]
    left, right = np.full((2, len(label)), OUTSIDE, np.uint8)
    left[1:], right[:-1] = label[:-1] * close, label[1:] * close

    def tally(side: str, labels: Codes) -> Features:
        counts = np.bincount(labels.astype(np.intp) * len(scene) + scene.owner, minlength=5 * len(scene)).reshape(5, -1)
        return {f"{side}_{name}": counts[(number + 1) % 5] for number, name in enumerate((*_TYPES, "word"))}

    return tally("left", left) | tally("right", right)


def first_sentence(scene: Scene) -> Features:
    """4.6: mentions in the sentence that opens a paragraph of the body."""
    tokens = scene.tokens
    opens = np.zeros(len(tokens.sentence_bounds), np.bool_)
    opens[np.searchsorted(tokens.sentence_bounds, tokens.paragraph_bounds)] = True
    return {"first_sentence": scene.total(opens[scene.sentence] & ~scene.in_title)}


def title_has_entity(scene: Scene) -> Features:
    """4.7"""
    return {"title_has_entity": scene.in_article(scene.titled) > 0}


def entity_count(scene: Scene) -> Features:
    """4.8"""
    return {"entity_count": np.bincount(scene.article)[scene.article]}


def document_frequency(scene: Scene, idf: Column) -> Features:
    """4.9: (tf / docsize) log(N / df). Where the paper uses it, it takes the place of 4.3."""
    return {"tf_idf": scene.count / scene.size * idf}


def inverse_frequency(frequencies: Column, corpus_size: Column) -> Column:
    """log(N / df). Rarer than `RAREST` counts as that, so a vast table gives the values seen in training."""
    idf: Column = -np.log(np.clip(frequencies / np.maximum(corpus_size, 1), RAREST, 1))
    return idf


_OF_THE_ARTICLE: dict[int, Callable[[Scene], Features]] = dict(
    enumerate(
        (entity_type, in_title, frequency, distribution, neighbours, first_sentence, title_has_entity, entity_count), 1
    )
)
EVERY_SECTION = (1, 2, 4, 5, 6, 7, 8, 9)  # 4.9 stands in for 4.3


def paper_features(scene: Scene, idf: Column, sections: Iterable[int] = EVERY_SECTION) -> Features:
    """The features of the given subsections of section 4."""
    features: Features = {}
    for section in sections:
        features |= _OF_THE_ARTICLE[section](scene) if section in _OF_THE_ARTICLE else document_frequency(scene, idf)
    return features
