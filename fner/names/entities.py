"""Merged names as entities, each with a type, a name to show and a key that holds across articles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.compiled import Codes, Flags, Floats, Indices
from fner.names.forms import CHARACTER, Forms, names_table
from fner.names.lexicon import Lexicon
from fner.names.linking import link
from fner.names.matching import match_exactly, match_partially
from fner.names.mentions import Mentions
from fner.names.names import Names, distinct_within, find_names
from fner.names.pairs import find_pairs
from fner.options import Matching
from fner.tagging.spans import CLASSES, OUTSIDE, PERSON
from fner.text.hashing import ABSENT
from fner.text.tokens import Tokens

KEY_PREFIXES = tuple(f"{name.lower()}:" for name in CLASSES)

_TRUSTED = 0.7  # confidence

_SCHEMES = {"exact": match_exactly, "partial": match_partially}


class Entities(NamedTuple):
    """One row for each entity of each article, in order of first mention."""

    of_mention: Indices  # [mentions] the entity of each
    article: Indices
    label: Codes
    name: NDArray[np.object_]  # its fullest spelling
    confidence: Floats  # that of its surest mention
    key: NDArray[np.object_]  # distinct within an article, except under the paper's schemes
    id: NDArray[np.object_]  # the user's own, or None


def merge(tokens: Tokens, mentions: Mentions, lexicon: Lexicon, matching: Matching = "guarded") -> Entities:
    """Merges each article's names. By default, names that are linked or that have one key are one entity."""
    if matching != "guarded":
        return as_grouped(tokens, mentions, lexicon, _SCHEMES[matching](tokens, mentions))
    names = find_names(tokens, mentions, lexicon)
    keyed_by = key_bearers(tokens, mentions, names, lexicon)
    of_name, firsts = distinct_within(names.article, names.identity[keyed_by])
    return _describe(tokens, mentions, names, of_name[names.of_mention], keyed_by[firsts], lexicon)


def key_bearers(tokens: Tokens, mentions: Mentions, names: Names, lexicon: Lexicon) -> Indices:
    """For each name, the one among those linked with it whose key they all take."""
    root = link(names, find_pairs(tokens, mentions, names, lexicon), lexicon)
    return best_of(root, _rank_as_key(names, lexicon, tokens.language)).take(root)


def as_grouped(tokens: Tokens, mentions: Mentions, lexicon: Lexicon, group: Indices) -> Entities:
    """One entity for each article's mentions that have the same `group`, of the type that they were tagged with."""
    names = find_names(tokens, mentions, lexicon)
    of_mention, _ = distinct_within(mentions.article, group.astype(np.uint64) << np.uint64(32))
    keyed_by = names.of_mention[best_of(of_mention, _rank_as_key(names, lexicon, tokens.language)[names.of_mention])]
    return _describe(tokens, mentions, names, of_mention, keyed_by, lexicon)._replace(label=names.label[keyed_by])


def _describe(
    tokens: Tokens, mentions: Mentions, names: Names, of_mention: Indices, keyed_by: Indices, lexicon: Lexicon
) -> Entities:
    standing = (_is_native(names.forms, tokens.language) << 1 | _is_trusted(names))[names.of_mention]
    length = (mentions.end - mentions.start).astype(np.int64)
    # The longest spelling, and of equals one from the body, where case is reliable.
    head = best_of(of_mention, standing << 24 | length << 2 | 2 * ~mentions.furniture | mentions.field & 1)
    places = zip(mentions.start[head].tolist(), mentions.end[head].tolist(), strict=True)
    usual = lexicon.label[names.entry[keyed_by]]
    return Entities(
        of_mention=of_mention,
        article=names.article[keyed_by],
        label=np.where(usual == OUTSIDE, names.label[keyed_by], usual),
        name=np.array([tokens.text[start:end] for start, end in places], object),
        confidence=surest(mentions, of_mention),
        key=_keys(names, keyed_by, lexicon),
        id=np.empty(len(head), object),
    )


def surest(mentions: Mentions, of_mention: Indices) -> Floats:
    confidence = np.zeros(of_mention.max(initial=-1) + 1, np.float32)
    np.maximum.at(confidence, of_mention, mentions.confidence)
    return confidence


def best_of(group: Indices, merit: NDArray[np.int64]) -> Indices:
    """For each group number, the first of its rows that has the greatest merit, which must be below 2 ** 32."""
    best = np.zeros(group.max(initial=-1) + 1, np.int64)
    np.maximum.at(best, group, merit << 31 | np.arange(len(group) - 1, -1, -1))
    return (len(group) - 1 - (best & (1 << 31) - 1)).astype(np.int32)


def _rank_as_key(names: Names, lexicon: Lexicon, language: str) -> NDArray[np.int64]:
    """An entity is keyed by its fullest trusted name in the language's script; a person, by their best known one."""
    forms = names.forms
    fame = ((names.label == PERSON) & forms.has_parts) * (1 + np.minimum(lexicon.articles[names.entry], 0xFFE))
    size = np.minimum(forms.letters, 0x3FF) << 8 | np.minimum(names.mentions, 0xFF)
    return np.asarray(_is_native(forms, language) << 31 | _is_trusted(names) << 30 | fame << 18 | size, np.int64)


def _is_trusted(names: Names) -> Flags:
    """The longest name is often the tagger's slip, as in "If Arcelor"."""
    return np.asarray((names.confidence >= _TRUSTED) | (names.entry != ABSENT))


def _is_native(forms: Forms, language: str) -> Flags:
    """Chinese articles gloss names in Latin letters."""
    return np.asarray(
        ((forms.words.role[forms.first] | forms.words.role[forms.stop - 1]) & CHARACTER > 0)
        == names_table(language).ideographic
    )


def _keys(names: Names, chosen: Indices, lexicon: Lexicon) -> NDArray[np.object_]:
    known = names.key[chosen]
    keys = np.empty(len(chosen), object)
    keys[known != ABSENT] = lexicon.keys[known[known != ABSENT]]
    new = chosen[known == ABSENT]
    labelled = zip(names.label[new].tolist(), names.forms.texts(new), strict=True)
    keys[known == ABSENT] = [KEY_PREFIXES[label] + form for label, form in labelled]
    return keys
