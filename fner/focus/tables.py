"""Tables of named features with a row for each candidate, and each value's standing among its article's."""

import numpy as np

from fner.arrays.compiled import Floats, Indices, Records, between, inlined, kernel
from fner.arrays.vectors import fill, store
from fner.focus.scene import Column, Scene

PLACES = 5  # ranks go no further
LITTLE = 1e-3  # keeps a share of nothing at zero

_STANDINGS = ("_rank", "_share", "_against_best_other")


class Table:
    """The names of some features, which kernels fill in.

    One that ends in `*` brings three more, which `compare` fills in: its rank, its share of the article's total, and
    its odds against the best other candidate.
    """

    def __init__(self, names: str) -> None:
        self.names = tuple(
            name.rstrip("*") + suffix for name in names.split() for suffix in ("", *_STANDINGS * name.endswith("*"))
        )
        self._row = np.dtype([(name, np.float32) for name in self.names])
        self._compared = np.array([self.names.index(name[:-1]) for name in names.split() if "*" in name], np.int32)

    def blank(self, scene: Scene) -> tuple[Records, Floats]:
        """The same zeros twice: by name, and as [candidates, features]."""
        values = np.zeros((len(scene.candidates), len(self.names)), np.float32)
        return np.ndarray(len(values), self._row, values), values

    def compare(self, scene: Scene, values: Floats) -> None:
        _compare(scene.articles, self._compared, np.empty((1, PLACES), np.float32), values)


_ONE_VALUE = Table("value*")


def ranks(scene: Scene, column: Column) -> Floats:
    """How many of its article's candidates have a greater value than each, up to PLACES."""
    _, values = _ONE_VALUE.blank(scene)
    values[:, 0] = column
    _ONE_VALUE.compare(scene, values)
    return values[:, 1]


@kernel
def _compare(articles: Records, columns: Indices, best: Floats, values: Floats) -> None:
    for article in articles:
        for column in columns:
            clear(best)
            total = LITTLE
            for row in between(article.first, article.stop):
                enter(best, 0, values[row, column])
                total += values[row, column]
            for row in between(article.first, article.stop):
                value = values[row, column]
                values[row, column + 1], rival = standing(best, 0, value)
                values[row, column + 2] = value / total
                values[row, column + 3] = (value + LITTLE) / (value + rival + 2 * LITTLE)


@inlined
def clear(best: Floats) -> None:
    """`best` is [contests, PLACES]: the greatest values so far in each, none of them negative."""
    for contest in range(len(best)):
        store(best, contest, fill(0.0, PLACES))


@inlined
def enter(best: Floats, contest: int, value: np.float32) -> None:
    for place in range(PLACES):
        best[contest, place], value = max(best[contest, place], value), min(best[contest, place], value)


@inlined
def standing(best: Floats, contest: int, value: np.float32) -> tuple[int, np.float32]:
    """How many have a greater value, and the greatest of the others' values."""
    rank = 0
    for place in range(PLACES):
        rank += best[contest, place] > value
    return rank, best[contest, int(rank == 0)]
