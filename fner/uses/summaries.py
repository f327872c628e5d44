"""Extractive summaries (section 2.1): score the body's sentences, and take the best until there is enough."""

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
_SHORTEST, _LONGEST = 6, 120  # terms; other sentences are taken only where there is nothing else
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
    reach = _OPENING if method is central else len(furniture)
    sentences = _measure(text, tokens.sentence_bounds, tokens.field_bounds, load_rarity(tokens.language, folder), reach)
    chosen = _choose(sentences, method(sentences))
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
    weight: Floats  # the article as a vector of length one


@kernel
def _covered(size: int, first: Indices, stop: Indices) -> Flags:
    flags = np.zeros(size, np.bool_)
    for mention in range(len(first)):
        flags[first[mention] : stop[mention]] = True
    return flags


@kernel
def _measure(text: _Text, sentence_bounds: Indices, field_bounds: Indices, rarity: Rarity, reach: int) -> Candidates:
    whole, real = np.zeros((5, len(sentence_bounds)), np.int32), np.zeros((3, len(sentence_bounds)), np.float32)
    focused = np.zeros(len(sentence_bounds), np.bool_)
    count = 0
    for article in range(len(field_bounds) // 2):
        title, body, end = field_bounds[2 * article : 2 * article + 3]
        last = np.searchsorted(sentence_bounds, min(end, _without_furniture(text.furniture, body, end)[0] + reach))
        vocabulary = _vocabulary(text, title, sentence_bounds[last], rarity)
        position = 0
        for sentence in range(np.searchsorted(sentence_bounds, body), last):
            first, stop = _without_furniture(text.furniture, sentence_bounds[sentence], sentence_bounds[sentence + 1])
            length, focused[count] = _describe(text, vocabulary, first, stop, real[:, count])
            if length:
                whole[0, count], whole[1, count], whole[2, count] = article, first, stop
                whole[3, count], whole[4, count] = position, length
                position += length >= _SHORTEST
                count += 1
    article_of, firsts, stops, positions, lengths = whole[:, :count]
    frequency, focused_frequency, centrality = real[:, :count]
    return Candidates(
        article_of, firsts, stops, positions, lengths, focused[:count], frequency, focused_frequency, centrality
    )


@inlined
def _vocabulary(text: _Text, start: int, end: int, rarity: Rarity) -> _Vocabulary:
    number, firsts = distinct(text.terms[start:end])
    count, weight = np.zeros(len(firsts), np.float32), np.zeros(len(firsts), np.float32)
    for token in range(start, end):
        if text.terms[token] != NO_TERM and not text.furniture[token]:
            count[number[token - start]] += 1
            weight[number[token - start]] += _LEAD_TERMS / (_LEAD_TERMS + token - start)
    rare = np.empty(len(firsts), np.float32)
    for term, token in enumerate(firsts):
        rare[term] = np.sqrt(rarity_of(rarity, text.terms[start + token]))
    weight *= rare
    weight /= max(np.sqrt(np.sum(weight * weight)), np.float32(1e-9))
    return _Vocabulary(start, number, count, rare, weight)


@inlined
def _without_furniture(furniture: Flags, first: int, stop: int) -> tuple[int, int]:
    while first < stop and furniture[first]:
        first += 1
    while first < stop and furniture[stop - 1]:
        stop -= 1
    return first, stop


@inlined
def _describe(text: _Text, vocabulary: _Vocabulary, first: int, stop: int, figures: Floats) -> tuple[int, bool]:
    """Gives a sentence's length and whether it holds a focused entity, and puts its three scores in `figures`."""
    length, content, focused = 0, 0, False
    frequency = focused_frequency = product = square = 0.0
    for token in range(first, stop):
        if text.terms[token] == NO_TERM:
            continue
        term = vocabulary.number[token - vocabulary.start]
        length += 1
        focused |= text.focused[token]
        if vocabulary.rarity[term] > 0:
            content += 1
            frequency += vocabulary.frequency[term]
            focused_frequency += vocabulary.frequency[term] * (_FOCUS_WEIGHT if text.focused[token] else 1.0)
            product += vocabulary.rarity[term] * vocabulary.weight[term]
            square += vocabulary.rarity[term] ** 2
    figures[0], figures[1] = frequency / max(content, 1), focused_frequency / max(content, 1)
    figures[2] = product / np.sqrt(square) if content else 0.0
    return length, focused


@kernel
def _choose(sentences: Candidates, scores: Floats) -> Flags:
    chosen = np.zeros(len(scores), np.bool_)
    first = 0
    while first < len(scores):
        stop = first + np.searchsorted(sentences.article[first:], sentences.article[first], side="right")
        lengths = sentences.length[first:stop]
        usable = (lengths >= _SHORTEST) & (lengths <= _LONGEST)
        left = np.where(usable | ~usable.any(), scores[first:stop], -np.inf)
        total = 0
        for _ in range(_MOST_SENTENCES):
            best = np.argmax(left)
            if total < _LENGTH and left[best] > -np.inf:
                chosen[first + best], left[best] = True, -np.inf
                total += lengths[best]
        first = stop
    return chosen
