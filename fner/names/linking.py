"""The default merging: a short name joins a longer one where exactly one fits."""

import numpy as np

from fner.compiled import Floats, Hashes, Indices, kernel
from fner.names.cues import Cues, logistic
from fner.names.forms import CHARACTER, SEPARATOR
from fner.names.lexicon import Lexicon
from fner.names.names import Names
from fner.names.pairs import Pairs
from fner.text.hashing import ABSENT

LIKELY = 0.45  # a pair is linked above this probability
LEAD = 0.25  # and only if no other entity comes within this of it

_FAME, _COUNTS, _DOUBTS = np.array([1, 5, 20, 100]), np.array([2, 4]), np.array([0.5, 0.8, 0.95])  # edges of bins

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


def link(names: Names, pairs: Pairs, lexicon: Lexicon) -> Indices:
    """For each name, the fullest name of its entity."""
    scores = lexicon.link_weights[link_cues(names, pairs, lexicon)].sum(axis=0, dtype=np.float64)
    return _attach(pairs.short, pairs.long, logistic(scores).astype(np.float32), names.identity)


def link_cues(names: Names, pairs: Pairs, lexicon: Lexicon) -> Indices:
    short, long, forms, words = pairs.short, pairs.long, names.forms, names.forms.words
    size, label = forms.stop - forms.first, names.label
    fame = _FAME.searchsorted(lexicon.articles[names.entry], side="right")
    count = _COUNTS.searchsorted(names.mentions, side="right")
    doubt = _DOUBTS.searchsorted(names.confidence)
    script = words.role[forms.first] // CHARACTER
    titled = names.titled
    cuts = _at_separator(names, short, long)
    earliest = np.full(len(label), len(label))
    np.minimum.at(earliest, short, long)
    same_key = names.identity[short] == names.identity[long]
    return LINK_CUES.places(
        {
            "relation": pairs.relations.relation,
            "bracketed": pairs.bracketed,
            "dropped": pairs.relations.dropped,
            "all_dropped": pairs.relations.all_dropped,
            "dropped_word": pairs.relations.dropped_word,
            "types": label[short] * 8 + label[long],
            "long_type": label[long],
            "same_type": label[short] == label[long],
            "usual_type": lexicon.label[names.entry[short]],
            "short_size": np.minimum(size[short], 4),
            "long_size": np.minimum(size[long] - size[short], 4),
            "short_fame": fame[short],
            "long_fame": fame[long] // 2,
            "keys": same_key
            + 2 * (names.identity[short] != forms.hash[short] + label[short])
            + 4 * (names.key[long] == ABSENT),
            "order": short < long,
            "rivals": np.minimum(np.bincount(short)[short], 3),
            "introduced": long == earliest[short],
            "titles": titled[short] * 2 + titled[long],
            "short_doubt": doubt[short],
            "long_count": count[long],
            "counts": count[short] * 4 + count[long],
            "doubts": doubt[short] * 4 + doubt[long],
            "cuts": cuts,
            "short_capitals": forms.capitals[short] > size[short],
            "scripts": script[short] * 2 + script[long],
            "short_form": forms.hash[short],
            "long_form": forms.hash[long],
            "short_last": words.hash[forms.stop[short] - 1],
            "long_last": words.hash[forms.stop[long] - 1],
        }
    )


def _at_separator(names: Names, short: Indices, long: Indices) -> Indices:
    """Whether the long name has a break where the short one would end as its prefix (1) or start as its suffix (2)."""
    forms = names.forms
    start, end = forms.words.start[forms.first], forms.words.end[forms.stop - 1]
    length = end[short] - start[short]
    after = forms.points.take(start[long] + length, mode="clip") == SEPARATOR
    before = forms.points.take(end[long] - length - 1, mode="clip") == SEPARATOR
    return np.where(length < end[long] - start[long], after + 2 * before, 0).astype(np.int32)


@kernel
def _attach(short: Indices, long: Indices, probability: Floats, identity: Hashes) -> Indices:
    root = np.arange(len(identity), dtype=np.int32)
    first = 0
    while first < len(short):
        name, stop, best = short[first], first, first
        while stop < len(short) and short[stop] == name:
            best = stop if probability[stop] > probability[best] else best
            stop += 1
        chosen, rival = root[long[best]], np.float32(0)
        for pair in range(first, stop):
            if identity[root[long[pair]]] != identity[chosen]:
                rival = max(rival, probability[pair])
        if probability[best] > max(LIKELY, rival + LEAD):
            root[name] = chosen
        first = stop
    return root
