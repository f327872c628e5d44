"""The loss of a conditional random field whose labels may be partly unknown, with a margin (softmax-margin)."""

import numpy as np

from fner.arrays.compiled import Flags, Floats, allocating_kernel
from fner.tagging.lattice import BEGIN, CONTINUE, END, IMPOSSIBLE, K, Lattice
from fner.tagging.posteriors import Marginals, marginals
from fner.tagging.spans import OUTSIDE, Spans
from fner.text.tokens import unit_of
from fner.training.corpus import Aligned


def allowed_steps(data: Aligned) -> Flags:
    """[tokens, 3, K] the steps that agree with the labels. A class that an article does not label may be anywhere."""
    tokens = np.arange(len(data.unknown), dtype=np.int32)
    free = ~data.labelled[unit_of(data.tokens.article_bounds, tokens)] | data.unknown[:, None]
    allowed = np.repeat(free[:, None, :], 3, axis=1)
    _pin(allowed, data.spans)
    return allowed


@allocating_kernel
def _pin(allowed: Flags, spans: Spans) -> None:
    for first, stop, label in zip(spans.first, spans.stop, spans.label):  # noqa: B905 (Numba has no `strict`)
        allowed[first:stop] = False
        allowed[first, BEGIN, label] = allowed[stop - 1, END, label] = True
        allowed[first + 1 : stop, CONTINUE, label] = True


def gradient(lattice: Lattice, allowed: Flags, margin: float) -> tuple[Marginals, Floats]:
    """The gradient of log Z(all paths, each raised by its mistakes) - log Z(allowed paths).

    Also the gate's target: each token's probability of being in a span, under whichever of the two gives more.
    """
    possible = marginals(lattice._replace(scores=lattice.scores + _costs(allowed, np.float32(margin))))
    wanted = marginals(lattice._replace(scores=np.where(allowed, lattice.scores, IMPOSSIBLE)))
    outside = np.minimum(
        *(both.scores[:, BEGIN, OUTSIDE] + both.scores[:, CONTINUE, OUTSIDE] for both in (possible, wanted))
    )
    return Marginals(possible.scores - wanted.scores, possible.transitions - wanted.transitions), 1 - outside


@allocating_kernel
def _costs(allowed: Flags, margin: np.float32) -> Floats:
    """A margin for each token in a wrong class."""
    costs: Floats = np.zeros(allowed.shape, np.float32)
    for token in range(len(allowed)):
        for label in range(OUTSIDE, K):
            if not (allowed[token, BEGIN, label] or allowed[token, CONTINUE, label]):
                costs[token, BEGIN, label] = costs[token, CONTINUE, label] = margin
    return costs
