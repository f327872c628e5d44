"""Articles as the merging and focus stages will meet them, with the answers that their labels give."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from msgspec.structs import replace

from fner.arrays.compiled import Flags, Indices
from fner.feeds import clean
from fner.focus.features import inverse_frequency
from fner.focus.scene import Column, Scene, set_scene
from fner.names.entities import Entities, best_of
from fner.names.lexicon import Lexicon
from fner.names.mentions import Mentions, furniture_tokens, place_spans, trimmed
from fner.tagging.spans import Spans
from fner.text.tokens import Tokens, tokenise
from fner.training.corpus import Labelled, align

UNLISTED = -1

_IGNORED = re.compile(r"^(?:the|el|la|los|las)\s+|['’]s?$|[\s.]")


class Tags(Protocol):
    def tag(self, tokens: Tokens) -> Spans: ...


class Tagged(NamedTuple):
    tokens: Tokens
    furniture: Flags  # [tokens]
    mentions: Mentions


class Answers(NamedTuple):
    """What the labels say of a tagged batch. Labelled entities are numbered through the batch."""

    entity: Indices  # [mentions] the labelled entity that has this spelling, or UNLISTED
    article: Indices  # [labelled entities]
    focused: Flags  # [labelled entities + 1] the last is for UNLISTED


class Examples(NamedTuple):
    """The candidates of a batch, ready for a classifier."""

    scene: Scene
    idf: Column
    focused: Flags  # [candidates]
    wanted: Column  # [articles] how many focused entities the labels have, found or not

    def score(self, chosen: Flags) -> "Score":
        return Score(int((chosen & self.focused).sum()), int(chosen.sum()), int(self.wanted.sum()))


class Score(NamedTuple):
    """Counts, whose ratios are percentages."""

    right: int = 0
    found: int = 0
    wanted: int = 0

    @property
    def precision(self) -> float:
        return 100 * self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(self.wanted, 1)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(self.found + self.wanted, 1)

    def plus(self, *others: "Score") -> "Score":
        return Score(*map(sum, zip(self, *others, strict=True)))


def tag(articles: Sequence[Labelled], language: str, tagger: Tags | None) -> Tagged:
    """Cleans and tags articles as the pipeline does. With no tagger, takes the labelled mentions."""
    cleaned = [clean(replace(labelled.article, language=language)) for labelled in articles]
    if tagger:
        tokens = tokenise([item.article for item in cleaned], language)
        spans, furniture = tagger.tag(tokens), [item.furniture for item in cleaned]
    else:
        tokens, spans, *_ = align(articles, language)
        furniture = [
            item.furniture if (item.article.title, item.article.body) == (labelled.title, labelled.body) else ()
            for item, labelled in zip(cleaned, articles, strict=True)
        ]
    flags = furniture_tokens(tokens, furniture)
    return Tagged(tokens, flags, place_spans(tokens, trimmed(spans, flags), flags)[0])


def answer(tagged: Tagged, articles: Sequence[Labelled]) -> Answers:
    listed = [(number, entity) for number, article in enumerate(articles) for entity in article.entities]
    owner = {
        (article, comparable(name)): number
        for number, (article, entity) in sorted(enumerate(listed), key=lambda item: item[1][1].focused)
        for name in entity.names
    }
    mentions, text = tagged.mentions, tagged.tokens.text
    places = zip(mentions.article.tolist(), mentions.start.tolist(), mentions.end.tolist(), strict=True)
    return Answers(
        np.array(
            [owner.get((article, comparable(text[start:end])), UNLISTED) for article, start, end in places], np.int32
        ),
        np.array([article for article, _ in listed], np.int32),
        np.array([*(entity.focused for _, entity in listed), False]),
    )


def comparable(name: str) -> str:
    """A spelling as labels are matched: without case, stops, spaces, a leading article or a possessive."""
    return _IGNORED.sub("", name.casefold().strip())


def examples(
    tagged: Tagged, answers: Answers, entities: Entities, lexicon: Lexicon, *, counted: bool = False
) -> Examples:
    """Where merging has split a focused entity, only its most mentioned part is right.

    `counted` says that the lexicon has counted these very articles, which it will not have done for new ones.
    """
    scene = set_scene(*tagged, entities)
    truth = answers.entity[~tagged.mentions.furniture]
    wanted = answers.focused[truth]
    claims = np.unique(truth[wanted], return_inverse=True)[1].astype(np.int32)
    focused = np.zeros(len(scene.candidates), np.bool_)
    claimants = scene.mentions["owner"][wanted]
    focused[claimants[best_of(claims, scene.candidates["count"][claimants].astype(np.int64))]] = True
    idf = inverse_frequency(
        lexicon.frequencies_of(entities.key[scene.candidates["entity"]]) - counted, np.array(lexicon.corpus_size)
    )
    return Examples(
        scene, idf, focused, np.bincount(answers.article[answers.focused[:-1]], minlength=len(scene.articles))
    )


def in_batches(articles: Sequence[Labelled], size: int = 500) -> list[Sequence[Labelled]]:
    return [articles[first:stop] for first, stop in pairwise([*range(0, len(articles), size), len(articles)])]
