"""The pairs of an article's names that could be one thing. Whatever is not found here is never merged by spelling."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Hashes, Indices, inlined, kernel
from fner.names.forms import CHARACTER, GENERATION, MINOR, QUALIFIER, Forms, hash_letters
from fner.names.lexicon import Lexicon
from fner.names.mentions import Mentions
from fner.names.names import Names
from fner.tagging.spans import LOCATION, PERSON
from fner.text.hashing import HashIndex, find
from fner.text.tokens import Tokens

# How the shorter name stands to the longer.
UNRELATED, SAME, PLURAL, PREFIX, SUFFIX, INSIDE, GAPPED, REORDERED, ACRONYM, LOOSE_ACRONYM = range(10)

REACH = 150  # names are compared with this many before them, so that the cost stays linear
_MOST_WORDS = 40
_MOST_CANDIDATES = 8  # a short name that fits more than this fits none
_LONGEST_ACRONYM = 10
_OPENING_BRACKET, _PLURAL = map(ord, "(s")


class Pairs(NamedTuple):
    """Ordered by `short`, fullest first: a name's own links are settled before any name is attached to it."""

    short: Indices
    long: Indices
    relation: Codes
    bracketed: Codes  # 1 for "long (short)", 2 for "short (long)"
    dropped: Codes  # the roles that any word left out of the short name has
    all_dropped: Codes  # the roles that all of them have, minor words aside
    dropped_word: Hashes  # the last of them


class _Known(NamedTuple):
    forms: HashIndex
    label: Codes


def find_pairs(tokens: Tokens, mentions: Mentions, names: Names, lexicon: Lexicon) -> Pairs:
    gloss = np.full(len(names.label), -1, np.int32)
    before = np.flatnonzero(mentions.first[1:] == mentions.stop[:-1] + 1)
    before = before[tokens.folded[tokens.start[mentions.stop[before]]] == _OPENING_BRACKET]
    before = before[mentions.field[before] == mentions.field[before + 1]]
    gloss[names.of_mention[before + 1]] = names.of_mention[before]
    fullest_first = np.argsort(-names.forms.letters, kind="stable").astype(np.int32)
    return _find_pairs(names, fullest_first, gloss, _Known(lexicon.forms, lexicon.label))


@kernel
def _find_pairs(names: Names, fullest_first: Indices, gloss: Indices, known: _Known) -> Pairs:
    forms, room = names.forms, _MOST_CANDIDATES * len(names.label) + 1
    needs, offers = _signatures(forms)
    shorts, longs, words = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint64)
    codes = np.empty((4, room), np.uint8)
    count = 0
    for short in fullest_first:
        began, low, high = count, short, short + 1
        while low > max(0, short - REACH) and names.article[low - 1] == names.article[short]:
            low -= 1
        while high < min(len(needs), short + REACH) and names.article[high] == names.article[short]:
            high += 1
        spelt_out = forms.stop[short] - forms.first[short] > 1 or forms.capitals[short] < 2
        for long in range(low, high):
            bracketed = (gloss[short] == long) + 2 * (gloss[long] == short)
            shares_words = needs[short] & ~offers[long] == 0 or forms.hash[short] == forms.hash[long]
            if not (shares_words or bracketed or not spelt_out) or (forms.letters[long], short) <= (
                forms.letters[short],
                long,
            ):
                continue
            relation, dropped, all_dropped, word = _relate(forms, short, long, shares_words, not spelt_out)
            if (relation or bracketed) and not _forbidden(names, short, long, relation, dropped, known):
                shorts[count], longs[count], words[count] = short, long, word
                codes[0, count], codes[1, count], codes[2, count], codes[3, count] = (
                    relation,
                    bracketed,
                    dropped,
                    all_dropped,
                )
                count += 1
                if count - began > _MOST_CANDIDATES:
                    count = began
                    break
    return Pairs(
        shorts[:count],
        longs[:count],
        codes[0, :count],
        codes[1, :count],
        codes[2, :count],
        codes[3, :count],
        words[:count],
    )


@kernel
def _signatures(forms: Forms) -> tuple[Hashes, Hashes]:
    """A bit for how each word starts, which rules out most pairs at once: of a name's major words, and of all."""
    needs, offers = np.zeros(len(forms.first), np.uint64), np.zeros(len(forms.first), np.uint64)
    for name in range(len(needs)):
        for word in range(forms.first[name], forms.stop[name]):
            start = forms.words.start[word]
            opening = hash_letters(forms.points, start, min(start + 3, forms.words.end[word]))
            bit = np.uint64(1) << (opening >> np.uint64(58))
            offers[name] |= bit
            if not forms.words.role[word] & MINOR:
                needs[name] |= bit
    return needs, offers


@kernel
def _relate(forms: Forms, short: int, long: int, shares_words: bool, capitals: bool) -> tuple[int, int, int, np.uint64]:
    """The relation, then the last three fields of `Pairs`."""
    relation, kept = UNRELATED, 0
    if forms.hash[short] == forms.hash[long]:
        relation = SAME
    elif forms.stop[long] - forms.first[long] <= _MOST_WORDS:
        if _is_plural(forms, short, long):
            relation = PLURAL
        elif shares_words:
            relation, kept = _shorten(forms, short, long)
        if relation == UNRELATED and capitals and forms.letters[short] <= _LONGEST_ACRONYM:
            relation = _abbreviate(forms, short, long)
    dropped, all_dropped, last = 0, 0xFF, np.uint64(0)
    if PREFIX <= relation <= REORDERED:
        for word in range(forms.first[long], forms.stop[long]):
            if not (kept >> (word - forms.first[long]) & 1 or forms.words.role[word] & MINOR):
                dropped |= forms.words.role[word]
                all_dropped &= forms.words.role[word]
                last = forms.words.hash[word]
    return relation, dropped, all_dropped, last


@inlined
def _is_plural(forms: Forms, short: int, long: int) -> bool:
    start, last = forms.words.start[forms.first[long]], forms.words.end[forms.stop[long] - 1] - 1
    if forms.letters[long] != forms.letters[short] + 1 or forms.points[last] != _PLURAL:
        return False
    return bool(hash_letters(forms.points, start, last) == forms.hash[short])


@kernel
def _shorten(forms: Forms, short: int, long: int) -> tuple[int, int]:
    """How the short name's whole words lie in the long one, and a bit for each word of the long one that it keeps."""
    hashes, first, size = forms.words.hash, forms.first[long], forms.stop[long] - forms.first[long]
    wanted = forms.stop[short] - forms.first[short]
    for skipped in range(size - wanted, -1, -1):
        same = 0
        while same < wanted and hashes[first + skipped + same] == hashes[forms.first[short] + same]:
            same += 1
        if same == wanted:
            return SUFFIX if skipped + wanted == size else INSIDE if skipped else PREFIX, ((1 << wanted) - 1) << skipped
    relation, kept, previous = GAPPED, 0, -1
    for word in range(forms.first[short], forms.stop[short]):
        if forms.words.role[word] & MINOR:
            continue
        step = 1
        while step <= size and (
            hashes[first + (previous + step) % size] != hashes[word] or kept >> (previous + step) % size & 1
        ):
            step += 1
        if step > size:
            return UNRELATED, 0
        if previous + step >= size:
            relation = REORDERED
        previous = (previous + step) % size
        kept |= 1 << previous
    return relation if kept else UNRELATED, kept


@kernel
def _abbreviate(forms: Forms, short: int, long: int) -> int:
    """Whether the short name is the long one's initials: all of its major words', or all but one."""
    letter, end = forms.words.start[forms.first[short]], forms.words.end[forms.first[short]]
    missed = 0
    for word in range(forms.first[long], forms.suffix_stop[long]):
        if letter < end and forms.points[forms.words.start[word]] == forms.points[letter]:
            letter += 1
        elif word < forms.stop[long] and not forms.words.role[word] & MINOR:
            missed += 1
    if letter < end or missed > (forms.letters[short] > 2):
        return UNRELATED
    return LOOSE_ACRONYM if missed else ACRONYM


@inlined
def _forbidden(names: Names, short: int, long: int, relation: int, dropped: int, known: _Known) -> bool:
    """The guards, which no weight can outvote."""
    forms = names.forms
    first, size = forms.first[short], forms.stop[short] - forms.first[short]
    ideographic = forms.words.role[first] & CHARACTER
    if names.label[long] == PERSON:
        # Not father and son, and not 李强 and 李克强.
        return bool((dropped & GENERATION and size > 1) or (ideographic and relation in (GAPPED, REORDERED)))
    if dropped & QUALIFIER and names.label[long] == LOCATION and relation != PREFIX:
        return True
    if ideographic and relation == GAPPED and size > 3:
        # A place and a kind name a body of their own: 中国银行 is not 中国建设银行.
        start, words = forms.words.start[first], forms.words.hash
        place = known.label[find(known.forms, hash_letters(forms.points, start, start + 2))] == LOCATION
        whole = words[first + 1] == words[forms.first[long] + 1]
        for back in range(1, size - 1):
            whole = whole and words[first + size - back] == words[forms.stop[long] - back]
        return bool(place and whole)
    return False
