"""What a token's case means, given its sentence and the rest of its article.

A capital says much in mid-sentence, little at a sentence's start or in a Title Case headline, and nothing in a text
that is all capitals or has none. In those places the article's other uses of the word stand in for it.
"""

import numpy as np

from fner.compiled import Codes, Hashes, Indices, inlined, kernel
from fner.text.hashing import distinct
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


def case_states(tokens: Tokens) -> Codes:
    """One state for each token."""
    states = _settings(tokens.shape, tokens.start, tokens.end, tokens.sentence_bounds, tokens.article_bounds)
    _add_evidence(states, tokens.word, tokens.article_bounds)
    return states


@kernel
def _settings(shape: Codes, start: Indices, end: Indices, sentences: Indices, articles: Indices) -> Codes:
    states = np.empty(len(shape), np.uint8)
    article, has_capitals = -1, False
    for sentence in range(len(sentences) - 1):
        first, stop = sentences[sentence], sentences[sentence + 1]
        while first >= articles[article + 1]:
            article += 1
            has_capitals = _has_capitals(shape, articles[article], articles[article + 1])
        setting = _sentence_setting(shape, start, end, first, stop, has_capitals)
        opening = max(setting, SENTENCE_START)
        for token in range(first, stop):
            if shape[token] > MIXED_CASE:
                before = token == first or start[token] > end[token - 1]
                after = token + 1 == stop or start[token + 1] > end[token]
                states[token] = shape[token] | SPACE_BEFORE * before | SPACE_AFTER * after
            elif setting == CASELESS:
                states[token] = CAPITALS | CASELESS
            else:
                states[token] = LOWER_CASE if shape[token] == LOWER_CASE else shape[token] | opening
            if shape[token] <= CHARACTER:
                opening = setting
    return states


@inlined
def _has_capitals(shape: Codes, first: int, stop: int) -> bool:
    for token in range(first, stop):  # noqa: SIM110 (Numba compiles no generator expressions)
        if CAPITALISED <= shape[token] <= MIXED_CASE:
            return True
    return False


@inlined
def _sentence_setting(shape: Codes, start: Indices, end: Indices, first: int, stop: int, has_capitals: bool) -> int:
    words = capitals = long_lower = characters = 0
    for token in range(first, stop):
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
def _add_evidence(states: Codes, word: Hashes, articles: Indices) -> None:
    for article in range(len(articles) - 1):
        own = states[articles[article] : articles[article + 1]]
        numbers, firsts = distinct(word[articles[article] : articles[article + 1]])
        seen = np.zeros(len(firsts), np.uint8)
        for token, number in enumerate(numbers):
            seen[number] |= _EVIDENCE[own[token]]
        for token, number in enumerate(numbers):
            own[token] |= seen[number] * (CAPITALISED <= own[token] & SHAPE <= MIXED_CASE)
