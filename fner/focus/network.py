"""The default classifier: one hidden layer over all features, plus a weight for each word around the mentions."""

from typing import NamedTuple, Self

import numpy as np

from fner.compiled import Floats, Indices, kernel
from fner.focus.classifier import Reason, Verdict, matrix, reasons
from fner.focus.contexts import context_features, surroundings, word_cues
from fner.focus.features import paper_features
from fner.focus.prominence import prominence_features
from fner.focus.scene import Column, Features, Scene
from fner.models import Arrays
from fner.names.cues import logistic

# F1 is greatest when the threshold is about half of it. An article's likeliest entity is given more benefit of doubt.
FOCUSED = 0.4
FOCUSED_IF_FIRST = 0.2
WORDS = "words_around"

_BLOCK = 128  # candidates whose features stay in the cache


class Inputs(NamedTuple):
    features: Features
    cues: Indices  # [cues, mentions]
    worth: Column  # [mentions]


def network_inputs(scene: Scene, idf: Column) -> Inputs:
    around = surroundings(scene)
    features = paper_features(scene, idf) | prominence_features(scene, idf) | context_features(scene, around)
    return Inputs(features, *word_cues(scene, around))


class Layers(NamedTuple):
    """The square root of each feature is kept within the range seen in training, and then centred."""

    low: Floats  # [features]
    high: Floats
    mean: Floats
    hidden: Floats  # [units, features]
    hidden_bias: Floats  # [units]
    output: Floats  # [units]
    bias: Floats  # [1]

    def centre(self, values: Floats) -> Floats:
        roots: Floats = np.sqrt(values)
        np.clip(roots, self.low[:, None], self.high[:, None], out=roots)
        return np.subtract(roots, self.mean[:, None], out=roots)

    def score(self, values: Floats) -> Floats:
        """The log odds of each of [features, candidates]."""
        return _forward(self.centre(values), self.hidden, self.hidden_bias, self.output) + self.bias

    def effects(self, values: Floats) -> Column:
        """Shares out each score's difference from the average candidate's (Shrikumar et al., 2017)."""
        centred, rest = self.centre(values), self.hidden_bias[:, None]
        change = self.hidden @ centred
        slope = (np.maximum(rest + change, 0) - np.maximum(rest, 0)) / np.where(change == 0, 1, change)
        return np.asarray(centred * (self.hidden.T @ (slope * self.output[:, None])))


class Network(NamedTuple):
    names: tuple[str, ...]
    layers: Layers
    word_weights: Floats

    def judge(self, scene: Scene, idf: Column) -> Verdict:
        inputs = network_inputs(scene, idf)
        salience = logistic(self.layers.score(matrix(inputs.features, self.names)) + self._words(scene, inputs))
        first = scene.standing(salience).rank == 0
        return Verdict(salience, salience >= np.where(first, FOCUSED_IF_FIRST, FOCUSED))

    def explain(self, scene: Scene, idf: Column) -> list[list[Reason]]:
        inputs = network_inputs(scene, idf)
        values, words = matrix(inputs.features, self.names), self._words(scene, inputs)
        return reasons(
            (*self.names, WORDS), np.vstack([values, words]), np.vstack([self.layers.effects(values), words])
        )

    def _words(self, scene: Scene, inputs: Inputs) -> Column:
        return scene.total(sum(self.word_weights.take(inputs.cues)) * inputs.worth)

    def arrays(self) -> Arrays:
        return {"names": np.array(self.names), **self.layers._asdict(), "words": self.word_weights.astype(np.float16)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        layers = Layers._make(arrays[field] for field in Layers._fields)
        return cls(tuple(arrays["names"].tolist()), layers, arrays["words"].astype(np.float32))


@kernel
def _forward(centred: Floats, hidden: Floats, hidden_bias: Floats, output: Floats) -> Floats:
    """Not a matrix product, whose rounding would depend on a candidate's place in the batch."""
    scores, activity = np.zeros(centred.shape[1], np.float32), np.empty(_BLOCK, np.float32)
    for first in range(0, len(scores), _BLOCK):
        block = scores[first : first + _BLOCK]
        for unit in range(len(hidden)):
            for case in range(len(block)):
                activity[case] = hidden_bias[unit]
            for feature in range(len(centred)):
                row, weight = centred[feature, first : first + _BLOCK], hidden[unit, feature]
                for case in range(len(row)):
                    activity[case] += weight * row[case]
            for case in range(len(block)):
                block[case] += output[unit] * max(activity[case], np.float32(0))
    return scores
