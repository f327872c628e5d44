"""Stretches of several tokens that may be one name. Each shows the whole of itself to all of its tokens."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Hashes, Indices, inlined, kernel
from fner.tagging.casing import CASELESS, SETTING, SHAPE, SPACE_AFTER, SPACE_BEFORE
from fner.tagging.lexicon import EXTENDS, LONGEST_PHRASE, WHOLE, Lexicon, Probes, probe
from fner.text.hashing import mix
from fner.text.scanner import CAPITALISED, CHARACTER, LOWER_CASE, MIXED_CASE, PUNCTUATION
from fner.text.tokens import Tokens

LISTED, CAPITALISED_RUN, QUOTED = range(3)

_OPENERS = tuple(map(ord, "\"'“«《〈【"))
_CLOSERS = tuple(map(ord, "\"'”»》〉】"))
_LONGEST_QUOTE = 20  # tokens; a longer one is speech rather than a title
_LONGEST_LINK = 3  # letters in a word such as "of" or "del"


class Phrases(NamedTuple):
    """In order of their paragraphs."""

    first: Indices
    stop: Indices
    kind: Indices
    key: Hashes  # of the words; for a quotation, of its mark, its length and its case


def find_phrases(tokens: Tokens, states: Codes, lexicon: Lexicon) -> Phrases:
    marks = tokens.folded[tokens.start].astype(np.int32)
    return _find(lexicon.probes, tokens.word, states, marks, tokens.end - tokens.start, tokens.paragraph_bounds)


@kernel
def _find(probes: Probes, word: Hashes, states: Codes, marks: Indices, size: Indices, paragraphs: Indices) -> Phrases:
    found, count = np.empty((len(word) + 2 * LONGEST_PHRASE, 4), np.uint64), 0
    for paragraph in range(len(paragraphs) - 1):
        limit, run_stop = paragraphs[paragraph + 1], 0
        for first in range(paragraphs[paragraph], limit - 1):
            shape = states[first] & SHAPE
            if shape == LOWER_CASE:
                continue
            if count + LONGEST_PHRASE >= len(found):
                found = np.concatenate((found, found))
            if shape == PUNCTUATION:
                count = _add_quoted(found, count, states, marks, first, limit)
                continue
            count = _add_listed(found, count, probes, word, first, min(limit, first + LONGEST_PHRASE))
            if first >= run_stop and _has_capital(states[first]):
                run_stop = _run_stop(states, size, first, min(limit, first + LONGEST_PHRASE))
                count = _add_run(found, count, word, first, run_stop)
    return Phrases(
        found[:count, 0].astype(np.int32),
        found[:count, 1].astype(np.int32),
        found[:count, 2].astype(np.int32),
        found[:count, 3].copy(),
    )


@inlined
def _add(found: Hashes, count: int, first: int, stop: int, kind: int, key: np.uint64) -> int:
    found[count, 0], found[count, 1], found[count, 2], found[count, 3] = first, stop, kind, key
    return count + 1


@inlined
def _add_listed(found: Hashes, count: int, probes: Probes, word: Hashes, first: int, limit: int) -> int:
    key = word[first]
    for last in range(first + 1, limit):
        key = mix(key, word[last])
        listed = probe(probes, key)
        if listed & WHOLE:
            count = _add(found, count, first, last + 1, LISTED, key)
        if not listed & EXTENDS:
            break
    return count


@inlined
def _has_capital(state: int) -> bool:
    return CAPITALISED <= state & SHAPE <= MIXED_CASE and state & SETTING != CASELESS


@inlined
def _run_stop(states: Codes, size: Indices, first: int, limit: int) -> int:
    """A run goes on over two short words ("Bank of the West") or a mark with no space ("Rolls-Royce")."""
    stop = first + 1
    for token in range(first + 1, limit):
        short = states[token] == LOWER_CASE and size[token] <= _LONGEST_LINK
        if _has_capital(states[token]):
            stop = token + 1
        elif token - stop == 2 or not (short or states[token] == PUNCTUATION):
            break
    return stop


@inlined
def _add_run(found: Hashes, count: int, word: Hashes, first: int, stop: int) -> int:
    key = word[first]
    for token in range(first + 1, stop):
        key = mix(key, word[token])
    return _add(found, count, first, stop, CAPITALISED_RUN, key) if stop - first > 1 else count


@inlined
def _add_quoted(found: Hashes, count: int, states: Codes, marks: Indices, opener: int, limit: int) -> int:
    for style in range(len(_OPENERS)):
        # A straight mark opens only where it leans on what follows.
        if marks[opener] != _OPENERS[style] or (style < 2 and states[opener] & SPACE_AFTER):
            continue
        capitals = 0
        for token in range(opener + 1, min(limit, opener + _LONGEST_QUOTE + 2)):
            if marks[token] == _CLOSERS[style] and not states[token] & SPACE_BEFORE:
                length = token - opener - 1
                case = 2 * capitals // max(length, 1) + 3 * _has_capital(states[opener + 1])
                mark = style if states[opener + 1] & SHAPE == CHARACTER else 0
                key = mix(mix(mark, int(np.log2(length + 1) * 2)), case)
                return _add(found, count, opener + 1, token, QUOTED, key) if length else count
            capitals += _has_capital(states[token])
    return count
