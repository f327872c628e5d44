"""The network's rows for the units seen lately, in bounded memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Hashes, Indices
from fner.tagging.network import HIDDEN, ROLES
from fner.text.hashing import ABSENT, HashIndex, distinct, empty_slots, enter, find_all

Rows = NDArray[np.int16]  # [units, ROLES, HIDDEN]

_FREE = -1  # the time of last use of a place that holds nothing


class RowCache:
    """Rows depend on their unit alone, so what is kept changes the speed and never a result. Not thread-safe."""

    def __init__(self, capacity: int = 2**16) -> None:
        self._index = HashIndex(np.empty(capacity, np.uint64), empty_slots(capacity))
        self._rows: Rows = np.empty((capacity, ROLES, HIDDEN), np.int16)
        self._last_used = np.full(capacity + 1, _FREE, np.int64)  # ABSENT falls on the spare place at the end
        self._free = np.arange(capacity, dtype=np.int32)
        self._clock = 0

    def fetch(self, keys: Hashes, compute: Callable[[Indices], Rows]) -> tuple[Rows, Indices]:
        """A table of rows, good until the next call, and each key's place in it.

        `compute` is given the first position of each key that is not held yet.
        """
        self._clock += 1
        places = find_all(self._index, keys)
        self._last_used[places] = self._clock
        missing = np.flatnonzero(places == ABSENT).astype(np.int32)
        if not len(missing):
            return self._rows, places
        numbers, firsts = distinct(keys[missing])
        if len(firsts) > len(self._free):
            self._evict()
        if len(firsts) > len(self._free):  # one huge article, which gets a table of its own
            numbers, firsts = distinct(keys)
            return compute(firsts), numbers
        fresh = compute(missing[firsts])
        taken, self._free = self._free[: len(fresh)], self._free[len(fresh) :]
        self._index.keys[taken], self._rows[taken], self._last_used[taken] = keys[missing[firsts]], fresh, self._clock
        enter(self._index, taken)
        places[missing] = taken[numbers]
        return self._rows, places

    def _evict(self) -> None:
        """Frees the third that was used longest ago, but nothing that the present batch uses."""
        last_used = self._last_used[:-1]
        stale = last_used <= min(np.quantile(last_used, 1 / 3), self._clock - 1)
        last_used[stale] = _FREE
        self._free = np.flatnonzero(stale).astype(np.int32)
        self._index.slots[:] = ABSENT
        enter(self._index, np.flatnonzero(~stale).astype(np.int32))
