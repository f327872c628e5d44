"""Trains the default focus classifier: its layers by Adam, then the words' weights on what the layers get wrong."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import vstack

from fner.arrays.compiled import Flags, Floats
from fner.focus.contexts import WORD_CUES
from fner.focus.network import FEATURES, UNITS, Layers, Network, network_inputs
from fner.focus.scene import Column
from fner.names.cues import logistic
from fner.training.examples import Examples
from fner.training.logistic import design_of, fit_weights

_MEMBERS = 2  # networks trained apart and averaged
_UNITS = UNITS // _MEMBERS  # in each
_EPOCHS = 15
_FEWEST_STEPS = 600
_STEP_SIZE = 256
_RATE = 0.01
_RIDGE = 20  # against the loss summed over all candidates
_DROPOUT = 0.15
_WORD_RIDGE = 8
_PRIOR = -2  # log odds: about one entity in eight is focused
_TAIL = 0.001  # the share of values at each end that is outside a feature's range


def train_network(examples: Sequence[Examples], seed: int = 0, *, start: Network | None = None) -> Network:
    """With `start`, learns only how the labels differ from that network's answers, which takes far fewer articles."""
    examples = [batch for batch in examples if len(batch.focused)]
    names = start.names if start else FEATURES
    inputs = [network_inputs(batch.scene, batch.idf, names) for batch in examples]
    values = np.vstack([batch.values for batch in inputs])
    focused = np.concatenate([batch.focused for batch in examples])
    layers = start.layers if start else _blank_layers(values)
    word_weights = start.word_weights if start else np.zeros(WORD_CUES.size, np.float32)
    words = vstack(
        [
            design_of(
                WORD_CUES.places(cues), batch.scene.mentions["owner"], (len(batch.focused), WORD_CUES.size), worth
            )
            for batch, (_, cues, worth) in zip(examples, inputs, strict=True)
        ],
        format="csr",
    )
    by_words = words @ word_weights
    layers = _add_units(layers, values, focused, by_words, np.random.default_rng(seed))
    weights = word_weights + fit_weights(words, focused, _WORD_RIDGE, layers.score(values) + by_words)
    return Network(names, layers, weights.astype(np.float16).astype(np.float32))


def _blank_layers(values: Floats) -> Layers:
    roots = np.sqrt(values)
    low, high = np.quantile(roots, [_TAIL, 1 - _TAIL], axis=0).astype(np.float32)
    mean, none = np.clip(roots, low, high).mean(axis=0), np.empty(0, np.float32)
    return Layers(low, high, mean, none.reshape(len(mean), 0), none, none, np.array([_PRIOR], np.float32))


def _add_units(layers: Layers, values: Floats, focused: Flags, offset: Column, random: np.random.Generator) -> Layers:
    centred = layers.centre(values)
    scale = np.sqrt(np.square(centred).mean(axis=0)) + np.float32(1e-3)
    standard, offset = centred / scale, offset + layers.score(values)
    members = [_fit_member(standard, focused, offset, random) for _ in range(_MEMBERS)]
    hidden, hidden_bias, output, bias = (np.concatenate(parts) for parts in zip(*members, strict=True))
    return layers._replace(
        hidden=np.hstack([layers.hidden, (hidden / scale).T]).copy(),
        hidden_bias=np.append(layers.hidden_bias, hidden_bias),
        output=np.append(layers.output, output / _MEMBERS),
        bias=layers.bias + bias.mean(),
    )


def _fit_member(values: Floats, focused: Flags, offset: Column, random: np.random.Generator) -> list[Floats]:
    starts = (random.normal(0, 0.05, (_UNITS, values.shape[1])), np.zeros(_UNITS), random.normal(0, 0.1, _UNITS), [0])
    parameters = [np.array(start, np.float32) for start in starts]
    hidden, hidden_bias, output, bias = parameters
    means, squares = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    steps = max(_FEWEST_STEPS, _EPOCHS * len(values) // _STEP_SIZE)
    decay = _RIDGE / len(values)
    for step in range(1, steps + 1):
        chosen = random.integers(len(values), size=_STEP_SIZE)
        kept = random.random((_STEP_SIZE, values.shape[1]), np.float32) > _DROPOUT
        inputs = values[chosen] * kept / np.float32(1 - _DROPOUT)
        activity = np.maximum(inputs @ hidden.T + hidden_bias, 0)
        error = ((logistic(activity @ output + bias + offset[chosen]) - focused[chosen]) / _STEP_SIZE).astype(
            np.float32
        )
        blame = np.outer(error, output) * (activity > 0)
        gradients = (
            blame.T @ inputs + decay * hidden,
            blame.sum(axis=0),
            error @ activity + decay * output,
            error.sum(),
        )
        for parameter, mean, square, gradient in zip(parameters, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= _RATE * (1 - step / steps) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
    return parameters
