"""The default merging: a short name joins a longer one where exactly one fits."""

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Indices, Record, Records, between, inlined, kernel
from fner.names.cues import Cues, logistic
from fner.names.forms import CHARACTER, SEPARATOR, Forms
from fner.names.lexicon import Lexicon, identify
from fner.names.names import Names
from fner.text.hashing import ABSENT

LIKELY = 0.45  # a pair is linked above this probability
LEAD = 0.25  # and only if no other entity comes within this of it

LINK_CUES = Cues(
    [
        "relation bracketed",
        "same_type",
        "relation types",
        "relation same_type short_size long_size long_type",
        "relation long_type dropped all_dropped",
        "relation long_type short_fame long_fame",
        "relation short_fame keys same_type",
        "relation types usual_type",
        "relation long_type order rivals",
        "relation long_type rivals introduced long_count",
        "relation long_type rivals titles",
        "relation same_type doubts",
        "types short_doubt",
        "relation long_type counts",
        "relation long_type cuts",
        "relation long_type short_capitals bracketed",
        "bracketed types scripts",
        "relation dropped_word",
        "relation short_form",
        "same_type short_last long_last",
        "short_form long_form",
    ],
    bits=16,
)


def link(names: Names, pairs: Records, lexicon: Lexicon) -> Indices:
    """For each name, the fullest name of its entity."""
    root = np.arange(len(names.rows), dtype=np.int32)
    _attach(pairs, logistic(LINK_CUES.scores(link_cues(names, pairs), lexicon.link_weights)), names.rows, root)
    return root


def link_cues(names: Names, pairs: Records) -> Records:
    cues = np.empty(len(pairs), LINK_CUES.columns)
    _of_uses(pairs, names.rows, cues)
    _of_spellings(pairs, names.rows, names.forms, cues)
    return cues


@kernel
def _of_uses(pairs: Records, names: Records, cues: Records) -> None:
    first = stop = 0
    for number in range(len(pairs)):
        if number == stop:
            first, stop = number, _rivals_stop(pairs, number)
        pair, cue = pairs[number], cues[number]
        short, long = names[pair.short], names[pair.long]
        cue.types, cue.long_type, cue.same_type = short.label * 8 + long.label, long.label, short.label == long.label
        cue.usual_type, cue.titles = short.usual_label, short.titled * 2 + long.titled
        cue.short_fame, cue.long_fame = _fame(short), _fame(long) // 2
        cue.long_count, cue.counts = _count(long), _count(short) * 4 + _count(long)
        cue.short_doubt, cue.doubts = _doubt(short), _doubt(short) * 4 + _doubt(long)
        cue.order, cue.rivals, cue.introduced = pair.short < pair.long, min(stop - first, 3), number == first
        cue.bracketed = pair.bracketed


@kernel
def _of_spellings(pairs: Records, names: Records, forms: Forms, cues: Records) -> None:
    words, points = forms.words, forms.points
    for number in range(len(pairs)):
        pair, cue = pairs[number], cues[number]
        short, long, name, other = forms.rows[pair.short], forms.rows[pair.long], names[pair.short], names[pair.long]
        cue.relation, cue.dropped, cue.all_dropped = pair.relation, pair.dropped, pair.all_dropped
        cue.dropped_word, cue.short_form, cue.long_form = pair.dropped_word, short.hash, long.hash
        cue.short_last, cue.long_last = words[short.stop - 1].hash, words[long.stop - 1].hash
        size, length = short.stop - short.first, short.end - short.start
        cue.short_size, cue.long_size = min(size, 4), min(long.stop - long.first - size, 4)
        cue.short_capitals = short.capitals > size
        cue.scripts = words[short.first].role // CHARACTER * 2 + words[long.first].role // CHARACTER
        renamed = name.identity != identify(short.hash, name.label)
        cue.keys = (name.identity == other.identity) + 2 * renamed + 4 * (other.key == ABSENT)
        # Whether the long name has a break where the short one would end as its prefix, or start as its suffix.
        cue.cuts = 0
        if length < long.end - long.start:
            cue.cuts = (points[long.start + length] == SEPARATOR) + 2 * (points[long.end - length - 1] == SEPARATOR)


@inlined
def _fame(name: Record) -> int:
    return int((name.fame >= 1) + (name.fame >= 5) + (name.fame >= 20) + (name.fame >= 100))


@inlined
def _count(name: Record) -> int:
    return int((name.mentions >= 2) + (name.mentions >= 4))


@inlined
def _doubt(name: Record) -> int:
    return int((name.confidence > 0.5) + (name.confidence > 0.8) + (name.confidence > 0.95))


@inlined
def _rivals_stop(pairs: Records, first: int) -> int:
    """Where the pairs end that have the same short name."""
    stop = first
    while stop < len(pairs) and pairs[stop].short == pairs[first].short:
        stop += 1
    return stop


@kernel
def _attach(pairs: Records, probability: NDArray[np.float64], names: Records, root: Indices) -> None:
    first = 0
    while first < len(pairs):
        best, stop, rival = first, _rivals_stop(pairs, first), 0.0
        for pair in between(first, stop):
            best = pair if probability[pair] > probability[best] else best
        chosen = root[pairs[best].long]
        for pair in between(first, stop):
            if names[root[pairs[pair].long]].identity != names[chosen].identity:
                rival = max(rival, probability[pair])
        if probability[best] > max(LIKELY, rival + LEAD):
            root[pairs[first].short] = chosen
        first = stop
