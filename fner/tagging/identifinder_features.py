"""IdentiFinder's 14 word features (Bikel, Schwartz and Weischedel 1999, table 3.1), in their order of precedence."""

import numpy as np

from fner.arrays.compiled import Codes, Flags, Indices, allocating_kernel, inlined
from fner.text.characters import CodePoints
from fner.text.scanner import CAPITALISED, CAPITALS, LOWER_CASE, MIXED_CASE, NUMBER
from fner.text.tokens import Tokens

FEATURES = (
    "twoDigitNum",
    "fourDigitNum",
    "containsDigitAndAlpha",
    "containsDigitAndDash",
    "containsDigitAndSlash",
    "containsDigitAndComma",
    "containsDigitAndPeriod",
    "otherNum",
    "allCaps",
    "capPeriod",
    "firstWord",
    "initCap",
    "lowerCase",
    "other",
)
TWO_DIGITS, FOUR_DIGITS, DIGIT_ALPHA, DIGIT_DASH, DIGIT_SLASH, DIGIT_COMMA, DIGIT_PERIOD, OTHER_NUMBER = range(8)
ALL_CAPS, CAP_PERIOD, FIRST_WORD, INITIAL_CAP, LOWER, OTHER = range(8, len(FEATURES))

# What is left of each feature when case says nothing.
WITHOUT_CASE = np.array([LOWER if ALL_CAPS <= feature <= LOWER else feature for feature in range(len(FEATURES))])

_ZERO, _NINE, _DASH, _SLASH, _COMMA, _PERIOD, _COLON = map(ord, "09-/,.:")
_LONGEST_MINOR_WORD = 3  # Title Case leaves "the" and "for" in lower case


def word_features(tokens: Tokens) -> Codes:
    """Each token's one feature."""
    opens = np.zeros(len(tokens.start), np.bool_)
    opens[tokens.sentence_bounds[:-1]] = True
    return _features(tokens.folded, tokens.start, tokens.end, tokens.shape, opens)


def uncased(tokens: Tokens) -> Flags:
    """Whether each token is in a sentence in capitals or Title Case, or in an article with no capitals at all."""
    capital = (tokens.shape >= CAPITALISED) & (tokens.shape <= MIXED_CASE)
    small = tokens.shape == LOWER_CASE
    major = small & (tokens.end - tokens.start > _LONGEST_MINOR_WORD)
    sentences = tokens.sentence_bounds
    headline = (_totals(major, sentences) == 0) & (2 * _totals(capital, sentences) > np.diff(sentences))
    no_capitals = _totals(capital, tokens.article_bounds) == 0
    flags: Flags = np.repeat(headline, np.diff(sentences)) | np.repeat(no_capitals, np.diff(tokens.article_bounds))
    return flags


def _totals(flags: Flags, bounds: Indices) -> Indices:
    return np.diff(np.append(0, np.cumsum(flags))[bounds]).astype(np.int32)


@allocating_kernel
def _features(folded: CodePoints, start: Indices, end: Indices, shape: Codes, opens: Flags) -> Codes:
    features = np.empty(len(start), np.uint8)
    for token in range(len(start)):
        numeric = _numeric(folded, start[token], end[token])
        if numeric != OTHER:
            features[token] = numeric
        elif shape[token] == CAPITALS:
            is_initial = end[token] - start[token] == 2 and folded[end[token] - 1] == _PERIOD
            features[token] = CAP_PERIOD if is_initial else ALL_CAPS
        elif shape[token] >= NUMBER:
            features[token] = OTHER
        elif opens[token]:
            features[token] = FIRST_WORD
        else:
            features[token] = LOWER if shape[token] == LOWER_CASE else INITIAL_CAP
    return features


@inlined
def _numeric(folded: CodePoints, start: int, end: int) -> int:
    """The feature of a token with a digit, or OTHER. The tokeniser cuts 11/9/89 up, so each piece looks beside it."""
    digits = letters = commas = periods = 0
    for point in folded[start:end]:
        digits += _ZERO <= point <= _NINE
        commas += point == _COMMA
        periods += point == _PERIOD
        letters += point > _COLON
    if digits == 0:
        return OTHER
    if letters:
        return DIGIT_ALPHA
    if _is_linked(folded, start, end, _DASH):
        return DIGIT_DASH
    if _is_linked(folded, start, end, _SLASH):
        return DIGIT_SLASH
    if commas or periods:
        return DIGIT_COMMA if commas else DIGIT_PERIOD
    if digits == end - start and digits in (2, 4):
        return TWO_DIGITS if digits == 2 else FOUR_DIGITS
    return OTHER_NUMBER


@inlined
def _is_linked(folded: CodePoints, start: int, end: int, mark: int) -> bool:
    before = start > 1 and folded[start - 1] == mark and _is_digit(folded[start - 2])
    return bool(before or (folded[end] == mark and _is_digit(folded[end + 1])))


@inlined
def _is_digit(point: int) -> bool:
    return _ZERO <= point <= _NINE
