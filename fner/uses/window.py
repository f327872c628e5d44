"""The profiles of the newest articles in a ring, with an inverted index over their terms.

Articles are numbered as they come, and number `n` lies in slot `n % capacity`. A term's postings form a chain from the
newest to the oldest, so the index forgets by itself: a walk stops where the chain leaves the window. What a search
finds depends on the window's contents alone, never on the numbers or on what has been forgotten.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Flags, Floats, allocating_kernel
from fner.text.hashing import ABSENT, slot_of
from fner.uses.profiles import PROFILE, UNIT, WIDTH, Profiles, largest

Numbers = NDArray[np.int64]

_INDEXED = 48  # of an article's terms, the weightiest
_LONGEST_WALK = 32  # postings of one term; this bounds the time for an article, however full the window is
_BUCKETS_AN_ARTICLE = 16
_SLOTS = 4 << WIDTH.bit_length()  # of an index over one profile's terms
_FEWEST_SHINGLES = 20  # two shorter bodies may agree by chance
_COPIED_SHARE, _SHARED_SHARE = 0.8, 0.33  # of the shorter body, and of the two together


class Window(NamedTuple):
    profiles: Profiles  # [capacity]
    times: NDArray[np.float64]  # [capacity] seconds, or NaN
    live: Flags  # [capacity] false once corrected or retracted
    earlier: Numbers  # [capacity, _INDEXED] the previous posting in the same bucket
    newest: Numbers  # [buckets] a posting is number · _INDEXED + the term's place
    scratch: Floats  # [capacity] all zero between searches


def empty_window(capacity: int) -> Window:
    """Articles must be numbered from `capacity + 1` up, so that the zeros here point outside the window."""
    return Window(
        np.zeros(capacity, PROFILE),
        np.zeros(capacity),
        np.zeros(capacity, np.bool_),
        np.zeros((capacity, _INDEXED), np.int64),
        np.zeros(capacity * _BUCKETS_AN_ARTICLE, np.int64),
        np.zeros(capacity, np.float32),
    )


@allocating_kernel
def insert(window: Window, number: int, profile: Profiles, time: float) -> None:
    """Puts `profile`, an array of one, in place of the oldest article."""
    slot = number % len(window.live)
    window.profiles[slot], window.times[slot], window.live[slot] = profile[0], time, True
    for place in range(_INDEXED):
        if profile[0]["weights"][place]:
            bucket = profile[0]["terms"][place] % len(window.newest)
            window.earlier[slot, place], window.newest[bucket] = window.newest[bucket], number * _INDEXED + place


@allocating_kernel
def search(window: Window, oldest: int, profile: Profiles, most: int) -> Numbers:
    """The live articles, none before `oldest`, that share the most weight with `profile` in the index."""
    terms, weights = profile[0]["terms"], profile[0]["weights"]
    met = np.empty(_INDEXED * _LONGEST_WALK, np.int64)
    postings = np.zeros(_INDEXED, np.int64)
    for place in range(_INDEXED):
        postings[place] = window.newest[terms[place] % len(window.newest)] if weights[place] else 0
    count = 0
    # The chains are walked side by side, so that the processor waits for all their cache misses at once.
    for _ in range(_LONGEST_WALK):
        for place in range(_INDEXED):
            number, other_place = postings[place] // _INDEXED, postings[place] % _INDEXED
            if number < oldest:
                continue
            slot = np.uint64(number) % np.uint64(len(window.live))
            postings[place] = window.earlier[slot, other_place]
            if window.live[slot] and window.profiles[slot]["terms"][other_place] == terms[place]:
                met[count] = number
                count += window.scratch[slot] == 0
                window.scratch[slot] += np.float32(weights[place]) * window.profiles[slot]["weights"][other_place]
    slots = met[:count] % len(window.live)
    shared = window.scratch[slots]
    window.scratch[slots] = 0
    found: Numbers = met[largest(shared, most)]
    return found


@allocating_kernel
def similarities(window: Window, numbers: Numbers, profile: Profiles, time: float, half_life: float) -> Floats:
    """The cosine between `profile` and each article, halved for each `half_life` between their times."""
    keys = profile[0]["terms"].astype(np.uint64) << np.uint64(32)
    slots = np.full(_SLOTS, ABSENT, np.int32)
    for place in range(np.count_nonzero(profile[0]["weights"])):
        slots[slot_of(keys, slots, keys[place])] = place
    found = np.empty(len(numbers), np.float32)
    for position, number in enumerate(numbers):
        other = window.profiles[number % len(window.live)]
        product = 0
        for place in range(WIDTH):
            own = slots[slot_of(keys, slots, np.uint64(other["terms"][place]) << np.uint64(32))]
            if own != ABSENT:
                product += np.int64(profile[0]["weights"][own]) * other["weights"][place]
        apart = abs(time - window.times[number % len(window.live)])
        found[position] = product / UNIT**2 * (1.0 if np.isnan(apart) else 0.5 ** (apart / half_life))
    return found


@allocating_kernel
def copies(window: Window, numbers: Numbers, profile: Profiles, time: float, reach: float) -> Numbers:
    """Those of the articles whose body is that of `profile`, give or take light edits and cuts.

    One more than `reach` seconds away is left out: that is a notice written to the same form.
    """
    copied = np.zeros(len(numbers), np.bool_)
    for position, number in enumerate(numbers):
        one, other = profile[0], window.profiles[number % len(window.live)]
        shorter = min(one["shingles"], other["shingles"])
        if shorter >= _FEWEST_SHINGLES and not abs(time - window.times[number % len(window.live)]) > reach:
            filled = (one["sketch"] | other["sketch"]) != 0
            jaccard = np.sum(filled & (one["sketch"] == other["sketch"])) / np.sum(filled)
            common = jaccard / (1 + jaccard) * (one["shingles"] + other["shingles"])
            copied[position] = jaccard >= _SHARED_SHARE and common >= _COPIED_SHARE * shorter
    return numbers[copied]
