"""What the tracker keeps of an article's text: its weightiest terms, and a sketch for spotting copies."""

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Floats, Hashes, Indices, allocating_kernel
from fner.records import Enriched
from fner.text.hashing import ABSENT, first_use, mix
from fner.text.tokens import tokenise_fields
from fner.uses.terms import NO_TERM, Rarity, load_rarity, rarity_of, terms_of

WORD_TERMS, NAME_TERMS = 80, 24
WIDTH = WORD_TERMS + NAME_TERMS
UNIT = 65_535  # the length of a vector, whose weights are integers so that they are restored exactly
BINS = 64

PROFILE = np.dtype(
    [
        ("terms", "<u4", WIDTH),  # weightiest first
        ("weights", "<u2", WIDTH),  # zero where there is no term
        ("sketch", "<u2", BINS),  # the least hash of the body's shingles that falls in each bin, or zero
        ("shingles", "<u4"),
    ]
)
Profiles = NDArray[np.void]

_NAMES_SHARE = 0.2  # of the similarity between two articles
_WORD_RARITY_POWER, _NAME_RARITY_POWER = 0.6, 0.5
_TITLE_COUNT = 3.0
_BODY_COUNT = 0.3
_LEAD_COUNT, _LEAD_TERMS = 2.0, 60.0  # the body's first token counts this much extra, and the extra halves by here
_SHINGLE = 5  # terms


class _Fields(NamedTuple):
    """Each article has a title, a body and then a field for each entity's key."""

    terms: Hashes  # [tokens]
    bounds: Indices  # [fields + 1] tokens
    emphasis: Floats  # [fields] what a term of an entity's field counts for
    titles: Indices  # [articles + 1] fields


def profiles_of(records: Sequence[Enriched], language: str, focus_weight: float, folder: Path | None) -> Profiles:
    """Each article's vector has two parts, words and names, each of a fixed length."""
    texts: list[str] = []
    emphasis: list[float] = []
    titles = [0]
    for record in records:
        texts += (record.title, record.body)
        emphasis += (0.0, 0.0)
        for entity in record.entities:
            if mentions := sum([not mention.furniture for mention in entity.mentions]):
                texts.append(entity.key.partition(":")[2])
                emphasis.append(mentions * focus_weight**2 if entity.focused else mentions)  # its root is taken
        titles.append(len(texts))
    tokens = tokenise_fields(texts, language)
    fields = _Fields(terms_of(tokens), tokens.field_bounds, np.array(emphasis, np.float32), np.array(titles, np.int32))
    profiles = np.zeros(len(records), PROFILE)
    salt = np.uint64(zlib.crc32(language.encode()))  # so that languages share no term
    profiles["terms"], profiles["weights"] = _vectors(fields, load_rarity(language, folder), salt)
    profiles["sketch"], profiles["shingles"] = _sketches(fields)
    return profiles


@allocating_kernel
def largest(values: Floats, most: int) -> Indices:
    """Where the `most` largest positive values are, largest first, and of equal ones the earliest."""
    places = np.empty(most + 1, np.int32)
    count = 0
    for place, value in enumerate(values):
        if value > 0:
            rank = count
            while rank and values[places[rank - 1]] < value:
                places[rank] = places[rank - 1]
                rank -= 1
            places[rank] = place
            count = min(count + 1, most)
    return places[:count]


@allocating_kernel
def _vectors(fields: _Fields, rarity: Rarity, salt: np.uint64) -> tuple[NDArray[np.uint32], NDArray[np.uint16]]:
    articles = len(fields.titles) - 1
    terms, weights = np.zeros((articles, WIDTH), np.uint32), np.zeros((articles, WIDTH), np.uint16)
    counts = _counts(fields)
    for article in range(articles):
        first, names = fields.bounds[fields.titles[article]], fields.bounds[fields.titles[article] + 2]
        stop = fields.bounds[fields.titles[article + 1]]
        words = _weightiest(fields.terms[first:names], counts[first:names], rarity, _WORD_RARITY_POWER, WORD_TERMS)
        named = _weightiest(fields.terms[names:stop], counts[names:stop], rarity, _NAME_RARITY_POWER, NAME_TERMS)
        share = _NAMES_SHARE if len(named[0]) else 0.0
        weight = np.concatenate((words[1] * np.float32(np.sqrt(1 - share)), named[1] * np.float32(np.sqrt(share))))
        for place, chosen in enumerate(largest(weight, WIDTH)):
            is_name = chosen >= len(words[0])
            term = named[0][chosen - len(words[0])] if is_name else words[0][chosen]
            terms[article, place] = mix(mix(salt, int(is_name)), term) >> np.uint64(32)
            weights[article, place] = UNIT * weight[chosen]
    return terms, weights


@allocating_kernel
def _counts(fields: _Fields) -> Floats:
    """What each token counts for: more in the title and early in the body, where the event is told."""
    counts = np.empty(len(fields.terms), np.float32)
    for article in range(len(fields.titles) - 1):
        title = fields.titles[article]
        for field in range(title, fields.titles[article + 1]):
            for token in range(fields.bounds[field], fields.bounds[field + 1]):
                if field == title + 1:
                    counts[token] = _BODY_COUNT + _LEAD_COUNT * _LEAD_TERMS / (
                        _LEAD_TERMS + token - fields.bounds[field]
                    )
                else:
                    counts[token] = _TITLE_COUNT if field == title else fields.emphasis[field]
    return counts


@allocating_kernel
def _weightiest(terms: Hashes, counts: Floats, rarity: Rarity, power: float, most: int) -> tuple[Hashes, Floats]:
    """The `most` terms with the highest √count · rarity^power, and those weights scaled to a length of one."""
    slots = np.full(8 << int(np.log2(len(terms) + 1)), ABSENT, np.int32)
    weights = np.zeros(len(terms), np.float32)  # at each term's first token
    for token in range(len(terms)):
        weights[first_use(slots, terms, token, 0)] += counts[token] * (terms[token] != NO_TERM)
    for token in range(len(terms)):
        if weights[token]:
            weights[token] = np.sqrt(weights[token]) * rarity_of(rarity, terms[token]) ** np.float32(power)
    chosen = largest(weights, most)
    return terms[chosen], weights[chosen] / np.sqrt(np.sum(weights[chosen] ** 2))


@allocating_kernel
def _sketches(fields: _Fields) -> tuple[NDArray[np.uint16], Indices]:
    """One-permutation MinHash (Li, Owen and Zhang 2012) of each body's runs of terms."""
    articles = len(fields.titles) - 1
    sketches, shingles = np.zeros((articles, BINS), np.uint16), np.zeros(articles, np.int32)
    for article in range(articles):
        body = fields.terms[fields.bounds[fields.titles[article] + 1] : fields.bounds[fields.titles[article] + 2]]
        body = body[body != NO_TERM]
        shingles[article] = max(0, len(body) - _SHINGLE + 1)
        for first in range(shingles[article]):
            state = np.uint64(0)
            for place in range(first, first + _SHINGLE):
                state = mix(state, body[place] >> np.uint64(32))
            chosen, value = state % np.uint64(BINS), max(state >> np.uint64(48), np.uint64(1))
            if sketches[article, chosen] == 0 or value < sketches[article, chosen]:
                sketches[article, chosen] = value
    return sketches, shingles
