"""Paths through a lattice of classes. Nothing here knows of words, features or models.

A path cuts each chain of tokens into segments, each of one class. Its score is the sum, over its segments, of

    transition[previous class, class] + begin[first token] + Σ continue[other tokens] + end[last token]

A stretch outside any name is a segment too, of class 0.
"""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Flags, Floats, Indices, inlined, kernel
from fner.tagging.spans import CLASSES, OUTSIDE

K = len(CLASSES)
BEGIN, CONTINUE, END = range(3)
START = K  # the row of a transition matrix for the first segment of a chain
IMPOSSIBLE = np.float32(-1e30)


class Lattice(NamedTuple):
    """Log scores for a batch of chains, none of them empty."""

    scores: Floats  # [tokens, 3, K] by BEGIN, CONTINUE and END
    transitions: Floats  # [tokens or 1, K + 1, K] from, to; read at the first token of the new segment
    bounds: Indices  # [chains + 1]


class Path(NamedTuple):
    label: Codes  # [tokens]
    begins: Flags  # [tokens] whether a segment begins here


@kernel
def viterbi(lattice: Lattice) -> Path:
    """The best path through each chain.

    best[t, c] = max(best[t-1, c] + continue[t, c],
                     max over b of (best[t-1, b] + end[t-1, b] + transition[b, c]) + begin[t, c])
    """
    scores, transitions = lattice.scores, lattice.transitions
    varies = len(transitions) > 1
    path = Path(np.empty(len(scores), np.uint8), np.empty(len(scores), np.bool_))
    longest = np.diff(lattice.bounds).max() if len(scores) else 0
    closed = np.empty((longest, K), np.float32)  # the best score of a path whose segment ends at this token
    opened = np.empty((longest, K), np.bool_)
    best, entering = np.empty(K, np.float32), np.empty(K, np.float32)
    for chain in range(len(lattice.bounds) - 1):
        first, length = lattice.bounds[chain], lattice.bounds[chain + 1] - lattice.bounds[chain]
        best[:] = IMPOSSIBLE
        for step in range(length):
            token = first + step
            matrix = token if varies else 0
            # Measuring from the leader keeps float32 exact enough on a chain of any length.
            leader = np.float32(0) if step == 0 else _enter(closed, step - 1, transitions, matrix, entering)
            for label in range(K):
                fresh = (entering[label] if step else transitions[matrix, START, label]) + scores[token, BEGIN, label]
                kept = best[label] + scores[token, CONTINUE, label]
                opened[step, label] = fresh > kept
                best[label] = max(fresh, kept) - leader
                closed[step, label] = best[label] + scores[token, END, label]
        label = int(np.argmax(closed[length - 1]))
        for step in range(length - 1, -1, -1):
            token = first + step
            path.label[token], path.begins[token] = label, opened[step, label] or step == 0
            if step and opened[step, label]:
                label = _predecessor(closed, step - 1, transitions, token if varies else 0, label)
    return path


@inlined
def _enter(closed: Floats, step: int, transitions: Floats, matrix: int, entering: Floats) -> np.float32:
    """Fills `entering` with the best score for starting each class after `step`, and gives the best in `closed`."""
    leader = IMPOSSIBLE
    for label in range(K):
        entering[label] = IMPOSSIBLE
    for previous in range(K):
        score = closed[step, previous]
        leader = max(leader, score)
        for label in range(K):
            entering[label] = max(entering[label], score + transitions[matrix, previous, label])
    return leader


@inlined
def _predecessor(closed: Floats, step: int, transitions: Floats, matrix: int, label: int) -> int:
    winner, top = 0, -np.inf
    for previous in range(K):
        score = closed[step, previous] + transitions[matrix, previous, label]
        if score > top:
            winner, top = previous, score
    return winner


def segments(path: Path) -> tuple[Indices, Indices, Codes]:
    """The first token, stop and class of each segment that is a name or a value."""
    edges = np.append(np.flatnonzero(path.begins), len(path.begins)).astype(np.int32)
    labels = path.label[edges[:-1]]
    tagged = labels != OUTSIDE
    return edges[:-1][tagged], edges[1:][tagged], labels[tagged]
