"""What is known of words and phrases before any training: name lists, word clusters and word vectors."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Hashes, Indices, inlined
from fner.models import Arrays, pack, unpack
from fner.text.hashing import ABSENT, ALL_BITS, SortedIndex, distinct, find_all_sorted, find_sorted, mix, sorted_index

LONGEST_PHRASE = 12  # tokens
DIMENSIONS = 64
MOST_COLUMNS = 21  # of marks
_UNUSED_BITS = np.uint64(24)  # forty bits keep the file small, at one false match in a million look-ups
KEY_BITS = ALL_BITS << _UNUSED_BITS

# What an entry is: listed itself, the start of a longer one, or both. These are the lowest bits of its key.
WHOLE, EXTENDS = 1, 2
_KIND_BITS = 2
_MOST_ROWS = 1 << int(_UNUSED_BITS) - _KIND_BITS  # of facts
# Columns of `Lexicon.facts`.
LOWER_SENSE, CAPITAL_SENSE, MARKING = range(3)

Marks = NDArray[np.uint16]


class Lexicon(NamedTuple):
    """A phrase's key chains its words' hashes, and each of its prefixes has an entry too."""

    entries: SortedIndex  # the bits between a key's hash and its kind are its row of `facts`
    facts: Indices  # [distinct rows, 3] two rows of `vectors` and one of `marks`; row 0 is zeros
    marks: Marks  # [distinct rows, columns] categories, such as a cluster or a list; 0 is none, and row 0 has none
    vectors: NDArray[np.int8]  # [rows, DIMENSIONS]; row 0 is zeros

    @classmethod
    def of(cls, keys: Hashes, facts: Indices, marks: Marks, vectors: NDArray[np.int8]) -> "Lexicon":
        """`facts` has a row for each key and then one of zeros. Most rows are repeats, which are dropped."""
        backwards: Any = facts[::-1]
        senses = backwards[:, LOWER_SENSE].astype(np.int64) << 32 | backwards[:, CAPITAL_SENSE]
        numbers, firsts = distinct(np.asarray(mix(senses, backwards[:, MARKING])))
        if len(firsts) > _MOST_ROWS:
            raise ValueError(f"the lexicon has over {_MOST_ROWS:,} different entries")
        rows = numbers[:0:-1].astype(np.uint64) << np.uint64(_KIND_BITS)
        return cls(sorted_index(np.bitwise_or(keys, rows)), backwards[firsts], marks, vectors)

    def facts_of(self, keys: Hashes) -> Indices:
        """Zeros for a key that has no entry."""
        return self._facts_at(self.entries.padded.take(find_all_sorted(self.entries, keys, KEY_BITS)))

    def _facts_at(self, entries: Hashes) -> Indices:
        return self.facts.take((entries & ~KEY_BITS).view(np.int64) >> _KIND_BITS, axis=0)

    def to_arrays(self) -> Arrays:
        keys = self.entries.keys
        steps = np.diff(keys >> _UNUSED_BITS, prepend=np.uint64(0))  # small, because the keys are sorted
        columns = {"entries": steps, "facts": self._facts_at(np.append(keys, np.uint64(0))).T, "marks": self.marks.T}
        packed = {name: pack(values) for name, values in columns.items()}
        return {**packed, "kinds": (keys & (WHOLE | EXTENDS)).astype(np.uint8), "word_vectors": self.vectors}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Lexicon":
        keys = np.cumsum(unpack(arrays["entries"], np.uint64)) << _UNUSED_BITS | arrays["kinds"]
        facts, marks = unpack(arrays["facts"], np.int32), unpack(arrays["marks"], np.uint16)
        vectors = arrays["word_vectors"]
        if facts.shape != (3, len(keys) + 1) or len(marks) > MOST_COLUMNS or vectors.shape[1:] != (DIMENSIONS,):
            raise ValueError("the lexicon's tables have the wrong sizes")
        if facts.min() < 0 or facts[:MARKING].max() >= len(vectors) or facts[MARKING].max() >= marks.shape[1]:
            raise ValueError("the lexicon points outside its tables")
        return cls.of(keys, facts.T, marks.T.copy(), vectors)


@inlined
def kind_of(entries: SortedIndex, key: np.uint64) -> int:
    """WHOLE, EXTENDS, both or neither."""
    entry = find_sorted(entries, key, KEY_BITS)
    return int(np.int64(entries.padded[entry]) & (WHOLE | EXTENDS) * (entry != ABSENT))
