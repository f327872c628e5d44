"""Each article's distinct names: its mentions grouped by form and type."""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Floats, Hashes, Indices, Record, Records, inlined, kernel
from fner.names.forms import CHARACTER, Forms, find_forms, has_parts, names_table
from fner.names.lexicon import Lexicon, identify
from fner.names.mentions import Mentions
from fner.tagging.spans import OUTSIDE, PERSON
from fner.text.hashing import ABSENT, HashIndex, distinct, find
from fner.text.tokens import Tokens

NAME = np.dtype(
    [
        ("identity", np.uint64),  # stands for the key that the name would have on its own
        ("merit", np.int64),  # how fit it is to give an entity its key
        ("article", np.int32),
        ("mentions", np.int32),  # how many
        ("confidence", np.float32),  # their mean
        ("key", np.int32),  # among the lexicon's, or ABSENT
        ("fame", np.int32),  # how many of the lexicon's articles have its form
        ("label", np.uint8),
        ("usual_label", np.uint8),  # the lexicon's, or OUTSIDE
        ("settled_label", np.uint8),  # the lexicon's, or else its own
        ("titled", np.bool_),  # whether the title has it
    ],
    align=True,
)
STANDING = 30  # a merit's bits from here up say whether the name is in the language's script, and is trusted

_TRUSTED = 0.7  # confidence


class Names(NamedTuple):
    """One row and one form for each distinct name of each article, in order of first mention."""

    of_mention: Indices  # [mentions] the name of each
    rows: Records  # of NAME
    forms: Forms


class _Known(NamedTuple):
    """The part of a `Lexicon` that a kernel can take."""

    forms: HashIndex
    articles: Indices
    label: Codes
    key: Indices
    identities: Hashes


def find_names(tokens: Tokens, mentions: Mentions, lexicon: Lexicon) -> Names:
    forms = find_forms(tokens, mentions.start, mentions.end)
    of_mention, first_mention = distinct(identify(forms.rows["hash"], mentions.label), mentions.article)
    names = Names(of_mention, np.zeros(len(first_mention), NAME), forms.select(first_mention))
    known = _Known(lexicon.forms, lexicon.articles, lexicon.label, lexicon.key, lexicon.identities)
    _describe(
        names, mentions.field, mentions.label, mentions.confidence, known, names_table(tokens.language).ideographic
    )
    return names


@kernel
def _describe(names: Names, field: Indices, label: Codes, confidence: Floats, known: _Known, ideographic: bool) -> None:
    for mention in range(len(field)):
        name = names.rows[names.of_mention[mention]]
        name.article, name.label = field[mention] >> 1, label[mention]
        name.titled |= field[mention] & 1 == 0
        name.mentions += 1
        name.confidence += confidence[mention]
    for number in range(len(names.rows)):
        name, form, words = names.rows[number], names.forms.rows[number], names.forms.words
        entry = find(known.forms, form.hash)
        name.confidence /= name.mentions
        name.key, name.fame, name.usual_label = known.key[entry], known.articles[entry], known.label[entry]
        name.settled_label = name.label if name.usual_label == OUTSIDE else name.usual_label
        name.identity = identify(form.hash, name.label) if name.key == ABSENT else known.identities[name.key]
        # Chinese articles gloss names in Latin letters.
        native = ((words[form.first].role | words[form.stop - 1].role) & CHARACTER > 0) == ideographic
        # The longest name is often the tagger's slip, as in "If Arcelor".
        trusted = (name.confidence >= _TRUSTED) | (entry != ABSENT)
        name.merit = (2 * native + trusted) << STANDING | _fullness(name, form)


@inlined
def _fullness(name: Record, form: Record) -> int:
    """An entity is keyed by its fullest name; a person, by their best known one."""
    fame = ((name.label == PERSON) & has_parts(form)) * (1 + min(int(name.fame), 0xFFE))
    return int(fame << 18 | min(int(form.letters), 0x3FF) << 8 | min(int(name.mentions), 0xFF))
