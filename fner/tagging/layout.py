"""Where a batch's *units* stand. A unit is a word in one case state, a phrase, or a paragraph's edge."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Hashes, Indices, kernel
from fner.tagging.casing import SHAPE, case_states
from fner.tagging.lexicon import Lexicon
from fner.tagging.phrases import Phrases, find_phrases
from fner.text.hashing import distinct, mix
from fner.text.scanner import CHARACTER, LOWER_CASE, MIXED_CASE
from fner.text.tokens import Tokens

_EDGE, _PHRASES = 256, 257  # past every case state


class Echoes(NamedTuple):
    """Tokens that recur in their article, and the group of repeats that each is in."""

    token: Indices
    group: Indices  # numbered below the number of tokens here


class Layout(NamedTuple):
    keys: Hashes  # [tokens + 1 + phrases] the unit at each token, then the edge, then the unit of each phrase
    states: Codes  # [tokens]
    phrases: Phrases
    echoes: tuple[Echoes, Echoes]  # of a word or the first ideograph of a pair, and of the second
    paragraphs: Indices


def lay_out(tokens: Tokens, lexicon: Lexicon) -> Layout:
    states = case_states(tokens)
    shape = states & np.uint8(SHAPE)
    phrases = find_phrases(tokens, states, lexicon)
    echoes = _echoes(tokens.word, shape, tokens.article_bounds)
    pairs = shape[echoes.token] == CHARACTER
    seconds = Echoes(echoes.token[pairs] + 1, np.cumsum(pairs, dtype=np.int32)[echoes.group[pairs]] - 1)
    return Layout(_keys(tokens.word, states, phrases), states, phrases, (echoes, seconds), tokens.paragraph_bounds)


@kernel
def _keys(word: Hashes, states: Codes, phrases: Phrases) -> Hashes:
    keys = np.empty(len(word) + 1 + len(phrases.key), np.uint64)
    for token in range(len(word)):
        keys[token] = mix(word[token], states[token])
    keys[len(word)] = mix(_EDGE, 0)
    for phrase, key in enumerate(phrases.key):
        keys[len(word) + 1 + phrase] = mix(key, _PHRASES + phrases.kind[phrase])
    return keys


@kernel
def _echoes(word: Hashes, shape: Codes, articles: Indices) -> Echoes:
    """Finds repeated words that have a capital, and repeated pairs of ideographs. A group is its first member."""
    tokens, groups, count = np.empty(len(word), np.int32), np.empty(len(word), np.int32), 0
    for article in range(len(articles) - 1):
        first, stop = articles[article], articles[article + 1]
        places, keys, found = np.empty(stop - first, np.int32), np.empty(stop - first, np.uint64), 0
        for token in range(first, stop):
            pair = shape[token] == CHARACTER and token + 1 < stop and shape[token + 1] == CHARACTER
            places[found], keys[found] = token, mix(word[token], word[token + 1] if pair else np.uint64(0))
            found += pair or LOWER_CASE < shape[token] <= MIXED_CASE
        numbers, firsts = distinct(keys[:found])
        sizes = np.zeros(len(firsts), np.int32)
        for number in numbers:
            sizes[number] += 1
        leaders = np.empty(len(firsts), np.int32)
        for place, number in enumerate(numbers):
            if firsts[number] == place:
                leaders[number] = count
            tokens[count], groups[count] = places[place], leaders[number]
            count += sizes[number] > 1
    return Echoes(tokens[:count], groups[:count])
