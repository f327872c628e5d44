"""A tagger: an estimator's lattice, decoded, with types settled and confidence calibrated."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from fner.arrays.compiled import Floats, Indices
from fner.models import Arrays, Part
from fner.tagging.discriminative import Discriminative
from fner.tagging.lattice import Lattice, viterbi
from fner.tagging.posteriors import span_probabilities
from fner.tagging.row_cache import RowCache
from fner.tagging.settling import settle
from fner.tagging.spans import Spans
from fner.text.tokens import Tokens, unit_of

PARTS = {"discriminative": Part("tagger", 1), "counted": Part("tagger-counted", 1)}
UNCALIBRATED = np.array([0, 1, 0], np.float32)

_CHUNK = 32_000  # tokens; few enough that a chunk's arrays stay in the processor's cache


class Estimator(Protocol):
    def candidates(self, tokens: Tokens) -> tuple[Lattice, Indices]:
        """A lattice over the tokens that may be in a span, and the token at each of its places."""
        ...

    def to_arrays(self) -> Arrays: ...


class Tagger(NamedTuple):
    estimator: Estimator
    calibration: Floats = UNCALIBRATED  # logistic weights for the evidence that `decode` gives
    path: Path | None = None

    def tag(self, tokens: Tokens) -> Spans:
        spans, evidence = decode(self.estimator, tokens)
        return spans._replace(confidence=1 / (1 + np.exp(-np.add.reduce(evidence * self.calibration, axis=1))))

    def save(self, folder: Path, language: str) -> Path:
        part = PARTS["discriminative" if isinstance(self.estimator, Discriminative) else "counted"]
        path = part.path(folder, language)
        part.write(path, {**self.estimator.to_arrays(), "calibration": self.calibration})
        return path


def load_tagger(
    language: str, estimator: str = "discriminative", folder: Path | None = None, cache: RowCache | None = None
) -> Tagger:
    """The tagger in the user's `folder` if it has one for `language`, and otherwise the shipped one."""
    path = PARTS[estimator].locate(language, folder)

    def build(arrays: Arrays) -> Tagger:
        if estimator == "discriminative":
            return Tagger(Discriminative.from_arrays(arrays, cache), arrays["calibration"], path)
        from fner.tagging.identifinder import IdentiFinder  # it needs SciPy, which is slow to import

        return Tagger(IdentiFinder.from_arrays(arrays), arrays["calibration"], path)

    return PARTS[estimator].load(path, build)


def decode(estimator: Estimator, tokens: Tokens) -> tuple[Spans, Floats]:
    """The spans, whose confidence is yet to be filled in, and the evidence for each."""
    parts = []
    for offset, chunk in _chunks(tokens):
        lattice, token = estimator.candidates(chunk)
        best = viterbi(lattice)
        first = token.take(best.first)
        stop = first + (best.stop - best.first)
        settled = settle(chunk, first, stop, best.label, span_probabilities(lattice, best))
        parts.append((first + offset, stop + offset, *settled))
    first, stop, label, evidence = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
    return Spans(first, stop, label, evidence[:, 0]), evidence


def _chunks(tokens: Tokens) -> Iterator[tuple[np.int32, Tokens]]:
    """Runs of whole articles, each with the number of its first token."""
    bounds = tokens.article_bounds
    if bounds[-1] <= _CHUNK:
        yield np.int32(0), tokens
        return
    cuts = np.unique(unit_of(bounds, np.arange(0, bounds[-1], _CHUNK, dtype=np.int32)))
    for first, stop in pairwise([*cuts.tolist(), len(bounds) - 1]):
        yield bounds[first], tokens.articles(first, stop)
