"""64-bit hashes, and an open-addressing table from hashes to their ordinals. Model files depend on both."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Hashes, Indices, inlined, kernel
from fner.text.characters import CodePoints

ABSENT = -1

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SEED = np.uint64(0xCBF29CE484222325)
_HALF = np.uint64(32)


@inlined
def mix(state: np.uint64 | int, value: np.uint64 | int) -> np.uint64:
    """The hash of a sequence that hashes to `state`, extended by `value`."""
    product = (np.uint64(state) * _MULTIPLIER + np.uint64(value) + _SEED) * _MULTIPLIER
    return np.uint64(product ^ (product >> _HALF))


@inlined
def hash_range(points: CodePoints, start: int, end: int) -> np.uint64:
    state = _SEED
    for position in range(start, end):
        state = mix(state, points[position])
    return state


class HashIndex(NamedTuple):
    """Finds a hash's position in `keys`."""

    keys: Hashes
    slots: Indices  # a power of two of them, each a position in `keys` or ABSENT


def index_of(keys: Hashes) -> HashIndex:
    """Indexes distinct hashes."""
    slots = empty_slots(len(keys))
    enter(HashIndex(keys, slots), np.arange(len(keys), dtype=np.int32))
    return HashIndex(keys, slots)


@kernel
def empty_slots(capacity: int) -> Indices:
    size = 4
    while size < 2 * capacity:
        size *= 2
    return np.full(size, ABSENT, np.int32)


@inlined
def home_slot(key: np.uint64, slots: int) -> int:
    return int(np.int64(key >> _HALF)) & (slots - 1)


@inlined
def slot_of(keys: Hashes, slots: Indices, key: np.uint64) -> int:
    """The slot that holds `key`, or the free one where it belongs."""
    slot = home_slot(key, len(slots))
    while slots[slot] != ABSENT and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inlined
def find(index: HashIndex, key: np.uint64) -> int:
    return int(index.slots[slot_of(index.keys, index.slots, key)])


@kernel
def find_all(index: HashIndex, keys: Hashes) -> Indices:
    """Each key's position in the index, or ABSENT."""
    positions = np.empty(len(keys), np.int32)
    for number, key in enumerate(keys):
        positions[number] = find(index, key)
    return positions


@kernel
def enter(index: HashIndex, positions: Indices) -> None:
    """Makes the keys at some positions findable."""
    for position in positions:
        index.slots[slot_of(index.keys, index.slots, index.keys[position])] = position


@kernel
def distinct(keys: Hashes) -> tuple[Indices, Indices]:
    """Numbers the distinct keys by first appearance. Gives each key's number, and where each number first appears."""
    slots = empty_slots(len(keys))
    numbers = np.empty(len(keys), np.int32)
    firsts = np.empty(len(keys), np.int32)
    seen = np.empty(len(keys), np.uint64)
    count = 0
    for position, key in enumerate(keys):
        slot = slot_of(seen, slots, key)
        if slots[slot] == ABSENT:
            slots[slot], seen[count], firsts[count] = count, key, position
            count += 1
        numbers[position] = slots[slot]
    return numbers, firsts[:count]
