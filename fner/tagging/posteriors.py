"""Probabilities over a lattice's paths, by the forward-backward algorithm."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Floats, Indices, inlined, kernel
from fner.tagging.lattice import BEGIN, CONTINUE, END, START, K, Lattice

_LARGEST_SCORE = 80  # its exponential still fits a float32
_TINY = 1e-30

Doubles = NDArray[np.float64]


class Marginals(NamedTuple):
    """The expected value of each score's indicator, which is also the gradient of log Z."""

    scores: Floats  # [tokens, 3, K]
    transitions: Doubles  # [K + 1, K] summed over tokens


def marginals(lattice: Lattice, *, with_transitions: bool = True) -> Marginals:
    weights = np.exp(np.minimum(lattice.scores, _LARGEST_SCORE))
    return _forward_backward(Lattice(weights, np.exp(lattice.transitions), lattice.bounds), with_transitions)


def span_probabilities(lattice: Lattice, first: Indices, stop: Indices) -> Floats:
    """[spans, K] the probability that each span is exactly one segment of each class."""
    return _chain_rule(marginals(lattice, with_transitions=False).scores, first, stop)


@kernel
def _forward_backward(weights: Lattice, with_transitions: bool) -> Marginals:
    """The lattice holds exponentials. `alpha` is scaled to sum to one at each token, and `beta` by the same factors."""
    factors, transitions = weights.scores, weights.transitions
    varies = len(transitions) > 1
    result = Marginals(np.empty_like(factors), np.zeros((K + 1, K)))
    longest = np.diff(weights.bounds).max() if len(factors) else 0
    alpha, entering, scale = np.empty((longest + 1, K)), np.empty((longest, K)), np.empty(longest)
    beta, fresh = np.empty(K), np.empty(K)
    alpha[0] = 0  # row `step + 1` belongs to token `step`
    for chain in range(len(weights.bounds) - 1):
        first, length = weights.bounds[chain], weights.bounds[chain + 1] - weights.bounds[chain]
        for step in range(length):
            token = first + step
            _enter(alpha, step, factors, token, transitions, token if varies else 0, entering)
            total = _TINY
            for label in range(K):
                mass = entering[step, label] * factors[token, BEGIN, label]
                alpha[step + 1, label] = mass + alpha[step, label] * factors[token, CONTINUE, label]
                total += alpha[step + 1, label]
            scale[step] = 1 / total
            for label in range(K):
                alpha[step + 1, label] *= scale[step]
        last, total = first + length - 1, _TINY
        for label in range(K):
            total += alpha[length, label] * factors[last, END, label]
        for label in range(K):
            beta[label] = factors[last, END, label] / total
            result.scores[last, END, label] = alpha[length, label] * beta[label]
        for step in range(length - 1, -1, -1):
            token = first + step
            for label in range(K):
                fresh[label] = factors[token, BEGIN, label] * beta[label] * scale[step]
                beta[label] *= factors[token, CONTINUE, label] * scale[step]
                result.scores[token, BEGIN, label] = entering[step, label] * fresh[label]
                result.scores[token, CONTINUE, label] = alpha[step, label] * beta[label]
            matrix = token if varies else 0
            if with_transitions:
                _count_transitions(alpha, step, factors, token, transitions, matrix, fresh, result.transitions)
            if step:
                _leave(alpha, step, factors, token, transitions, matrix, fresh, beta, result.scores)
    return result


@inlined
def _enter(
    alpha: Doubles, step: int, factors: Floats, token: int, links: Floats, matrix: int, entering: Doubles
) -> None:
    """The forward mass of starting each class at `token`."""
    for label in range(K):
        entering[step, label] = 0 if step else links[matrix, START, label]
    for previous in range(K if step else 0):
        closed = alpha[step, previous] * factors[token - 1, END, previous]
        for label in range(K):
            entering[step, label] += closed * links[matrix, previous, label]


@inlined
def _leave(
    alpha: Doubles,
    step: int,
    factors: Floats,
    token: int,
    links: Floats,
    matrix: int,
    fresh: Doubles,
    beta: Doubles,
    expected: Floats,
) -> None:
    """Adds to `beta` the backward mass of ending a segment just before `token`."""
    for previous in range(K):
        onward = 0.0
        for label in range(K):
            onward += links[matrix, previous, label] * fresh[label]
        ending = factors[token - 1, END, previous] * onward
        expected[token - 1, END, previous] = alpha[step, previous] * ending
        beta[previous] += ending


@inlined
def _count_transitions(
    alpha: Doubles, step: int, factors: Floats, token: int, links: Floats, matrix: int, fresh: Doubles, counts: Doubles
) -> None:
    for previous in range(0 if step else START, K if step else START + 1):
        closed = alpha[step, previous] * factors[token - 1, END, previous] if step else 1.0
        for label in range(K):
            counts[previous, label] += closed * links[matrix, previous, label] * fresh[label]


@kernel
def _chain_rule(expected: Floats, first: Indices, stop: Indices) -> Floats:
    """P(segment) = P(begin) · Π P(continue | in the class) · P(end | in the class), since the posterior is Markov."""
    probabilities = np.empty((len(first), K), np.float32)
    for span in range(len(first)):
        for label in range(K):
            probability = expected[first[span], BEGIN, label]
            for token in range(first[span], stop[span]):
                inside = expected[token, BEGIN, label] + expected[token, CONTINUE, label]
                onward = expected[token + 1, CONTINUE, label] if token + 1 < stop[span] else expected[token, END, label]
                probability *= onward / (inside + _TINY)
            probabilities[span, label] = min(probability, 1)
    return probabilities
