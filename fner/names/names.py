"""Each article's distinct names: its mentions grouped by form and type."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Flags, Floats, Hashes, Indices
from fner.names.forms import Forms, find_forms
from fner.names.lexicon import Lexicon, identify
from fner.names.mentions import Mentions
from fner.text.hashing import ABSENT, distinct, find_all
from fner.text.tokens import Tokens

_SCATTER = np.uint64(0x9E3779B97F4A7C15)


class Names(NamedTuple):
    """One row for each distinct name of each article, in order of first mention."""

    of_mention: Indices  # [mentions] the name of each
    first_mention: Indices
    article: Indices
    label: Codes
    forms: Forms
    mentions: Indices  # how many
    confidence: Floats  # their mean
    titled: Flags  # whether the title has it
    entry: Indices  # in the lexicon, or ABSENT
    key: Indices  # among the lexicon's, or ABSENT
    identity: Hashes  # stands for the key that the name would have on its own


def find_names(tokens: Tokens, mentions: Mentions, lexicon: Lexicon) -> Names:
    forms = find_forms(tokens.text, mentions.start, mentions.end, tokens.language)
    of_mention, first_mention = distinct_within(mentions.article, identify(forms.hash, mentions.label))
    forms, label = forms.select(first_mention), mentions.label[first_mention]
    count = np.bincount(of_mention).astype(np.int32)
    confidence = (np.bincount(of_mention, mentions.confidence) / count).astype(np.float32)
    entry = find_all(lexicon.forms, forms.hash)
    key = lexicon.key[entry]
    identity = np.where(key == ABSENT, identify(forms.hash, label), lexicon.identities[key])
    article, titled = mentions.article[first_mention], mentions.field[first_mention] & 1 == 0
    return Names(of_mention, first_mention, article, label, forms, count, confidence, titled, entry, key, identity)


def distinct_within(unit: Indices, hashes: Hashes) -> tuple[Indices, Indices]:
    """Numbers the distinct pairs of a unit and a hash. Gives each row's number, and each number's first row."""
    return distinct(hashes + unit.astype(np.uint64) * _SCATTER)
