"""Log-linear scores over hashed cues. A cue is the joint value of a few named integer columns."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Hashes, Indices, kernel

Columns = Mapping[str, NDArray[Any]]


class Cues:
    """Hashes each row's cues to places in a table of `2 ** bits` weights, by multiplying and shifting.

    >>> cues = Cues(["colour", "colour size"], bits=8)
    >>> places = cues.places({"colour": np.array([1, 1]), "size": np.array([5, 6])})
    >>> (places[:, 0] == places[:, 1]).tolist()
    [True, False]
    """

    def __init__(self, templates: Sequence[str], bits: int) -> None:
        self.size = 1 << bits
        self._shift = np.uint64(64 - bits)
        self._names = sorted({name for template in templates for name in template.split()})
        self._salts = np.array([_odd(template) for template in templates], np.uint64)
        self._multipliers = np.array(
            [[_odd(f"{name} in {cue}") if name in cue.split() else 0 for name in self._names] for cue in templates],
            np.uint64,
        )

    def places(self, columns: Columns) -> Indices:
        """[cues, rows]"""
        table = np.concatenate([columns[name] for name in self._names], dtype=np.uint64, casting="unsafe")
        hashes = _hash(table.reshape(len(self._names), -1), self._multipliers, self._salts)
        hashes >>= self._shift
        return hashes.astype(np.int32)


def logistic(score: NDArray[Any]) -> NDArray[np.float64]:
    """The probability that has these log odds."""
    probability: NDArray[np.float64] = (1 + np.tanh(score / 2, dtype=np.float64)) / 2
    return probability


def _odd(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) | 1


@kernel
def _hash(table: Hashes, multipliers: Hashes, salts: Hashes) -> Hashes:
    hashes = np.empty((len(salts), table.shape[1]), np.uint64)
    for cue in range(len(salts)):
        for row in range(table.shape[1]):
            hashes[cue, row] = salts[cue]
        for column in range(len(table)):
            multiplier = multipliers[cue, column]
            for row in range(table.shape[1] if multiplier else 0):
                hashes[cue, row] += table[column, row] * multiplier
    return hashes
