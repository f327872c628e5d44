"""The pairs of an article's names that could be one thing. What is not paired here is never merged by spelling."""

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Codes, Indices, Record, Records, between, inlined, kernel
from fner.names.forms import CHARACTER, GENERATION, MINOR, QUALIFIER, SEPARATOR, Forms
from fner.names.lexicon import Lexicon
from fner.names.mentions import Mentions
from fner.names.names import Names
from fner.names.relations import GAPPED, PAIR, PREFIX, REORDERED, UNRELATED, may_be_acronym, relate
from fner.tagging.spans import LOCATION, PERSON
from fner.text.characters import CodePoints
from fner.text.hashing import ABSENT, HashIndex, find, mix
from fner.text.tokens import Tokens

REACH = 150  # a name is compared with this many on each side, so that the cost stays linear

_MOST_SCREENED = 40  # a name that may fit more than this fits none
_OPENING_BRACKET = ord("(")

# Sets of bits that rule out most pairs at once, and what else the screening reads.
_SIGNATURE = np.dtype(
    [
        ("major_words", np.int64),
        ("words", np.int64),
        ("letters", np.int64),  # if it may be an acronym; otherwise a bit that no initial has
        ("initials", np.int64),
        ("form", np.uint64),
        ("size", np.int32),  # letters
        ("glosses", np.int32),  # the name after which it stands in brackets, or ABSENT
        ("low", np.int32),  # its article's first name
        ("high", np.int32),  # one past the last
    ]
)


def find_pairs(tokens: Tokens, mentions: Mentions, names: Names, lexicon: Lexicon) -> Records:
    """Rows of PAIR by `short`, fullest first, so that a name's own links are settled before any is attached to it."""
    signatures = np.zeros(len(names.rows), _SIGNATURE)
    _sign(names.rows, names.forms, signatures)
    _gloss(tokens.folded, tokens.start, mentions.first, mentions.stop, mentions.field, names.of_mention, signatures)
    order = (-signatures["size"]).argsort(kind="stable")
    for each in (2, _MOST_SCREENED):  # the first is nearly always enough
        room = np.empty(each * len(order) + _MOST_SCREENED, PAIR)
        if len(pairs := room[: _screen(order, signatures, room)]) <= each * len(order):
            break
    relate(names.forms, pairs)
    return pairs[: _keep_allowed(names.rows, names.forms, lexicon.forms, lexicon.label, pairs)]


@kernel
def _sign(names: Records, forms: Forms, signatures: Records) -> None:
    points, high = forms.points, 0
    for number in range(len(names)):
        form, signature = forms.rows[number], signatures[number]
        signature.low = number if number == high else signatures[number - 1].low
        while high < len(names) and names[high].article == names[number].article:
            high += 1
        signature.high, signature.form, signature.size, signature.glosses = high, form.hash, form.letters, ABSENT
        for place in between(form.first, form.suffix_stop):
            word, state = forms.words[place], np.uint64(0)
            for position in between(word.start, min(word.start + 3, int(word.end))):  # the same for a plural
                state = mix(state, points[position])
            bits = 1 << np.int64(state >> np.uint64(58)) | 1 << (np.int64(state) & 63)
            signature.major_words |= bits * ((place < form.stop) & (word.role & MINOR == 0))
            signature.words |= bits
            signature.initials |= 1 << points[word.start] % 63
        acronym = may_be_acronym(form)
        signature.letters = (not acronym) << 63
        for position in between(form.start, form.end * acronym):
            signature.letters |= (points[position] != SEPARATOR) << points[position] % 63


@kernel
def _gloss(
    folded: CodePoints,
    start: Indices,
    first: Indices,
    stop: Indices,
    field: Indices,
    name: Indices,
    signatures: Records,
) -> None:
    for before in range(len(first) - 1):
        close = (first[before + 1] == stop[before] + 1) & (field[before + 1] == field[before])
        if close and folded[start[stop[before]]] == _OPENING_BRACKET:
            signatures[name[before + 1]].glosses = name[before]


@kernel
def _screen(order: NDArray[np.intp], signatures: Records, pairs: Records) -> int:
    """Pairs each name, in `order`, with the fuller ones that it might stand for, while there is room. Counts them."""
    count = 0
    for short in order:
        if count + _MOST_SCREENED > len(pairs):
            break
        began, one = count, signatures[short]
        for long in between(max(int(one.low), short - REACH), min(int(one.high), short + REACH)):
            other = signatures[long]
            bracketed = (one.glosses == long) + 2 * (other.glosses == short)
            alike = (one.major_words & ~other.words == 0) | (one.letters & ~other.initials == 0)
            if (alike | (one.form == other.form) | (bracketed > 0)) & (other.size + (long < short) > one.size):
                if count - began == _MOST_SCREENED:
                    count = began
                    break
                pairs[count].short, pairs[count].long, pairs[count].bracketed = short, long, bracketed
                count += 1
    return count


@kernel
def _keep_allowed(names: Records, forms: Forms, known: HashIndex, usual_label: Codes, pairs: Records) -> int:
    count = 0
    for pair in pairs:
        opens_with_place = pair.opening != 0 and usual_label[find(known, pair.opening)] == LOCATION
        forbidden = _is_forbidden(pair, forms, names[pair.long].label, opens_with_place)
        pairs[count] = pair
        count += ((pair.relation != UNRELATED) | (pair.bracketed > 0)) > forbidden
    return count


@inlined
def _is_forbidden(pair: Record, forms: Forms, label: int, opens_with_place: bool) -> bool:
    """The guards, which no weight can outvote."""
    short, relation = forms.rows[pair.short], pair.relation
    ideographic = forms.words[short.first].role & CHARACTER > 0
    father_and_son = (pair.dropped & GENERATION > 0) & (short.stop - short.first > 1)
    namesakes = ideographic & ((relation == GAPPED) | (relation == REORDERED))  # 李强 and 李克强
    neighbours = (label == LOCATION) & (pair.dropped & QUALIFIER > 0) & (relation != PREFIX)  # Sudan, South Sudan
    national = ideographic & opens_with_place  # a place and a kind name a body: 中国银行 is not 中国建设银行
    return bool(father_and_son | namesakes if label == PERSON else neighbours | national)
