"""Paths through a lattice of classes. Nothing here knows of words, features or models.

A path cuts each chain of tokens into segments, each of one class. Its score is the sum, over its segments, of

    transition[previous class, class] + begin[first token] + Σ continue[other tokens] + end[last token]

A stretch outside any name is a segment too, of class 0.
"""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Floats, Indices, between, inlined, kernel
from fner.arrays.vectors import Vector, fill, greater, load, maximum, store
from fner.tagging.spans import CLASSES, OUTSIDE
from fner.text.hashing import ABSENT

K = len(CLASSES)
BEGIN, CONTINUE, END = range(3)
START = K  # the row of a transition matrix for the first segment of a chain
IMPOSSIBLE = np.float32(-1e30)


class Lattice(NamedTuple):
    """Log scores for a batch of chains, none of them empty."""

    scores: Floats  # [tokens, 3, K] by BEGIN, CONTINUE and END
    transitions: Floats  # [tokens or 1, K + 1, K] from, to; read at the first token of the new segment
    bounds: Indices  # [chains + 1]


class Segments(NamedTuple):
    """Those of a path that are names or values, in order."""

    first: Indices
    stop: Indices
    label: Codes
    chain: Indices


def viterbi(lattice: Lattice) -> Segments:
    """The best path through each chain.

    best[t, c] = max(best[t-1, c] + continue[t, c],
                     max over b of (best[t-1, b] + end[t-1, b] + transition[b, c]) + begin[t, c])
    """
    size = len(lattice.scores)
    first, stop, chain, opened = np.empty((4, size), np.int32)
    found = Segments(first, stop, np.empty(size, np.uint8), chain)
    low = _viterbi(lattice, np.empty((size, K), np.float32), opened, found)
    return Segments(first[low:], stop[low:], found.label[low:], chain[low:])


@kernel
def _viterbi(lattice: Lattice, closed: Floats, opened: Indices, found: Segments) -> int:
    """Fills `found` from its end, and says how far down.

    For each step of a chain, `closed` has the best score of a path whose segment of each class ends there, and
    `opened` has a bit for each class whose best segment begins there.
    """
    scores, transitions, low = lattice.scores, lattice.transitions, len(found.label)
    varies = len(transitions) > 1
    for chain in range(len(lattice.bounds) - 2, -1, -1):
        first, last = int(lattice.bounds[chain]), lattice.bounds[chain + 1] - 1
        best, entering, leader = fill(IMPOSSIBLE, K), load(transitions, (first * varies, START), K), np.float32(0)
        for token in between(first, last + 1):
            fresh, kept = entering + load(scores, (token, BEGIN), K), best + load(scores, (token, CONTINUE), K)
            # Measuring from the leader keeps float32 exact enough on a chain of any length.
            opened[token - first], best = greater(fresh, kept) | -(token == first), maximum(fresh, kept) - leader
            ending = best + load(scores, (token, END), K)
            store(closed, token - first, ending)
            entering, leader = _enter(ending, transitions, min(token + 1, last) * varies)
        label, stop = _predecessor(closed, last - first, transitions, 0, ABSENT), last + 1
        for token in range(last, first - 1, -1):
            if opened[token - first] >> label & 1:
                if label != OUTSIDE:
                    low -= 1
                    found.first[low], found.stop[low], found.label[low], found.chain[low] = token, stop, label, chain
                if token > first:
                    label, stop = _predecessor(closed, token - first - 1, transitions, token * varies, label), token
    return low


@inlined
def _enter(ending: Vector, transitions: Floats, matrix: int) -> tuple[Vector, np.float32]:
    """The best score for starting each class next, and the best for ending one."""
    entering, leader = load(transitions, matrix, K) + ending[0], ending[0]
    for previous in range(1, K):
        entering = maximum(load(transitions, (matrix, previous), K) + ending[previous], entering)
        leader = ending[previous] if ending[previous] > leader else leader
    return entering, leader


@inlined
def _predecessor(closed: Floats, step: int, transitions: Floats, matrix: int, label: int) -> int:
    """The best class to end at `step`, before a segment of `label` or, if that is ABSENT, the end of the chain."""
    winner, top = 0, np.float32(-np.inf)
    for previous in range(K):
        score = closed[step, previous] + (np.float32(0) if label == ABSENT else transitions[matrix, previous, label])
        winner, top = previous if score > top else winner, score if score > top else top
    return winner
