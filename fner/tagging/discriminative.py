"""The default estimator: a conditional random field whose scores come from the network."""

import numpy as np

from fner.arrays.compiled import Floats, Indices, aligned, aligned_empty
from fner.models import Arrays
from fner.tagging.features import describe
from fner.tagging.gate import Gate, close_edges, pass_gate
from fner.tagging.lattice import IMPOSSIBLE, K, Lattice
from fner.tagging.layout import lay_out
from fner.tagging.lexicon import Lexicon
from fner.tagging.network import HIDDEN, Weights, echo_gains, encode, gather, look_up, read_out, shapes, write_rows
from fner.tagging.row_cache import RowCache, Rows
from fner.tagging.spans import OUTSIDE
from fner.text.hashing import SortedIndex, sorted_index
from fner.text.tokens import Tokens

EMBEDDING_STEP = 1 / 32  # the embedding is stored as int8 multiples of this
_ROW_STEP = 1 / 28  # rows are int8 multiples of this, which clips fewer than one in a thousand
_ROW_LIMIT = 127.0


class Discriminative:
    def __init__(
        self, lexicon: Lexicon, vocabulary: SortedIndex, weights: Weights, cache: RowCache | None = None
    ) -> None:
        self.lexicon = lexicon
        self.vocabulary = vocabulary
        self.weights = Weights._make(map(aligned, weights))
        self._roles, self._output = aligned(weights.roles / _ROW_STEP), aligned(weights.output * _ROW_STEP)
        self._gate, self._transitions = Gate.of(weights.gate, _ROW_STEP), one_path_each(weights.transitions)
        self._cache = cache or RowCache()
        self._salt = self._cache.enrol()

    def candidates(self, tokens: Tokens) -> tuple[Lattice, Indices]:
        """A lattice over the stretches that may hold a name or a value, and the token at each of its places.

        Stretches end with paragraphs rather than sentences, so that a misread full stop cuts no name.
        """
        layout = lay_out(tokens, self.lexicon)

        def compute(positions: Indices, rows: Rows, places: Indices) -> None:
            inputs = look_up(describe(tokens, layout, self.lexicon, positions), self.vocabulary, self.lexicon)
            write_rows(
                encode(self.weights, inputs, EMBEDDING_STEP), inputs.words, self._roles, _ROW_LIMIT, rows, places
            )

        hidden = aligned_empty((len(tokens.word), HIDDEN), np.int16)
        with self._cache.lock:
            gather(*self._cache.fetch(layout.keys ^ self._salt, compute), layout.phrases, layout.paragraphs, hidden)
        kept, gains = pass_gate(hidden, self._gate, layout.paragraphs), echo_gains(hidden, layout.echoes)
        scores = np.empty((len(kept.tokens), 3, K), np.float32)
        read_out(self._output, self.weights.output_bias, hidden, layout.echoes, gains, kept.place, scores)
        close_edges(scores, kept)
        return Lattice(scores, self._transitions, kept.bounds), kept.tokens

    def to_arrays(self) -> Arrays:
        return {**self.lexicon.to_arrays(), "features": self.vocabulary.keys, **self.weights._asdict()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, cache: RowCache | None = None) -> "Discriminative":
        weights = Weights(*(arrays[name] for name in Weights._fields))
        # The kernels check no bounds, so a misshapen array must not reach them.
        if [array.shape for array in weights] != shapes(len(arrays["features"])):
            raise ValueError("the network's layers have the wrong sizes")
        return cls(Lexicon.from_arrays(arrays), sorted_index(arrays["features"]), weights, cache)


def one_path_each(transitions: Floats) -> Floats:
    """A lattice's transitions, under which a stretch outside any span is never cut in two."""
    matrices = transitions[None].copy()
    matrices[0, OUTSIDE, OUTSIDE] = IMPOSSIBLE
    return matrices
