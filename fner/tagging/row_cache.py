"""The network's rows for the units seen lately, in bounded memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Hashes, Indices
from fner.tagging.network import HIDDEN, ROLES
from fner.text.hashing import ABSENT, HashIndex, distinct, empty_slots, enter, find_all

Rows = NDArray[np.int16]  # [units, ROLES, HIDDEN]


class RowCache:
    """Rows depend on their unit alone, so what is kept changes the speed and never a result. Not thread-safe."""

    def __init__(self, capacity: int = 2**16) -> None:
        self._capacity = capacity
        self._allocate(capacity)

    def fetch(self, keys: Hashes, compute: Callable[[Indices], Rows]) -> tuple[Rows, Indices]:
        """A table of rows, good until the next call, and each key's place in it.

        `compute` is given the first position of each key that is not held yet.
        """
        places = find_all(self._index, keys)
        missing = np.flatnonzero(places == ABSENT).astype(np.int32)
        if len(missing):
            numbers, firsts = distinct(keys[missing])
            fresh = compute(missing[firsts])
            if self._count + len(fresh) > self._capacity:
                self._keep_only(places, room=len(fresh))
            places[missing] = self._count + numbers
            self._append(keys[missing[firsts]], fresh)
        return self._rows, places

    def _keep_only(self, places: Indices, room: int) -> None:
        """Drops all that the present batch does not use, and renumbers `places`. One huge article may overfill it."""
        held = places != ABSENT
        numbers, firsts = distinct(self._index.keys[places[held]])
        kept = places[held][firsts]
        keys, rows = self._index.keys[kept], self._rows[kept]
        places[held] = numbers
        self._allocate(max(self._capacity, len(kept) + room))
        self._append(keys, rows)

    def _allocate(self, size: int) -> None:
        self._index = HashIndex(np.empty(size, np.uint64), empty_slots(size))
        self._rows: Rows = np.empty((size, ROLES, HIDDEN), np.int16)
        self._count = 0

    def _append(self, keys: Hashes, rows: Rows) -> None:
        first, self._count = self._count, self._count + len(keys)
        self._index.keys[first : self._count], self._rows[first : self._count] = keys, rows
        enter(self._index, first, self._count)
