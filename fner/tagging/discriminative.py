"""The default estimator: a conditional random field whose scores come from the network."""

from threading import Lock

import numpy as np

from fner.compiled import Floats, Indices
from fner.models import Arrays
from fner.tagging.features import describe
from fner.tagging.gate import close_edges, pass_gate
from fner.tagging.lattice import IMPOSSIBLE, K, Lattice
from fner.tagging.layout import lay_out
from fner.tagging.lexicon import Lexicon
from fner.tagging.network import Weights, echo_gains, encode, gather, look_up, read_out, role_rows, shapes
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

    def candidates(self, tokens: Tokens) -> tuple[Lattice, Indices]:
        """A lattice over the stretches that may hold a name or a value, and the token at each of its places.

        Stretches end with paragraphs rather than sentences, so that a misread full stop cuts no name.
        """
        layout = lay_out(tokens, self.lexicon)

        def rows_at(places: Indices) -> Rows:
            parts = []
            for kind, units in enumerate(describe(tokens, layout, self.lexicon, places)):
                codes = encode(self.weights, kind, look_up(units, self.vocabulary, self.lexicon), EMBEDDING_STEP)
                parts.append(np.rint(role_rows(self.weights, kind, codes / _ROW_STEP)).astype(np.int16))
            return np.concatenate(parts)

        with self._cache_lock:
            hidden = gather(*self._cache.fetch(layout.keys, rows_at), layout.phrases, layout.paragraphs)
        kept = pass_gate(hidden, self.weights.gate, _ROW_STEP, layout.paragraphs)
        echoes, gains = zip(*(kept.of(echoes, echo_gains(hidden, echoes)) for echoes in layout.echoes), strict=True)
        scores = read_out(self._output, self.weights.output_bias, hidden.take(kept.tokens, axis=0), echoes, gains)
        return close_edges(as_lattice(scores, self.weights.transitions, kept.bounds), kept.passed), kept.tokens

    def to_arrays(self) -> Arrays:
        return {**self.lexicon.to_arrays(), "features": self.vocabulary.keys, **self.weights._asdict()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Discriminative":
        weights = Weights(*(arrays[name] for name in Weights._fields))
        # The kernels check no bounds, so a misshapen array must not reach them.
        if [array.shape for array in weights] != shapes(len(arrays["features"])):
            raise ValueError("the network's layers have the wrong sizes")
        return cls(Lexicon.from_arrays(arrays), index_of(arrays["features"]), weights)


def as_lattice(scores: Floats, transitions: Floats, bounds: Indices) -> Lattice:
    matrix = transitions.copy()
    matrix[OUTSIDE, OUTSIDE] = IMPOSSIBLE  # so that each labelling has one path
    return Lattice(np.ascontiguousarray(scores[:, : 3 * K]).reshape(-1, 3, K), matrix[None], bounds)
