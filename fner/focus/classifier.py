"""What every classifier offers, and how its model file is found."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from fner.arrays.compiled import Flags, Floats
from fner.focus.scene import Column, Features, Scene
from fner.models import Arrays, Part
from fner.options import ClassifierName


class Verdict(NamedTuple):
    """For each candidate of a scene."""

    salience: Column  # from 0 to 1
    focused: Flags


class Reason(NamedTuple):
    """A feature's value for one candidate, and how far it moved the score towards focus."""

    feature: str
    value: float
    effect: float


class Classifier(Protocol):
    def judge(self, scene: Scene, idf: Column) -> Verdict: ...

    def explain(self, scene: Scene, idf: Column) -> list[list[Reason]]:
        """For each candidate, every feature that had a say."""
        ...

    def arrays(self) -> Arrays: ...

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self: ...


def part(name: ClassifierName) -> Part:
    return Part(f"focus-{name}", 1)


def matrix(features: Features, names: Sequence[str]) -> Floats:
    """[features, candidates]"""
    return np.concatenate([features[name] for name in names], dtype=np.float32).reshape(len(names), -1)


def reasons(names: Sequence[str], values: Floats, effects: Column) -> list[list[Reason]]:
    """Turns two arrays of [features, candidates] into `Classifier.explain`'s answer."""
    return [
        [Reason(*reason) for reason in zip(names, value, effect, strict=True) if reason[2]]
        for value, effect in zip(values.T.tolist(), effects.T.tolist(), strict=True)
    ]
