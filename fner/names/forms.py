"""Normal forms: a name without its case, accents, punctuation, honorific or legal suffix."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fner.compiled import Codes, Flags, Hashes, Indices, inlined, kernel
from fner.languages import read_table
from fner.text.characters import DIGIT, IDEOGRAPH, INVISIBLE, LOWER, MARK, UPPER, CodePoints, alphabet, code_points
from fner.text.hashing import ABSENT, HashIndex, find, index_of, mix

# What a word does in a name. They are bits, since one word may do several things.
OPENER, LEGAL, MINOR, GENERIC, QUALIFIER, GENERATION, NUMERAL, CHARACTER = (1 << bit for bit in range(8))

SEPARATOR = ord("-")
_STOP, _APOSTROPHE, _PLUS = map(ord, ".'+")
_LONGEST_SUFFIX = 6  # words, or Chinese characters
_ACCENTED = 0x2000  # Latin, Greek and Cyrillic end below this
_STROKED = dict(zip("øłđðı", "olddi", strict=True))  # Unicode does not decompose these


class NamesTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A language's `names.toml`. Word lists are separated by white space."""

    openers: str = ""  # dropped from the start of a name
    legal: str = ""  # dropped from its end
    minor: str = ""  # left out of acronyms and short forms
    generic: str = ""  # say what kind of thing it is
    qualifiers: str = ""  # make it another thing: South Sudan is not Sudan
    generations: str = ""  # make it another person
    ideographic: bool = False  # names in other scripts are glosses
    same: dict[str, list[str]] = {}  # by type: "Name | variant | variant"


class Spelling(NamedTuple):
    """A language's tables for making forms."""

    kind: Codes  # by code point
    folded: CodePoints
    unaccented: CodePoints  # for the code points below its length
    words: HashIndex
    roles: Codes  # of each of `words`, and then none for ABSENT


class Words(NamedTuple):
    """The words of all forms. An ideograph is a word."""

    start: Indices  # into `Forms.points`
    end: Indices
    hash: Hashes
    role: Codes


class Forms(NamedTuple):
    """One normal form for each name. Its words are `first` to `stop`; a dropped suffix runs on to `suffix_stop`."""

    points: CodePoints  # words joined by hyphens
    words: Words
    first: Indices
    stop: Indices
    suffix_stop: Indices
    hash: Hashes  # of the letters alone, so that Covid-19 and COVID19 agree
    letters: Indices
    capitals: Indices  # in the name as it was written

    @property
    def has_parts(self) -> Flags:
        """Whether a space or a mark divides the name: in any script, a person's name with more than a surname."""
        return np.asarray(self.words.end[self.stop - 1] - self.words.start[self.first] > self.letters)

    def select(self, chosen: Indices) -> "Forms":
        return Forms._make((self.points, self.words, *(column[chosen] for column in self[2:])))

    def texts(self, chosen: Indices) -> list[str]:
        text = self.points.tobytes().decode("utf-32-le", "surrogatepass")
        starts, ends = self.words.start[self.first[chosen]], self.words.end[self.stop[chosen] - 1]
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def find_forms(text: str, start: Indices, end: Indices, language: str) -> Forms:
    """The forms of the stretches `start` to `end` of `text`, none of which may be empty."""
    return _normalise(text, start, end, spelling(language))


def forms_of(names: Sequence[str], language: str) -> Forms:
    """The forms of names that stand alone.

    >>> forms = forms_of(["The Boeing Co.", "U.S.", "López Obrador"], "en")
    >>> forms.texts(np.arange(3))
    ['boeing', 'us', 'lopez-obrador']
    """
    return _normalise(*_joined(names), spelling(language))


@cache
def names_table(language: str) -> NamesTable:
    return read_table(language, "names", NamesTable)


@cache
def spelling(language: str) -> Spelling:
    table = names_table(language)
    lists = (table.openers, table.legal, table.minor, table.generic, table.qualifiers, table.generations)
    words = [(word, 1 << bit) for bit, listed in enumerate(lists) for word in listed.split()]
    bare = Spelling(*alphabet(language), _unaccented(), index_of(np.empty(0, np.uint64)), np.zeros(1, np.uint8))
    hashes, ordinals = np.unique(_normalise(*_joined([word for word, _ in words]), bare).hash, return_inverse=True)
    roles = np.zeros(len(hashes) + 1, np.uint8)
    np.bitwise_or.at(roles, ordinals, np.array([role for _, role in words], np.uint8))
    return bare._replace(words=index_of(hashes), roles=roles)


def _joined(names: Sequence[str]) -> tuple[str, Indices, Indices]:
    bounds = np.cumsum([0, *(len(name) or 1 for name in names)], dtype=np.int32)
    return "".join(name or " " for name in names), bounds[:-1], bounds[1:]


@cache
def _unaccented() -> CodePoints:
    bases = (unicodedata.normalize("NFD", chr(point))[0] for point in range(_ACCENTED))
    return code_points("".join(_STROKED.get(base, base) for base in bases))


def _normalise(text: str, start: Indices, end: Indices, tables: Spelling) -> Forms:
    points, words, bounds, capitals = _split(code_points(text), start, end, tables)
    first, stop, hashes, letters = _trim(points, words, bounds, tables)
    return Forms(points, words, first, stop, bounds[1:], hashes, letters, capitals)


@inlined
def hash_letters(points: CodePoints, start: int, end: int) -> np.uint64:
    state = np.uint64(0)
    for position in range(start, end):
        if points[position] != SEPARATOR:
            state = mix(state, points[position])
    return state


@inlined
def _stays_inside(text: CodePoints, kind: Codes, point: int, position: int, start: int) -> bool:
    """Whether a mark is passed over without ending the word: an accent, O'Neil's apostrophe or the stops of U.S."""
    if point == _STOP:
        return position > start and (position == start + 1 or kind[text[position - 2]] < LOWER)
    return bool(point == _APOSTROPHE or kind[point] == INVISIBLE or kind[point] == MARK)


@kernel
def _split(
    text: CodePoints, start: Indices, end: Indices, tables: Spelling
) -> tuple[CodePoints, Words, Indices, Indices]:
    """Folds each name into words. Gives their letters, the words, each name's first word, and its count of capitals."""
    room = (end - start).sum()
    points = np.empty(room, np.uint32)
    words = Words(
        np.empty(room, np.int32), np.empty(room, np.int32), np.zeros(room, np.uint64), np.zeros(room, np.uint8)
    )
    bounds, capitals = np.zeros(len(start) + 1, np.int32), np.zeros(len(start), np.int32)
    size = count = 0
    for name in range(len(start)):
        apart, previous = False, IDEOGRAPH
        for position in range(start[name], end[name]):
            kind, point = tables.kind[text[position]], tables.folded[text[position]]
            decimal = point == _STOP and previous == DIGIT and position + 1 < end[name]
            only_marks = count == bounds[name] and position + 1 == end[name]
            if not (kind >= LOWER or kind == IDEOGRAPH or point == _PLUS or decimal or only_marks):
                apart = apart or not _stays_inside(text, tables.kind, point, position, start[name])
                continue
            if apart and count > bounds[name]:
                points[size] = SEPARATOR
                size += 1
            if apart or kind == IDEOGRAPH or previous == IDEOGRAPH:
                words.start[count] = size
                count += 1
            points[size] = tables.unaccented[point] if point < len(tables.unaccented) else point
            size += 1
            words.end[count - 1], words.hash[count - 1] = size, mix(words.hash[count - 1], points[size - 1])
            words.role[count - 1] |= NUMERAL * (kind == DIGIT) + CHARACTER * (kind == IDEOGRAPH)
            capitals[name] += kind == UPPER
            apart, previous = False, kind
        bounds[name + 1] = count
    return (
        points[:size],
        Words(words.start[:count], words.end[:count], words.hash[:count], words.role[:count]),
        bounds,
        capitals,
    )


@kernel
def _trim(
    points: CodePoints, words: Words, bounds: Indices, tables: Spelling
) -> tuple[Indices, Indices, Hashes, Indices]:
    """Marks the words' roles, and drops openers and legal suffixes where two letters or more remain."""
    for word in range(len(words.hash)):
        words.role[word] |= tables.roles[find(tables.words, words.hash[word])]
    firsts, stops = bounds[:-1].copy(), bounds[1:].copy()
    hashes, letters = np.empty(len(firsts), np.uint64), np.zeros(len(firsts), np.int32)
    for name in range(len(firsts)):
        first, stop = firsts[name], stops[name]
        while first + 1 < stop and words.role[first] & OPENER:
            first += 1
        cut = max(first + 1, stop - _LONGEST_SUFFIX)
        while cut < stop:
            suffix = find(tables.words, hash_letters(points, words.start[cut], words.end[stop - 1]))
            if suffix != ABSENT and tables.roles[suffix] & LEGAL and words.end[cut - 1] - words.start[first] > 1:
                stop, cut = cut, max(first, cut - _LONGEST_SUFFIX - 1)
            cut += 1
        firsts[name], stops[name] = first, stop
        hashes[name] = hash_letters(points, words.start[first], words.end[stop - 1])
        for word in range(first, stop):
            letters[name] += words.end[word] - words.start[word]
    return firsts, stops, hashes, letters
