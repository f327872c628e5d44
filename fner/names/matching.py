"""The paper's two schemes for merging names (section 3.1). Both compare names of one type, as they are written."""

import numpy as np

from fner.arrays.compiled import Hashes, Indices, allocating_kernel, inlined
from fner.names.mentions import Mentions
from fner.text.characters import CodePoints
from fner.text.hashing import distinct, hash_range
from fner.text.tokens import Tokens


def match_exactly(tokens: Tokens, mentions: Mentions) -> Indices:
    """For each mention, the first one with the same characters."""
    spellings = _hash_spellings(tokens.points, mentions.start, mentions.end)
    numbers, firsts = distinct(spellings + mentions.label, mentions.article)
    return firsts[numbers]


def match_partially(tokens: Tokens, mentions: Mentions) -> Indices:
    """For each mention, the first of its chain. Two are chained if one's characters occur in the other, in order."""
    firsts, numbers = np.unique(match_exactly(tokens, mentions), return_inverse=True)
    chained: Indices = firsts[_chain(tokens.points, mentions.select(firsts))]
    return chained[numbers]


@allocating_kernel
def _hash_spellings(points: CodePoints, start: Indices, end: Indices) -> Hashes:
    hashes = np.empty(len(start), np.uint64)
    for mention in range(len(start)):
        hashes[mention] = hash_range(points, start[mention], end[mention])
    return hashes


@allocating_kernel
def _chain(points: CodePoints, spellings: Mentions) -> Indices:
    parent = np.arange(len(spellings.start), dtype=np.int32)
    for later in range(len(parent)):
        earlier = later - 1
        while earlier >= 0 and spellings.field[earlier] >> 1 == spellings.field[later] >> 1:
            if spellings.label[earlier] == spellings.label[later] and _one_within_other(
                points, spellings, earlier, later
            ):
                one, other = _root(parent, earlier), _root(parent, later)
                parent[max(one, other)] = min(one, other)
            earlier -= 1
    for spelling in range(len(parent)):
        parent[spelling] = parent[parent[spelling]]
    return parent


@inlined
def _root(parent: Indices, member: int) -> int:
    while parent[member] != member:
        parent[member] = parent[parent[member]]
        member = int(parent[member])
    return member


@inlined
def _one_within_other(points: CodePoints, spellings: Mentions, one: int, other: int) -> bool:
    start, end = spellings.start, spellings.end
    short, long = (one, other) if end[one] - start[one] < end[other] - start[other] else (other, one)
    wanted, position = start[short], start[long]
    while wanted < end[short] and end[long] - position >= end[short] - wanted:
        wanted += points[position] == points[wanted]
        position += 1
    return bool(wanted == end[short])
