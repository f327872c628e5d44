"""The layers of the small network that scores the lattice. Training and tagging both run these.

    code[unit]    = relu(Σ embedding[feature] + vectors[unit] · W)
    rows[unit]    = code[unit] · W, one row for each role that the unit can play for a token
    hidden[token] = relu(Σ rows of the five words around it + Σ rows of the phrases over or beside it)
    scores[token] = hidden · W + Σ (the greatest hidden among the token's echoes - hidden) · W

Rows depend on the unit alone, so a token costs a few additions and one sparse product. The products are our own loops,
because a BLAS would start threads, and would round a row differently by its place in the batch.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Floats, Indices, between, inlined, kernel, natural
from fner.arrays.vectors import Vector, convert, fill, head, load, maximum, minimum, next_lane, prefetch, store, unequal
from fner.tagging.features import COLUMNS, NO_FEATURE, Units
from fner.tagging.lattice import K
from fner.tagging.layout import Echoes
from fner.tagging.lexicon import DIMENSIONS, Lexicon
from fner.tagging.phrases import Phrases
from fner.text.hashing import ABSENT, AHEAD, ALL_BITS, SortedIndex, find_all_sorted

# Widths are constants so that a row is a vector.
CODE = 64
HIDDEN = 64
OUTPUTS = 32  # the lattice's 3 × K scores, padded to whole vector registers
ROLES = 5  # a word's offsets from -2 to 2, or these for a phrase:
BEFORE, FIRST, INSIDE, LAST, AFTER = range(ROLES)

VECTOR_STEP = np.float32(1 / 8)
_BLOCK = 64  # terms of a product, one for each bit of a mask; every depth is a multiple
_SCORES = 3 * K

Numbers = NDArray[Any]  # float32 in training, small integers in tagging


class Weights(NamedTuple):
    """The first axis of the encoder's three arrays is words, then phrases."""

    embedding: Numbers  # [features, CODE]
    vectors: Floats  # [2, 2 × DIMENSIONS, CODE]
    code_bias: Floats  # [2, CODE]
    roles: Floats  # [2, CODE, ROLES × HIDDEN]
    output: Floats  # [3, HIDDEN, OUTPUTS] for the token itself and its two echoes
    output_bias: Floats  # [OUTPUTS]
    transitions: Floats  # [K + 1, K]
    gate: Floats  # [HIDDEN + 1] with its bias last: the log odds that a token is in a name or a value


def shapes(features: int) -> list[tuple[int, ...]]:
    """Of each array of `Weights`."""
    encoder = [(features, CODE), (2, 2 * DIMENSIONS, CODE), (2, CODE), (2, CODE, ROLES * HIDDEN)]
    return [*encoder, (3, HIDDEN, OUTPUTS), (OUTPUTS,), (K + 1, K), (HIDDEN + 1,)]


class Inputs(NamedTuple):
    rows: Indices  # [units, COLUMNS] of the embedding, or ABSENT
    vectors: NDArray[np.int8]  # [units, 2 × DIMENSIONS] multiples of VECTOR_STEP
    words: int  # how many of the units, at the start, are not phrases


def look_up(units: Units, vocabulary: SortedIndex, lexicon: Lexicon) -> Inputs:
    rows = np.empty(units.features.shape, np.int32)
    rows.fill(ABSENT)
    present = (units.features != NO_FEATURE).ravel().nonzero()[0]
    rows.ravel()[present] = find_all_sorted(vocabulary, units.features.take(present), ALL_BITS)
    return Inputs(rows, lexicon.vectors.take(units.senses, axis=0).reshape(-1, 2 * DIMENSIONS), units.words)


def encode(weights: Weights, inputs: Inputs, embedding_step: float = 1.0) -> Floats:
    codes = np.empty((len(inputs.rows), CODE), np.float32)
    _encode(inputs, weights.embedding, embedding_step, weights.vectors, weights.code_bias, codes)
    return codes


@kernel
def _encode(inputs: Inputs, embedding: Numbers, step: float, vectors: Floats, bias: Floats, codes: Floats) -> None:
    for unit in range(len(codes)):
        for column in range(COLUMNS):
            prefetch(embedding, max(inputs.rows[min(unit + 2, len(codes) - 1), column], 0))
        kind, code = int(unit >= inputs.words), fill(np.float32(0), CODE)
        for term in range(0, 2 * DIMENSIONS, _BLOCK):
            code = _add_product(code, inputs.vectors, unit, term, vectors, kind, 0)
        code = load(bias, kind, CODE) + code * VECTOR_STEP
        pending = unequal(load(inputs.rows, unit, COLUMNS), ABSENT)
        while pending:
            column, pending = next_lane(pending)
            code += convert(load(embedding, inputs.rows[unit, column], CODE), np.float32) * step
        store(codes, unit, maximum(code, 0))


@kernel
def write_rows(codes: Floats, words: int, roles: Floats, limit: float, rows: Numbers, places: Indices) -> None:
    """Puts each unit's rows, held within ± `limit`, at its place in `rows`."""
    for part in range(ROLES):  # outermost, so that the weights in use fit the nearest cache
        for unit in range(len(codes)):
            row = _add_product(fill(np.float32(0), HIDDEN), codes, unit, 0, roles, int(unit >= words), part * HIDDEN)
            store(rows, (places[unit], part), minimum(maximum(row, -limit), limit))


@inlined
def _add_product(
    total: Vector, values: Numbers, row: int, start: int, matrices: Floats, matrix: int, column: int
) -> Vector:
    """Adds a block of `values[row]` times those rows of a matrix, skipping the zeros that most activations are."""
    pending = unequal(load(values, (row, start), _BLOCK), 0)
    while pending:
        term, pending = next_lane(pending)
        total += load(matrices, (matrix, start + term, column), total) * load(values, (row, start + term), 1)[0]
    return total


@kernel
def gather(rows: Numbers, units: Indices, phrases: Phrases, paragraphs: Indices, hidden: Numbers) -> None:
    """Fills the hidden layer. `units` gives a place in `rows` for each of the layout's keys."""
    edge, match = len(hidden), 0
    for paragraph in range(len(paragraphs) - 1):
        first, stop = int(paragraphs[paragraph]), int(paragraphs[paragraph + 1])
        for token in between(first, stop):
            _fetch(rows, units, token)
            around = window(units, token, first, stop, edge)
            total = convert(load(rows, around[0], HIDDEN), hidden.dtype)
            for part in range(1, ROLES):
                total += convert(load(rows, (around[part], part), HIDDEN), hidden.dtype)
            store(hidden, token, total)
        while match < len(phrases.first) and phrases.first[match] < stop:
            low, high, unit = int(phrases.first[match]), int(phrases.stop[match]), units[edge + 1 + match]
            _fetch(rows, units, edge + 1 + match)
            for token in between(max(low - 1, first), min(high + 1, stop)):
                row = convert(load(rows, (unit, role(token, low, high)), HIDDEN), hidden.dtype)
                store(hidden, token, load(hidden, token, HIDDEN) + row)
            match += 1
        for token in between(first, stop):
            store(hidden, token, maximum(load(hidden, token, HIDDEN), 0))


@inlined
def _fetch(rows: Numbers, units: Indices, place: int) -> None:
    for part in range(ROLES):
        prefetch(rows, (units[natural(min(place + AHEAD, len(units) - 1))], part))


@inlined
def window(units: Indices, token: int, first: int, stop: int, edge: int) -> tuple[int, int, int, int, int]:
    return (
        units[natural(token - 2 if token - 2 >= first else edge)],
        units[natural(token - 1 if token - 1 >= first else edge)],
        units[token],
        units[natural(token + 1 if token + 1 < stop else edge)],
        units[natural(token + 2 if token + 2 < stop else edge)],
    )


@inlined
def role(token: int, first: int, stop: int) -> int:
    """The roles are numbered in the order in which they come."""
    return AFTER if token == stop else (token >= first) + (token > first) * (1 + (token == stop - 1))


def echo_gains(hidden: Numbers, echoes: Echoes) -> Numbers:
    """How far each hidden feature of a token falls short of its greatest value among the token's echoes."""
    gains = np.empty((len(echoes.token), HIDDEN), hidden.dtype)
    _echo_gains(hidden, echoes, gains)
    return gains


@kernel
def _echo_gains(hidden: Numbers, echoes: Echoes, gains: Numbers) -> None:
    for member in range(len(gains)):
        own, leader = load(hidden, echoes.token[member], HIDDEN), echoes.group[member]
        store(gains, member, own)
        store(gains, leader, maximum(own, load(gains, leader, HIDDEN)))
    # Backwards, so that a group's first member, whose row holds the maximum, is overwritten last.
    for member in range(len(gains) - 1, -1, -1):
        store(gains, member, load(gains, echoes.group[member], HIDDEN) - load(hidden, echoes.token[member], HIDDEN))


@kernel
def read_out(
    output: Floats, bias: Floats, hidden: Numbers, echoes: Echoes, gains: Numbers, places: Indices, scores: Floats
) -> None:
    """Fills `scores`, [places, 3, K], for the tokens that have a place."""
    for token in range(len(hidden)):
        if places[token] != ABSENT:
            own = _add_product(load(bias, 0, OUTPUTS), hidden, token, 0, output, 0, 0)
            store(scores, places[token], head(own, _SCORES))
    for member in range(len(gains)):
        place = places[echoes.token[member]]
        if place != ABSENT:
            lent = _add_product(fill(np.float32(0), OUTPUTS), gains, member, 0, output, 1 + echoes.half[member], 0)
            store(scores, place, load(scores, place, _SCORES) + head(lent, _SCORES))
