"""Where a batch's *units* stand. A unit is a word in one case state, a phrase, or a paragraph's edge."""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Hashes, Indices, between, kernel, natural
from fner.tagging.casing import SHAPE, case_states
from fner.tagging.lexicon import Lexicon
from fner.tagging.phrases import Phrases, find_phrases
from fner.text.hashing import first_use, mix, slots_for_repeats
from fner.text.scanner import CHARACTER, LOWER_CASE, MIXED_CASE
from fner.text.tokens import Tokens

_EDGE, _PHRASES = 256, 257  # past every case state


class Echoes(NamedTuple):
    """Words with a capital, and both halves of pairs of ideographs, that recur in their article."""

    token: Indices
    group: Indices  # the place here of the first of its repeats
    half: Indices  # 1 for the second ideograph of a pair, and otherwise 0


class Layout(NamedTuple):
    keys: Hashes  # [tokens + 1 + phrases] the unit at each token, then the edge, then the unit of each phrase
    states: Codes  # [tokens]
    phrases: Phrases
    echoes: Echoes
    paragraphs: Indices


def lay_out(tokens: Tokens, lexicon: Lexicon) -> Layout:
    articles, size = tokens.article_bounds, len(tokens.word)
    slots = slots_for_repeats(articles)
    states = case_states(tokens, articles, slots.copy())
    phrases = find_phrases(tokens, states, lexicon)
    keys = np.empty(size + 1 + len(phrases.key), np.uint64)
    echoes = np.empty((3, 2 * size + 1), np.int32)
    count = _echoes(tokens.word, states, articles, slots, keys, np.empty((4, size), np.int32), Echoes(*echoes))
    _keys(tokens.word, states, phrases.key, phrases.kind, keys)
    return Layout(keys, states, phrases, Echoes(*echoes[:, :count]), tokens.paragraph_bounds)


@kernel
def _keys(word: Hashes, states: Codes, phrase: Hashes, kind: Indices, keys: Hashes) -> None:
    for token in range(len(word)):
        keys[token] = mix(word[token], states[token])
    keys[len(word)] = mix(_EDGE, 0)
    for number in range(len(phrase)):
        keys[len(word) + 1 + number] = mix(phrase[number], _PHRASES + kind[number])


@kernel
def _echoes(
    word: Hashes, states: Codes, articles: Indices, slots: Indices, keys: Hashes, room: Indices, echoes: Echoes
) -> int:
    """Lists the words and pairs that could recur in `keys` and `room`, and then those that do in `echoes`."""
    tokens, firsts, recurs, members = room[0], room[1], room[2], room[3]
    listed = count = 0
    for article in range(len(articles) - 1):
        low, last = listed, articles[article + 1] - 1
        for token in between(articles[article], last + 1):
            shape, following, listed = states[token] & SHAPE, natural(min(token + 1, last)), natural(listed)
            pair = (shape == CHARACTER) & (states[following] & SHAPE == CHARACTER) & (token < last)
            tokens[listed], keys[listed] = token, word[token] + (word[following] << np.uint64(1)) * np.uint64(pair)
            listed += pair | ((shape > LOWER_CASE) & (shape <= MIXED_CASE))
        for place in between(low, listed):
            firsts[place] = first = first_use(slots, keys, place, low)
            recurs[place] = recurs[first] = first < place
    for place in range(listed):
        members[place] = count = natural(count)
        token, leader = natural(tokens[place]), members[natural(firsts[place])]
        for half in range(2):
            echoes.token[count + half], echoes.group[count + half] = token + half, leader + half
            echoes.half[count + half] = half
        count += recurs[place] * (1 + (states[token] & SHAPE == CHARACTER))
    return count
