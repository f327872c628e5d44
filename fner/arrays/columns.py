"""From arrays to Python objects, each made only when it is asked for and so used while the processor still has it."""

from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from typing import Any, TypeVar

from numpy.typing import NDArray

from fner.arrays.compiled import Indices

Item = TypeVar("Item")


def items(column: NDArray[Any]) -> Iterable[Any]:
    return column.flat if column.dtype.hasobject else column.data


def stretches(text: str, start: Indices, end: Indices) -> Iterator[str]:
    return (text[first:stop] for first, stop in zip(items(start), items(end), strict=True))


def runs(rows: Iterable[Item], sizes: NDArray[Any]) -> Iterator[tuple[Item, ...]]:
    """Cuts `rows` into runs of these sizes.

    >>> import numpy as np
    >>> list(runs("abc", np.array([2, 0, 1])))
    [('a', 'b'), (), ('c',)]
    """
    return map(tuple, map(islice, repeat(iter(rows)), items(sizes)))
