"""The network's rows for the units seen lately, in bounded memory."""

from collections.abc import Callable
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Hashes, Indices, aligned, aligned_empty, inlined, kernel
from fner.arrays.vectors import equal, load, next_lane, prefetch
from fner.tagging.network import HIDDEN, ROLES
from fner.text.hashing import ABSENT, AHEAD, SEED, distinct, home_slot, later

Rows = NDArray[np.int8]  # [units, ROLES, HIDDEN]
Turns = NDArray[np.int64]

_WAYS = 8  # places that a key may take; their keys fill one line of the processor's cache
_TAKEN = np.uint64(1)  # a bit that every key is given, so that none is zero


class RowCache:
    """Rows depend on their unit alone, so what is kept changes the speed and never a result.

    Languages share one, so that the busiest gets the most room. Hold `lock` while fetching and using rows.
    """

    def __init__(self, capacity: int = 2**17) -> None:
        self.lock = Lock()
        self._keys = aligned(np.zeros(capacity, np.uint64))
        self._used = aligned(np.zeros(capacity, np.int64))  # the turn on which each place was last used
        self._rows = aligned_empty((capacity, ROLES, HIDDEN), np.int8)
        self._turn = self._networks = 0

    def enrol(self) -> np.uint64:
        """Bits for one network to flip in its keys, which keeps them apart from another's."""
        with self.lock:
            if not self._networks:
                self._rows.fill(0)  # so that the memory is taken now, rather than in stalls while articles wait
            self._networks += 1
            return np.uint64(self._networks * int(SEED) % 2**64)

    def fetch(self, keys: Hashes, compute: Callable[[Indices, Rows, Indices], None]) -> tuple[Rows, Indices]:
        """A table of rows, good until the next call, and each key's place in it.

        `compute` is given the first position of each key that is not held yet, the table, and their places in it.
        """
        self._turn += 1
        places, missing = np.empty((2, len(keys)), np.int32)
        complete = False
        try:
            count = _claim(self._keys, self._used, self._turn, keys, places, missing)
            if count > 0:
                compute(missing[:count], self._rows, places.take(missing[:count]))
            complete = count != ABSENT
        finally:
            if not complete:  # places were claimed whose rows were never written, as after Ctrl-C
                self._keys[self._used == self._turn] = 0
        if complete:
            return self._rows, places
        places, firsts = distinct(keys)  # one huge article, which gets a table of its own
        compute(firsts, rows := aligned_empty((len(firsts), ROLES, HIDDEN), np.int8), places.take(firsts))
        return rows, places


@kernel
def _claim(held: Hashes, used: Turns, turn: int, keys: Hashes, places: Indices, missing: Indices) -> int:
    """Gives each key a place. Counts the positions that it lists as missing, or gives ABSENT if they do not fit."""
    count = 0
    for position in range(len(keys)):
        coming = _first_way(later(keys, position + 2 * AHEAD), len(held))
        prefetch(held, coming)
        prefetch(used, coming)
        key, first = keys[position] | _TAKEN, _first_way(keys[position], len(held))
        place = first + next_lane(equal(load(held, first, _WAYS), key))[0]
        if place >= first + _WAYS:
            place = _stalest(used, first)
            if used[place] == turn:
                return ABSENT
            held[place], missing[count] = key, position
            count += 1
        places[position], used[place] = place, turn
    return count


@inlined
def _first_way(key: np.uint64, places: int) -> int:
    return home_slot(key, places) & -_WAYS


@inlined
def _stalest(used: Turns, first: int) -> int:
    least = used[first] * _WAYS
    for way in range(1, _WAYS):
        least = min(least, used[first + way] * _WAYS + way)
    return int(first + least % _WAYS)
