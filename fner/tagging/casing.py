"""What a token's case means, given its sentence and the rest of its article.

A capital says much in mid-sentence, little at a sentence's start or in a Title Case headline, and nothing in a text
that is all capitals or has none. In those places the article's other uses of the word stand in for it.
"""

import numpy as np

from fner.arrays.compiled import Codes, Hashes, Indices, between, inlined, kernel, natural
from fner.text.hashing import first_use
from fner.text.scanner import CAPITALISED, CAPITALS, CHARACTER, LOWER_CASE, MIXED_CASE
from fner.text.tokens import Tokens

# A state is `shape | setting | evidence`, in three, two and three bits.
SHAPE = 0b111
MID_SENTENCE, SENTENCE_START, TITLE_CASE, CASELESS = (setting << 3 for setting in range(4))
SETTING = CASELESS
SEEN_LOWER, SEEN_CAPITALISED, SEEN_CAPITALS = 1 << 5, 1 << 6, 1 << 7
# What has no case uses the evidence bits for its spacing.
SPACE_BEFORE, SPACE_AFTER = SEEN_LOWER, SEEN_CAPITALISED

_LONG_WORD = 4  # Title Case leaves shorter words in lower case

_EVIDENCE = np.zeros(256, np.uint8)  # what a token in each state shows of its word
_EVIDENCE[LOWER_CASE] = SEEN_LOWER
_EVIDENCE[[CAPITALISED | MID_SENTENCE, MIXED_CASE | MID_SENTENCE]] = SEEN_CAPITALISED
_EVIDENCE[[CAPITALS | MID_SENTENCE, CAPITALS | SENTENCE_START, CAPITALS | TITLE_CASE]] = SEEN_CAPITALS
_HAS_CAPITAL = np.array([CAPITALISED <= shape <= MIXED_CASE for shape in range(SHAPE + 1)], np.uint8)


def case_states(tokens: Tokens, articles: Indices, slots: Indices) -> Codes:
    """One state for each token. `articles` are their bounds, and `slots` are empty ones for `first_use`."""
    states = np.empty(len(tokens.word), np.uint8)
    _settings(tokens.shape, tokens.start, tokens.end, tokens.sentence_bounds, articles, states)
    _add_evidence(states, tokens.word, articles, slots, np.empty(len(states), np.int32), np.zeros_like(states))
    return states


def _state(shape: int, setting: int, spacing: int) -> int:
    if shape > MIXED_CASE:
        return shape | SPACE_BEFORE * (spacing & 1) | SPACE_AFTER * (spacing >> 1)
    if setting == CASELESS:
        return CAPITALS | CASELESS
    return LOWER_CASE if shape == LOWER_CASE else shape | setting


# By `shape | setting`, and by whether there is a space before (1) and after (2).
_STATES = np.array([[_state(n & SHAPE, n & SETTING, spacing) for spacing in range(4)] for n in range(32)], np.uint8)


@kernel
def _settings(shape: Codes, start: Indices, end: Indices, sentences: Indices, articles: Indices, states: Codes) -> None:
    article, has_capitals = -1, False
    for sentence in range(len(sentences) - 1):
        first, stop = sentences[sentence], sentences[sentence + 1]
        while first >= articles[article + 1]:
            article += 1
            has_capitals = _has_capitals(shape, articles[article], articles[article + 1])
        setting = _sentence_setting(shape, start, end, first, stop, has_capitals)
        own, before = max(setting, SENTENCE_START), True
        for token in between(first, stop):
            after = (token + 1 == stop) | (start[natural(min(token + 1, stop - 1))] > end[token])
            states[token] = _STATES[shape[token] | own, before + 2 * after]
            own, before = setting if shape[token] <= CHARACTER else own, after


@inlined
def _has_capitals(shape: Codes, first: int, stop: int) -> bool:
    while first < stop and not CAPITALISED <= shape[first] <= MIXED_CASE:
        first += 1
    return first < stop


@inlined
def _sentence_setting(shape: Codes, start: Indices, end: Indices, first: int, stop: int, has_capitals: bool) -> int:
    words = capitals = long_lower = characters = 0
    for token in between(first, stop):
        words += shape[token] <= MIXED_CASE
        capitals += shape[token] == CAPITALS
        characters += shape[token] == CHARACTER
        long_lower += (shape[token] == LOWER_CASE) & (end[token] - start[token] >= _LONG_WORD)
    if characters > words:
        return MID_SENTENCE
    if not has_capitals or (words > 1 and 10 * capitals >= 9 * words):
        return CASELESS
    return TITLE_CASE if words > 2 and 8 * long_lower < words and words < 30 and long_lower < 2 else MID_SENTENCE


@kernel
def _add_evidence(states: Codes, word: Hashes, articles: Indices, slots: Indices, firsts: Indices, seen: Codes) -> None:
    for article in range(len(articles) - 1):
        for token in between(articles[article], articles[article + 1]):
            firsts[token] = first = first_use(slots, word, token, int(articles[article]))
            seen[first] |= _EVIDENCE[states[token]]
    for token in range(len(states)):
        states[token] |= seen[natural(firsts[token])] * _HAS_CAPITAL[states[token] & SHAPE]
