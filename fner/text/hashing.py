"""64-bit hashes, which model files depend on, and three ways to find one among others.

A `HashIndex` takes keys in any order. A `SortedIndex` is for large tables and long runs of look-ups.
`first_use` and `distinct` find the repeats within a sequence.
"""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Hashes, Indices, between, inlined, kernel, natural
from fner.arrays.vectors import equal, load, next_lane, prefetch
from fner.text.characters import CodePoints

ABSENT = -1
SEED = np.uint64(0xCBF29CE484222325)
ALL_BITS = ~np.uint64(0)
AHEAD = 32  # how many look-ups before its turn a place is fetched from memory

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SQUARED = np.uint64(int(_MULTIPLIER) ** 2 % 2**64)
_HALF = np.uint64(32)
_USUAL_WORD = 8  # letters, at most
_LANES = 4  # keys compared at once


@inlined
def mix(state: np.uint64 | int, value: np.uint64 | int) -> np.uint64:
    """The hash of a sequence that hashes to `state`, extended by `value`."""
    product = np.uint64(state) * _SQUARED + (np.uint64(value) + SEED) * _MULTIPLIER
    return np.uint64(product ^ (product >> _HALF))


@inlined
def hash_range(points: CodePoints, start: int, end: int) -> np.uint64:
    state = SEED
    for position in between(start, end):
        state = mix(state, points[position])
    return state


@inlined
def hash_word(points: CodePoints, start: int, end: int) -> np.uint64:
    """`hash_range` with no branch on a usual length. `points` must run on for that long after any start."""
    state = word = SEED
    ahead = load(points, start, _USUAL_WORD)
    for offset in range(_USUAL_WORD):
        state = mix(state, ahead[offset])
        word = state if start + offset < end else word
    for position in between(start + _USUAL_WORD, end):
        word = mix(word, points[position])
    return word


class HashIndex(NamedTuple):
    """Finds a hash's position in `keys`, by open addressing."""

    keys: Hashes
    slots: Indices  # a power of two of them, each a position in `keys` or ABSENT


def index_of(keys: Hashes) -> HashIndex:
    """Indexes distinct hashes."""
    index = HashIndex(keys, empty_slots(len(keys)))
    _enter(index)
    return index


def empty_slots(capacity: int) -> Indices:
    """So many that at most half will be taken."""
    slots = np.empty(4 << max(capacity - 1, 0).bit_length() >> 1, np.int32)
    slots.fill(ABSENT)
    return slots


@inlined
def home_slot(key: np.uint64, slots: int) -> int:
    return int(np.int64(key >> _HALF)) & natural(slots - 1)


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


def find_all(index: HashIndex, keys: Hashes) -> Indices:
    """Each key's position in the index, or ABSENT."""
    positions = np.empty(len(keys), np.int32)
    _find_all(index, keys, positions)
    return positions


@kernel
def _find_all(index: HashIndex, keys: Hashes, positions: Indices) -> None:
    for number in range(len(keys)):
        prefetch(index.slots, home_slot(later(keys, number + 2 * AHEAD), len(index.slots)))
        prefetch(index.keys, index.slots[home_slot(later(keys, number + AHEAD), len(index.slots))])
        positions[number] = find(index, keys[number])


@kernel
def _enter(index: HashIndex) -> None:
    for position in range(len(index.keys)):
        index.slots[slot_of(index.keys, index.slots, index.keys[position])] = position


class SortedIndex(NamedTuple):
    """Finds a hash among sorted ones, with no branch on whether it is there, so that look-ups overlap."""

    padded: Hashes  # the keys, and a few more to read past the end
    starts: Indices  # [buckets + 1] a key's top bits are its bucket

    @property
    def keys(self) -> Hashes:
        return self.padded[:-_LANES]


def sorted_index(keys: Hashes) -> SortedIndex:
    buckets = 1 << (len(keys) // 2).bit_length()
    sizes = np.bincount(((keys >> _HALF) * np.uint64(buckets) >> _HALF).view(np.int64), minlength=buckets)
    starts = np.zeros(buckets + 1, np.int32)
    np.cumsum(sizes, out=starts[1:])
    return SortedIndex(np.append(keys, np.zeros(_LANES, np.uint64)), starts)


@inlined
def bucket_of(index: SortedIndex, key: np.uint64) -> int:
    return int(np.uint32((key >> _HALF) * np.uint64(len(index.starts) - 1) >> _HALF))


@inlined
def find_sorted(index: SortedIndex, key: np.uint64, bits: np.uint64) -> int:
    """The position of the key that agrees with `key` in these `bits`, which include the top half, or ABSENT."""
    bucket = bucket_of(index, key)
    position, stop = natural(index.starts[bucket]), index.starts[bucket + 1]
    while (position + _LANES < stop) & (index.padded[position + _LANES - 1] & bits < key & bits):
        position += _LANES
    lane: int = next_lane(equal(load(index.padded, position, _LANES) & bits, key & bits))[0]
    return int((position + lane + 1) * ((lane < _LANES) & (position + lane < stop)) + ABSENT)


def find_all_sorted(index: SortedIndex, keys: Hashes, bits: np.uint64) -> Indices:
    positions = np.empty(len(keys), np.int32)
    _find_all_sorted(index, keys, bits, positions)
    return positions


@kernel
def _find_all_sorted(index: SortedIndex, keys: Hashes, bits: np.uint64, positions: Indices) -> None:
    for number in range(len(keys)):
        look_ahead(index, keys, number)
        positions[number] = find_sorted(index, keys[number], bits)


@inlined
def look_ahead(index: SortedIndex, keys: Hashes, number: int) -> None:
    """Fetches what finding some later keys will read."""
    prefetch(index.starts, bucket_of(index, later(keys, number + 2 * AHEAD)))
    position = index.starts[bucket_of(index, later(keys, number + AHEAD))]
    prefetch(index.padded, position)
    prefetch(index.padded, position + _LANES - 1)


@inlined
def later(keys: Hashes, number: int) -> np.uint64:
    """That key, or the last if there are not so many."""
    return np.uint64(keys[natural(min(number, len(keys) - 1))])


def slots_for_repeats(bounds: Indices) -> Indices:
    """Enough for `first_use` between any two of `bounds`, and so sparse that it seldom tries a second."""
    return empty_slots(2 * int(bounds[-1] if len(bounds) < 3 else (bounds[1:] - bounds[:-1]).max()))


@inlined
def first_use(slots: Indices, keys: Hashes, position: int, low: int) -> int:
    """Called for each position in turn. Positions before `low` count as free slots, so no table is ever cleared."""
    slot = home_slot(keys[position], len(slots))
    while True:
        first = natural(position if slots[slot] < low else slots[slot])
        if keys[first] == keys[position]:
            slots[slot] = first
            return first
        slot = (slot + 1) & natural(len(slots) - 1)


def distinct(keys: Hashes, units: Indices | None = None) -> tuple[Indices, Indices]:
    """Numbers the distinct keys by first appearance. Gives each key's number, and where each number first appears.

    `units` ascend, and equal keys in different ones are distinct.
    """
    numbers, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
    units = np.zeros(len(keys), np.int32) if units is None else units
    return numbers, firsts[: _distinct(keys, units, empty_slots(len(keys)), numbers, firsts)]


@kernel
def _distinct(keys: Hashes, units: Indices, slots: Indices, numbers: Indices, firsts: Indices) -> int:
    count = low = 0
    for position in range(len(keys)):
        low = low if units[position] == units[low] else position
        first = first_use(slots, keys, position, low)
        numbers[position], firsts[count] = count, position
        numbers[position] = numbers[first]
        count += first == position
    return count
