"""Extractive summaries (section 2.1): score the body's sentences, and take the best until there is enough."""

import math
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fner.compiled import Flags, Floats, Hashes, Indices, inlined, kernel
from fner.records import Sentence
from fner.text.hashing import distinct
from fner.text.tokens import Tokens
from fner.uses.terms import NO_TERM, Rarity, load_rarity, rarity_of, terms_of

_LENGTH = 36  # terms; sentences are added until there are this many
_MOST_SENTENCES = 3
_SHORTEST, _LONGEST = 6, 120  # terms; other sentences are unusable
_FOCUS_WEIGHT = 3.0
_LATENESS, _WORDINESS = 0.15, 0.1
_OPENING = 400  # tokens; reading further changes little in a summary that favours early sentences
_LEAD_TERMS = 100.0  # a term's say in what the article is about halves by here


class Candidates(NamedTuple):
    """The bodies' sentences without their furniture, in text order."""

    article: Indices
    first: Indices  # token
    stop: Indices
    position: Indices  # among the article's candidates
    length: Indices  # terms
    focused: Flags  # holds a focused entity
    frequency: Floats  # the mean frequency in the article of its content words
    focused_frequency: Floats  # the same, with the words of focused entities weighing more
    centrality: Floats  # its cosine with the whole article, by frequency and rarity


def lead(sentences: Candidates) -> Floats:
    return -sentences.position.astype(np.float32)


def term_frequency(sentences: Candidates) -> Floats:
    """The paper's figure 2."""
    return sentences.frequency


def focus_weighted(sentences: Candidates) -> Floats:
    """The paper's figure 3."""
    return sentences.focused_frequency


def focused_sentences(sentences: Candidates) -> Floats:
    """The paper's figure 4: the first sentences that hold a focused entity."""
    return (sentences.focused + 1 / (2 + sentences.position)).astype(np.float32)


def central(sentences: Candidates) -> Floats:
    """Early, short sentences that say what the rest of the article says."""
    penalty = _LATENESS * np.log1p(sentences.position) + _WORDINESS * np.log(sentences.length)
    return (sentences.centrality - penalty).astype(np.float32)


Method = Callable[[Candidates], Floats]
METHODS: tuple[Method, ...] = (lead, term_frequency, focus_weighted, focused_sentences, central)


def summarise(
    tokens: Tokens,
    furniture: Flags,
    focused_first: Indices,
    focused_stop: Indices,
    folder: Path | None = None,
    method: Method = central,
) -> list[tuple[Sentence, ...]]:
    """Each article's summary, given which tokens are furniture and where its focused entities are mentioned."""
    text = _Text(terms_of(tokens), furniture, _covered(len(furniture), focused_first, focused_stop))
    size = len(tokens.sentence_bounds)
    room = Candidates._make(
        (*np.zeros((5, size), np.int32), np.zeros(size, np.bool_), *np.zeros((3, size), np.float32))
    )
    reach = _OPENING if method is central else len(furniture)
    count = _measure(
        text, tokens.sentence_bounds, tokens.field_bounds, load_rarity(tokens.language, folder), reach, room
    )
    sentences = Candidates._make(column[:count] for column in room)
    unusable = (sentences.length < _SHORTEST) | (sentences.length > _LONGEST)
    chosen = _choose(sentences.article, sentences.length, unusable, method(sentences))
    article = sentences.article[chosen]
    offset = tokens.field_offsets[2 * article + 1]
    starts, ends = tokens.start[sentences.first[chosen]] - offset, tokens.end[sentences.stop[chosen] - 1] - offset
    records = tuple(map(Sentence, starts.tolist(), ends.tolist()))
    bounds = np.searchsorted(article, np.arange(len(tokens.field_bounds) // 2 + 1))
    return [records[first:stop] for first, stop in pairwise(bounds.tolist())]


class _Text(NamedTuple):
    terms: Hashes  # [tokens]
    furniture: Flags
    focused: Flags


class _Vocabulary(NamedTuple):
    """One article's distinct terms."""

    start: int  # the article's first token
    number: Indices  # [its tokens]
    frequency: Floats
    rarity: Floats
    weight: Floats  # the article as a vector
    norm: float


@kernel
def _covered(size: int, first: Indices, stop: Indices) -> Flags:
    flags = np.zeros(size, np.bool_)
    for mention in range(len(first)):
        for token in range(first[mention], stop[mention]):
            flags[token] = True
    return flags


@kernel
def _measure(
    text: _Text, sentence_bounds: Indices, field_bounds: Indices, rarity: Rarity, reach: int, found: Candidates
) -> int:
    """Fills `found` with the sentences that start within `reach` tokens of each body's text, and counts them."""
    count = sentence = 0
    for article in range(len(field_bounds) // 2):
        body, end = field_bounds[2 * article + 1], field_bounds[2 * article + 2]
        while sentence_bounds[sentence] < body:
            sentence += 1
        last, limit = sentence, min(end, _without_furniture(text.furniture, body, end)[0] + reach)
        while sentence_bounds[last] < limit:
            last += 1
        vocabulary = _vocabulary(text, field_bounds[2 * article], sentence_bounds[last], rarity)
        position = 0
        for number in range(sentence, last):
            first, stop = _without_furniture(text.furniture, sentence_bounds[number], sentence_bounds[number + 1])
            found.article[count], found.first[count], found.stop[count] = article, first, stop
            found.position[count] = position
            _describe(text, vocabulary, found, count)
            position += found.length[count] >= _SHORTEST
            count += found.length[count] > 0
    return count


@kernel
def _vocabulary(text: _Text, start: int, end: int, rarity: Rarity) -> _Vocabulary:
    number, firsts = distinct(text.terms[start:end])
    size = len(firsts)
    frequency, rare, weight = np.zeros(size, np.float32), np.zeros(size, np.float32), np.zeros(size, np.float32)
    for token in range(start, end):
        if text.terms[token] != NO_TERM and not text.furniture[token]:
            frequency[number[token - start]] += 1
            weight[number[token - start]] += _LEAD_TERMS / (_LEAD_TERMS + token - start)
    square = 1e-9
    for term in range(size):
        rare[term] = math.sqrt(rarity_of(rarity, text.terms[start + firsts[term]]))
        weight[term] *= rare[term]
        square += weight[term] * weight[term]
    return _Vocabulary(start, number, frequency, rare, weight, math.sqrt(square))


@inlined
def _without_furniture(furniture: Flags, first: int, stop: int) -> tuple[int, int]:
    while first < stop and furniture[first]:
        first += 1
    while first < stop and furniture[stop - 1]:
        stop -= 1
    return first, stop


@inlined
def _describe(text: _Text, vocabulary: _Vocabulary, found: Candidates, row: int) -> None:
    """Fills in the rest of a row, given its tokens."""
    length = content = 0
    frequency = focused_frequency = product = square = 0.0
    for token in range(found.first[row], found.stop[row]):
        if text.terms[token] == NO_TERM:
            continue
        term = vocabulary.number[token - vocabulary.start]
        length += 1
        found.focused[row] |= text.focused[token]
        if vocabulary.rarity[term] > 0:
            content += 1
            frequency += vocabulary.frequency[term]
            focused_frequency += vocabulary.frequency[term] * (_FOCUS_WEIGHT if text.focused[token] else 1.0)
            product += vocabulary.rarity[term] * vocabulary.weight[term]
            square += vocabulary.rarity[term] * vocabulary.rarity[term]
    found.length[row] = length
    if content:
        found.frequency[row], found.focused_frequency[row] = frequency / content, focused_frequency / content
        found.centrality[row] = product / (math.sqrt(square) * vocabulary.norm)


@kernel
def _choose(article: Indices, length: Indices, unusable: Flags, scores: Floats) -> Flags:
    """An article with no usable sentence gets its first."""
    chosen = np.zeros(len(scores), np.bool_)
    first = stop = 0
    while first < len(scores):
        while stop < len(scores) and article[stop] == article[first]:
            stop += 1
        total = 0
        for _ in range(_MOST_SENTENCES):
            best = -1
            for row in range(first, stop):
                if not (chosen[row] or unusable[row]) and (best < 0 or scores[row] > scores[best]):
                    best = row
            if best >= 0 and total < _LENGTH:
                chosen[best] = True
                total += length[best]
        chosen[first] |= total == 0
        first = stop
    return chosen
