"""Robust risk minimisation (section 3.2.3): a linear classifier with a modified Huber loss."""

from typing import NamedTuple, Self

import numpy as np

from fner.arrays.compiled import Flags
from fner.focus.classifier import Reason, Verdict, matrix, reasons
from fner.focus.features import paper_features
from fner.focus.scene import Column, Features, Scene
from fner.models import Arrays

_RIDGE = 1e-4  # on standardised weights; it makes the minimum unique


def loss(margin: Column) -> tuple[Column, Column]:
    """h and its slope at each p·y.

    >>> loss(np.array([-2.0, 0.0, 2.0]))[0].tolist()
    [4.0, 0.5, 0.0]
    """
    shortfall = np.clip(1 - margin, 0, 2)
    return np.where(margin < -1, -2 * margin, shortfall**2 / 2), -shortfall


class Rrm(NamedTuple):
    names: tuple[str, ...]
    mean: Column
    weights: Column
    bias: float  # p(x) = weights · (x - mean) + bias

    @classmethod
    def train(cls, features: Features, focused: Flags) -> Self:
        from scipy.optimize import minimize  # slow to import, and scoring has no use for it

        values = matrix(features, list(features)).T.astype(np.float64)
        mean, scale = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-9)
        signed = np.column_stack([(values - mean) / scale, np.ones(len(values))]) * np.where(focused, 1, -1)[:, None]

        def risk(weights: Column) -> tuple[float, Column]:
            losses, slopes = loss(signed @ weights)
            return losses.mean() + _RIDGE * weights @ weights / 2, slopes @ signed / len(signed) + _RIDGE * weights

        best = minimize(risk, np.zeros(signed.shape[1]), jac=True, method="L-BFGS-B").x
        return cls(tuple(features), mean, best[:-1] / scale, float(best[-1]))

    def decide(self, features: Features) -> Verdict:
        """The loss is least where p(x) = 2 P(focused) - 1, which gives the salience."""
        score = sum(self._effects(features), start=self.bias)
        return Verdict(np.clip((score + 1) / 2, 0, 1), np.greater_equal(score, 0))

    def judge(self, scene: Scene, idf: Column) -> Verdict:
        return self.decide(paper_features(scene, idf))

    def explain(self, scene: Scene, idf: Column) -> list[list[Reason]]:
        features = paper_features(scene, idf)
        return reasons(self.names, matrix(features, self.names), self._effects(features))

    def _effects(self, features: Features) -> Column:
        effects: Column = (matrix(features, self.names) - self.mean[:, None]) * self.weights[:, None]
        return effects

    def arrays(self) -> Arrays:
        return {field: np.array(value) for field, value in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(tuple(arrays["names"].tolist()), arrays["mean"], arrays["weights"], float(arrays["bias"]))
