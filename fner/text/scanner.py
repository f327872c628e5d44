"""The one pass over the characters that finds tokens and the starts of sentences and paragraphs."""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Hashes, Indices, inlined, kernel, natural
from fner.arrays.vectors import equal, greater, load, next_lane
from fner.text.characters import (
    DIGIT,
    IDEOGRAPH,
    INVISIBLE,
    LOWER,
    MARK,
    NEWLINE,
    SPACE,
    UPPER,
    Alphabet,
    CodePoints,
    code_points,
)
from fner.text.hashing import ABSENT, SEED, HashIndex, find, hash_range, hash_word, mix

# A token's shape. Those up to MIXED_CASE begin with a letter.
LOWER_CASE, CAPITALISED, CAPITALS, MIXED_CASE, NUMBER, CHARACTER, PUNCTUATION = range(7)

# By the kind of its first character, and by whether the others include a small letter (1) and a capital (2).
_SHAPES = np.full((DIGIT + 1, 4), PUNCTUATION, np.uint8)
_SHAPES[LOWER] = LOWER_CASE, LOWER_CASE, MIXED_CASE, MIXED_CASE
_SHAPES[UPPER] = CAPITALS, CAPITALISED, CAPITALS, MIXED_CASE
_SHAPES[DIGIT] = NUMBER
_AHEAD = 16  # characters that are read at once
_NOTHING, _SENTENCE, _PARAGRAPH = range(3)

_STOP, _COMMA, _COLON, _APOSTROPHE, _S = map(ord, ".,:'s")
_TERMINALS, _CLOSERS = ".!?。…", "\"')]”»」』"
_MARKS, _TERMINAL_LANES = 16, (1 << len(_TERMINALS)) - 1
_TERMINALS_AND_CLOSERS = code_points((_TERMINALS + _CLOSERS).ljust(_MARKS, _CLOSERS[-1]))
_SHORTEST_WRAPPED_LINE = 40  # columns; a line feed after less than this was typed on purpose


class Scanned(NamedTuple):
    """Room for one token, sentence and paragraph for each character. See `Tokens`."""

    kind: Codes  # [characters] and a few more, which may be read but make no difference
    folded: CodePoints
    start: Indices
    end: Indices
    word: Hashes
    shape: Codes
    sentence_bounds: Indices
    paragraph_bounds: Indices
    field_bounds: Indices

    @classmethod
    def room(cls, characters: int, fields: int) -> "Scanned":
        start, end, sentences, paragraphs = np.empty((4, characters + 1), np.int32)
        kind, shape = np.empty((2, characters + _AHEAD), np.uint8)
        folded, word = np.empty(characters + _AHEAD, np.uint32), np.empty(characters, np.uint64)
        return cls(kind, folded, start, end, word, shape, sentences, paragraphs, np.empty(fields + 1, np.int32))


@kernel
def scan(
    points: CodePoints, field_offsets: Indices, alphabet: Alphabet, abbreviations: HashIndex, found: Scanned
) -> tuple[int, int, int]:
    """Counts the tokens, sentences and paragraphs. Each field must end in a line feed, which stops every look-ahead."""
    kind, folded = found.kind, found.folded
    for place in range(len(points)):
        kind[place], folded[place] = alphabet.kind[points[place]], alphabet.folded[points[place]]
    count = sentences = paragraphs = 0
    for field in range(len(field_offsets) - 1):
        found.field_bounds[field], position, limit = count, int(field_offsets[field]), field_offsets[field + 1]
        line_feeds, columns, ended, previous_end = 2, 0, False, -1
        while position < limit:
            position, count = natural(position), natural(count)
            if kind[position] <= INVISIBLE:
                line_feeds += kind[position] == NEWLINE
                position += 1
                continue
            stop, found.shape[count], word = _read_token(kind, folded, position)
            stop = natural(stop)
            if folded[stop] == _STOP and _keeps_stop(kind, folded, position, stop, word, abbreviations):
                stop, word = stop + 1, mix(word, folded[stop])
            marks = equal(load(_TERMINALS_AND_CLOSERS, 0, _MARKS), folded[position])
            trails = (position == previous_end) & (marks != 0)
            if line_feeds | ended:
                opens = _opens(kind[position] != LOWER and not trails, folded[position], line_feeds, columns, ended)
                found.sentence_bounds[sentences] = found.paragraph_bounds[paragraphs] = count
                sentences, paragraphs = sentences + (opens >= _SENTENCE), paragraphs + (opens == _PARAGRAPH)
            # A word is followed by a space and an ideograph is twice as wide, so both take one more column.
            columns = (0 if line_feeds else columns) + stop - position + 1
            ended = (marks & _TERMINAL_LANES != 0) | (ended & trails)
            found.start[count], found.end[count], found.word[count] = position, stop, word
            count += 1
            line_feeds, position, previous_end = 0, stop + (kind[stop] == SPACE), stop
    found.sentence_bounds[sentences] = found.paragraph_bounds[paragraphs] = found.field_bounds[-1] = count
    return count, sentences, paragraphs


@inlined
def _opens(may_open: bool, point: int, line_feeds: int, columns: int, ended: bool) -> int:
    """The largest unit that a token opens, after a line feed or the end of a sentence."""
    if line_feeds > 1 or (line_feeds and may_open and (ended or columns < _SHORTEST_WRAPPED_LINE)):
        return _PARAGRAPH
    return _SENTENCE if ended and may_open and point != _COMMA else _NOTHING


@inlined
def _read_token(kind: Codes, folded: CodePoints, start: int) -> tuple[int, int, np.uint64]:
    """Where the token at `start` ends, its shape and its hash."""
    if kind[start] == IDEOGRAPH:
        return start + 1, CHARACTER, mix(SEED, folded[start])
    if _is_possessive(kind, folded, start) and start > 0 and kind[start - 1] > INVISIBLE:
        return start + 2, PUNCTUATION, hash_range(folded, start, start + 2)
    # Where a word ends cannot be foreseen, so an ordinary one is read with no branch.
    is_word, ahead = kind[start] >= LOWER, load(kind, start + 1, _AHEAD)
    rest = next_lane(~(greater(ahead, IDEOGRAPH) * is_word))[0]
    stop, inside = start + 1 + rest, (1 << rest) - 1
    later = (equal(ahead, LOWER) & inside != 0) << LOWER | (equal(ahead, UPPER) & inside != 0) << UPPER
    goes_on = is_word & (kind[stop] > NEWLINE) & (max(kind[stop], kind[stop + 1]) >= MARK)
    while goes_on and (kind[stop] >= MARK or _joins(kind, folded, start, stop)):
        stop, later = stop + 1, later | 1 << kind[stop]
    return stop, int(_SHAPES[kind[start], later >> LOWER & 3]), hash_word(folded, start, stop)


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
def _keeps_stop(kind: Codes, folded: CodePoints, start: int, stop: int, word: np.uint64, listed: HashIndex) -> bool:
    return bool(kind[start] >= LOWER and (_is_initial(kind, folded, start, stop) or find(listed, word) != ABSENT))
