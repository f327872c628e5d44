"""The default classifier: one hidden layer over all features, plus a weight for each word around the mentions."""

from functools import cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Floats, Records, kernel
from fner.arrays.vectors import load, maximum, total
from fner.focus.classifier import Reason, Verdict, reasons
from fner.focus.contexts import CONTEXT, WORD_CUES, read_contexts
from fner.focus.features import PAPER, paper_values
from fner.focus.prominence import PROMINENCE, prominence_values
from fner.focus.scene import Column, Scene
from fner.focus.tables import ranks
from fner.models import Arrays
from fner.names.cues import logistic

# F1 is greatest when the threshold is about half of it. An article's likeliest entity is given more benefit of doubt.
FOCUSED = 0.4
FOCUSED_IF_FIRST = 0.2
WORDS = "words_around"
UNITS = 24  # that each round of training adds

_MEASURED = PAPER.names + PROMINENCE.names + CONTEXT.names
FEATURES = tuple(dict.fromkeys(_MEASURED))


class Inputs(NamedTuple):
    values: Floats  # [candidates, features]
    cues: Records  # [mentions]
    worth: Floats  # [mentions]


def network_inputs(scene: Scene, idf: Column, names: tuple[str, ...] = FEATURES) -> Inputs:
    context, cues, worth = read_contexts(scene)
    measured = np.concatenate((paper_values(scene, idf), prominence_values(scene, idf), context), axis=1)
    return Inputs(measured.take(_columns(names), axis=1), cues, worth)


@cache
def _columns(names: tuple[str, ...]) -> NDArray[np.intp]:
    return np.array([_MEASURED.index(name) for name in names])


class Layers(NamedTuple):
    """The square root of each feature is kept within the range seen in training, and then centred."""

    low: Floats  # [features]
    high: Floats
    mean: Floats
    hidden: Floats  # [features, units]
    hidden_bias: Floats  # [units]
    output: Floats  # [units]
    bias: Floats  # [1]

    def centre(self, values: Floats) -> Floats:
        roots: Floats = np.sqrt(values)
        np.minimum(np.maximum(roots, self.low, out=roots), self.high, out=roots)
        return np.subtract(roots, self.mean, out=roots)

    def score(self, values: Floats) -> Floats:
        """The log odds of each of [candidates, features]."""
        scores = np.empty(len(values), np.float32)
        _forward(self.centre(values), self.hidden, self.hidden_bias, self.output, self.bias, scores)
        return scores

    def effects(self, values: Floats) -> Column:
        """Shares out each score's difference from the average candidate's (Shrikumar et al., 2017)."""
        centred, rest = self.centre(values), self.hidden_bias
        change = centred @ self.hidden
        slope = (np.maximum(rest + change, 0) - np.maximum(rest, 0)) / np.where(change == 0, 1, change)
        return np.asarray(centred * ((slope * self.output) @ self.hidden.T))


class Network(NamedTuple):
    names: tuple[str, ...]
    layers: Layers
    word_weights: Floats

    def judge(self, scene: Scene, idf: Column) -> Verdict:
        inputs = network_inputs(scene, idf, self.names)
        salience = logistic(self.layers.score(inputs.values) + self._words(scene, inputs))
        return Verdict(salience, (salience >= FOCUSED) | (salience >= FOCUSED_IF_FIRST) & (ranks(scene, salience) == 0))

    def explain(self, scene: Scene, idf: Column) -> list[list[Reason]]:
        inputs = network_inputs(scene, idf, self.names)
        words, effects = self._words(scene, inputs), self.layers.effects(inputs.values)
        return reasons((*self.names, WORDS), np.vstack([inputs.values.T, words]), np.vstack([effects.T, words]))

    def _words(self, scene: Scene, inputs: Inputs) -> Column:
        return np.bincount(scene.mentions["owner"], WORD_CUES.scores(inputs.cues, self.word_weights) * inputs.worth)

    def arrays(self) -> Arrays:
        layers = self.layers._replace(hidden=self.layers.hidden.T)._asdict()
        return {"names": np.array(self.names), **layers, "words": self.word_weights.astype(np.float16)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        names, layers = tuple(arrays["names"].tolist()), Layers._make(arrays[field] for field in Layers._fields)
        units = len(layers.output)
        # The kernel checks no bounds, so a misshapen array must not reach it.
        if units % UNITS or layers.hidden.shape != (units, len(names)) or len(layers.hidden_bias) != units:
            raise ValueError("the network's layers have the wrong sizes")
        if unknown := set(names) - set(FEATURES):
            raise ValueError(f"this release has no feature called {min(unknown)}")
        return cls(names, layers._replace(hidden=layers.hidden.T.copy()), arrays["words"].astype(np.float32))


@kernel
def _forward(
    centred: Floats, hidden: Floats, hidden_bias: Floats, output: Floats, bias: Floats, scores: Floats
) -> None:
    """Not a matrix product, whose rounding would depend on a candidate's place in the batch."""
    for candidate in range(len(scores)):
        scores[candidate] = bias[0]
        for first in range(0, len(output), UNITS):
            activity = load(hidden_bias, first, UNITS)
            for feature in range(len(hidden)):
                activity += load(hidden, (feature, first), UNITS) * centred[candidate, feature]
            scores[candidate] += total(maximum(activity, 0) * load(output, first, UNITS))
