"""IdentiFinder's three distributions, from counts.

Each backs off to one with less context, down to uniform. The weight of each step is Witten and Bell's:

    P(event | context) = (count(context, event) + kinds · P(event | less context)) / (count(context) + kinds)

where `kinds` is the number of different events seen in that context.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fner.arrays.compiled import Floats
from fner.tagging.identifinder_features import FEATURES, OTHER
from fner.tagging.lattice import K

Ids = NDArray[np.int64]

F = len(FEATURES)
END_WORD, UNKNOWN_WORD, FIRST_KNOWN_WORD = range(3)
END_PAIR = END_WORD * F + OTHER  # a <word, feature> pair is numbered word · F + feature
BOUNDARY = K  # START-OF-SENTENCE as a previous class, and END-OF-SENTENCE as a next one


class Tally(NamedTuple):
    """How often each event happened. An event's words are its key, and its classes are its column."""

    key: Ids
    column: Ids
    times: Ids

    @classmethod
    def of(cls, key: Ids, column: Ids, times: Ids | None = None) -> "Tally":
        """Adds up repeated events, and sorts them by key."""
        width = (K + 1) ** 2
        events, number = np.unique(key * width + column, return_inverse=True)
        return cls(events // width, events % width, np.bincount(number, times).astype(np.int64))


class Events(NamedTuple):
    classes: Tally  # key: the previous word; column: previous class · (K + 1) + class
    first_words: Tally  # key: a pair; column: previous class · K + class
    next_words: Tally  # key: previous pair · pairs + pair, where END_PAIR follows a segment's last word; column: class


class _Table:
    """A tally's counts, as one dense row for each key that is asked for."""

    def __init__(self, tally: Tally, *shape: int) -> None:
        self._keys, row = np.unique(tally.key, return_inverse=True)
        self._shape = shape
        size = (len(self._keys) + 1, int(np.prod(shape)))  # the last row is empty
        self._rows = csr_array((tally.times.astype(np.float32), (row, tally.column)), size)
        self.total = self._rows.sum(axis=0).reshape(shape).astype(np.float32)
        self.kinds = self._rows.count_nonzero(axis=0).reshape(shape).astype(np.float32)
        self._keys = np.append(self._keys, np.iinfo(np.int64).max)

    def __getitem__(self, keys: Ids) -> Floats:
        row = np.searchsorted(self._keys, keys)
        row[self._keys[row] != keys] = len(self._keys) - 1
        return self._rows[row].toarray().reshape(len(keys), *self._shape)


def _smoothed(count: Floats, total: Floats, kinds: Floats, lower: Floats | float) -> Floats:
    weight = np.maximum(kinds, 1)  # a context that was never seen leaves everything to the level below
    return np.asarray((count + weight * lower) / (total + weight), np.float32)


def _over_last_axis(count: Floats, lower: Floats) -> Floats:
    kinds = np.count_nonzero(count, axis=-1, keepdims=True).astype(np.float32)
    return _smoothed(count, count.sum(axis=-1, keepdims=True), kinds, lower)


class Distributions:
    def __init__(self, events: Events, words: int) -> None:
        self.pairs = words * F
        self._classes = _Table(events.classes, K + 1, K + 1)
        class_counts = self._classes.total.sum(axis=0)
        seen = (class_counts > 0).astype(np.float32)
        self._class_bigrams = _over_last_axis(self._classes.total, _over_last_axis(class_counts, seen / seen.sum()))

        first, following = events.first_words, events.next_words
        self._first_words = _Table(first, K + 1, K)
        self._openings = _Table(Tally.of(first.key, first.column % K, first.times), K)
        self._next_words = _Table(following, K)
        previous = following.key // self.pairs
        self._context_totals = _Table(Tally.of(previous, following.column, following.times), K)
        self._context_kinds = _Table(Tally.of(previous, following.column), K)

        emitted = Tally.of(
            np.append(first.key, following.key % self.pairs),
            np.append(first.column % K, following.column),
            np.append(first.times, following.times),
        )
        self._unigrams = _Table(emitted, K)
        self._words = _Table(Tally.of(emitted.key // F, emitted.column, emitted.times), K)
        self._features = _Table(Tally.of(emitted.key % F, emitted.column, emitted.times), K)

    def next_class(self, previous_words: Ids) -> Floats:
        """P(class | previous class, previous word) → P(class | previous class) → P(class), as [n, previous, class]."""
        return _over_last_axis(self._classes[previous_words], self._class_bigrams)

    def first_word(self, pairs: Ids) -> Floats:
        """P(pair first | class, previous class) → P(pair first | class) → P(pair | class), as [n, previous, class]."""
        opening = self._level(self._openings, pairs, self._unigram(pairs))
        return self._level(self._first_words, pairs, opening[:, None, :])

    def next_word(self, previous_pairs: Ids, pairs: Ids) -> Floats:
        """P(pair | previous pair, class) → P(pair | class), as [n, class]."""
        count = self._next_words[previous_pairs * self.pairs + pairs]
        totals, kinds = self._context_totals[previous_pairs], self._context_kinds[previous_pairs]
        return _smoothed(count, totals, kinds, self._unigram(pairs))

    def _unigram(self, pairs: Ids) -> Floats:
        """P(pair | class) → P(word | class) · P(feature | class) → uniform."""
        distinct, number = np.unique(pairs, return_inverse=True)
        word = self._level(self._words, distinct // F, F / self.pairs)
        feature = self._level(self._features, distinct % F, 1 / F)
        return self._level(self._unigrams, distinct, word * feature)[number]

    @staticmethod
    def _level(table: _Table, keys: Ids, lower: Floats | float) -> Floats:
        return _smoothed(table[keys], table.total, table.kinds, lower)
