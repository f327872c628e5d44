"""Merged names as entities, each with a type, a name to show and a key that holds across articles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Codes, Floats, Hashes, Indices, Records, kernel
from fner.names.forms import Forms
from fner.names.lexicon import Lexicon
from fner.names.linking import link
from fner.names.matching import match_exactly, match_partially
from fner.names.mentions import Mentions
from fner.names.names import STANDING, Names, find_names
from fner.names.pairs import find_pairs
from fner.options import Matching
from fner.tagging.spans import CLASSES
from fner.text.hashing import ABSENT, distinct
from fner.text.tokens import Tokens

KEY_PREFIXES = np.array([f"{name.lower()}:" for name in CLASSES], object)

_SCHEMES = {"exact": match_exactly, "partial": match_partially}


class Given(NamedTuple):
    """The user's own name and id for each entity, or None."""

    name: NDArray[np.object_]
    id: NDArray[np.object_]


class Entities(NamedTuple):
    """One row for each entity of each article, in order of first mention."""

    of_mention: Indices  # [mentions] the entity of each
    article: Indices
    label: Codes
    shown: Indices  # the mention with its fullest spelling
    confidence: Floats  # that of its surest mention
    key: NDArray[np.object_]  # distinct within an article, except under the paper's schemes
    given: Given | None = None  # with an alias list


def merge(tokens: Tokens, mentions: Mentions, lexicon: Lexicon, matching: Matching = "guarded") -> Entities:
    """Merges each article's names. By default, names that are linked or that have one key are one entity."""
    if matching != "guarded":
        return as_grouped(tokens, mentions, lexicon, _SCHEMES[matching](tokens, mentions))
    names = find_names(tokens, mentions, lexicon)
    keyed_by = key_bearers(tokens, mentions, names, lexicon)
    of_name, firsts = distinct(names.rows["identity"].take(keyed_by), names.rows["article"].copy())
    return _describe(mentions, names, of_name.take(names.of_mention), keyed_by.take(firsts), lexicon)


def key_bearers(tokens: Tokens, mentions: Mentions, names: Names, lexicon: Lexicon) -> Indices:
    """For each name, the one among those linked with it whose key they all take."""
    root = link(names, find_pairs(tokens, mentions, names, lexicon), lexicon)
    return best_of(root, names.rows["merit"].copy()).take(root)


def as_grouped(tokens: Tokens, mentions: Mentions, lexicon: Lexicon, group: Indices) -> Entities:
    """One entity for each article's mentions that have the same `group`, of the type that they were tagged with."""
    names = find_names(tokens, mentions, lexicon)
    of_mention, _ = distinct(group.astype(np.uint64) << np.uint64(32), mentions.article)
    keyed_by = names.of_mention[best_of(of_mention, names.rows["merit"][names.of_mention])]
    return _describe(mentions, names, of_mention, keyed_by, lexicon)._replace(label=names.rows["label"][keyed_by])


def _describe(mentions: Mentions, names: Names, of_mention: Indices, keyed_by: Indices, lexicon: Lexicon) -> Entities:
    merit, confidence = np.empty(len(of_mention), np.int64), np.zeros(len(keyed_by), np.float32)
    _weigh_mentions(mentions, names.rows, names.of_mention, of_mention, merit, confidence)
    bearers = names.rows.take(keyed_by)
    return Entities(
        of_mention=of_mention,
        article=bearers["article"].copy(),
        label=bearers["settled_label"].copy(),
        shown=best_of(of_mention, merit),
        confidence=confidence,
        key=_keys(bearers, names.forms.select(keyed_by), lexicon),
    )


def _keys(names: Records, forms: Forms, lexicon: Lexicon) -> NDArray[np.object_]:
    keys, is_new = np.empty(len(names), object), names["key"] == ABSENT
    known, new = (~is_new).nonzero()[0], is_new.nonzero()[0]
    keys[known] = lexicon.keys.take(names["key"].take(known))
    keys[new] = KEY_PREFIXES.take(names["label"].take(new)) + np.array(forms.select(new).texts(), object)
    return keys


@kernel
def _weigh_mentions(
    mentions: Mentions, names: Records, name: Indices, entity: Indices, merit: NDArray[np.int64], surest: Floats
) -> None:
    """An entity shows its longest trusted spelling, and of equals one from the body, where case is reliable."""
    for mention in range(len(merit)):
        standing, length = names[name[mention]].merit >> STANDING, mentions.end[mention] - mentions.start[mention]
        place = 2 * (not mentions.furniture[mention]) + (mentions.field[mention] & 1)
        merit[mention] = standing << 24 | length << 2 | place
        surest[entity[mention]] = max(surest[entity[mention]], mentions.confidence[mention])


def key_hashes(keys: NDArray[np.object_]) -> Hashes:
    """They hold only within this process."""
    return np.fromiter(map(hash, keys.flat), np.int64, len(keys)).view(np.uint64)


def best_of(group: Indices, merit: NDArray[np.int64]) -> Indices:
    """For each group number, which must be below the number of rows, the first of its rows with the greatest merit."""
    best = np.zeros(len(group), np.int32)
    return best[: _best_of(group, merit, best)]


@kernel
def _best_of(group: Indices, merit: NDArray[np.int64], best: Indices) -> int:
    groups = 0
    for row in range(len(group) - 1, -1, -1):
        leader = best[group[row]]
        best[group[row]] = row if (group[leader] != group[row]) | (merit[row] >= merit[leader]) else leader
        groups = max(groups, group[row] + 1)
    return groups
