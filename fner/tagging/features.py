"""The features of words and phrases. They belong to units, so rich ones cost nothing where a unit recurs."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Hashes, Indices, inlined, kernel
from fner.tagging.casing import SHAPE
from fner.tagging.layout import Layout
from fner.tagging.lexicon import Lexicon, entry_of
from fner.tagging.phrases import CAPITALISED_RUN, QUOTED, Phrases
from fner.text.characters import CodePoints
from fner.text.hashing import ABSENT, hash_range, mix
from fner.text.scanner import LOWER_CASE, NUMBER
from fner.text.tokens import Tokens

# Columns of `Units.features`. The lexicon's marks come last. A phrase's affixes are its first and last words.
IDENTITY, STATE, OUTLINE, LENGTH = range(4)
PREFIXES, SUFFIXES, MARKS = 4, 7, 11
NO_FEATURE = np.uint64(0)

_PHRASE = 100  # added to a column's number, to keep each kind of phrase's features apart
_ZERO, _NINE, _LETTER = map(ord, "09a")


class Units(NamedTuple):
    features: Hashes  # [units, columns]
    senses: Indices  # [units, 2] vectors: of a word as written and in lower case, or of a run's first and last words


def describe(tokens: Tokens, layout: Layout, lexicon: Lexicon, places: Indices) -> tuple[Units, Units]:
    """The units at ascending `places` in `layout.keys`: first the words and the edge, and then the phrases."""
    edge = len(tokens.word)
    words, phrases = places[places < edge], places[places > edge] - edge - 1
    return (
        _word_units(
            _blank_units(lexicon, len(places) - len(phrases)),
            lexicon,
            tokens.folded,
            tokens.start[words],
            tokens.end[words],
            tokens.word[words],
            layout.states[words],
        ),
        _phrase_units(
            _blank_units(lexicon, len(phrases)),
            lexicon,
            tokens.word,
            Phrases._make(column[phrases] for column in layout.phrases),
        ),
    )


@kernel
def state_features() -> Hashes:
    """The feature of each case state."""
    return np.array([mix(STATE, state) for state in range(256)])


@kernel
def _word_units(
    units: Units, lexicon: Lexicon, text: CodePoints, start: Indices, end: Indices, word: Hashes, state: Codes
) -> Units:
    for unit in range(len(word)):
        features, length, shape = units.features[unit], end[unit] - start[unit], state[unit] & SHAPE
        features[IDENTITY] = mix(IDENTITY, word[unit])
        features[STATE] = mix(STATE, state[unit])
        if shape <= NUMBER:
            features[OUTLINE] = mix(OUTLINE, _outline(text, start[unit], end[unit]))
            features[LENGTH] = mix(mix(LENGTH, shape), min(length, 8))
        for size in range(1, min(length, SUFFIXES - PREFIXES + 1)):
            features[PREFIXES + size - 1] = mix(PREFIXES, hash_range(text, start[unit], start[unit] + size))
        for size in range(1, min(length, MARKS - SUFFIXES + 1)):
            features[SUFFIXES + size - 1] = mix(SUFFIXES, hash_range(text, end[unit] - size, end[unit]))
        entry = entry_of(lexicon.entries, word[unit])
        if entry != ABSENT:
            _copy_marks(lexicon, entry, features, 0)
            written = _sense(lexicon, entry, shape != LOWER_CASE)
            lowered = lexicon.senses[entry, 0]
            units.senses[unit, 0], units.senses[unit, 1] = written, lowered if lowered != written else 0
    return units


@kernel
def _phrase_units(units: Units, lexicon: Lexicon, word: Hashes, phrases: Phrases) -> Units:
    for unit, key in enumerate(phrases.key):
        features, kind = units.features[unit], phrases.kind[unit]
        family, head, tail = _PHRASE * (1 + kind), word[phrases.first[unit]], word[phrases.stop[unit] - 1]
        features[STATE] = mix(family + STATE, key if kind == QUOTED else np.uint64(0))
        if kind == QUOTED:
            continue
        features[IDENTITY] = mix(family + IDENTITY, key)
        features[LENGTH] = mix(family + LENGTH, phrases.stop[unit] - phrases.first[unit])
        features[PREFIXES], features[SUFFIXES] = mix(family + PREFIXES, head), mix(family + SUFFIXES, tail)
        entry = entry_of(lexicon.entries, key)
        if entry != ABSENT:
            _copy_marks(lexicon, entry, features, family)
            units.senses[unit, 0] = _sense(lexicon, entry, True)
        if kind == CAPITALISED_RUN:
            units.senses[unit, 0] = _sense(lexicon, entry_of(lexicon.entries, head), True)
            units.senses[unit, 1] = _sense(lexicon, entry_of(lexicon.entries, tail), True)
    return units


@inlined
def _sense(lexicon: Lexicon, entry: int, capital: bool) -> int:
    """The vector for an entry as it is written, or else in its other case."""
    return 0 if entry == ABSENT else int(lexicon.senses[entry, int(capital)] or lexicon.senses[entry, 1 - capital])


def _blank_units(lexicon: Lexicon, count: int) -> Units:
    return Units(np.zeros((count, MARKS + lexicon.marks.shape[1] - 1), np.uint64), np.zeros((count, 2), np.int32))


@inlined
def _copy_marks(lexicon: Lexicon, entry: int, features: Hashes, family: int) -> None:
    for column in range(1, lexicon.marks.shape[1]):
        if lexicon.marks[entry, column]:
            features[MARKS + column - 1] = mix(family + MARKS + column, lexicon.marks[entry, column])


@inlined
def _outline(text: CodePoints, start: int, end: int) -> np.uint64:
    """The token with each digit as 0 and each run of letters as one: 2.5bn is 0.0a."""
    outline, previous = np.uint64(0), 0
    for position in range(start, end):
        point = np.int64(text[position])
        symbol = _ZERO if _ZERO <= point <= _NINE else min(int(point), _LETTER)
        if symbol != _LETTER or previous != _LETTER:
            outline = mix(outline, symbol)
        previous = symbol
    return outline
