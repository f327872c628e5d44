"""Taggers from a user's corpus."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fner.tagging.discriminative import Discriminative
from fner.tagging.tagger import PARTS, Tagger
from fner.training.corpus import Labelled, align
from fner.training.identifinder import train_identifinder
from fner.training.recipes import read_recipe
from fner.training.tagger.fitting import Plan, Source, Track, calibrated, train_discriminative

_FEWEST_TO_SPLIT = 20


class Split(NamedTuple):
    training: Sequence[Labelled]
    held_out: Sequence[Labelled]


def hold_out(articles: Sequence[Labelled], seed: int) -> Split:
    shuffled = [articles[number] for number in np.random.default_rng(seed).permutation(len(articles))]
    size = len(articles) // 10 if len(articles) >= _FEWEST_TO_SPLIT else 0
    return Split(shuffled[size:], shuffled[:size])


def train_own(split: Split, language: str, passes: int, seed: int, track: Track, *, from_scratch: bool) -> Tagger:
    """The shipped lexicon goes into the new model, which therefore depends on no other file."""
    part, recipe = PARTS["discriminative"], read_recipe(language)
    shipped = Discriminative.from_arrays(part.read(part.locate(language)))
    plan = Plan(language, [Source(split.training, passes)], recipe.forms, recipe.settings, seed)
    estimator = train_discriminative(plan, shipped.lexicon if from_scratch else shipped, track)
    return calibrated(estimator, split.held_out, language)


def train_counted(split: Split, language: str) -> Tagger:
    return calibrated(train_identifinder(align(split.training, language)), split.held_out, language)
