"""The network while it learns: one gradient step at a time."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct
from scipy.special import expit

from fner.arrays.compiled import Floats, Hashes, Indices
from fner.tagging.casing import SHAPE
from fner.tagging.discriminative import EMBEDDING_STEP, Discriminative, one_path_each
from fner.tagging.features import IDENTITY, MARKS, PREFIXES, STATE, describe, state_features
from fner.tagging.lattice import K, Lattice
from fner.tagging.layout import lay_out
from fner.tagging.lexicon import DIMENSIONS, Lexicon
from fner.tagging.network import (
    CODE,
    HIDDEN,
    OUTPUTS,
    ROLES,
    VECTOR_STEP,
    Inputs,
    Weights,
    echo_gains,
    encode,
    gather,
    look_up,
    read_out,
    write_rows,
)
from fner.text.hashing import ABSENT, distinct, sorted_index
from fner.text.scanner import CAPITALISED, MIXED_CASE
from fner.training.corpus import Aligned
from fner.training.tagger.backward import adagrad_rows, adam, scatter, unpool
from fner.training.tagger.objective import allowed_steps, gradient

_GATE_WEIGHT = np.float32(0.3)
_NEGLIGIBLE = 1e-6  # smaller gradients would become subnormal numbers, which are slow


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """Chosen on the dev corpora."""

    rate: float = 0.004
    embedding_rate: float = 0.04
    decay: float = 0.02
    margin: float = 1.0
    blend: float = 0.0  # the share of the second corpus's own output layer that the finished tagger keeps
    sparsity: float = 0.0005  # an L1 penalty on the activations, whose zeros cost nothing in tagging
    # A unit is read as a word never seen in training, then also without its spelling, then also as not in the lexicon.
    identity_dropout: float = 0.4
    affix_dropout: float = 0.1
    lexicon_dropout: float = 0.05
    feature_dropout: float = 0.15
    plain_dropout: float = 0.3  # scales those four for words with no capital, which are seldom new
    hidden_dropout: float = 0.15


class Gradients(NamedTuple):
    dense: Weights  # whose embedding is empty
    rows: Indices  # [units, columns] of the embedding
    codes: Floats


class Learner:
    """Each corpus but the first adds an output layer of its own, which absorbs its conventions."""

    def __init__(
        self, lexicon: Lexicon, features: Hashes, corpora: int, settings: Settings, random: np.random.Generator
    ) -> None:
        self.lexicon, self.vocabulary = lexicon, sorted_index(features)
        self.settings, self.random = settings, random
        self.weights = _initial_weights(len(features), random)
        plain = [state for state in range(256) if not CAPITALISED <= state & SHAPE <= MIXED_CASE]
        self._is_plain = np.append(np.isin(features, state_features()[plain]), False)  # the last is for ABSENT
        self._history = np.full(len(features), 0.01, np.float32)
        self._dense = [_Adam(array) for array in self.weights[1:]]
        self._conventions = [_Adam(np.zeros((HIDDEN + 1, OUTPUTS), np.float32)) for _ in range(corpora)]
        kept = 1 - settings.hidden_dropout
        self._masks = (random.random(2**20) < kept) / np.float32(kept)

    def start_from(self, model: Discriminative) -> None:
        """Takes over a model's weights. Its features must be among this learner's."""
        self.weights.embedding[self.vocabulary.keys.searchsorted(model.vocabulary.keys)] = (
            model.weights.embedding * EMBEDDING_STEP
        )
        for own, given in zip(self.weights[1:], model.weights[1:], strict=True):
            own[...] = given

    def finish(self) -> Discriminative:
        embedding = np.rint(self.weights.embedding / EMBEDDING_STEP).clip(-127, 127).astype(np.int8)
        used = embedding.any(axis=1)
        weights = Weights(embedding[used], *(array.copy() for array in self.weights[1:]))
        for convention in self._conventions[1:2]:
            weights.output[0] += self.settings.blend * convention.weights[:-1]
            weights.output_bias[:] += self.settings.blend * convention.weights[-1]
        return Discriminative(self.lexicon, sorted_index(self.vocabulary.keys[used]), weights)

    def step(self, data: Aligned, corpus: int, pace: float) -> None:
        """Learns from one small batch. `pace` scales the learning rates."""
        found, settings = self.gradients(data, corpus), self.settings
        for optimiser, array in zip(self._dense, found.dense[1:], strict=True):
            optimiser.step(array, pace * settings.rate, settings.decay)
        if corpus:
            own = np.vstack([found.dense.output[0], found.dense.output_bias])
            self._conventions[corpus].step(own, pace * settings.rate, settings.decay)
        adagrad_rows(self.weights.embedding, self._history, found.rows, found.codes, pace * settings.embedding_rate)

    def gradients(self, data: Aligned, corpus: int) -> Gradients:
        weights, layout = self.weights, lay_out(data.tokens, self.lexicon)
        output, convention = weights.output.copy(), self._conventions[corpus].weights
        output[0] += convention[:-1]

        units, places = distinct(layout.keys)
        inputs = self._thinned(
            look_up(describe(data.tokens, layout, self.lexicon, places), self.vocabulary, self.lexicon)
        )
        codes, rows = self._dropped(encode(weights, inputs)), np.empty((len(places), ROLES, HIDDEN), np.float32)
        write_rows(codes, inputs.words, weights.roles, np.inf, rows, np.arange(len(rows), dtype=np.int32))
        hidden = np.empty((len(layout.states), HIDDEN), np.float32)
        gather(rows, units, layout.phrases, layout.paragraphs, hidden)
        echoes, gains = layout.echoes, echo_gains(self._dropped(hidden), layout.echoes)
        scores, every = np.empty((len(hidden), 3, K), np.float32), np.arange(len(hidden), dtype=np.int32)
        read_out(output, weights.output_bias + convention[-1], hidden, echoes, gains, every, scores)

        lattice = Lattice(scores, one_path_each(weights.transitions), layout.paragraphs)
        slopes, inside = gradient(lattice, allowed_steps(data), self.settings.margin)
        by_score = np.zeros((len(scores), OUTPUTS), np.float32)
        by_score[:, : 3 * K] = slopes.scores.reshape(-1, 3 * K)
        by_score *= np.abs(by_score) > _NEGLIGIBLE

        by_gate = _GATE_WEIGHT * (expit(hidden @ weights.gate[:-1] + weights.gate[-1]) - inside)

        by_hidden, by_output = by_score @ output[0].T + np.outer(by_gate, weights.gate[:-1]), [hidden.T @ by_score]
        by_gain = np.empty_like(gains)
        for half, matrix in enumerate(output[1:]):
            at_echoes = by_score[echoes.token[chosen := echoes.half == half]]
            by_output.append(gains[chosen].T @ at_echoes)
            by_gain[chosen] = at_echoes @ matrix.T
        unpool(by_gain, gains, echoes, by_hidden)
        by_row = scatter(self._through(by_hidden, hidden), units, layout.phrases, layout.paragraphs)
        by_row, kinds = by_row.reshape(-1, ROLES * HIDDEN), (slice(inputs.words), slice(inputs.words, None))
        by_code = np.vstack([by_row[kind] @ roles.T for kind, roles in zip(kinds, weights.roles, strict=True)])
        by_code, vectors = self._through(by_code, codes), inputs.vectors * VECTOR_STEP
        dense = Weights(
            embedding=weights.embedding[:0],
            vectors=np.stack([vectors[kind].T @ by_code[kind] for kind in kinds]),
            code_bias=np.stack([by_code[kind].sum(axis=0) for kind in kinds]),
            roles=np.stack([codes[kind].T @ by_row[kind] for kind in kinds]),
            output=np.stack(by_output),
            output_bias=by_score.sum(axis=0),
            transitions=slopes.transitions.astype(np.float32),
            gate=np.append(by_gate @ hidden, by_gate.sum()),
        )
        return Gradients(dense, inputs.rows, by_code)

    def _thinned(self, inputs: Inputs) -> Inputs:
        """Hides features for the whole batch, as they will be missing for a whole article in new text."""
        rows, settings = inputs.rows, self.settings
        rarity = np.where(self._is_plain[rows[:, STATE], None], np.float32(settings.plain_dropout), np.float32(1))
        hidden = self.random.random(rows.shape, np.float32) < settings.feature_dropout * rarity
        hidden[:, STATE] = False
        draw = self.random.random((len(rows), 1), np.float32) / rarity
        hidden[:, IDENTITY : IDENTITY + 1] |= draw < settings.identity_dropout
        hidden[:, PREFIXES:MARKS] |= draw < settings.affix_dropout
        hidden[:, MARKS:] |= draw < settings.lexicon_dropout
        return Inputs(
            np.where(hidden, np.int32(ABSENT), rows), inputs.vectors * (draw >= settings.lexicon_dropout), inputs.words
        )

    def _dropped(self, values: Floats) -> Floats:
        """Dropout, in place. A random stretch of one long mask is much cheaper than fresh numbers."""
        flat, half = values.reshape(-1), len(self._masks) // 2
        for start in range(0, len(flat), half):
            piece = flat[start : start + half]
            piece *= self._masks[self.random.integers(half) :][: len(piece)]
        return values

    def _through(self, slope: Floats, values: Floats) -> Floats:
        """Takes a gradient back, in place, through the dropout and the rectifier that gave `values`."""
        slope += np.float32(self.settings.sparsity)
        slope *= values > 0
        slope *= np.float32(1 / (1 - self.settings.hidden_dropout))
        return slope


class _Adam:
    def __init__(self, weights: Floats) -> None:
        self.weights = weights
        self._mean, self._square = np.zeros((2, weights.size), np.float32)

    def step(self, slope: Floats, rate: float, decay: float) -> None:
        adam(self.weights.ravel(), slope.ravel(), self._mean, self._square, np.float32(rate), np.float32(decay))


def _initial_weights(features: int, random: np.random.Generator) -> Weights:
    def normal(shape: tuple[int, ...], *spreads: float) -> Floats:
        return np.stack([random.normal(0, spread, shape) for spread in spreads]).astype(np.float32)

    return Weights(
        embedding=np.zeros((features, CODE), np.float32),
        vectors=normal((2 * DIMENSIONS, CODE), 0.1, 0.1),
        code_bias=np.full((2, CODE), 0.1, np.float32),
        roles=normal((CODE, ROLES * HIDDEN), 0.06, 0.025),
        output=normal((HIDDEN, OUTPUTS), 0.06, 0.01, 0.01),
        output_bias=np.zeros(OUTPUTS, np.float32),
        transitions=np.zeros((K + 1, K), np.float32),
        gate=np.zeros(HIDDEN + 1, np.float32),
    )
