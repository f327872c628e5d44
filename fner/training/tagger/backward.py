"""The network's kernels in reverse, and the updates that follow from the gradients."""

import numpy as np

from fner.arrays.compiled import Floats, Indices, allocating_kernel, inlined
from fner.tagging.layout import Echoes
from fner.tagging.network import CODE, HIDDEN, ROLES, role, window
from fner.tagging.phrases import Phrases
from fner.text.hashing import ABSENT


@allocating_kernel
def scatter(gradient: Floats, units: Indices, phrases: Phrases, paragraphs: Indices) -> Floats:
    """The reverse of `gather`: the gradient of each unit's rows, from that of the hidden layer."""
    edge = paragraphs[-1]
    rows = np.zeros((units.max() + 1, ROLES, HIDDEN), np.float32)
    match = 0
    for paragraph in range(len(paragraphs) - 1):
        first, stop = paragraphs[paragraph], paragraphs[paragraph + 1]
        for token in range(first, stop):
            for part, unit in enumerate(window(units, token, first, stop, edge)):
                _add(rows, unit, part, gradient, token)
        while match < len(phrases.first) and phrases.first[match] < stop:
            low, high = phrases.first[match], phrases.stop[match]
            for token in range(max(low - 1, first), min(high + 1, stop)):
                _add(rows, units[edge + 1 + match], role(token, low, high), gradient, token)
            match += 1
    return rows


@inlined
def _add(rows: Floats, unit: int, part: int, gradient: Floats, token: int) -> None:
    for column in range(HIDDEN):
        rows[unit, part, column] += gradient[token, column]


@allocating_kernel
def unpool(gradient: Floats, gains: Floats, echoes: Echoes, by_hidden: Floats) -> None:
    """The reverse of `echo_gains`: each member loses its own gradient, and the first at the maximum gets them all."""
    unclaimed = np.zeros_like(gradient)
    for member, leader in enumerate(echoes.group):
        for column in range(HIDDEN):
            unclaimed[leader, column] += gradient[member, column]
    for member, leader in enumerate(echoes.group):
        for column in range(HIDDEN):
            claimed = unclaimed[leader, column] * np.float32(gains[member, column] == 0)
            unclaimed[leader, column] -= claimed
            by_hidden[echoes.token[member], column] += claimed - gradient[member, column]


@allocating_kernel
def adagrad_rows(embedding: Floats, history: Floats, rows: Indices, gradient: Floats, rate: float) -> None:
    """AdaGrad with one accumulator a row, for the rows that each unit used."""
    for unit in range(len(rows)):
        size = np.float32(0)
        for column in range(CODE):
            size += gradient[unit, column] ** 2
        size /= CODE
        if size < 1e-9:
            continue
        for row in rows[unit]:
            if row != ABSENT:
                history[row] += size
                step = np.float32(rate / np.sqrt(history[row]))
                for column in range(CODE):
                    embedding[row, column] -= step * gradient[unit, column]


@allocating_kernel
def adam(weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: np.float32, decay: np.float32) -> None:
    """One step of AdamW on flat arrays. A warm-up of the rate stands in for the bias correction."""
    for index in range(len(weights)):
        mean[index] += np.float32(0.1) * (gradient[index] - mean[index])
        square[index] += np.float32(0.01) * (gradient[index] ** 2 + np.float32(1e-12) - square[index])
        weights[index] -= rate * (mean[index] / np.sqrt(square[index]) + decay * weights[index])
