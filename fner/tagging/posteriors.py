"""Probabilities over a lattice's paths, by the forward-backward algorithm."""

from math import factorial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Floats, Indices, between, inlined, kernel
from fner.arrays.vectors import Vector, convert, fill, load, maximum, minimum, reinterpret, store, total
from fner.tagging.lattice import BEGIN, CONTINUE, END, START, K, Lattice, Segments

_TINY = 1e-30
_SCORES = 3 * K
_LOG2_E = np.float32(np.log2(np.e))
_POWER_SERIES = np.array([np.log(2) ** power / factorial(power) for power in range(6, -1, -1)], np.float32)  # of 2 ** x
_BIAS, _FRACTION_BITS = 127, 23  # of a float32

Doubles = NDArray[np.float64]


class Marginals(NamedTuple):
    """The expected value of each score's indicator, which is also the gradient of log Z."""

    scores: Floats  # [tokens, 3, K]
    transitions: Doubles  # [K + 1, K] summed over tokens


class _Links(NamedTuple):
    """The exponentials of the transitions."""

    onward: Doubles  # [tokens or 1, K + 1, K] from, to
    backward: Doubles  # [tokens or 1, K, K + 1] to, from


class _Forward(NamedTuple):
    """For each step of one chain."""

    entering: Doubles  # [steps, K] the mass of starting each class
    alpha: Doubles  # [steps + 1, K] the mass of being in each class before the step, scaled to sum to one
    scale: Doubles  # [steps]


def marginals(lattice: Lattice, chains: Indices | None = None) -> Marginals:
    """Given ascending `chains`, only their scores are filled in, and the transitions are not."""
    size, links = len(lattice.scores), np.exp(lattice.transitions, dtype=np.float64)
    result = Marginals(np.empty_like(lattice.scores), np.zeros((K + 1, K)))
    forward = _Forward(np.empty((size, K)), np.empty((size + 1, K)), np.empty(size))
    both_ways = _Links(links, links.transpose(0, 2, 1).copy())
    wanted = np.arange(len(lattice.bounds) - 1, dtype=np.int32) if chains is None else chains
    _forward_backward(lattice, wanted, both_ways, forward, result, chains is None)
    return result


def span_probabilities(lattice: Lattice, spans: Segments) -> Floats:
    """[spans, K] the probability that each span is exactly one segment of each class."""
    probabilities = np.empty((len(spans.first), K), np.float32)
    _chain_rule(marginals(lattice, spans.chain).scores, spans.first, spans.stop, probabilities)
    return probabilities


@kernel
def _forward_backward(
    lattice: Lattice, chains: Indices, links: _Links, forward: _Forward, result: Marginals, with_transitions: bool
) -> None:
    """`result.scores` holds the scores' exponentials until the backward pass replaces them."""
    factors, varies, last = result.scores, len(links.onward) > 1, -1
    for chain in chains:
        if lattice.bounds[chain] <= last:  # listed twice
            continue
        first, last = int(lattice.bounds[chain]), lattice.bounds[chain + 1] - 1
        for token in between(first, last + 1):
            store(factors, token, _exponential(load(lattice.scores, token, _SCORES)))
        alpha, entering = fill(0.0, K), load(links.onward, (first * varies, START), K)
        store(forward.alpha, 0, alpha)
        for token in between(first, last + 1):
            step = token - first
            alpha = entering * _factors(factors, token, BEGIN) + alpha * _factors(factors, token, CONTINUE)
            forward.scale[step] = scale = 1 / (total(alpha) + _TINY)
            store(forward.entering, step, entering)
            entering = _through(alpha * _factors(factors, token, END), links.onward, min(token + 1, last) * varies)
            alpha, entering = alpha * scale, entering * scale
            store(forward.alpha, step + 1, alpha)
        # The backward masses of going on in each class, and of ending it, scaled by the same factors.
        beta, leaving = fill(0.0, K), fill(1 / (total(alpha * _factors(factors, last, END)) + _TINY), K)
        for token in range(last, first - 1, -1):
            step, ending = token - first, leaving * _factors(factors, token, END)
            beta = (beta + ending) * forward.scale[step]
            fresh, beta = beta * _factors(factors, token, BEGIN), beta * _factors(factors, token, CONTINUE)
            store(factors, (token, BEGIN), load(forward.entering, step, K) * fresh)
            store(factors, (token, CONTINUE), load(forward.alpha, step, K) * beta)
            store(factors, (token, END), load(forward.alpha, step + 1, K) * ending)
            leaving = _through(fresh, links.backward, token * varies)
            for previous in range(0 if step else START, K + (step == 0) if with_transitions else 0):
                closed = forward.alpha[step, previous] * factors[token - 1, END, previous] if step else 1.0
                used = load(links.onward, (token * varies, previous), K) * fresh * closed
                store(result.transitions, previous, load(result.transitions, previous, K) + used)


@inlined
def _factors(factors: Floats, token: int, kind: int) -> Vector:
    return convert(load(factors, (token, kind), K), np.float64)


@inlined
def _through(mass: Vector, links: Doubles, matrix: int) -> Vector:
    """`mass @ links[matrix]`"""
    product = load(links, matrix, K) * mass[0]
    for label in range(1, K):
        product += load(links, (matrix, label), K) * mass[label]
    return product


@inlined
def _exponential(scores: Vector) -> Vector:
    """2 ** whole · 2 ** fraction, to seven digits. It is zero below -88, and grows no more above 80."""
    power = minimum(maximum(scores * _LOG2_E, -_BIAS), 80 * _LOG2_E)
    whole = convert(power, np.int32)
    fraction = power - convert(whole, np.float32)
    series = fraction * _POWER_SERIES[0] + _POWER_SERIES[1]
    for term in range(2, len(_POWER_SERIES)):
        series = series * fraction + _POWER_SERIES[term]
    return series * reinterpret(whole + _BIAS << _FRACTION_BITS, np.float32)


@kernel
def _chain_rule(expected: Floats, first: Indices, stop: Indices, probabilities: Floats) -> None:
    """P(segment) = P(begin) · Π P(continue | in the class) · P(end | in the class), since the posterior is Markov."""
    for span in range(len(first)):
        probability = load(expected, (first[span], BEGIN), K)
        for token in between(first[span], stop[span]):
            inside = load(expected, (token, BEGIN), K) + load(expected, (token, CONTINUE), K)
            goes_on = token + 1 < stop[span]
            probability *= load(expected, (token + goes_on, CONTINUE if goes_on else END), K) / (inside + _TINY)
        store(probabilities, span, minimum(probability, 1))
