"""Tokens as terms, and how rare each term is in a language's news. Stories and summaries weigh words by these."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Floats, Hashes, Indices, between, inlined, kernel, natural
from fner.models import Part
from fner.text.characters import CodePoints
from fner.text.hashing import SEED, SortedIndex, find_sorted, mix, sorted_index
from fner.text.scanner import CHARACTER, NUMBER, PUNCTUATION
from fner.text.tokens import Tokens

TERMS = Part("terms", 1)
NO_TERM = np.uint64(0)

_STEM = 6  # letters; cutting words short stems any suffixing language well enough
_KEPT_BITS = np.uint64(0xFFFFFFFF00000000)  # the half of a hash that an index looks at first
_RAREST = 9.0  # log(articles / articles with the term) stops here, and is this for a term never seen
_COMMONEST = 1.0  # a term in more than a third of the articles says nothing


class Rarity(NamedTuple):
    terms: SortedIndex
    weight: Floats  # for each of the terms, and then for ABSENT


class Spelt(NamedTuple):
    """The part of `Tokens` that terms are made from."""

    folded: CodePoints
    start: Indices
    end: Indices
    word: Hashes
    shape: Codes


def terms_of(tokens: Tokens) -> Hashes:
    """Each token's term: a word's stem, a number, an ideograph with the next one, or NO_TERM."""
    terms = np.empty(len(tokens.word), np.uint64)
    _terms(spelt(tokens), terms)
    return terms


def spelt(tokens: Tokens) -> Spelt:
    return Spelt(tokens.folded, tokens.start, tokens.end, tokens.word, tokens.shape)


@kernel
def _terms(text: Spelt, terms: Hashes) -> None:
    fill_terms(text, 0, len(terms), terms)


@inlined
def fill_terms(text: Spelt, first: int, stop: int, terms: Hashes) -> None:
    for token in between(first, stop):
        start, shape = natural(text.start[token]), text.shape[token]
        if shape == CHARACTER:
            after = natural(min(token + 1, len(text.word) - 1))
            term = mix(text.word[token], text.folded[start + 1])
            counts = (text.shape[after] == CHARACTER) & (text.start[after] == start + 1)
        else:  # hashing every word's stem costs less than a branch on its length
            is_cut = (text.end[token] - start > _STEM) & (shape != NUMBER)
            stem = SEED
            for offset in range(_STEM):
                stem = mix(stem, text.folded[start + offset * is_cut])
            term, counts = text.word[token] + (stem - text.word[token]) * np.uint64(is_cut), shape != PUNCTUATION
        terms[token] = (term & _KEPT_BITS) * np.uint64(counts)


@inlined
def rarity_of(rarity: Rarity, term: np.uint64) -> np.float32:
    return np.float32(rarity.weight[find_sorted(rarity.terms, term, _KEPT_BITS)])


def write_rarity(path: Path, terms: Hashes, frequencies: Indices, articles: int) -> None:
    """`terms` are sorted, and `frequencies` count the articles that have each."""
    steps = np.diff(terms >> np.uint64(32), prepend=np.uint64(0)).astype(np.uint32)
    TERMS.write(path, {"steps": steps, "frequencies": frequencies, "articles": np.array(articles)})


@cache
def load_rarity(language: str, folder: Path | None = None) -> Rarity:
    arrays = TERMS.read(TERMS.locate(language, folder))
    terms = np.cumsum(arrays["steps"], dtype=np.uint64) << np.uint64(32)
    inverse_frequency = np.append(np.log(arrays["articles"] / arrays["frequencies"]), _RAREST)
    weight = np.clip(inverse_frequency, _COMMONEST, _RAREST) - _COMMONEST
    return Rarity(sorted_index(terms), weight.astype(np.float32))
