"""Viterbi and forward-backward against the enumeration of every path."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fner.tagging.lattice import BEGIN, CONTINUE, END, START, K, Lattice, Segments, viterbi
from fner.tagging.posteriors import marginals, span_probabilities
from fner.tagging.spans import OUTSIDE


@st.composite
def lattices(draw):
    lengths = draw(st.lists(st.integers(1, 3), min_size=1, max_size=2))
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    matrices = sum(lengths) if draw(st.booleans()) else 1
    return Lattice(
        random.normal(0, 2, (sum(lengths), 3, K)).astype(np.float32),
        random.normal(0, 2, (matrices, K + 1, K)).astype(np.float32),
        np.cumsum([0, *lengths], dtype=np.int32),
    )


def segmentations(first, stop):
    if first == stop:
        yield ()
    for cut, label in product(range(first + 1, stop + 1), range(K)):
        for rest in segmentations(cut, stop):
            yield ((first, cut, label), *rest)


def score(lattice, path):
    total, previous = 0.0, START
    for first, stop, label in path:
        total += lattice.transitions[first if len(lattice.transitions) > 1 else 0, previous, label]
        total += lattice.scores[first, BEGIN, label] + lattice.scores[stop - 1, END, label]
        total += lattice.scores[first + 1 : stop, CONTINUE, label].sum()
        previous = label
    return float(total)


def segments(lattice):
    return list(zip(*(column.tolist() for column in viterbi(lattice)[:3]), strict=True))


def distribution(lattice, chain):
    paths = list(segmentations(*lattice.bounds[chain : chain + 2].tolist()))
    weights = np.exp([score(lattice, path) for path in paths])
    return dict(zip(paths, weights / weights.sum(), strict=True))


@settings(max_examples=30)
@given(lattices())
def test_viterbi_finds_the_best_path(lattice):
    best = []
    for chain in range(len(lattice.bounds) - 1):
        paths = distribution(lattice, chain)
        best += [segment for segment in max(paths, key=paths.get) if segment[2] != OUTSIDE]
    assert segments(lattice) == best


@settings(max_examples=15)
@given(lattices())
def test_marginals_are_the_expected_use_of_each_score(lattice):
    scores, transitions = np.zeros(lattice.scores.shape), np.zeros((K + 1, K))
    for chain in range(len(lattice.bounds) - 1):
        for path, probability in distribution(lattice, chain).items():
            for previous, (first, stop, label) in zip([START, *(label for *_, label in path)], path, strict=False):
                transitions[previous, label] += probability
                scores[first, BEGIN, label] += probability
                scores[first + 1 : stop, CONTINUE, label] += probability
                scores[stop - 1, END, label] += probability
    found = marginals(lattice)
    assert found.scores == pytest.approx(scores, abs=1e-4)
    assert found.transitions == pytest.approx(transitions, abs=1e-4)


@settings(max_examples=15)
@given(lattices())
def test_a_span_gets_the_probability_of_the_paths_through_it(lattice):
    first, stop = np.minimum(lattice.bounds[:-1] + 1, lattice.bounds[1:] - 1), lattice.bounds[1:]
    found = span_probabilities(lattice, Segments(first, stop, None, np.arange(len(first), dtype=np.int32)))
    for chain, label in product(range(len(first)), range(K)):
        segment = (first[chain], stop[chain], label)
        exact = sum(probability for path, probability in distribution(lattice, chain).items() if segment in path)
        assert found[chain, label] == pytest.approx(exact, abs=1e-4)


def test_a_very_long_chain_keeps_small_differences():
    scores = np.full((300_000, 3, K), -20, np.float32)
    scores[:, BEGIN] = -40
    scores[:, CONTINUE, 0] = 20
    scores[:, END] = scores[-1] = 0
    scores[-1, BEGIN, 3] = 0.01
    lattice = Lattice(scores, np.zeros((1, K + 1, K), np.float32), np.array([0, len(scores)], np.int32))
    assert segments(lattice) == [(len(scores) - 1, len(scores), 3)]
