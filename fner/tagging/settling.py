"""One name, one type: a name's mentions in an article vote, and only a sure context overrules them."""

import math
from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Flags, Floats, Hashes, Indices, between, inlined, kernel
from fner.tagging.spans import ORGANIZATION, OUTSIDE, PERSON, PROPER
from fner.text.hashing import distinct, mix
from fner.text.scanner import CHARACTER
from fner.text.tokens import Tokens

_SURE = 0.98  # a mention at least this sure of its own type keeps it
_HINT = np.float32(0.8)  # the vote that "Ada Quill" or "Quill Foods" casts on the type of "Quill"
_SUREST = 1e-4
_VOTERS = OUTSIDE  # the column of the votes that counts a spelling's mentions


class Settled(NamedTuple):
    label: Codes
    evidence: Floats  # [spans, 3] a one, and the label's log odds: at this mention, and over its spelling's mentions


def settle(tokens: Tokens, first: Indices, stop: Indices, label: Codes, probabilities: Floats) -> Settled:
    """`probabilities` is [spans, classes]. Values keep their labels, and have no say in a name's."""
    keys, lends = np.empty((len(first), 3), np.uint64), np.empty(len(first), np.bool_)
    _spellings(tokens.word, tokens.shape, tokens.field_bounds, first, stop, label, keys, lends)
    settled = Settled(label.copy(), np.empty((len(first), 3), np.float32))
    votes, hints = np.zeros((2, keys.size, PROPER + 1), np.float32)
    _vote(distinct(keys.ravel())[0].reshape(-1, 3), lends, probabilities, votes, hints, settled)
    return settled


@kernel
def _spellings(
    word: Hashes, shape: Codes, fields: Indices, first: Indices, stop: Indices, label: Codes, keys: Hashes, lends: Flags
) -> None:
    """Keys for each whole span, its first word and its last, and whether those two may be its short forms."""
    title = 0
    for span in range(len(first)):
        while first[span] >= fields[title + 2]:
            title += 2
        family = title + (label[span] <= PROPER)
        keys[span, 0] = keys[span, 1] = mix(family, word[first[span]])
        keys[span, 2] = mix(family, word[stop[span] - 1])
        for token in between(first[span] + 1, stop[span]):
            keys[span, 0] = mix(keys[span, 0], word[token])
        lends[span] = (stop[span] - first[span] > 1) & (shape[first[span]] != CHARACTER)


@kernel
def _vote(spellings: Indices, lends: Flags, probabilities: Floats, votes: Floats, hints: Floats, out: Settled) -> None:
    for span in range(len(lends)):
        whole, head, tail = spellings[span, 0], spellings[span, 1], spellings[span, 2]
        votes[whole, _VOTERS] += 1
        for candidate in range(PERSON, PROPER + 1):
            votes[whole, candidate] += probabilities[span, candidate]
        for part, kind in ((head, PERSON), (tail, PERSON), (head, ORGANIZATION)):
            hints[part, kind] = max(hints[part, kind], _HINT * lends[span] * probabilities[span, kind])
    for span in range(len(lends)):
        whole, chosen = spellings[span, 0], int(out.label[span])
        if chosen <= PROPER and probabilities[span, chosen] < _SURE:
            for candidate in range(PERSON, PROPER + 1):
                lead = (votes[whole, candidate] - votes[whole, chosen]) / votes[whole, _VOTERS]
                chosen = candidate if lead + hints[whole, candidate] > hints[whole, chosen] else chosen
        own = probabilities[span, chosen]
        shared = votes[whole, chosen] / votes[whole, _VOTERS] if chosen <= PROPER else own
        out.label[span], out.evidence[span, 0] = chosen, 1
        out.evidence[span, 1], out.evidence[span, 2] = _log_odds(own), _log_odds(shared)


@inlined
def _log_odds(probability: float) -> float:
    return math.log(np.float32((probability + _SUREST) / (1 - probability + _SUREST)))
