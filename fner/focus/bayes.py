"""Multinomial naive Bayes (section 3.2.2)."""

from typing import NamedTuple, Self

import numpy as np

from fner.arrays.compiled import Flags
from fner.focus.bins import Bins
from fner.focus.classifier import Reason, Verdict, matrix, reasons
from fner.focus.features import paper_features
from fner.focus.scene import Column, Features, Scene
from fner.models import Arrays
from fner.names.cues import logistic

_SMOOTHING = 1  # λ


class Bayes(NamedTuple):
    bins: Bins
    weights: Column  # w
    threshold: float  # θ

    @classmethod
    def train(cls, features: Features, focused: Flags) -> Self:
        bins = Bins.fit(features)
        values = bins.encode(features)

        def estimate(chosen: Flags) -> tuple[Column, float]:
            counts = _SMOOTHING + values[:, chosen].sum(axis=1, dtype=np.float64)
            return np.log(counts / counts.sum()), -np.log(chosen.mean())

        (weights_for, threshold_for), (weights_against, threshold_against) = estimate(focused), estimate(~focused)
        return cls(bins, weights_for - weights_against, threshold_for - threshold_against)

    def decide(self, features: Features) -> Verdict:
        score = np.asarray(sum(self._effects(features), start=-self.threshold))
        return Verdict(logistic(score), score >= 0)

    def judge(self, scene: Scene, idf: Column) -> Verdict:
        return self.decide(paper_features(scene, idf))

    def explain(self, scene: Scene, idf: Column) -> list[list[Reason]]:
        features = paper_features(scene, idf)
        return reasons(self.bins.names, matrix(features, self.bins.names), self._effects(features))

    def _effects(self, features: Features) -> Column:
        effects: Column = self.bins.encode(features) * self.weights[:, None]
        return effects

    def arrays(self) -> Arrays:
        return {**self.bins.arrays(), "weights": self.weights, "threshold": np.array(self.threshold)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Bins.from_arrays(arrays), arrays["weights"], float(arrays["threshold"]))
