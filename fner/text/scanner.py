"""The one pass over the characters that finds tokens and the starts of sentences and paragraphs."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Hashes, Indices, inlined, kernel
from fner.text.characters import DIGIT, IDEOGRAPH, INVISIBLE, LOWER, MARK, NEWLINE, UPPER, Alphabet, CodePoints
from fner.text.hashing import ABSENT, HashIndex, find, hash_range

# A token's shape. Those up to MIXED_CASE begin with a letter.
LOWER_CASE, CAPITALISED, CAPITALS, MIXED_CASE, NUMBER, CHARACTER, PUNCTUATION = range(7)

# The largest unit that a token opens.
NOTHING, SENTENCE, PARAGRAPH = range(3)

_STOP, _COMMA, _COLON, _APOSTROPHE, _S = map(ord, ".,:'s")
_TERMINALS = tuple(map(ord, ".!?。…"))
_CLOSERS = tuple(map(ord, "\"')]”»」』"))
_SHORTEST_WRAPPED_LINE = 40  # columns; a line feed after less than this was typed on purpose


class Scanned(NamedTuple):
    start: Indices
    end: Indices
    word: Hashes
    shape: Codes
    opens: Codes


@kernel
def scan(
    points: CodePoints, field_offsets: Indices, alphabet: Alphabet, abbreviations: HashIndex
) -> tuple[CodePoints, Scanned]:
    """Gives the folded text and its tokens. Each field must end in a line feed, which stops every look-ahead."""
    size = len(points)
    kind, folded = np.empty(size, np.uint8), np.empty(size, np.uint32)
    for position in range(size):
        kind[position], folded[position] = alphabet.kind[points[position]], alphabet.folded[points[position]]
    start, end, word = np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint64)
    shape, opens = np.empty(size, np.uint8), np.empty(size, np.uint8)
    count = 0
    for field in range(len(field_offsets) - 1):
        position = int(field_offsets[field])
        line_feeds, columns, ended, previous_end = 2, 0, False, -1
        while position < field_offsets[field + 1]:
            if kind[position] <= INVISIBLE:
                line_feeds += kind[position] == NEWLINE
                position += 1
                continue
            stop, shape[count] = _token_end(kind, folded, position)
            stop += _keeps_stop(kind, folded, position, stop, abbreviations)
            trails = position == previous_end and (folded[position] in _CLOSERS or folded[position] in _TERMINALS)
            may_open = kind[position] != LOWER and not trails
            if line_feeds > 1 or (line_feeds and may_open and (ended or columns < _SHORTEST_WRAPPED_LINE)):
                opens[count] = PARAGRAPH
            else:
                opens[count] = SENTENCE if ended and may_open and folded[position] != _COMMA else NOTHING
            # A word is followed by a space and an ideograph is twice as wide, so both take one more column.
            columns = (0 if line_feeds else columns) + stop - position + 1
            ended = folded[position] in _TERMINALS or (ended and trails)
            start[count], end[count], word[count] = position, stop, hash_range(folded, position, stop)
            count += 1
            line_feeds, position, previous_end = 0, stop, stop
    return folded, Scanned(start[:count], end[:count], word[:count], shape[:count], opens[:count])


@inlined
def _token_end(kind: Codes, folded: CodePoints, start: int) -> tuple[int, int]:
    """Where the token at `start` ends, and its shape."""
    if kind[start] < LOWER:
        if _is_possessive(kind, folded, start) and start > 0 and kind[start - 1] > INVISIBLE:
            return start + 2, PUNCTUATION
        return start + 1, CHARACTER if kind[start] == IDEOGRAPH else PUNCTUATION
    stop, capitals, small = start, 0, 0
    while kind[stop] >= MARK or _joins(kind, folded, start, stop):
        capitals += kind[stop] == UPPER
        small += kind[stop] == LOWER
        stop += 1
    if kind[start] == DIGIT:
        return stop, NUMBER
    if capitals == 0:
        return stop, LOWER_CASE
    if small == 0:
        return stop, CAPITALS
    return stop, CAPITALISED if capitals == 1 and kind[start] == UPPER else MIXED_CASE


@inlined
def _joins(kind: Codes, folded: CodePoints, start: int, position: int) -> bool:
    """Whether the mark at `position` is inside a word: 1,200.5 or 9:30, O'Neil, U.S, or a soft hyphen."""
    if kind[position] <= NEWLINE or kind[position + 1] < LOWER:
        return False
    mark = folded[position]
    if kind[position - 1] == DIGIT and kind[position + 1] == DIGIT:
        return mark in (_STOP, _COMMA, _COLON)
    if mark == _APOSTROPHE:
        return not _is_possessive(kind, folded, position)
    if mark == _STOP:
        return _is_initial(kind, folded, start, position) and kind[position + 1] != DIGIT and kind[position + 2] < LOWER
    return bool(kind[position] == INVISIBLE)


@inlined
def _is_possessive(kind: Codes, folded: CodePoints, position: int) -> bool:
    return bool(folded[position] == _APOSTROPHE and folded[position + 1] == _S and kind[position + 2] < MARK)


@inlined
def _is_initial(kind: Codes, folded: CodePoints, start: int, stop: int) -> bool:
    """Whether the word so far ends in a letter on its own."""
    return bool(LOWER <= kind[stop - 1] <= UPPER and (stop - start == 1 or folded[stop - 2] == _STOP))


@inlined
def _keeps_stop(kind: Codes, folded: CodePoints, start: int, stop: int, abbreviations: HashIndex) -> bool:
    if folded[stop] != _STOP or kind[start] < LOWER:
        return False
    return _is_initial(kind, folded, start, stop) or find(abbreviations, hash_range(folded, start, stop)) != ABSENT
