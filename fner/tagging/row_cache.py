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
        self._clock = 0
        self._allocate(capacity)

    def fetch(self, keys: Hashes, compute: Callable[[Indices], Rows]) -> tuple[Rows, Indices]:
        """A table of rows, good until the next call, and each key's place in it.

        `compute` is given the first position of each key that is not held yet.
        """
        self._clock += 1
        places = find_all(self._index, keys)
        missing = np.flatnonzero(places == ABSENT).astype(np.int32)
        self._last_used[places] = self._clock  # ABSENT falls on a spare place at the end
        if len(missing):
            numbers, firsts = distinct(keys[missing])
            fresh = compute(missing[firsts])
            if self._count + len(fresh) > self._capacity:
                places = self._evict(room=len(fresh))[places]
            places[missing] = self._count + numbers
            self._append(keys[missing[firsts]], fresh, self._clock)
        return self._rows, places

    def _evict(self, room: int) -> Indices:
        """Keeps the half that was used last, and all that the present batch uses. Gives each old place's new one."""
        last_used = self._last_used[: self._count]
        wanted = max(self._capacity // 2, np.count_nonzero(last_used == self._clock))
        kept = np.argsort(-last_used, kind="stable")[:wanted]
        moved = np.empty(self._count + 1, np.int32)
        moved[kept] = np.arange(len(kept))
        keys, rows = self._index.keys[kept], self._rows[kept]
        self._allocate(max(self._capacity, len(kept) + room))  # one huge article may overfill it for a while
        self._append(keys, rows, last_used[kept])
        return moved

    def _allocate(self, size: int) -> None:
        self._index = HashIndex(np.empty(size, np.uint64), empty_slots(size))
        self._rows: Rows = np.empty((size, ROLES, HIDDEN), np.int16)
        self._last_used = np.zeros(size + 1, np.int64)
        self._count = 0

    def _append(self, keys: Hashes, rows: Rows, last_used: int | NDArray[np.int64]) -> None:
        first, self._count = self._count, self._count + len(keys)
        self._index.keys[first : self._count], self._rows[first : self._count] = keys, rows
        self._last_used[first : self._count] = last_used
        enter(self._index, first, self._count)
