"""Finds the user's listed names in the text, where the tagger may have missed them."""

from collections.abc import Sequence

import numpy as np

from fner.arrays.compiled import Codes, Flags, Hashes, Indices, allocating_kernel, natural
from fner.tagging.spans import OUTSIDE, Spans
from fner.text.hashing import ABSENT, ALL_BITS, SortedIndex, distinct, find_sorted, later, look_ahead, mix, sorted_index
from fner.text.scanner import CAPITALS, LOWER_CASE
from fner.text.tokens import Tokens, tokenise_fields, unit_limits, unit_of


class ListedPhrases:
    """The listed names as runs of tokens."""

    def __init__(self, names: Sequence[str], labels: Codes, language: str) -> None:
        tokens = tokenise_fields(names, language)
        filled = np.flatnonzero(np.diff(tokens.field_bounds))
        prefixes, numbers = np.unique(_prefixes(tokens.word, tokens.field_bounds), return_inverse=True)
        whole = numbers[tokens.field_bounds[filled + 1] - 1]
        self._prefixes = sorted_index(prefixes)
        self._label, self._shape = np.zeros((2, len(prefixes) + 1), np.uint8)  # OUTSIDE where no name ends
        self._label[whole], self._shape[whole] = labels[filled], tokens.shape[tokens.field_bounds[filled]]
        self._any_in_lower_case = bool((self._shape[whole] == LOWER_CASE).any())

    def added_to(self, tokens: Tokens, spans: Spans) -> Spans:
        """A listed name replaces the tagger's spans that lie inside it, and gives way to one that it would cut."""
        inside = _inside(spans.first, spans.stop, len(tokens.word))
        may_start = ~inside[:-1] & ((tokens.shape != LOWER_CASE) | self._any_in_lower_case)
        starts, limits = may_start.nonzero()[0].astype(np.int32), unit_limits(tokens.paragraph_bounds)
        stops, entries = _longest(tokens.word, limits, starts, inside, self._prefixes, self._label)
        first = _leftmost(stops)
        stop, entry = stops[first], entries[first]
        shape, listed_shape, alone = tokens.shape[first], self._shape[entry], stop - first == 1
        # "Apple" is not "apple", nor "WHO" "Who".
        fits = ((shape != LOWER_CASE) | (listed_shape == LOWER_CASE)) & ~(
            alone & (listed_shape == CAPITALS) & (shape != CAPITALS)
        )
        # Any word may have a capital in a title or at the start of a sentence, so it must be seen elsewhere too.
        field = unit_of(tokens.field_bounds, first)
        doubtful = alone & (
            (field & 1 == 0) | (tokens.sentence_bounds[unit_of(tokens.sentence_bounds, first)] == first)
        )
        name, _ = distinct(self._prefixes.keys[entry], field >> 1)
        fits &= np.bincount(name, fits & ~doubtful)[name] > 0
        found = Spans(first, stop, self._label[entry], np.ones(len(first), np.float32)).select(fits)
        covering = np.searchsorted(found.first, spans.first, side="right") - 1
        kept = spans.select(spans.first >= np.append(found.stop, 0)[covering])
        joined = Spans._make(np.append(kept[column], found[column]) for column in range(len(found)))
        return joined.select(np.argsort(joined.first, kind="stable").astype(np.int32))


@allocating_kernel
def _inside(first: Indices, stop: Indices, tokens: int) -> Flags:
    """Whether each token continues a span."""
    inside = np.zeros(tokens + 1, np.bool_)
    for span in range(len(first)):
        for token in range(first[span] + 1, stop[span]):
            inside[token] = True
    return inside


@allocating_kernel
def _prefixes(word: Hashes, bounds: Indices) -> Hashes:
    """For each token, the hash of its name up to and including it."""
    hashes = np.empty(len(word), np.uint64)
    for name in range(len(bounds) - 1):
        state = np.uint64(0)
        for token in range(bounds[name], bounds[name + 1]):
            hashes[token] = state = mix(state, word[token])
    return hashes


@allocating_kernel
def _longest(
    word: Hashes, limits: Indices, starts: Indices, inside: Flags, prefixes: SortedIndex, label: Codes
) -> tuple[Indices, Indices]:
    """For each token, the stop and the place in `prefixes` of the longest name from there that cuts no span, or zeros.

    The names are lengthened side by side, so that the processor waits for many cache misses at once.
    """
    stops, entries = np.zeros(len(word), np.int32), np.zeros(len(word), np.int32)
    keys = np.empty(len(starts), np.uint64)
    for place in range(len(starts)):
        keys[place] = mix(0, word[starts[place]])
    length = 1
    while len(keys):
        kept = 0
        for place in range(len(keys)):
            look_ahead(prefixes, keys, place)
            first, key = natural(starts[place]), keys[place]
            entry, stop = find_sorted(prefixes, key, ALL_BITS), first + length
            if (label[entry] != OUTSIDE) > inside[stop]:
                stops[first], entries[first] = stop, entry
            starts[kept], keys[kept] = first, mix(key, later(word, stop))
            kept += (entry != ABSENT) & (stop < limits[first])
        keys, length = keys[:kept], length + 1
    return stops, entries


@allocating_kernel
def _leftmost(stops: Indices) -> Indices:
    """The first tokens of the names that no earlier one overlaps."""
    firsts, count, free = np.empty(len(stops), np.int32), 0, 0
    for first in range(len(stops)):
        if stops[first] and first >= free:
            firsts[count], count, free = first, count + 1, stops[first]
    return firsts[:count]
