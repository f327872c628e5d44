"""Most tokens are plainly outside any name. One dot product finds them, and only the rest are scored and decoded."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Flags, Floats, Indices, kernel
from fner.tagging.lattice import BEGIN, CONTINUE, IMPOSSIBLE, K, Lattice
from fner.tagging.layout import Echoes
from fner.tagging.network import HIDDEN, Numbers
from fner.tagging.spans import OUTSIDE
from fner.text.hashing import ABSENT

_LEAST_LOG_ODDS = -4.0  # of being in a span
_WEIGHT_STEP = 1 / 128


class Kept(NamedTuple):
    """Runs of tokens that pass, each with the token on either side, whose scores bear on where a span ends."""

    tokens: Indices
    passed: Flags  # [kept]
    bounds: Indices  # of the runs, among the kept
    place: Indices  # [all tokens] among the kept, or ABSENT

    def of(self, echoes: Echoes, gains: Numbers) -> tuple[Indices, Numbers]:
        """The places and gains of those echoes that passed."""
        places = self.place[echoes.token]
        chosen = np.flatnonzero(places != ABSENT)
        return places[chosen], gains.take(chosen, axis=0)


def pass_gate(hidden: Numbers, gate: Floats, hidden_step: np.float32, paragraphs: Indices) -> Kept:
    threshold = (_LEAST_LOG_ODDS - gate[-1]) / (hidden_step * _WEIGHT_STEP)
    return _runs(_exceeds(hidden, np.rint(gate[:-1] / _WEIGHT_STEP).astype(np.int16), int(threshold)), paragraphs)


@kernel
def _exceeds(hidden: Numbers, weights: Numbers, threshold: int) -> Flags:
    """In integers, whose sum may be reordered into vector code."""
    passed = np.empty(len(hidden), np.bool_)
    for token in range(len(hidden)):
        total = np.int32(0)
        for column in range(HIDDEN):
            total = np.int32(total + np.int32(hidden[token, column]) * np.int32(weights[column]))
        passed[token] = total > threshold
    return passed


@kernel
def _runs(passed: Flags, paragraphs: Indices) -> Kept:
    tokens, bounds = np.empty(len(passed), np.int32), np.empty(len(passed) + 1, np.int32)
    place = np.empty(len(passed), np.int32)
    count = runs = 0
    for paragraph in range(len(paragraphs) - 1):
        first, last, running = paragraphs[paragraph], paragraphs[paragraph + 1] - 1, False
        for token in range(first, last + 1):
            keep = passed[max(token - 1, first)] | passed[token] | passed[min(token + 1, last)]
            tokens[count], bounds[runs], place[token] = token, count, count if keep else ABSENT
            runs += keep and not running
            count += keep
            running = keep
    bounds[runs] = count
    return Kept(tokens[:count], passed[tokens[:count]], bounds[: runs + 1], place)


@kernel
def close_edges(lattice: Lattice, passed: Flags) -> Lattice:
    """Holds the tokens that did not pass outside any span, in place."""
    for place in range(len(passed)):
        for label in range(K if passed[place] else OUTSIDE + 1, K):
            lattice.scores[place, BEGIN, label] = lattice.scores[place, CONTINUE, label] = IMPOSSIBLE
    return lattice
