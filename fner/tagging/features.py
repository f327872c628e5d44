"""The features of words and phrases. They belong to units, so rich ones cost nothing where a unit recurs."""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Hashes, Indices, inlined, kernel
from fner.tagging.casing import SHAPE
from fner.tagging.layout import Layout
from fner.tagging.lexicon import CAPITAL_SENSE, LOWER_SENSE, MARKING, MOST_COLUMNS, Lexicon, Marks
from fner.tagging.phrases import CAPITALISED_RUN, QUOTED, Phrases
from fner.text.characters import CodePoints
from fner.text.hashing import hash_range, mix
from fner.text.scanner import LOWER_CASE, NUMBER
from fner.text.tokens import Tokens

# Columns of `Units.features`. The lexicon's marks come last. A phrase's affixes are its first and last words.
IDENTITY, STATE, OUTLINE, LENGTH = range(4)
PREFIXES, SUFFIXES, MARKS = 4, 7, 11
COLUMNS = MARKS + MOST_COLUMNS
NO_FEATURE = np.uint64(0)

_PHRASE = 100  # added to a column's number, to keep each kind of phrase's features apart
_NO_KEY = np.zeros(1, np.uint64)  # the edge's
_ZERO, _NINE, _LETTER = map(ord, "09a")


class Units(NamedTuple):
    """First the words and the edge, and then the phrases."""

    features: Hashes  # [units, COLUMNS]
    senses: Indices  # [units, 2] vectors: of a word as written and in lower case, or of a run's first and last words
    words: int  # how many are not phrases


def describe(tokens: Tokens, layout: Layout, lexicon: Lexicon, places: Indices) -> Units:
    """The units at ascending `places` in `layout.keys`."""
    edge, words = places.searchsorted([len(tokens.word), len(tokens.word) + 1]).tolist()
    units = Units(np.zeros((len(places), COLUMNS), np.uint64), np.zeros((len(places), 2), np.int32), words)
    chosen = places[words:] - (len(tokens.word) + 1)
    word, phrases = tokens.word, layout.phrases
    ends = word.take(phrases.first.take(chosen)), word.take(phrases.stop.take(chosen) - 1)
    keys = np.concatenate((word.take(places[:edge]), _NO_KEY[: words - edge], phrases.key.take(chosen), *ends))
    facts = lexicon.facts_of(keys)
    marks = lexicon.marks.take(facts[: len(places), MARKING], axis=0)
    _word_units(units, facts, marks, tokens.folded, tokens.start, tokens.end, layout.states, keys, places[:edge])
    _phrase_units(units, facts, marks, word, phrases, chosen)
    return units


def state_features() -> Hashes:
    """The feature of each case state."""
    features = np.empty(256, np.uint64)
    _state_features(features)
    return features


@kernel
def _state_features(features: Hashes) -> None:
    for state in range(len(features)):
        features[state] = mix(STATE, state)


@kernel
def _word_units(
    units: Units,
    facts: Indices,
    marks: Marks,
    text: CodePoints,
    starts: Indices,
    ends: Indices,
    states: Codes,
    words: Hashes,
    tokens: Indices,
) -> None:
    for unit in range(len(tokens)):
        features, state = units.features[unit], states[tokens[unit]]
        start, end, shape = int(starts[tokens[unit]]), int(ends[tokens[unit]]), state & SHAPE
        features[IDENTITY], features[STATE] = mix(IDENTITY, words[unit]), mix(STATE, state)
        if shape <= NUMBER:
            features[OUTLINE] = mix(OUTLINE, _outline(text, start, end))
            features[LENGTH] = mix(mix(LENGTH, shape), min(end - start, 8))
        for size in range(1, SUFFIXES - PREFIXES + 1):
            if size < end - start:
                features[PREFIXES + size - 1] = mix(PREFIXES, hash_range(text, start, start + size))
        for size in range(1, MARKS - SUFFIXES + 1):
            if size < end - start:
                features[SUFFIXES + size - 1] = mix(SUFFIXES, hash_range(text, end - size, end))
        _copy_marks(marks, unit, features, 0)
        written, lowered = _sense(facts, unit, shape != LOWER_CASE), facts[unit, LOWER_SENSE]
        units.senses[unit, 0], units.senses[unit, 1] = written, lowered * (lowered != written)


@kernel
def _phrase_units(units: Units, facts: Indices, marks: Marks, word: Hashes, phrases: Phrases, chosen: Indices) -> None:
    """After the units' own facts come those of each phrase's first word, and then those of each one's last."""
    for number in range(len(chosen)):
        phrase, unit = chosen[number], units.words + number
        features, kind, key = units.features[unit], phrases.kind[phrase], phrases.key[phrase]
        first, stop, family = phrases.first[phrase], phrases.stop[phrase], _PHRASE * (1 + kind)
        features[STATE] = mix(family + STATE, key if kind == QUOTED else np.uint64(0))
        if kind == QUOTED:
            continue
        features[IDENTITY], features[LENGTH] = mix(family + IDENTITY, key), mix(family + LENGTH, stop - first)
        features[PREFIXES] = mix(family + PREFIXES, word[first])
        features[SUFFIXES] = mix(family + SUFFIXES, word[stop - 1])
        _copy_marks(marks, unit, features, family)
        units.senses[unit, 0] = _sense(facts, unit, True)
        for side in range(2 if kind == CAPITALISED_RUN else 0):
            units.senses[unit, side] = _sense(facts, unit + (1 + side) * len(chosen), True)


@inlined
def _sense(facts: Indices, row: int, capital: bool) -> int:
    """The vector for a word as it is written, or else in its other case."""
    lowered, capitalised = facts[row, LOWER_SENSE], facts[row, CAPITAL_SENSE]
    return int(capitalised if (capital & (capitalised != 0)) | (lowered == 0) else lowered)


@inlined
def _copy_marks(marks: Marks, unit: int, features: Hashes, family: int) -> None:
    for column in range(marks.shape[1]):
        mark = marks[unit, column]
        features[MARKS + column] = mix(family + MARKS + column + 1, mark) * np.uint64(mark != 0)


@inlined
def _outline(text: CodePoints, start: int, end: int) -> np.uint64:
    """The token with each digit as 0 and each run of letters as one: 2.5bn is 0.0a."""
    outline, previous = np.uint64(0), 0
    for position in range(start, end):
        point = np.int64(text[position])
        symbol = _ZERO if _ZERO <= point <= _NINE else min(int(point), _LETTER)
        if (symbol != _LETTER) | (previous != _LETTER):
            outline = mix(outline, symbol)
        previous = symbol
    return outline
