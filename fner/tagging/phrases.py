"""Stretches of several tokens that may be one name. Each shows the whole of itself to all of its tokens."""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Hashes, Indices, between, inlined, kernel, natural
from fner.arrays.vectors import equal, load, next_lane
from fner.tagging.casing import CASELESS, SETTING, SHAPE, SPACE_AFTER, SPACE_BEFORE
from fner.tagging.lexicon import EXTENDS, LONGEST_PHRASE, WHOLE, Lexicon, kind_of
from fner.text.characters import CodePoints, code_points
from fner.text.hashing import SortedIndex, later, look_ahead, mix
from fner.text.scanner import CAPITALISED, CHARACTER, LOWER_CASE, MIXED_CASE, PUNCTUATION
from fner.text.tokens import Tokens, unit_limits

LISTED, CAPITALISED_RUN, QUOTED = range(3)

_OPENERS, _CLOSERS = code_points("\"'“«《〈【"), code_points("\"'”»》〉】")
_STYLES, _STRAIGHT = len(_OPENERS), 2
_LONGEST_QUOTE = 20  # tokens; a longer one is speech rather than a title
_SIZES = (2 * np.log2(np.arange(1, _LONGEST_QUOTE + 2))).astype(np.int64)  # the bin for each length of quotation
_LONGEST_LINK = 3  # letters in a word such as "of" or "del"


class Phrases(NamedTuple):
    """In order of their paragraphs."""

    first: Indices
    stop: Indices
    kind: Indices
    key: Hashes  # of the words; for a quotation, of its mark, its length and its case


class _Text(NamedTuple):
    word: Hashes  # [tokens]
    states: Codes
    start: Indices
    end: Indices
    folded: CodePoints


class _Open(NamedTuple):
    """The phrases that may yet be lengthened."""

    first: Indices
    key: Hashes


def find_phrases(tokens: Tokens, states: Codes, lexicon: Lexicon) -> Phrases:
    text, size = _Text(tokens.word, states, tokens.start, tokens.end, tokens.folded), len(states)
    paragraphs, opened = tokens.paragraph_bounds, _Open(np.empty(size, np.int32), np.empty(size, np.uint64))
    limits = unit_limits(paragraphs)
    for room in (size, LONGEST_PHRASE * size + 1):  # the first is nearly always enough
        found = _room(room + 1)
        if (count := _find(lexicon.entries, text, limits, opened, found)) < room:
            break
    ordered = _room(count)
    _order(found, limits, paragraphs, np.zeros(size + 1, np.int32), ordered)
    return ordered


def _room(size: int) -> Phrases:
    first, stop, kind = np.empty((3, size), np.int32)
    return Phrases(first, stop, kind, np.empty(size, np.uint64))


@kernel
def _find(entries: SortedIndex, text: _Text, limits: Indices, opened: _Open, found: Phrases) -> int:
    """A phrase starts at a capital, a number or an ideograph, or after a mark. Gives how many there are."""
    count = size = run_stop = 0
    for first in range(len(limits) - 1):
        shape, opened.first[natural(size)] = text.states[first] & SHAPE, first
        size += (shape != LOWER_CASE) & (shape != PUNCTUATION) & (first + 1 < limits[first])
        styles = equal(load(_OPENERS, 0, _STYLES), text.folded[natural(text.start[first])])
        if styles:
            count = _add_quoted(found, count, text, first, int(limits[first]), next_lane(styles)[0])
    for place in range(size):
        first = natural(opened.first[place])
        opened.key[place] = mix(text.word[first], text.word[first + 1])
        if _has_capital(text.states[first]) and first >= run_stop:
            run_stop, key = _run(text, first, min(int(limits[first]), first + LONGEST_PHRASE))
            count = _add(found, count, first, run_stop, CAPITALISED_RUN, key, run_stop - first > 1)
    return _add_listed(found, count, entries, text.word, limits, opened, size)


@kernel
def _order(found: Phrases, limits: Indices, paragraphs: Indices, places: Indices, ordered: Phrases) -> None:
    """A counting sort by paragraph. `places` are zeros, of which each paragraph uses the one at its end."""
    for phrase in range(len(ordered.key)):
        places[limits[found.first[phrase]]] += 1
    count = 0
    for limit in paragraphs:
        places[limit], count = count, count + places[limit]
    for phrase in range(len(ordered.key)):
        limit = limits[found.first[phrase]]
        place, places[limit] = natural(places[limit]), places[limit] + 1
        ordered.first[place], ordered.stop[place] = found.first[phrase], found.stop[phrase]
        ordered.kind[place], ordered.key[place] = found.kind[phrase], found.key[phrase]


@inlined
def _add(found: Phrases, count: int, first: int, stop: int, kind: int, key: np.uint64, wanted: bool) -> int:
    """The last place takes what is not wanted or does not fit, which saves a branch that could not be foreseen."""
    place = natural(count)
    found.first[place], found.stop[place], found.kind[place], found.key[place] = first, stop, kind, key
    return min(count + wanted, len(found.key) - 1)


@inlined
def _add_listed(
    found: Phrases, count: int, entries: SortedIndex, word: Hashes, limits: Indices, opened: _Open, size: int
) -> int:
    """Lengthens `size` open phrases side by side, so that the processor waits for many cache misses at once."""
    for length in range(2, LONGEST_PHRASE + 1):
        keys, size = opened.key[:size], 0
        for place in range(len(keys)):
            look_ahead(entries, keys, place)
            first, key, size = natural(opened.first[place]), keys[place], natural(size)
            listed, stop = kind_of(entries, key), first + length
            count = _add(found, count, first, stop, LISTED, key, listed & WHOLE != 0)
            opened.first[size], keys[size] = first, mix(key, later(word, stop))
            size += (listed & EXTENDS != 0) & (stop < limits[first])
    return count


@inlined
def _has_capital(state: int) -> bool:
    return (state & SHAPE >= CAPITALISED) & (state & SHAPE <= MIXED_CASE) & (state & SETTING != CASELESS)


@inlined
def _run(text: _Text, first: int, limit: int) -> tuple[int, np.uint64]:
    """Its stop and key. A run crosses two short words ("Bank of the West") or a mark with no space ("Rolls-Royce")."""
    stop, key, so_far = first + 1, text.word[first], text.word[first]
    for token in between(first + 1, limit):
        state, so_far = text.states[token], mix(so_far, text.word[token])
        short = (state == LOWER_CASE) & (text.end[token] - text.start[token] <= _LONGEST_LINK)
        if _has_capital(state):
            stop, key = token + 1, so_far
        elif token - stop == 2 or not (short | (state == PUNCTUATION)):
            break
    return stop, key


@inlined
def _add_quoted(found: Phrases, count: int, text: _Text, opener: int, limit: int, style: int) -> int:
    states, capitals = text.states, 0
    if style < _STRAIGHT and states[opener] & SPACE_AFTER:  # a straight mark opens only where it leans on what follows
        return count
    for token in between(opener + 1, min(limit, opener + _LONGEST_QUOTE + 2)):
        if text.folded[text.start[token]] == _CLOSERS[style] and not states[token] & SPACE_BEFORE:
            length = token - opener - 1
            case = 2 * capitals // max(length, 1) + 3 * _has_capital(states[opener + 1])
            mark = style if states[opener + 1] & SHAPE == CHARACTER else 0
            return _add(found, count, opener + 1, token, QUOTED, mix(mix(mark, _SIZES[length]), case), length > 0)
        capitals += _has_capital(states[token])
    return count
