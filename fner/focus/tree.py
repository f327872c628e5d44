"""A decision tree (section 3.2.1): grown by C4.5's gain ratio, then pruned by Bayesian model averaging."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from fner.arrays.compiled import Flags, Floats, Indices
from fner.focus.bins import Bins
from fner.focus.classifier import Reason, Verdict, matrix, reasons
from fner.focus.features import paper_features
from fner.focus.scene import Column, Features, Scene
from fner.models import Arrays

LEAF = -1

_SMALLEST_LEAF = 5
_DEEPEST = 40
_NEGLIGIBLE = 1e-9
_YES_OR_NO = ("is_", "in_title", "title_has_entity")


class _Node(NamedTuple):
    cases: int
    probability: float
    evidence: float  # the log probability of its cases' labels, averaged over every pruning of the subtree
    feature: int = LEAF
    limit: float = 0  # a case goes to the second child if its value is above this
    children: tuple["_Node", ...] = ()


class Tree(NamedTuple):
    """Nodes in preorder, so that a node's first child follows it."""

    bins: Bins
    feature: Indices  # or LEAF
    limit: Column
    above: Indices  # the second child
    probability: Column
    cases: Indices

    @classmethod
    def train(cls, features: Features, focused: Flags) -> Self:
        bins = Bins.fit(features)
        nodes = list(_preorder(_grow(bins.encode(features), focused, 0)))
        above = [
            number + 1 + sum(1 for _ in _preorder(node.children[0])) if node.children else 0
            for number, node in enumerate(nodes)
        ]
        cases, probability, _, feature, limit, _ = zip(*nodes, strict=True)
        return cls(bins, np.array(feature), np.array(limit), np.array(above), np.array(probability), np.array(cases))

    def decide(self, features: Features) -> Verdict:
        *_, leaves = self._descend(self.bins.encode(features))
        return Verdict(self.probability[leaves], self.probability[leaves] >= 0.5)

    def judge(self, scene: Scene, idf: Column) -> Verdict:
        return self.decide(paper_features(scene, idf))

    def explain(self, scene: Scene, idf: Column) -> list[list[Reason]]:
        features = paper_features(scene, idf)
        values = matrix(features, self.bins.names)
        effects = np.zeros(values.shape)
        for node, child in pairwise(self._descend(self.bins.encode(features))):
            effects[self.feature[node], np.arange(len(node))] += self.probability[child] - self.probability[node]
        return reasons(self.bins.names, values, effects)

    def rules(self) -> list[str]:
        """One sentence for each leaf, the likeliest to be focused first."""
        leaves = sorted(self._leaves(0, {}), key=lambda leaf: -self.probability[leaf[0]])
        return [
            f"If {' and '.join(self._phrase(*bounds) for bounds in ranges.items()) or 'anything holds'}, then the "
            f"entity is focused with probability {self.probability[node]:.2f} ({self.cases[node]} cases)."
            for node, ranges in leaves
        ]

    def _descend(self, values: Floats) -> Iterator[Indices]:
        """Each candidate's node at each level."""
        node = np.zeros(values.shape[1], np.int32)
        yield node
        while (inner := self.feature[node] != LEAF).any():
            high = values[self.feature[node], np.arange(len(node))] > self.limit[node]
            node = np.where(inner, np.where(high, self.above[node], node + 1), node)
            yield node

    def _leaves(
        self, node: int, ranges: dict[int, tuple[float, float]]
    ) -> Iterator[tuple[int, dict[int, tuple[float, float]]]]:
        if (feature := int(self.feature[node])) == LEAF:
            yield node, ranges
            return
        least, most = ranges.get(feature, (-math.inf, math.inf))
        yield from self._leaves(node + 1, ranges | {feature: (least, self.limit[node])})
        yield from self._leaves(self.above[node], ranges | {feature: (self.limit[node] + 1, most)})

    def _phrase(self, feature: int, bounds: tuple[float, float]) -> str:
        (least, most), name, width = bounds, self.bins.names[feature], self.bins.width[feature]
        if name.startswith(_YES_OR_NO):
            return f"{'' if least > 0 else 'not '}{name}"
        if width:
            least, most = self.bins.low[feature] + width * np.array([least, most + 1])
        if least == most or (most == 0 and not width):
            return f"{name} is {most:.4g}"
        if math.isinf(least):
            return f"{name} is {'below' if width else 'at most'} {most:.4g}"
        return f"{name} is at least {least:.4g}" if math.isinf(most) else f"{name} is from {least:.4g} to {most:.4g}"

    def arrays(self) -> Arrays:
        return {**self.bins.arrays(), **{field: getattr(self, field) for field in self._fields[1:]}}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Bins.from_arrays(arrays), *(arrays[field] for field in cls._fields[1:]))


def _grow(values: Floats, focused: Flags, depth: int) -> _Node:
    """Grows a subtree, and keeps it if the posterior favours it over a leaf. Before the data, both are as likely."""
    yes, no = int(focused.sum()), int((~focused).sum())
    # The labels' probability under a Beta(½, ½) prior.
    evidence = math.lgamma(yes + 0.5) + math.lgamma(no + 0.5) - math.lgamma(yes + no + 1) - math.log(math.pi)
    leaf = _Node(yes + no, (yes + 0.5) / (yes + no + 1), evidence)
    if not (yes and no and depth < _DEEPEST and (split := _best_split(values, focused))):
        return leaf
    feature, limit, choices = split
    high = values[feature] > limit
    children = tuple(_grow(values[:, side], focused[side], depth + 1) for side in (~high, high))
    # The split was the best of many, and its prior probability is shared among them.
    divided = sum(child.evidence for child in children) - math.log(choices)
    leaf = leaf._replace(evidence=float(np.logaddexp(evidence, divided)) - math.log(2))
    return leaf._replace(feature=feature, limit=limit, children=children) if divided > evidence else leaf


def _best_split(values: Floats, focused: Flags) -> tuple[int, float, int] | None:
    """C4.5: each feature's most informative limit; of those with at least the mean gain, the best gain ratio."""
    size, width, features = len(focused), int(values.max()) + 1, np.arange(len(values))
    cells = values.astype(np.intp) + width * features[:, None]
    low, low_yes = (
        np.bincount(chosen.ravel(), minlength=width * len(values)).reshape(-1, width).cumsum(axis=1)
        for chosen in (cells, cells[:, focused])
    )
    yes = low_yes[:, -1:]
    gains = _information(yes, size) - _information(low_yes, low) - _information(yes - low_yes, size - low)
    gains[np.minimum(low, size - low) < _SMALLEST_LEAF] = 0
    limit, gain = gains.argmax(axis=1), gains.max(axis=1)
    useful = features[gain > _NEGLIGIBLE]
    if not len(useful):
        return None
    good = useful[gain[useful] > gain[useful].mean() - _NEGLIGIBLE]
    best = good[np.argmax(gain[good] / _information(low[good, limit[good]], size))]
    return int(best), int(limit[best]), len(useful)


def _information(part: Column, whole: Column | int) -> Column:
    """`whole` times the entropy of dividing it into `part` and the rest."""
    of_whole, of_part, of_rest = (count * np.log(np.maximum(count, 1)) for count in (whole, part, whole - part))
    return np.asarray(of_whole - of_part - of_rest)


def _preorder(node: _Node) -> Iterator[_Node]:
    yield node
    for child in node.children:
        yield from _preorder(child)
