"""The names and values of a batch, placed in their fields."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Codes, Flags, Floats, Indices, kernel
from fner.records import Field
from fner.tagging.spans import PROPER, Spans
from fner.text.tokens import Tokens

Furniture = Sequence[tuple[Field, int, int]]


class Mentions(NamedTuple):
    """One row for each occurrence of a name, or of a value, in text order."""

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

    def select(self, chosen: NDArray[Any] | slice) -> "Mentions":
        return Mentions._make([column[chosen] for column in self])


def place_spans(tokens: Tokens, spans: Spans, furniture: Flags) -> tuple[Mentions, Mentions]:
    """The names among `spans`, and the values, given which tokens are furniture."""
    size = len(spans.first)
    numbers, label = np.empty((5, size), np.int32), np.empty(size, np.uint8)
    confidence, flags = np.empty(size, np.float32), np.empty(size, np.bool_)
    first, stop, start, end, field = numbers
    placed = Mentions(first, stop, start, end, field, label, confidence, flags)
    names = _place(spans, tokens.start, tokens.end, tokens.field_bounds, furniture, placed)
    return placed.select(slice(names)), placed.select(slice(names, size))


@kernel
def _place(spans: Spans, start: Indices, end: Indices, fields: Indices, furniture: Flags, placed: Mentions) -> int:
    """Puts the names first, and counts them."""
    names = field = named = 0
    for span in range(len(spans.label)):
        names += spans.label[span] <= PROPER
    for span in range(len(spans.label)):
        first, stop, is_name = spans.first[span], spans.stop[span], spans.label[span] <= PROPER
        while first >= fields[field + 1]:
            field += 1
        row = named if is_name else names + span - named
        placed.first[row], placed.stop[row], placed.field[row] = first, stop, field
        placed.start[row], placed.end[row], placed.furniture[row] = start[first], end[stop - 1], furniture[first]
        placed.label[row], placed.confidence[row] = spans.label[span], spans.confidence[span]
        named += is_name
    return names


def trimmed(spans: Spans, furniture: Flags) -> Spans:
    """Cuts a span that runs over the edge of furniture, as "Xbox - Reuters" may, back to the article's own words."""
    crossing = (furniture.take(spans.first) != furniture.take(spans.stop - 1)).nonzero()[0]
    if not len(crossing):
        return spans
    first, stop = spans.first.copy(), spans.stop.copy()
    for span in crossing:
        prose = first[span] + np.flatnonzero(~furniture[first[span] : stop[span]])
        first[span], stop[span] = prose[0], prose[-1] + 1
    return spans._replace(first=first, stop=stop)


def furniture_tokens(tokens: Tokens, furniture: Sequence[Furniture]) -> Flags:
    """Which tokens start inside one of their article's stretches of furniture."""
    flags = np.zeros(len(tokens.start), np.bool_)
    offsets = tokens.field_offsets.tolist()
    edges = [
        offsets[2 * article + (field == "body")] + edge
        for article, places in enumerate(furniture)
        for field, start, end in places
        for edge in (start, end)
    ]
    if edges:
        bounds = tokens.start.searchsorted(np.array(edges, np.int32)).tolist()
        for first, stop in zip(bounds[::2], bounds[1::2], strict=True):
            flags[first:stop] = True
    return flags
