"""Log-linear scores over hashed cues. A cue is the joint value of a few named integer columns."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Floats, Hashes, Indices, Records, kernel, natural
from fner.errors import ModelError

_MOST_COLUMNS = 5  # in one cue


class Cues:
    """Hashes each row's cues to places in a table of `2 ** bits` weights, by multiplying and shifting.

    >>> cues = Cues(["colour", "colour size"], bits=8)
    >>> rows = np.zeros(2, cues.columns)
    >>> rows["size"] = [5, 6]
    >>> first, second = cues.places(rows)
    >>> (first == second).tolist()
    [True, False]
    """

    def __init__(self, templates: Sequence[str], bits: int) -> None:
        names = sorted({name for template in templates for name in template.split()})
        self.size = 1 << bits
        self.columns = np.dtype([(name, np.int64) for name in names])
        self._shift = 64 - bits
        self._salts = np.array([_odd(template) for template in templates], np.uint64)
        self._terms = np.zeros((len(templates), _MOST_COLUMNS, 2), np.uint64)  # a column, and its multiplier
        for cue, template in enumerate(templates):
            for term, name in enumerate(template.split()):
                self._terms[cue, term] = names.index(name), _odd(f"{name} in {template}")

    def places(self, rows: Records) -> Indices:
        """[rows, cues], given rows of `columns`."""
        places = np.empty((len(rows), len(self._salts)), np.int32)
        _hash(
            np.ndarray((len(rows), self.columns.itemsize // 8), np.uint64, rows),
            self._terms,
            self._salts,
            self._shift,
            places,
        )
        return places

    def scores(self, rows: Records, weights: Floats) -> Floats:
        if len(rows) and weights.shape != (self.size,):  # the kernel checks no bounds
            raise ModelError(f"a model has {weights.size} weights for {self.size} cues. Restore it or train it again.")
        scores = np.empty(len(rows), np.float32)
        _sum(self.places(rows), weights, scores)
        return scores


def logistic(score: NDArray[Any]) -> NDArray[np.float64]:
    """The probability that has these log odds."""
    probability: NDArray[np.float64] = (1 + np.tanh(score / 2, dtype=np.float64)) / 2
    return probability


def _odd(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) | 1


@kernel
def _hash(table: Hashes, terms: Hashes, salts: Hashes, shift: int, places: Indices) -> None:
    for row in range(len(table)):
        for cue in range(len(salts)):
            state = salts[cue]
            for term in range(_MOST_COLUMNS):
                state += table[row, terms[cue, term, 0]] * terms[cue, term, 1]
            places[row, cue] = state >> np.uint64(shift)


@kernel
def _sum(places: Indices, weights: Floats, scores: Floats) -> None:
    for row in range(len(places)):
        total = np.float32(0)
        for cue in range(places.shape[1]):
            total += weights[natural(places[row, cue])]
        scores[row] = total
