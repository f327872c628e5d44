"""How two names are spelt alike: the shorter may be a part, a plural or the initials of the longer."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Flags, Hashes, Indices, inlined, kernel
from fner.names.forms import MINOR, SEPARATOR, Forms, Words, hash_letters
from fner.text.characters import CodePoints

# How the shorter name stands to the longer.
UNRELATED, SAME, PLURAL, PREFIX, SUFFIX, INSIDE, GAPPED, REORDERED, ACRONYM, LOOSE_ACRONYM = range(10)

_LONGEST_ACRONYM = 10
_MOST_WORDS = 60  # a bit stands for each
_S = ord("s")


class Relations(NamedTuple):
    """One row for each pair of names."""

    relation: Codes
    dropped: Codes  # the roles that any word left out of the short name has
    all_dropped: Codes  # the roles that all of them have, minor words aside
    dropped_word: Hashes  # the last of them
    opening: Hashes  # the short name's first two words, if all that it drops comes straight after them; else 0


class _Stretch(NamedTuple):
    """A name's words."""

    first: int
    stop: int


def may_be_acronym(forms: Forms) -> Flags:
    """One word or single letters, with two capitals or more: DoJ, P&G."""
    words = forms.stop - forms.first
    return np.asarray(
        ((words == 1) | (words == forms.letters)) & (forms.capitals > 1) & (forms.letters <= _LONGEST_ACRONYM)
    )


def relate(forms: Forms, short: Indices, long: Indices) -> Relations:
    codes, hashes = np.zeros((3, len(short)), np.uint8), np.zeros((2, len(short)), np.uint64)
    relations = Relations(*codes, *hashes)
    _relate(forms, short, long, may_be_acronym(forms), relations)
    return relations


@kernel
def _relate(forms: Forms, shorts: Indices, longs: Indices, acronym: Flags, out: Relations) -> None:
    points, words = forms.points, forms.words
    for pair in range(len(shorts)):
        short, long = shorts[pair], longs[pair]
        part, whole = _Stretch(forms.first[short], forms.stop[short]), _Stretch(forms.first[long], forms.stop[long])
        start, last = words.start[whole.first], words.end[whole.stop - 1] - 1
        relation, kept = UNRELATED, 0
        if forms.hash[short] == forms.hash[long]:
            relation = SAME
        elif whole.stop - whole.first > _MOST_WORDS:
            continue
        elif points[last] == _S and hash_letters(points, start, last) == forms.hash[short]:
            relation = PLURAL
        else:
            relation, kept = _shorten(words.hash, words.role, part, whole)
        if relation == UNRELATED and acronym[short]:
            relation = _abbreviate(points, words, part, whole, forms.suffix_stop[long])
        out.relation[pair], out.all_dropped[pair] = relation, 0xFF
        for word in range(whole.first, whole.stop if kept else 0):
            if not (kept >> (word - whole.first) & 1 or words.role[word] & MINOR):
                out.dropped[pair] |= words.role[word]
                out.all_dropped[pair] &= words.role[word]
                out.dropped_word[pair] = words.hash[word]
        rest = part.stop - part.first - 2
        if relation == GAPPED and rest > 1 and kept == 0b11 | ((1 << rest) - 1) << (whole.stop - whole.first - rest):
            out.opening[pair] = hash_letters(points, start, words.end[whole.first + 1])


@inlined
def _shorten(hashes: Hashes, roles: Codes, part: _Stretch, whole: _Stretch) -> tuple[int, int]:
    """How the short name's whole words lie in the long one, and a bit for each word of the long one that it keeps."""
    size, wanted = whole.stop - whole.first, part.stop - part.first
    for skipped in range(size - wanted, -1, -1):
        same = 0
        while same < wanted and hashes[whole.first + skipped + same] == hashes[part.first + same]:
            same += 1
        if same == wanted:
            return SUFFIX if skipped + wanted == size else INSIDE if skipped else PREFIX, ((1 << wanted) - 1) << skipped
    relation, kept, previous = GAPPED, 0, -1
    for word in range(part.first, part.stop):
        if roles[word] & MINOR:
            continue
        for ahead in range(previous + 1, previous + 1 + size):
            previous = ahead % size
            if hashes[whole.first + previous] == hashes[word] and not kept >> previous & 1:
                relation, kept = REORDERED if ahead >= size else relation, kept | 1 << previous
                break
        else:
            return UNRELATED, 0
    return relation if kept else UNRELATED, kept


@inlined
def _abbreviate(points: CodePoints, words: Words, part: _Stretch, whole: _Stretch, suffix_stop: int) -> int:
    """Whether the short name is the long name's initials: all of its major words', or all but one."""
    letter, end, found, missed = int(words.start[part.first]), words.end[part.stop - 1], 0, 0
    for word in range(whole.first, suffix_stop):
        if letter < end and points[words.start[word]] == points[letter]:
            letter, found = letter + 1 + (letter + 1 < end and points[letter + 1] == SEPARATOR), found + 1
        elif word < whole.stop and not words.role[word] & MINOR:
            missed += 1
    if letter < end or missed > (found > 2):
        return UNRELATED
    return LOOSE_ACRONYM if missed else ACRONYM
