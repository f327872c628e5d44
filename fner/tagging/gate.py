"""Most tokens are plainly outside any name. One dot product finds them, and only the rest are scored and decoded."""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Flags, Floats, Indices, between, kernel, natural
from fner.arrays.vectors import convert, load, minimum, store, total
from fner.tagging.lattice import BEGIN, CONTINUE, IMPOSSIBLE, K
from fner.tagging.network import HIDDEN, Numbers
from fner.tagging.spans import OUTSIDE
from fner.text.hashing import ABSENT

_LEAST_LOG_ODDS = -4.0  # of being in a span
_WEIGHT_STEP = 1 / 128
_CEILINGS = np.array([IMPOSSIBLE, -IMPOSSIBLE])  # on a span's scores at a token that did not pass, and that did
_INSIDE = K - 1  # classes


class Gate(NamedTuple):
    """In integers, like the hidden layer."""

    weights: Numbers
    threshold: int

    @classmethod
    def of(cls, gate: Floats, hidden_step: float) -> "Gate":
        threshold = (_LEAST_LOG_ODDS - gate[-1]) / (hidden_step * _WEIGHT_STEP)
        return cls(np.rint(gate[:-1] / _WEIGHT_STEP).astype(np.int16), int(threshold))


class Kept(NamedTuple):
    """Runs of tokens that pass, each with the token on either side, whose scores bear on where a span ends."""

    tokens: Indices
    bounds: Indices  # of the runs, among the kept
    place: Indices  # [all tokens] among the kept, or ABSENT
    passed: Flags  # [all tokens]


def pass_gate(hidden: Numbers, gate: Gate, paragraphs: Indices) -> Kept:
    tokens, bounds, place = np.empty((3, len(hidden) + 1), np.int32)
    passed = np.empty(len(hidden), np.bool_)
    count, runs = _keep(hidden, gate, paragraphs, Kept(tokens, bounds, place, passed))
    return Kept(tokens[:count], bounds[: runs + 1], place, passed)


@kernel
def _keep(hidden: Numbers, gate: Gate, paragraphs: Indices, kept: Kept) -> tuple[int, int]:
    passed, weights = kept.passed, convert(load(gate.weights, 0, HIDDEN), np.int32)
    for token in range(len(hidden)):
        passed[token] = total(convert(load(hidden, token, HIDDEN), np.int32) * weights) > gate.threshold
    count = runs = 0
    for paragraph in range(len(paragraphs) - 1):
        last, before, running = paragraphs[paragraph + 1] - 1, False, False
        for token in between(paragraphs[paragraph], last + 1):
            keep = before | passed[token] | passed[natural(min(token + 1, last))]
            kept.tokens[count], kept.bounds[runs], kept.place[token] = token, count, (count + 1) * keep + ABSENT
            runs, count = natural(runs + (keep > running)), natural(count + keep)
            before, running = passed[token], keep
    kept.bounds[runs] = count
    return count, runs


@kernel
def close_edges(scores: Floats, kept: Kept) -> None:
    """Holds the tokens that did not pass outside any span."""
    for place in range(len(scores)):
        ceiling = _CEILINGS[int(kept.passed[kept.tokens[place]])]
        for step in (BEGIN, CONTINUE):
            first_name = (place, step, OUTSIDE + 1)
            store(scores, first_name, minimum(load(scores, first_name, _INSIDE), ceiling))
