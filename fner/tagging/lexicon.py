"""What is known of words and phrases before any training: name lists, word clusters and word vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Hashes, Indices, inlined, kernel
from fner.models import Arrays, pack, unpack
from fner.text.hashing import ABSENT, HashIndex, find, home_slot, index_of

LONGEST_PHRASE = 12  # tokens
DIMENSIONS = 64
_UNUSED_BITS = np.uint64(24)  # forty bits keep the file small, at one false match in a million look-ups
KEY_BITS = ~np.uint64(0) << _UNUSED_BITS

# The first mark says what an entry is.
WHOLE, EXTENDS = 1, 2

Marks = NDArray[np.uint16]
Probes = NDArray[np.uint16]  # for each slot of the index, fourteen more bits of its key and then its first mark


class Lexicon(NamedTuple):
    """A phrase's key chains its words' hashes, and each of its prefixes has an entry too."""

    entries: HashIndex
    probes: Probes
    marks: Marks  # [entries, columns] categories, such as a cluster or a list; 0 is none
    senses: Indices  # [entries, 2] rows of `vectors` for the word in lower case and with a capital; row 0 is zeros
    vectors: NDArray[np.int8]  # [rows, DIMENSIONS]

    @classmethod
    def of(cls, keys: Hashes, marks: Marks, senses: Indices, vectors: NDArray[np.int8]) -> "Lexicon":
        entries = index_of(keys)
        return cls(entries, _probes(entries, marks), marks, senses, vectors)

    def to_arrays(self) -> Arrays:
        steps = np.diff(self.entries.keys >> _UNUSED_BITS, prepend=np.uint64(0))  # small, because the keys are sorted
        columns = {"entries": steps, "marks": self.marks.T, "senses": self.senses.T}
        return {name: pack(values) for name, values in columns.items()} | {"word_vectors": self.vectors}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Lexicon":
        keys = np.cumsum(unpack(arrays["entries"], np.uint64)) << _UNUSED_BITS
        marks, senses = unpack(arrays["marks"], np.uint16).T.copy(), unpack(arrays["senses"], np.int32).T.copy()
        vectors = arrays["word_vectors"]
        if not len(keys) == len(marks) == len(senses) or senses.max(initial=0) >= len(vectors):
            raise ValueError("the lexicon's tables have different lengths")
        return cls.of(keys, marks, senses, vectors)


@inlined
def entry_of(index: HashIndex, key: np.uint64) -> int:
    return find(index, key & KEY_BITS)


@inlined
def probe(probes: Probes, key: np.uint64) -> int:
    """An entry's first mark, or 0, at one cache miss where `entry_of` takes three.

    It passes about one absent key in ten thousand, which then makes a phrase with no marks.
    """
    slot = home_slot(key, len(probes))
    while probes[slot] and probes[slot] >> 2 != _fingerprint(key):
        slot = (slot + 1) & (len(probes) - 1)
    return int(probes[slot] & (WHOLE | EXTENDS))


@inlined
def _fingerprint(key: np.uint64) -> int:
    return int(np.int64(key >> np.uint64(58) << np.uint64(8) | key >> _UNUSED_BITS & np.uint64(0xFF)))


@kernel
def _probes(entries: HashIndex, marks: Marks) -> Probes:
    probes = np.zeros(len(entries.slots), np.uint16)
    for slot, entry in enumerate(entries.slots):
        if entry != ABSENT:
            probes[slot] = _fingerprint(entries.keys[entry]) << 2 | marks[entry, 0]
    return probes
