"""The default estimator: a conditional random field whose scores come from the network."""

from threading import Lock

import numpy as np

from fner.compiled import Floats, Indices
from fner.models import Arrays
from fner.tagging.features import describe
from fner.tagging.lattice import IMPOSSIBLE, K, Lattice
from fner.tagging.layout import lay_out
from fner.tagging.lexicon import Lexicon
from fner.tagging.network import Weights, echo_gains, encode, gather, look_up, read_out, role_rows
from fner.tagging.row_cache import RowCache, Rows
from fner.tagging.spans import OUTSIDE
from fner.text.hashing import HashIndex, index_of
from fner.text.tokens import Tokens

EMBEDDING_STEP = 1 / 32  # the embedding is stored as int8 multiples of this
_ROW_STEP = np.float32(1 / 128)  # rows and the hidden layer are int16 multiples of this


class Discriminative:
    def __init__(self, lexicon: Lexicon, vocabulary: HashIndex, weights: Weights) -> None:
        self.lexicon = lexicon
        self.vocabulary = vocabulary
        self.weights = weights
        self._output = weights.output * _ROW_STEP
        self._cache = RowCache()
        self._cache_lock = Lock()

    def lattice(self, tokens: Tokens) -> Lattice:
        """One chain for each paragraph, so that a full stop misread as a sentence's end cuts no name."""
        layout = lay_out(tokens, self.lexicon)

        def rows_at(places: Indices) -> Rows:
            parts = []
            for kind, units in enumerate(describe(tokens, layout, self.lexicon, places)):
                codes = encode(self.weights, kind, look_up(units, self.vocabulary, self.lexicon), EMBEDDING_STEP)
                parts.append(np.rint(role_rows(self.weights, kind, codes / _ROW_STEP)).astype(np.int16))
            return np.concatenate(parts)

        with self._cache_lock:
            hidden = gather(*self._cache.fetch(layout.keys, rows_at), layout.phrases, layout.paragraphs)
        gains = [echo_gains(hidden, echoes) for echoes in layout.echoes]
        scores = read_out(self._output, self.weights.output_bias, hidden, layout.echoes, gains)
        return as_lattice(scores, self.weights.transitions, layout.paragraphs)

    def to_arrays(self) -> Arrays:
        return {**self.lexicon.to_arrays(), "features": self.vocabulary.keys, **self.weights._asdict()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Discriminative":
        weights = Weights(*(arrays[name] for name in Weights._fields))
        return cls(Lexicon.from_arrays(arrays), index_of(arrays["features"]), weights)


def as_lattice(scores: Floats, transitions: Floats, paragraphs: Indices) -> Lattice:
    matrix = transitions.copy()
    matrix[OUTSIDE, OUTSIDE] = IMPOSSIBLE  # so that each labelling has one path
    return Lattice(np.ascontiguousarray(scores[:, : 3 * K]).reshape(-1, 3, K), matrix[None], paragraphs)
