"""Extractive summaries (section 2.1): score the body's sentences, and take the best until there is enough."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Flags, Floats, Hashes, Indices, Record, Records, between, inlined, kernel, natural
from fner.records import Sentence
from fner.text.hashing import first_use, look_ahead, slots_for_repeats
from fner.text.tokens import Tokens
from fner.uses.terms import NO_TERM, Rarity, Spelt, fill_terms, load_rarity, rarity_of, spelt

_LENGTH = 36  # terms; sentences are added until there are this many
_MOST_SENTENCES = 3
_SHORTEST, _LONGEST = 6, 120  # terms; other sentences are unusable
_FOCUS_WEIGHT = 3.0
_LATENESS, _WORDINESS = 0.15, 0.1
_OPENING = 400  # tokens; reading further changes little in a summary that favours early sentences
_LEAD_TERMS = 100.0  # a term's say in what the article is about halves by here


# The bodies' sentences without their furniture, in text order.
SENTENCE = np.dtype(
    [
        ("article", np.int32),
        ("start", np.int32),  # offsets into the body
        ("end", np.int32),
        ("position", np.float32),  # among the article's
        ("length", np.float32),  # terms
        ("focused", np.float32),  # 1 if it holds a focused entity
        ("frequency", np.float32),  # the mean frequency in the article of its content words
        ("focused_frequency", np.float32),  # the same, with the words of focused entities weighing more
        ("centrality", np.float32),  # its cosine with the whole article, by frequency and rarity
    ]
)
# A token. The first of each term's tokens in an article speaks for them all.
_TOKEN = np.dtype(
    [
        ("first", np.int32),
        ("frequency", np.float32),
        ("rarity", np.float32),
        ("weight", np.float32),  # in the article's vector
    ]
)

Scores = NDArray[Any]  # float32


def lead(sentences: Records) -> Scores:
    return -sentences["position"]


def term_frequency(sentences: Records) -> Scores:
    """The paper's figure 2."""
    return sentences["frequency"]


def focus_weighted(sentences: Records) -> Scores:
    """The paper's figure 3."""
    return sentences["focused_frequency"]


def focused_sentences(sentences: Records) -> Scores:
    """The paper's figure 4: the first sentences that hold a focused entity."""
    return np.asarray(sentences["focused"] + 1 / (2 + sentences["position"]))


def central(sentences: Records) -> Scores:
    """Early, short sentences that say what the rest of the article says."""
    penalty = _LATENESS * np.log1p(sentences["position"]) + _WORDINESS * np.log(sentences["length"])
    return np.asarray(sentences["centrality"] - penalty)


Method = Callable[[Records], Scores]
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
    text = _Text(
        np.empty(len(furniture), np.uint64), furniture, np.zeros_like(furniture), np.empty(len(furniture), _TOKEN)
    )
    units = _Units(tokens.sentence_bounds, tokens.field_bounds, tokens.field_offsets)
    reach, rarity = _OPENING if method is central else len(furniture), load_rarity(tokens.language, folder)
    sentences = np.zeros(len(tokens.sentence_bounds), SENTENCE)
    _cover(focused_first, focused_stop, text.focused)
    slots = slots_for_repeats(tokens.field_bounds[::2])
    sentences = sentences[: _measure(spelt(tokens), text, units, rarity, reach, slots, sentences)]
    chosen = np.zeros(len(sentences), np.bool_)
    _choose(sentences, method(sentences).copy(), chosen)
    summaries: list[tuple[Sentence, ...]] = [()] * (len(tokens.field_bounds) // 2)
    for article, start, end, *_ in sentences.compress(chosen).tolist():
        summaries[article] += (Sentence(start, end),)
    return summaries


class _Text(NamedTuple):
    terms: Hashes  # [tokens]
    furniture: Flags
    focused: Flags
    tokens: Records  # of _TOKEN


class _Units(NamedTuple):
    sentences: Indices
    fields: Indices
    offsets: Indices


@kernel
def _cover(first: Indices, stop: Indices, flags: Flags) -> None:
    for mention in range(len(first)):
        for token in between(first[mention], stop[mention]):
            flags[token] = True


@kernel
def _measure(
    words: Spelt, text: _Text, units: _Units, rarity: Rarity, reach: int, slots: Indices, found: Records
) -> int:
    """Fills `found` with the sentences that start within `reach` tokens of each body's text, and counts them."""
    bounds, count, sentence = units.sentences, 0, 0
    for article in range(len(units.fields) // 2):
        body, end, offset = units.fields[2 * article + 1], units.fields[2 * article + 2], units.offsets[2 * article + 1]
        while bounds[sentence] < body:
            sentence += 1
        last, limit = sentence, min(int(end), _without_furniture(text.furniture, body, end)[0] + reach)
        while bounds[last] < limit:
            last += 1
        norm, position = _weigh_terms(words, text, int(units.fields[2 * article]), int(bounds[last]), rarity, slots), 0
        for number in range(sentence, last):
            first, stop = _without_furniture(text.furniture, bounds[number], bounds[number + 1])
            row = found[count]
            if _describe(text, first, stop, norm, row):
                row.article, row.position = article, position
                row.start, row.end = words.start[first] - offset, words.end[stop - 1] - offset
                position, count = position + (row.length >= _SHORTEST), count + 1
    return count


@inlined
def _weigh_terms(words: Spelt, text: _Text, start: int, stop: int, rarity: Rarity, slots: Indices) -> float:
    """Gives the length of the article's vector."""
    fill_terms(words, start, stop, text.terms)
    for place in between(start, stop):
        look_ahead(rarity.terms, text.terms[:stop], place)
        text.tokens[place].rarity = np.sqrt(rarity_of(rarity, text.terms[place]))
    for place in between(start, stop):
        token, counts = text.tokens[place], (text.terms[place] != NO_TERM) > text.furniture[place]
        first = first_use(slots, text.terms, place, start)
        token.first, token.frequency, token.weight = first, 0, 0
        text.tokens[first].frequency += np.float32(counts)
        text.tokens[first].weight += counts * token.rarity * _LEAD_TERMS / (_LEAD_TERMS + place - start)
    square = 1e-9
    for place in between(start, stop):
        square += text.tokens[place].weight * text.tokens[place].weight
    return math.sqrt(square)


@inlined
def _without_furniture(furniture: Flags, first: int, stop: int) -> tuple[int, int]:
    low, high = int(first), int(stop)
    while low < high and furniture[low]:
        low += 1
    while low < high and furniture[high - 1]:
        high -= 1
    return low, high


@inlined
def _describe(text: _Text, first: int, stop: int, norm: float, row: Record) -> bool:
    """Fills in what a sentence's terms say of it, if it has any."""
    length = content = focused = 0
    frequency = focused_frequency = product = square = 0.0
    for place in between(first, stop):
        term, is_term = text.tokens[natural(text.tokens[place].first)], text.terms[place] != NO_TERM
        rarity = term.rarity * is_term
        times = term.frequency * (rarity > 0)
        length, content, focused = length + is_term, content + (rarity > 0), focused | text.focused[place] & is_term
        frequency += times
        focused_frequency += times * (1 + (_FOCUS_WEIGHT - 1) * text.focused[place])
        product, square = product + rarity * term.weight, square + rarity * rarity
    row.length, row.focused = length, focused
    if content:
        row.frequency, row.focused_frequency = frequency / content, focused_frequency / content
        row.centrality = product / (math.sqrt(square) * norm)
    return length > 0


@kernel
def _choose(sentences: Records, scores: Floats, chosen: Flags) -> None:
    """An article with no usable sentence gets its first."""
    first = stop = 0
    while first < len(scores):
        while stop < len(scores) and sentences[stop].article == sentences[first].article:
            stop += 1
        total = 0.0
        for _ in range(_MOST_SENTENCES):
            best = -1
            for row in between(first, stop):
                usable = (sentences[row].length >= _SHORTEST) & (sentences[row].length <= _LONGEST)
                if (usable > chosen[row]) & ((best < 0) | (scores[row] > scores[best])):
                    best = row
            if best >= 0 and total < _LENGTH:
                chosen[best] = True
                total += sentences[best].length
        chosen[first] |= total == 0
        first = stop
