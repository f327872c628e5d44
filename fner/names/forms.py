"""Normal forms: a name without its case, accents, punctuation, honorific or legal suffix."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fner.arrays.columns import stretches
from fner.arrays.compiled import Codes, Flags, Hashes, Indices, Records, between, inlined, kernel
from fner.arrays.vectors import prefetch
from fner.languages import read_table
from fner.text.characters import DIGIT, IDEOGRAPH, INVISIBLE, LOWER, MARK, UPPER, CodePoints, alphabet, code_points
from fner.text.hashing import AHEAD, HashIndex, find, index_of, mix
from fner.text.tokens import Tokens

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


WORD = np.dtype(  # an ideograph is a word
    [("hash", np.uint64), ("start", np.int32), ("end", np.int32), ("role", np.uint8)],  # offsets into `Forms.points`
    align=True,
)
FORM = np.dtype(
    [
        ("hash", np.uint64),  # of the letters alone, so that Covid-19 and COVID19 agree
        ("first", np.int32),  # its words
        ("stop", np.int32),
        ("suffix_stop", np.int32),  # a dropped suffix runs on to here
        ("start", np.int32),  # offsets into `Forms.points`
        ("end", np.int32),
        ("letters", np.int32),
        ("capitals", np.int32),  # in the name as it was written
    ],
    align=True,
)


class Forms(NamedTuple):
    """One normal form for each name."""

    points: CodePoints  # words joined by hyphens
    words: Records  # of WORD
    rows: Records  # of FORM

    @property
    def hash(self) -> Hashes:
        return self.rows["hash"].copy()

    @property
    def has_parts(self) -> Flags:
        return np.asarray(has_parts(self.rows))

    def select(self, chosen: NDArray[Any]) -> "Forms":
        return Forms(self.points, self.words, self.rows.take(chosen))

    def texts(self) -> list[str]:
        text = self.points.tobytes().decode("utf-32-le", "surrogatepass")
        return list(stretches(text, self.rows["start"], self.rows["end"]))


@inlined
def has_parts(form: Records) -> Flags:
    """Whether a space or a mark divides the name: in any script, a person's name with more than a surname."""
    divided: Flags = form["end"] - form["start"] > form["letters"]
    return divided


def find_forms(tokens: Tokens, start: Indices, end: Indices) -> Forms:
    """The forms of the stretches `start` to `end` of a batch's text, none of which may be empty."""
    return _normalise(tokens.points, start, end, spelling(tokens.language))


def forms_of(names: Sequence[str], language: str) -> Forms:
    """The forms of names that stand alone.

    >>> forms = forms_of(["The Boeing Co.", "U.S.", "López Obrador"], "en")
    >>> forms.texts()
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


def _joined(names: Sequence[str]) -> tuple[CodePoints, Indices, Indices]:
    bounds = np.cumsum([0, *(len(name) or 1 for name in names)], dtype=np.int32)
    return code_points("".join(name or " " for name in names)), bounds[:-1], bounds[1:]


@cache
def _unaccented() -> CodePoints:
    bases = (unicodedata.normalize("NFD", chr(point))[0] for point in range(_ACCENTED))
    return code_points("".join(_STROKED.get(base, base) for base in bases))


def _normalise(text: CodePoints, start: Indices, end: Indices, tables: Spelling) -> Forms:
    room = np.add.reduce(end - start)
    forms = Forms(np.empty(room, np.uint32), np.empty(room, WORD), np.empty(len(start), FORM))
    size = _split(text, start, end, tables, forms)
    _trim(forms, tables.words, tables.roles)
    return Forms(forms.points[:size], forms.words, forms.rows)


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
def _split(text: CodePoints, start: Indices, end: Indices, tables: Spelling, forms: Forms) -> int:
    """Folds each name into words, and counts the points that they take."""
    points, size, count = forms.points, 0, 0
    for name in range(len(start)):
        prefetch(text, start[min(name + AHEAD, len(start) - 1)])
        form, apart, previous = forms.rows[name], False, IDEOGRAPH
        form.first, form.capitals, word = count, 0, forms.words[count]
        for position in between(start[name], end[name]):
            kind, point = tables.kind[text[position]], tables.folded[text[position]]
            decimal = (point == _STOP) & (previous == DIGIT) & (position + 1 < end[name])
            only_marks = (count == form.first) & (position + 1 == end[name])
            if not ((kind >= LOWER) | (kind == IDEOGRAPH) | (point == _PLUS) | decimal | only_marks):
                apart |= not _stays_inside(text, tables.kind, point, position, start[name])
                continue
            if apart | (kind == IDEOGRAPH) | (previous == IDEOGRAPH):
                points[size] = SEPARATOR
                size += apart & (count > form.first)
                word, count = forms.words[count], count + 1
                word.start, word.hash, word.role = size, 0, 0
            points[size] = tables.unaccented[point] if point < len(tables.unaccented) else point
            word.hash, word.end, size = mix(word.hash, points[size]), size + 1, size + 1
            word.role |= NUMERAL * (kind == DIGIT) + CHARACTER * (kind == IDEOGRAPH)
            form.capitals += kind == UPPER
            apart, previous = False, kind
        form.suffix_stop = count
    return size


@kernel
def _trim(forms: Forms, listed: HashIndex, roles: Codes) -> None:
    """Marks the words' roles, and drops openers and legal suffixes where two letters or more remain."""
    words = forms.words
    for form in forms.rows:
        first, stop = int(form.first), int(form.suffix_stop)
        for word in between(first, stop):
            words[word].role |= roles[find(listed, words[word].hash)]
        while first + 1 < stop and words[first].role & OPENER:
            first += 1
        cut = max(first + 1, stop - _LONGEST_SUFFIX)
        while cut < stop:
            suffix = find(listed, hash_letters(forms.points, words[cut].start, words[stop - 1].end))
            if roles[suffix] & LEGAL and words[cut - 1].end - words[first].start > 1:
                stop, cut = cut, max(first, cut - _LONGEST_SUFFIX - 1)
            cut += 1
        form.first, form.stop, form.start, form.end = first, stop, words[first].start, words[stop - 1].end
        form.hash, form.letters = hash_letters(forms.points, form.start, form.end), 0
        for word in between(first, stop):
            form.letters += words[word].end - words[word].start
