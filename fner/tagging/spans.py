"""Tagged stretches of a batch's tokens."""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Flags, Floats, Indices
from fner.records import ENTITY_TYPES, VALUE_TYPES

CLASSES = ("NONE", *ENTITY_TYPES, *VALUE_TYPES)
OUTSIDE, PERSON, ORGANIZATION, LOCATION, PROPER, DATE, TIME, MONEY, PERCENT = range(len(CLASSES))


class Spans(NamedTuple):
    """In text order, never overlapping and never across paragraphs."""

    first: Indices  # token
    stop: Indices  # one past the last token
    label: Codes  # index into CLASSES
    confidence: Floats  # the probability that both the extent and the label are right

    @property
    def is_name(self) -> Flags:
        return np.less_equal(self.label, PROPER)

    def select(self, chosen: Flags | Indices) -> "Spans":
        return Spans(self.first[chosen], self.stop[chosen], self.label[chosen], self.confidence[chosen])
