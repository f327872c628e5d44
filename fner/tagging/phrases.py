"""Stretches of several tokens that may be one name. Each shows the whole of itself to all of its tokens."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Hashes, Indices, between, inlined, kernel
from fner.tagging.casing import CASELESS, SETTING, SHAPE, SPACE_AFTER, SPACE_BEFORE
from fner.tagging.lexicon import EXTENDS, LONGEST_PHRASE, WHOLE, Lexicon, kind_of
from fner.text.characters import CodePoints, code_points
from fner.text.hashing import SortedIndex, bucket_of, mix
from fner.text.scanner import CAPITALISED, CHARACTER, LOWER_CASE, MIXED_CASE, PUNCTUATION
from fner.text.tokens import Tokens
from fner.vectors import equal, load, next_lane, prefetch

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


def find_phrases(tokens: Tokens, states: Codes, lexicon: Lexicon) -> Phrases:
    text, size = _Text(tokens.word, states, tokens.start, tokens.end, tokens.folded), len(states)
    starts, keys = np.empty(size, np.int32), np.empty(size, np.uint64)
    for room in (size, LONGEST_PHRASE * size + 1):  # the first is nearly always enough
        first, stop, kind = np.empty((3, room + 1), np.int32)
        found = Phrases(first, stop, kind, np.empty(room + 1, np.uint64))
        if (count := _find(lexicon.entries, text, tokens.paragraph_bounds, starts, keys, found)) < room:
            break
    return Phrases(first[:count], stop[:count], kind[:count], found.key[:count])


@kernel
def _find(entries: SortedIndex, text: _Text, paragraphs: Indices, starts: Indices, keys: Hashes, found: Phrases) -> int:
    """A phrase starts at a capital, a number or an ideograph, or after a mark. Gives how many there are."""
    count = 0
    for paragraph in range(len(paragraphs) - 1):
        limit, open_ones, run_stop = int(paragraphs[paragraph + 1]), 0, 0
        for first in between(paragraphs[paragraph], limit - 1):
            shape = text.states[first] & SHAPE
            starts[open_ones], keys[open_ones] = first, mix(text.word[first], text.word[first + 1])
            open_ones += (shape != LOWER_CASE) & (shape != PUNCTUATION)
            styles = equal(load(_OPENERS, 0, _STYLES), text.folded[text.start[first]])
            if styles:
                count = _add_quoted(found, count, text, first, limit, next_lane(styles)[0])
        for place in range(open_ones):
            prefetch(entries.starts, bucket_of(entries, keys[place]))
            if _has_capital(text.states[starts[place]]) and starts[place] >= run_stop:
                first = int(starts[place])
                run_stop, key = _run(text, first, min(limit, first + LONGEST_PHRASE))
                count = _add(found, count, first, run_stop, CAPITALISED_RUN, key, run_stop - first > 1)
        count = _add_listed(found, count, entries, text.word, starts, keys, open_ones, limit)
    return count


@inlined
def _add(found: Phrases, count: int, first: int, stop: int, kind: int, key: np.uint64, wanted: bool) -> int:
    """The last place takes what is not wanted or does not fit, which saves a branch that could not be foreseen."""
    found.first[count], found.stop[count], found.kind[count], found.key[count] = first, stop, kind, key
    return min(count + wanted, len(found.key) - 1)


@inlined
def _add_listed(
    found: Phrases, count: int, entries: SortedIndex, word: Hashes, starts: Indices, keys: Hashes, size: int, limit: int
) -> int:
    """Lengthens `size` open phrases side by side, so that the processor waits for their cache misses at once."""
    length = 2
    while size and length <= LONGEST_PHRASE:
        for place in range(size):
            prefetch(entries.padded, entries.starts[bucket_of(entries, keys[place])])
        kept = 0
        for place in range(size):
            first, key = int(starts[place]), keys[place]
            listed = kind_of(entries, key)
            count = _add(found, count, first, first + length, LISTED, key, listed & WHOLE != 0)
            starts[kept], keys[kept] = first, mix(key, word[min(first + length, limit - 1)])
            kept += (listed & EXTENDS != 0) & (first + length < limit)
        size, length = kept, length + 1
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
