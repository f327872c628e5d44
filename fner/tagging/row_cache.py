"""The network's rows for the units seen lately, in bounded memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Codes, Hashes, Indices, aligned_empty, kernel
from fner.tagging.network import HIDDEN, ROLES
from fner.text.hashing import ABSENT, AHEAD, HashIndex, distinct, empty_slots, enter, home_slot, slot_of
from fner.vectors import prefetch

Rows = NDArray[np.int8]  # [units, ROLES, HIDDEN]

_FREE = np.iinfo(np.uint8).max  # the age of a place that holds nothing


class RowCache:
    """Rows depend on their unit alone, so what is kept changes the speed and never a result. Not thread-safe."""

    def __init__(self, capacity: int = 2**16) -> None:
        self._index = HashIndex(np.empty(capacity, np.uint64), empty_slots(capacity))
        self._rows = aligned_empty((capacity, ROLES, HIDDEN), np.int8)
        self._rows.fill(0)  # so that the memory is taken now, rather than in stalls while articles wait
        self._ages = np.full(capacity, _FREE, np.uint8)  # how many evictions each place has gone unused for
        self._free = np.arange(capacity, dtype=np.int32)

    def fetch(self, keys: Hashes, compute: Callable[[Indices, Rows, Indices], None]) -> tuple[Rows, Indices]:
        """A table of rows, good until the next call, and each key's place in it.

        `compute` is given the first position of each key that is not held yet, the table, and their places in it.
        """
        capacity = len(self._ages)
        if 2 * len(keys) > capacity:  # one huge article, which gets a table of its own
            places, firsts = distinct(keys)
            compute(firsts, rows := aligned_empty((len(firsts), ROLES, HIDDEN), np.int8), places[firsts])
            return rows, places
        if len(keys) > len(self._free):
            self._evict(len(keys) + capacity // 4)
        places, missing = np.empty((2, len(keys)), np.int32)
        try:
            if count := _claim(self._index, self._ages, self._free, keys, places, missing):
                taken, self._free = self._free[:count], self._free[count:]
                compute(missing[:count], self._rows, taken)
        except BaseException:  # such as Ctrl-C; places were claimed whose rows were never written
            self._evict(capacity)
            raise
        return self._rows, places

    def _evict(self, wanted: int) -> None:
        """Frees the places that were used longest ago."""
        self._ages[self._ages < _FREE - 1] += 1
        kept, self._free = np.split(self._ages.argsort(kind="stable").astype(np.int32), [len(self._ages) - wanted])
        self._ages[self._free] = _FREE
        self._index.slots.fill(ABSENT)
        enter(self._index, kept)


@kernel
def _claim(index: HashIndex, ages: Codes, free: Indices, keys: Hashes, places: Indices, missing: Indices) -> int:
    """Gives each key its place, or the next free one. Counts the positions that it lists as missing."""
    count, last, size = 0, len(keys) - 1, len(index.slots)
    for position in range(len(keys)):
        prefetch(index.slots, home_slot(keys[min(position + 2 * AHEAD, last)], size))
        prefetch(index.keys, max(index.slots[home_slot(keys[min(position + AHEAD, last)], size)], 0))
        slot = slot_of(index.keys, index.slots, keys[position])
        if index.slots[slot] == ABSENT:
            index.slots[slot], index.keys[free[count]], missing[count] = free[count], keys[position], position
            count += 1
        places[position], ages[index.slots[slot]] = index.slots[slot], 0
    return count
