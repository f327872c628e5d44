"""IdentiFinder (Bikel, Schwartz and Weischedel 1999): a hidden Markov model whose classes are bigram language models.

A sentence's probability is the product, over its segments, of

    P(class | previous class, previous word) · P(first word | class, previous class)
        · Π P(word | previous word, class) · P(+end+ | last word, class)

and then P(END-OF-SENTENCE | last class, last word). Each word is a <word, feature> pair.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Flags, Floats, Hashes, Indices
from fner.models import Arrays, pack, unpack
from fner.tagging.identifinder_counts import (
    BOUNDARY,
    END_PAIR,
    END_WORD,
    FIRST_KNOWN_WORD,
    UNKNOWN_WORD,
    Distributions,
    Events,
    F,
    Ids,
    Tally,
)
from fner.tagging.identifinder_features import WITHOUT_CASE, uncased, word_features
from fner.tagging.lattice import BEGIN, CONTINUE, END, K, Lattice
from fner.text.hashing import ABSENT, HashIndex, find_all, index_of
from fner.text.tokens import Tokens

_LEAST_PROBABILITY = np.finfo(np.float32).tiny


def word_numbers(vocabulary: HashIndex, tokens: Tokens) -> Ids:
    position = find_all(vocabulary, tokens.word).astype(np.int64)
    return np.where(position == ABSENT, UNKNOWN_WORD, position + FIRST_KNOWN_WORD)


class IdentiFinder:
    def __init__(self, vocabulary: Hashes, events: Events) -> None:
        self._vocabulary = index_of(vocabulary)
        self._events = events
        self._words = len(vocabulary) + FIRST_KNOWN_WORD
        self.cased = Distributions(events, self._words)

    @cached_property
    def caseless(self) -> Distributions:
        """The paper trains again on text in capitals. Merging the case features in the counts comes to the same."""
        classes, first, following = self._events
        previous, pair = np.divmod(following.key, self.cased.pairs)
        bigram = _without_case(previous) * self.cased.pairs + _without_case(pair)
        merged = Events(classes, Tally.of(_without_case(first.key), *first[1:]), Tally.of(bigram, *following[1:]))
        return Distributions(merged, self._words)

    def pairs(self, tokens: Tokens) -> Ids:
        return word_numbers(self._vocabulary, tokens) * F + word_features(tokens)

    def lattice(self, tokens: Tokens) -> Lattice:
        """One chain for each sentence."""
        pairs, plain = self.pairs(tokens), uncased(tokens)
        opens = np.zeros(len(pairs), np.bool_)
        opens[tokens.sentence_bounds[:-1]] = True
        scores, transitions = np.empty((len(pairs), 3, K), np.float32), np.empty((len(pairs), K + 1, K), np.float32)
        if not plain.all():
            scores[~plain], transitions[~plain] = _score(self.cased, pairs[~plain], opens[~plain])
        if plain.any():
            scores[plain], transitions[plain] = _score(self.caseless, _without_case(pairs[plain]), opens[plain])
        return Lattice(scores, transitions, tokens.sentence_bounds)

    def candidates(self, tokens: Tokens) -> tuple[Lattice, Indices]:
        return self.lattice(tokens), np.arange(len(tokens.word), dtype=np.int32)

    def to_arrays(self) -> Arrays:
        arrays: dict[str, NDArray[Any]] = {"vocabulary": self._vocabulary.keys}
        for name, tally in zip(Events._fields, self._events, strict=True):
            # The keys are sorted, so the steps between them compress well.
            columns = {"key_steps": np.diff(tally.key, prepend=0), "column": tally.column, "times": tally.times}
            arrays |= {f"{name}_{part}": pack(values) for part, values in columns.items()}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "IdentiFinder":
        def tally(name: str) -> Tally:
            steps, column, times = (
                unpack(arrays[f"{name}_{part}"], np.int64) for part in ("key_steps", "column", "times")
            )
            return Tally(np.cumsum(steps), column, times)

        return cls(arrays["vocabulary"], Events(*map(tally, Events._fields)))


def _score(model: Distributions, pairs: Ids, opens: Flags) -> tuple[Floats, Floats]:
    """The first word depends on the previous class, so it is scored with the transition and BEGIN is left at zero."""
    previous, closes = np.roll(pairs, 1), np.roll(opens, -1)
    distinct, number = np.unique(pairs, return_inverse=True)
    words, word_number = np.unique(np.append(pairs // F, END_WORD), return_inverse=True)
    leaving = _log(model.next_class(words))
    word_before = np.where(opens, word_number[-1], np.roll(word_number[:-1], 1))
    transitions = leaving[:, :, :K][word_before] + _log(model.first_word(distinct))[number]
    scores = np.empty((len(pairs), 3, K), np.float32)
    scores[:, BEGIN] = 0
    scores[:, CONTINUE] = _log(model.next_word(previous, pairs))
    scores[:, END] = _log(model.next_word(distinct, np.full_like(distinct, END_PAIR)))[number]
    scores[closes, END] += leaving[word_number[:-1][closes], :K, BOUNDARY]
    return scores, transitions


def _log(probabilities: Floats) -> Floats:
    logs: Floats = np.log(np.maximum(probabilities, _LEAST_PROBABILITY))
    return logs


def _without_case(pairs: Ids) -> Ids:
    merged: Ids = pairs // F * F + WITHOUT_CASE[pairs % F]
    return merged
