"""A sum of oblivious trees: each level of a tree asks every case the same question, so a batch is scored in SIMD."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Floats, Indices, kernel
from fner.focus.scene import Column

_BLOCK = 256  # cases whose features stay in the cache while every tree reads them


class Forest(NamedTuple):
    feature: Indices  # [trees, depth]
    limit: Floats  # [trees, depth] a value above it sets the next bit of the leaf's number, highest first
    leaves: Floats  # [trees, 2 ** depth] log odds
    cases: Floats  # [trees, 2 ** depth] how many reached each leaf in training

    def score(self, values: Floats) -> Floats:
        """The log odds of each case, from its [features, cases]."""
        return _score(values, self.feature, self.limit, self.leaves)

    def effects(self, values: Floats) -> Column:
        """[features, cases] Each question is credited with the change in the mean score that its answer makes."""
        effects, everyone = np.zeros(values.shape), np.arange(values.shape[1])
        weights = self.cases + 1e-6
        for features, limits, leaves, cases in zip(self.feature, self.limit, self.leaves, weights, strict=True):
            node, before = np.zeros(len(everyone), np.intp), np.average(leaves, weights=cases)
            for level, (feature, limit) in enumerate(zip(features, limits, strict=True), 1):
                node = 2 * node + (values[feature] > limit)
                after = np.average(leaves.reshape(1 << level, -1), 1, cases.reshape(1 << level, -1))[node]
                effects[feature] += after - before
                before = after
        return effects


@kernel
def _score(values: Floats, feature: Indices, limit: Floats, leaves: Floats) -> Floats:
    scores, leaf = np.zeros(values.shape[1], np.float32), np.empty(_BLOCK, np.uint32)
    for first in range(0, len(scores), _BLOCK):
        block = scores[first : first + _BLOCK]
        for tree in range(len(feature)):
            leaf[: len(block)] = 0
            for level in range(feature.shape[1]):
                row, edge = values[feature[tree, level], first : first + _BLOCK], limit[tree, level]
                for case in range(len(row)):
                    leaf[case] = 2 * leaf[case] + (row[case] > edge)
            for case in range(len(block)):
                block[case] += leaves[tree, leaf[case]]
    return scores
