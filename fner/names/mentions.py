"""The names of a batch, placed in their fields."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Flags, Floats, Indices
from fner.records import FIELDS, Field
from fner.tagging.spans import Spans
from fner.text.tokens import Tokens, unit_of

Furniture = Sequence[tuple[Field, int, int]]


class Mentions(NamedTuple):
    """One row for each occurrence of a name, in text order."""

    first: Indices  # token
    stop: Indices  # one past the last token
    start: Indices  # offsets into the batch's text
    end: Indices
    field: Indices
    label: Codes
    confidence: Floats
    furniture: Flags

    @property
    def article(self) -> Indices:
        return self.field >> 1

    def select(self, chosen: Flags | Indices) -> "Mentions":
        return Mentions._make(column[chosen] for column in self)


def place_names(tokens: Tokens, spans: Spans, furniture: Flags) -> Mentions:
    """The names among `spans`, given which tokens are furniture."""
    first, stop, label, confidence = spans.select(spans.is_name)
    field = unit_of(tokens.field_bounds, first)
    return Mentions(first, stop, tokens.start[first], tokens.end[stop - 1], field, label, confidence, furniture[first])


def trimmed(spans: Spans, furniture: Flags) -> Spans:
    """Cuts a span that runs over the edge of furniture, as "Xbox - Reuters" may, back to the article's own words."""
    first, stop = spans.first.copy(), spans.stop.copy()
    for span in (furniture[first] != furniture[stop - 1]).nonzero()[0]:
        prose = first[span] + np.flatnonzero(~furniture[first[span] : stop[span]])
        first[span], stop[span] = prose[0], prose[-1] + 1
    return spans._replace(first=first, stop=stop)


def furniture_tokens(tokens: Tokens, furniture: Sequence[Furniture]) -> Flags:
    """Which tokens start inside one of their article's stretches of furniture."""
    flags = np.zeros(len(tokens.start), np.bool_)
    stretches = [
        (2 * article + FIELDS.index(field), start, end)
        for article, places in enumerate(furniture)
        for field, start, end in places
    ]
    if stretches:
        table = np.array(stretches, np.int32)
        for first, stop in np.searchsorted(tokens.start, table[:, 1:] + tokens.field_offsets[table[:, :1]]).tolist():
            flags[first:stop] = True
    return flags
