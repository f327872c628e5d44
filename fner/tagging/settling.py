"""One name, one type: a name's mentions in an article vote, and only a sure context overrules them."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Floats, Hashes, Indices, kernel
from fner.tagging.spans import PERSON, PROPER
from fner.text.hashing import distinct, mix
from fner.text.tokens import Tokens, unit_of

_SURE = 0.98  # a mention at least this sure of its own type keeps it


class Settled(NamedTuple):
    label: Codes
    own: Floats  # the label's probability at this mention
    shared: Floats  # its mean probability over the mentions with this spelling


def settle(tokens: Tokens, first: Indices, stop: Indices, label: Codes, probabilities: Floats) -> Settled:
    """`probabilities` is [spans, classes]. Values keep their labels, and have no say in a name's."""
    family = 2 * unit_of(tokens.article_bounds, first) + (label <= PROPER)
    spelling, _ = distinct(_spellings(tokens.word, first, stop, family))
    return _vote(spelling, label, probabilities)


@kernel
def _spellings(word: Hashes, first: Indices, stop: Indices, family: Indices) -> Hashes:
    keys = np.empty(len(first), np.uint64)
    for span in range(len(first)):
        keys[span] = family[span]
        for token in range(first[span], stop[span]):
            keys[span] = mix(keys[span], word[token])
    return keys


@kernel
def _vote(spelling: Indices, label: Codes, probabilities: Floats) -> Settled:
    votes, voters = np.zeros_like(probabilities), np.zeros(len(label), np.float32)
    for span, group in enumerate(spelling):
        voters[group] += 1
        for candidate in range(probabilities.shape[1]):
            votes[group, candidate] += probabilities[span, candidate]
    settled = Settled(label.copy(), np.empty_like(voters), np.empty_like(voters))
    for span, group in enumerate(spelling):
        chosen = label[span]
        if chosen <= PROPER and probabilities[span, chosen] < _SURE:
            for candidate in range(PERSON, PROPER + 1):
                chosen = candidate if votes[group, candidate] > votes[group, chosen] else chosen
        settled.label[span], settled.own[span] = chosen, probabilities[span, chosen]
        settled.shared[span] = votes[group, chosen] / voters[group]
    return settled
