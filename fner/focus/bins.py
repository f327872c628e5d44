"""Equal-interval binning (section 5.5), for the two classifiers that take only integers."""

from typing import NamedTuple, Self

import numpy as np

from fner.arrays.compiled import Floats
from fner.focus.classifier import matrix
from fner.focus.features import CONTINUOUS
from fner.focus.scene import Column, Features
from fner.models import Arrays

BINS = 10


class Bins(NamedTuple):
    """
    >>> Bins.fit({"tf_idf": np.array([1.0, 2.0])}).encode({"tf_idf": np.array([0.0, 1.25, 2.0])}).tolist()
    [[0.0, 2.0, 9.0]]
    """

    names: tuple[str, ...]
    low: Column
    width: Column  # zero for a feature that is an integer already

    @classmethod
    def fit(cls, features: Features) -> Self:
        values = matrix(features, list(features))
        low, spread = values.min(axis=1), np.maximum(np.ptp(values, axis=1), 1e-9)
        return cls(tuple(features), low, np.isin(list(features), CONTINUOUS) * spread / BINS)

    def encode(self, features: Features) -> Floats:
        """[features, candidates]"""
        values = matrix(features, self.names)
        for row in np.flatnonzero(self.width):
            values[row] = np.clip((values[row] - self.low[row]) // self.width[row], 0, BINS - 1)
        return values

    def arrays(self) -> Arrays:
        return {field: np.array(value) for field, value in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(tuple(arrays["names"].tolist()), arrays["low"], arrays["width"])
