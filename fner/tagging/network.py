"""The layers of the small network that scores the lattice. Training and tagging both run these.

    code[unit]    = relu(Σ embedding[feature] + vectors[unit] · W)
    rows[unit]    = code[unit] · W, one row for each role that the unit can play for a token
    hidden[token] = relu(Σ rows of the five words around it + Σ rows of the phrases over or beside it)
    scores[token] = hidden · W + Σ (the greatest hidden among the token's echoes - hidden) · W

Rows depend on the unit alone, so a token costs a few additions and one sparse product. The products are our own loops,
because a BLAS would start threads, and would round a row differently by its place in the batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from fner.compiled import Floats, Indices, inlined, kernel
from fner.tagging.features import NO_FEATURE, Units
from fner.tagging.lattice import K
from fner.tagging.layout import Echoes
from fner.tagging.lexicon import DIMENSIONS, Lexicon
from fner.tagging.phrases import Phrases
from fner.text.hashing import ABSENT, HashIndex, find

# Widths are constants so that the compiler unrolls their loops.
CODE = 64
HIDDEN = 64
OUTPUTS = 32  # the lattice's 3 × K scores, padded to whole vector registers
ROLES = 5  # a word's offsets from -2 to 2, or these for a phrase:
BEFORE, FIRST, INSIDE, LAST, AFTER = range(ROLES)

VECTOR_STEP = np.float32(1 / 8)
_BLOCK = np.uint64(64)  # terms of a product, one for each bit of a mask; every depth is a multiple
_LAST_BIT = np.uint64(1 << 63)
_NO_BIAS = np.zeros(ROLES * HIDDEN, np.float32)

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
    rows: Indices  # [units, columns] of the embedding, or ABSENT
    vectors: Floats  # [units, 2 × DIMENSIONS]


def look_up(units: Units, vocabulary: HashIndex, lexicon: Lexicon) -> Inputs:
    vectors = lexicon.vectors.take(units.senses, axis=0).reshape(-1, 2 * DIMENSIONS) * VECTOR_STEP
    return Inputs(_feature_rows(vocabulary, units), vectors)


def encode(weights: Weights, kind: int, inputs: Inputs, embedding_step: float = 1.0) -> Floats:
    codes = _code_product(inputs.vectors, weights.vectors[kind], weights.code_bias[kind])
    _add_embeddings(codes, weights.embedding, inputs.rows, np.float32(embedding_step))
    return codes


def role_rows(weights: Weights, kind: int, codes: Floats) -> Floats:
    return _role_product(codes, weights.roles[kind], _NO_BIAS).reshape(-1, ROLES, HIDDEN)


def read_out(
    output: Floats, bias: Floats, hidden: Numbers, echoes: Sequence[Indices], gains: Sequence[Numbers]
) -> Floats:
    scores = _score_product(hidden, output[0], bias)
    for matrix, places, gain in zip(output[1:], echoes, gains, strict=True):
        add_rows(scores, places, _score_product(gain, matrix, _NO_BIAS))
    return scores


@kernel
def _code_product(values: Floats, matrix: Floats, bias: Floats) -> Floats:
    result = np.empty((len(values), CODE), np.float32)
    _multiply(values, matrix.ravel(), bias, result, np.uint64(CODE))
    return result


@kernel
def _role_product(values: Floats, matrix: Floats, bias: Floats) -> Floats:
    result = np.empty((len(values), ROLES * HIDDEN), np.float32)
    _multiply(values, matrix.ravel(), bias, result, np.uint64(ROLES * HIDDEN))
    return result


@kernel
def _score_product(values: Numbers, matrix: Floats, bias: Floats) -> Floats:
    result = np.empty((len(values), OUTPUTS), np.float32)
    _multiply(values, matrix.ravel(), bias, result, np.uint64(OUTPUTS))
    return result


@inlined
def _multiply(values: Numbers, matrix: Floats, bias: Floats, result: Floats, width: np.uint64) -> None:
    """`values @ matrix + bias`, four terms a pass, skipping the zeros that most activations are.

    Each caller fixes the width, and indices are unsigned, so that the loops compile to straight vector code.
    """
    for row in range(len(values)):
        for lane in range(width):
            result[row, lane] = bias[lane]
        for block in range(np.uint64(0), np.uint64(values.shape[1]), _BLOCK):
            pending = np.uint64(0)
            for bit in range(_BLOCK):
                pending |= np.uint64(values[row, block + bit] != 0) << bit
            while pending:
                a, p, pending = _next_term(values, row, block, pending)
                b, q, pending = _next_term(values, row, block, pending)
                c, r, pending = _next_term(values, row, block, pending)
                d, s, pending = _next_term(values, row, block, pending)
                for lane in range(width):
                    near = p * matrix[a * width + lane] + q * matrix[b * width + lane]
                    result[row, lane] += near + (r * matrix[c * width + lane] + s * matrix[d * width + lane])


@inlined
def _next_term(values: Numbers, row: int, block: int, pending: np.uint64) -> tuple[np.uint64, np.float32, np.uint64]:
    """The place and value of the lowest pending term, or a zero, and the terms that are left."""
    term = np.uint64(block) + trailing_zeros(pending | _LAST_BIT)
    return term, np.float32(values[row, term]) * np.float32(pending != 0), pending & (pending - np.uint64(1))


@kernel
def add_rows(target: Floats, places: Indices, rows: Floats) -> None:
    for row, place in enumerate(places):
        for column in range(rows.shape[1]):
            target[place, column] += rows[row, column]


@kernel
def gather(rows: Numbers, units: Indices, phrases: Phrases, paragraphs: Indices) -> Numbers:
    """The hidden layer. `units` gives a place in `rows` for each of the layout's keys."""
    edge = paragraphs[-1]
    hidden = np.empty((edge, HIDDEN), rows.dtype)
    match = 0
    for paragraph in range(len(paragraphs) - 1):
        first, stop = paragraphs[paragraph], paragraphs[paragraph + 1]
        for token in range(first, stop):
            a, b, c, d, e = window(units, token, first, stop, edge)
            for column in range(HIDDEN):
                left, right = rows[a, 0, column] + rows[b, 1, column], rows[d, 3, column] + rows[e, 4, column]
                hidden[token, column] = left + rows[c, 2, column] + right
        while match < len(phrases.first) and phrases.first[match] < stop:
            low, high, unit = phrases.first[match], phrases.stop[match], units[edge + 1 + match]
            for token in range(max(low - 1, first), min(high + 1, stop)):
                part = role(token, low, high)
                for column in range(HIDDEN):
                    hidden[token, column] += rows[unit, part, column]
            match += 1
        _rectify(hidden[first:stop].reshape(-1), hidden.dtype.type(0))
    return hidden


@inlined
def window(units: Indices, token: int, first: int, stop: int, edge: int) -> tuple[int, int, int, int, int]:
    return (
        units[token - 2 if token - 2 >= first else edge],
        units[token - 1 if token - 1 >= first else edge],
        units[token],
        units[token + 1 if token + 1 < stop else edge],
        units[token + 2 if token + 2 < stop else edge],
    )


@inlined
def role(token: int, first: int, stop: int) -> int:
    if token <= first:
        return FIRST if token == first else BEFORE
    if token >= stop - 1:
        return AFTER if token == stop else LAST
    return INSIDE


@kernel
def echo_gains(hidden: Numbers, echoes: Echoes) -> Numbers:
    """How far each hidden feature of a token falls short of its greatest value among the token's echoes."""
    gains = np.zeros((len(echoes.token), HIDDEN), hidden.dtype)
    for member, token in enumerate(echoes.token):
        leader = echoes.group[member]
        for column in range(HIDDEN):
            gains[leader, column] = max(gains[leader, column], hidden[token, column])
    # Backwards, so that a group's first member, whose row holds the maximum, is overwritten last.
    for member in range(len(gains) - 1, -1, -1):
        leader, token = echoes.group[member], echoes.token[member]
        for column in range(HIDDEN):
            gains[member, column] = gains[leader, column] - hidden[token, column]
    return gains


@inlined
def _rectify(values: Numbers, zero: float) -> None:
    for index in range(len(values)):
        values[index] = max(values[index], zero)


@kernel
def _feature_rows(vocabulary: HashIndex, units: Units) -> Indices:
    rows = np.full(units.features.shape, ABSENT, np.int32)
    for unit in range(len(rows)):
        for column in range(len(rows[unit])):
            if units.features[unit, column] != NO_FEATURE:
                rows[unit, column] = find(vocabulary, units.features[unit, column])
    return rows


@kernel
def _add_embeddings(codes: Floats, embedding: Numbers, rows: Indices, step: np.float32) -> None:
    for unit in range(len(rows)):
        for row in rows[unit]:
            if row != ABSENT:
                for column in range(CODE):
                    codes[unit, column] += step * np.float32(embedding[row, column])
        for column in range(CODE):
            codes[unit, column] = max(codes[unit, column], np.float32(0))
