"""The pairs of an article's names that could be one thing. What is not paired here is never merged by spelling."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Codes, Flags, Hashes, Indices, kernel
from fner.names.forms import CHARACTER, GENERATION, MINOR, QUALIFIER, SEPARATOR, Forms
from fner.names.lexicon import Lexicon
from fner.names.mentions import Mentions
from fner.names.names import Names
from fner.names.relations import GAPPED, PREFIX, REORDERED, UNRELATED, Relations, may_be_acronym, relate
from fner.tagging.spans import LOCATION, PERSON
from fner.text.hashing import find_all, mix
from fner.text.tokens import Tokens

REACH = 150  # a name is compared with this many on each side, so that the cost stays linear

_MOST_SCREENED = 40  # a name that may fit more than this fits none
_OPENING_BRACKET = ord("(")
_ONE, _TOP_SIX_BITS, _LOW_SIX_BITS = np.uint64(1), np.uint64(58), np.uint64(63)


class Pairs(NamedTuple):
    """Ordered by `short`, fullest first: a name's own links are settled before any name is attached to it."""

    short: Indices
    long: Indices  # ascending for each `short`
    bracketed: Codes  # 1 for "long (short)", 2 for "short (long)"
    relations: Relations


def find_pairs(tokens: Tokens, mentions: Mentions, names: Names, lexicon: Lexicon) -> Pairs:
    forms, gloss = names.forms, _glosses(tokens, mentions, names)
    fullest_first = np.argsort(-forms.letters, kind="stable")
    turn = np.empty_like(fullest_first)
    turn[fullest_first] = np.arange(len(turn))
    room = np.empty((2, _MOST_SCREENED * len(turn) + 1), np.int32)
    marks = _signatures(forms, may_be_acronym(forms), np.zeros((4, len(turn)), np.uint64))
    short, long = room[:, : _screen(fullest_first, turn, names.article, forms.hash, marks, gloss, room)]
    bracketed = (gloss[short] == long) + np.uint8(2) * (gloss[long] == short)
    relations = relate(forms, short, long)
    kept = ((relations.relation != UNRELATED) | (bracketed > 0)) & ~_forbidden(names, short, long, relations, lexicon)
    return Pairs(short[kept], long[kept], bracketed[kept], Relations._make(column[kept] for column in relations))


def _forbidden(names: Names, short: Indices, long: Indices, relations: Relations, lexicon: Lexicon) -> Flags:
    """The guards, which no weight can outvote."""
    forms, relation, label = names.forms, relations.relation, names.label[long]
    ideographic = forms.words.role[forms.first[short]] & CHARACTER > 0
    father_and_son = (relations.dropped & GENERATION > 0) & (forms.stop[short] - forms.first[short] > 1)
    namesakes = ideographic & ((relation == GAPPED) | (relation == REORDERED))  # 李强 and 李克强
    neighbours = (label == LOCATION) & (relations.dropped & QUALIFIER > 0) & (relation != PREFIX)  # Sudan, South Sudan
    # A place and a kind name a body of their own: 中国银行 is not 中国建设银行.
    national = ideographic & (lexicon.label[find_all(lexicon.forms, relations.opening)] == LOCATION)
    forbidden: Flags = np.where(label == PERSON, father_and_son | namesakes, neighbours | national)
    return forbidden


def _glosses(tokens: Tokens, mentions: Mentions, names: Names) -> Indices:
    """For each name that stands in brackets straight after another, that other; for the rest, -1."""
    before = np.flatnonzero(
        (mentions.first[1:] == mentions.stop[:-1] + 1) & (mentions.field[1:] == mentions.field[:-1])
    )
    before = before[tokens.folded[tokens.start[mentions.stop[before]]] == _OPENING_BRACKET]
    gloss = np.full(len(names.label), -1, np.int32)
    gloss[names.of_mention[before + 1]] = names.of_mention[before]
    return gloss


@kernel
def _signatures(forms: Forms, acronym: Flags, marks: Hashes) -> Hashes:
    """Four sets of bits for each name, which rule out most pairs at once.

    They stand for its major words, for all of its words, for its letters if it may be an acronym, and for its initials.
    """
    points, words = forms.points, forms.words
    for name in range(len(acronym)):
        for word in range(forms.first[name], forms.suffix_stop[name]):
            start, state = words.start[word], np.uint64(0)
            for position in range(start, min(start + 3, words.end[word])):  # the same for a plural
                state = mix(state, points[position])
            bit = _ONE << (state >> _TOP_SIX_BITS) | _ONE << (state & _LOW_SIX_BITS)
            if word < forms.stop[name] and not words.role[word] & MINOR:
                marks[0, name] |= bit
            marks[1, name] |= bit
            marks[3, name] |= _ONE << np.uint64(points[start] % 63)
        marks[2, name] = 0 if acronym[name] else _ONE << np.uint64(63)
        for position in range(words.start[forms.first[name]], words.end[forms.stop[name] - 1] * acronym[name]):
            if points[position] != SEPARATOR:
                marks[2, name] |= _ONE << np.uint64(points[position] % 63)
    return marks


@kernel
def _screen(
    order: NDArray[np.intp],
    turn: NDArray[np.intp],
    article: Indices,
    form: Hashes,
    marks: Hashes,
    gloss: Indices,
    room: Indices,
) -> int:
    """Fills `room` with each name, in `order`, and the fuller ones that it might stand for. Gives their number."""
    count = 0
    for short in order:
        began, low = count, short
        while low > max(0, short - REACH) and article[low - 1] == article[short]:
            low -= 1
        for long in range(low, min(len(article), short + REACH)):
            if article[long] != article[short] or count - began > _MOST_SCREENED:
                break
            alike = (marks[0, short] & ~marks[1, long] == 0) | (marks[2, short] & ~marks[3, long] == 0)
            alike |= (form[short] == form[long]) | (gloss[short] == long) | (gloss[long] == short)
            if alike & (turn[long] < turn[short]):
                room[0, count], room[1, count] = short, long
                count += 1
        count = began if count - began > _MOST_SCREENED else count
    return count
