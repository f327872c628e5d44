"""One name, one type: a name's mentions in an article vote, and only a sure context overrules them."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Flags, Floats, Hashes, Indices, kernel
from fner.tagging.spans import ORGANIZATION, PERSON, PROPER
from fner.text.hashing import distinct, mix
from fner.text.scanner import CHARACTER
from fner.text.tokens import Tokens, unit_of

_SURE = 0.98  # a mention at least this sure of its own type keeps it
_HINT = 0.8  # the vote that "Ada Quill" or "Quill Foods" casts on the type of "Quill"


class Settled(NamedTuple):
    label: Codes
    own: Floats  # the label's probability at this mention
    shared: Floats  # its mean probability over the mentions with this spelling


def settle(tokens: Tokens, first: Indices, stop: Indices, label: Codes, probabilities: Floats) -> Settled:
    """`probabilities` is [spans, classes]. Values keep their labels, and have no say in a name's."""
    family = 2 * unit_of(tokens.article_bounds, first) + (label <= PROPER)
    numbers, _ = distinct(_spellings(tokens.word, first, stop, family).ravel())
    # One ideograph of a longer name is no short form of it.
    lends = (stop - first > 1) & (tokens.shape[first] != CHARACTER)
    return _vote(numbers.reshape(-1, 3), lends, label, probabilities)


@kernel
def _spellings(word: Hashes, first: Indices, stop: Indices, family: Indices) -> Hashes:
    """[spans, 3] keys for the whole span, its first word and its last."""
    keys = np.empty((len(first), 3), np.uint64)
    for span in range(len(first)):
        keys[span, 0] = keys[span, 1] = mix(family[span], word[first[span]])
        keys[span, 2] = mix(family[span], word[stop[span] - 1])
        for token in range(first[span] + 1, stop[span]):
            keys[span, 0] = mix(keys[span, 0], word[token])
    return keys


@kernel
def _vote(spellings: Indices, lends: Flags, label: Codes, probabilities: Floats) -> Settled:
    votes, voters = np.zeros((spellings.size, PROPER + 1), np.float32), np.zeros(spellings.size, np.float32)
    hints = np.zeros_like(votes)
    for span in range(len(label)):
        whole, head, tail = spellings[span, 0], spellings[span, 1], spellings[span, 2]
        voters[whole] += 1
        for candidate in range(PERSON, PROPER + 1):
            votes[whole, candidate] += probabilities[span, candidate]
        if lends[span]:
            person, organization = _HINT * probabilities[span, PERSON], _HINT * probabilities[span, ORGANIZATION]
            hints[head, PERSON] = max(hints[head, PERSON], person)
            hints[tail, PERSON] = max(hints[tail, PERSON], person)
            hints[head, ORGANIZATION] = max(hints[head, ORGANIZATION], organization)
    settled = Settled(label.copy(), np.empty(len(label), np.float32), np.empty(len(label), np.float32))
    for span, chosen in enumerate(label):
        whole = spellings[span, 0]
        if chosen <= PROPER and probabilities[span, chosen] < _SURE:
            for candidate in range(PERSON, PROPER + 1):
                lead = (votes[whole, candidate] - votes[whole, chosen]) / voters[whole]
                chosen = candidate if lead + hints[whole, candidate] > hints[whole, chosen] else chosen
        settled.label[span], settled.own[span] = chosen, probabilities[span, chosen]
        settled.shared[span] = votes[whole, chosen] / voters[whole] if chosen <= PROPER else settled.own[span]
    return settled
