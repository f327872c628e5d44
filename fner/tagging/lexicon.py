"""What is known of words and phrases before any training: name lists, word clusters and word vectors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Flags, Hashes, Indices, inlined, kernel
from fner.models import Arrays, pack, unpack
from fner.text.hashing import ABSENT, HashIndex, find, index_of, mix

LONGEST_PHRASE = 12  # tokens
DIMENSIONS = 64
_UNUSED_BITS = np.uint64(24)  # forty bits keep the file small, at one false match in a million look-ups
KEY_BITS = ~np.uint64(0) << _UNUSED_BITS

# The first mark says what an entry is.
WHOLE, EXTENDS = 1, 2

Marks = NDArray[np.uint16]


class Lexicon(NamedTuple):
    """A phrase's key chains its words' hashes, and each of its prefixes has an entry too."""

    index: HashIndex
    marks: Marks  # [entries, columns] categories, such as a cluster or a list; 0 is none
    senses: Indices  # [entries, 2] rows of `vectors` for the word in lower case and with a capital; row 0 is zeros
    vectors: NDArray[np.int8]  # [rows, DIMENSIONS]

    def to_arrays(self) -> Arrays:
        steps = np.diff(self.index.keys >> _UNUSED_BITS, prepend=np.uint64(0))  # small, because the keys are sorted
        columns = {"entries": steps, "marks": self.marks.T, "senses": self.senses.T}
        return {name: pack(values) for name, values in columns.items()} | {"word_vectors": self.vectors}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Lexicon":
        return cls(
            index_of(np.cumsum(unpack(arrays["entries"], np.uint64)) << _UNUSED_BITS),
            unpack(arrays["marks"], np.uint16).T.copy(),
            unpack(arrays["senses"], np.int32).T.copy(),
            arrays["word_vectors"],
        )


class Matches(NamedTuple):
    """Phrases of two tokens or more, by first token and then by length."""

    first: Indices
    stop: Indices
    entry: Indices


@inlined
def entry_of(index: HashIndex, key: np.uint64) -> int:
    return find(index, key & KEY_BITS)


@kernel
def match_phrases(lexicon: Lexicon, word: Hashes, may_open: Flags, paragraphs: Indices) -> Matches:
    found = np.empty((3, len(word) + LONGEST_PHRASE), np.int32)
    count = 0
    for paragraph in range(len(paragraphs) - 1):
        limit = paragraphs[paragraph + 1]
        for first in range(paragraphs[paragraph], limit - 1):
            if not may_open[first]:
                continue
            if count + LONGEST_PHRASE > found.shape[1]:
                found = np.concatenate((found, found), axis=1)
            key = word[first]
            for last in range(first + 1, min(limit, first + LONGEST_PHRASE)):
                key = mix(key, word[last])
                entry = entry_of(lexicon.index, key)
                if entry == ABSENT:
                    break
                if lexicon.marks[entry, 0] & WHOLE:
                    found[0, count], found[1, count], found[2, count] = first, last + 1, entry
                    count += 1
                if not lexicon.marks[entry, 0] & EXTENDS:
                    break
    return Matches(found[0, :count].copy(), found[1, :count].copy(), found[2, :count].copy())
