"""Log-linear scores over hashed cues. A cue is the joint value of a few named integer columns."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Indices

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
        self._salts = np.array([_odd(template) for template in templates])[:, None]
        self._terms = [[(name, _odd(f"{name} in {template}")) for name in template.split()] for template in templates]

    def places(self, columns: Columns) -> Indices:
        """[cues, rows]"""
        wide = {name: column.astype(np.uint64, copy=False) for name, column in columns.items()}
        hashes = np.repeat(self._salts, len(next(iter(wide.values()))), axis=1)
        for cue, terms in zip(hashes, self._terms, strict=True):
            for name, multiplier in terms:
                cue += wide[name] * multiplier
        return (hashes >> self._shift).astype(np.int32)


def _odd(text: str) -> np.uint64:
    return np.uint64(int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) | 1)


def logistic(score: NDArray[Any]) -> NDArray[np.float64]:
    """The probability that has these log odds."""
    probability: NDArray[np.float64] = (1 + np.tanh(score / 2, dtype=np.float64)) / 2
    return probability
