"""Tokens as terms, and how rare each term is in a language's news. Stories and summaries weigh words by these."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Floats, Hashes, Indices, inlined, kernel
from fner.models import Part
from fner.text.characters import CodePoints
from fner.text.hashing import HashIndex, find, hash_range, index_of
from fner.text.scanner import CHARACTER, NUMBER, PUNCTUATION
from fner.text.tokens import Tokens

TERMS = Part("terms", 1)
NO_TERM = np.uint64(0)

_STEM = 6  # letters; cutting words short stems any suffixing language well enough
_KEPT_BITS = np.uint64(0xFFFFFFFF00000000)  # the half of a hash that a HashIndex looks at first
_RAREST = 9.0  # log(articles / articles with the term) stops here, and is this for a term never seen
_COMMONEST = 1.0  # a term in more than a third of the articles says nothing


class Rarity(NamedTuple):
    terms: HashIndex
    weight: Floats  # for each of the terms, and then for ABSENT


def terms_of(tokens: Tokens) -> Hashes:
    """Each token's term: a word's stem, a number, an ideograph with the next one, or NO_TERM."""
    return _terms(tokens.folded, tokens.start, tokens.end, tokens.shape)


@kernel
def _terms(folded: CodePoints, start: Indices, end: Indices, shape: Codes) -> Hashes:
    terms = np.zeros(len(start), np.uint64)
    for token in range(len(start)):
        if shape[token] == CHARACTER:
            if token + 1 < len(start) and shape[token + 1] == CHARACTER and start[token + 1] == end[token]:
                terms[token] = hash_range(folded, start[token], end[token + 1]) & _KEPT_BITS
        elif shape[token] != PUNCTUATION:
            stop = end[token] if shape[token] == NUMBER else min(end[token], start[token] + _STEM)
            terms[token] = hash_range(folded, start[token], stop) & _KEPT_BITS
    return terms


@inlined
def rarity_of(rarity: Rarity, term: np.uint64) -> np.float32:
    return np.float32(rarity.weight[find(rarity.terms, term)])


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
    return Rarity(index_of(terms), weight.astype(np.float32))
