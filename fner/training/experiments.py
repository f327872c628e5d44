"""The paper's experiments (section 5), on any labelled corpus."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from fner.errors import CorpusError
from fner.focus.baselines import baseline
from fner.focus.features import EVERY_SECTION, paper_features
from fner.focus.models import PAPER_CLASSIFIERS
from fner.names.entities import Entities, as_grouped, merge
from fner.names.lexicon import Lexicon
from fner.names.matching import match_exactly
from fner.options import ClassifierName, Matching
from fner.training.corpus import Labelled
from fner.training.examples import UNLISTED, Answers, Examples, Score, Tagged, Tags, answer, examples, tag
from fner.training.focus import joined, require_both_kinds
from fner.training.focus_network import train_network
from fner.training.merging import following, identities, pairwise

Grouping = Matching | Literal["labelled"]

FOLDS = 5
FEATURE_SETS = {
    "A": (2, 3, 7),
    "B": (1, 2, 3),
    "C": (1, 2, 3, 7),
    "D": (1, 2, 3, 7, 5),
    "E": (1, 2, 3, 7, 5, 8),
    "F": (1, 2, 3, 4, 5, 6, 7, 8),
    "G": EVERY_SECTION,
}

_SCHEMES: tuple[Matching, ...] = ("exact", "partial", "guarded")
_PRF = ("P", "R", "F1")
_EVERY_CLASSIFIER: tuple[ClassifierName, ...] = (*PAPER_CLASSIFIERS, "network")


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def markdown(self) -> str:
        cells = [
            [f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row]
            for row in (self.header, *self.rows)
        ]
        widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        return "\n".join(
            [f"### {self.title}", "", *(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells), ""]
        )


class Experiment:
    """Five folds of a corpus, by article. Document frequencies are the corpus's own, without the article in hand."""

    def __init__(
        self,
        articles: Sequence[Labelled],
        language: str,
        tagger: Tags | None,
        lexicon: Lexicon,
        grouping: Grouping,
        seed: int = 0,
    ) -> None:
        """With no tagger, the labelled mentions are given, as in the paper."""
        if len(articles) < FOLDS:
            raise CorpusError(f"{FOLDS} folds need at least {FOLDS} articles, and there are {len(articles)}.")
        self._language, self._tagger, self._lexicon, self._grouping, self._seed = (
            language,
            tagger,
            lexicon,
            grouping,
            seed,
        )
        shuffled = random.Random(seed).sample(list(articles), len(articles))
        everything = tag(shuffled, language, tagger)
        named = everything.mentions.field[~everything.mentions.furniture]
        titled = [shuffled[number] for number in np.unique(named[named & 1 == 0] >> 1)]
        self._sets = {"all": shuffled, "entity in title": titled} if len(titled) >= FOLDS else {"all": shuffled}
        self._everything = (everything, answer(everything, shuffled))
        self._folds = cache(self._prepare)
        self._score = cache(self._cross_validate)

    def statistics(self) -> Table:
        rows = []
        for name, articles in self._sets.items():
            folds = self._folds(name, self._grouping)
            entities, focused = sum(len(fold.focused) for fold in folds), sum(int(fold.focused.sum()) for fold in folds)
            rows.append(
                [name, len(articles), entities, focused, 100 * focused / entities, f"{focused / len(articles):.2f}"]
            )
        return Table(
            "Table 4: the corpus", ("Articles", "Count", "Entities", "Focused", "% focused", "An article"), rows
        )

    def baselines(self) -> Table:
        methods = [(True, 0), *((title, top) for title in (False, True) for top in (1, 2, 3))]
        rows = []
        for name, articles in self._sets.items():
            for title, top in methods:
                folds = self._folds(name, self._grouping)
                score = Score().plus(*(fold.score(baseline(fold.scene, title=title, top=top)) for fold in folds))
                method = "+".join(["title"] * title + [f"top{top}"] * bool(top))
                rows.append([name, method, score.found, f"{score.found / len(articles):.2f}", *_prf(score)])
        return Table("Table 5: baselines", ("Articles", "Method", "Picked", "An article", *_PRF), rows)

    def classifiers(self) -> Table:
        rows = [
            [name, classifier, *_prf(self._score(name, self._grouping, classifier, EVERY_SECTION))]
            for name in self._sets
            for classifier in _EVERY_CLASSIFIER
        ]
        rows.append(
            ["all", "network without 4.9", *_prf(self._score("all", self._grouping, "network", FEATURE_SETS["F"]))]
        )
        return Table("Table 6: five folds", ("Articles", "Classifier", *_PRF), rows)

    def feature_sets(self) -> Table:
        rows = [
            [name, "+".join(map(str, sections))]
            + [
                cell
                for classifier in PAPER_CLASSIFIERS
                for cell in _prf(self._score("all", self._grouping, classifier, sections))
            ]
            for name, sections in FEATURE_SETS.items()
        ]
        return Table("Table 7: feature sets", ("Set", "Features", *_by_classifier(tuple(PAPER_CLASSIFIERS))), rows)

    def matching(self) -> Table:
        rows = [
            [name, grouping]
            + [
                cell
                for classifier in PAPER_CLASSIFIERS
                for cell in _prf(self._score(name, grouping, classifier, EVERY_SECTION))
            ]
            for name in self._sets
            for grouping in (*_SCHEMES, "labelled")
        ]
        return Table("Table 8: matching", ("Articles", "Matching", *_by_classifier(tuple(PAPER_CLASSIFIERS))), rows)

    def merging(self, others: Sequence[Labelled] = ()) -> Table:
        """Beyond the paper. `others` are more labelled articles, which help to say which names are one thing."""
        (tagged, answers), articles = self._everything, self._sets["all"]
        same = identities([*articles, *others], self._language)
        rows = []
        for scheme in _SCHEMES:
            entities = self._group(tagged, answers, scheme)
            scores = (*pairwise(tagged, answers, entities), following(articles, tagged, answers, entities, same))
            rows.append([scheme, *(cell for score in scores for cell in (score.precision, score.recall))])
        measures = (f"{unit} {ratio}" for unit in ("Mention pairs", "Spelling pairs", "Keys") for ratio in "PR")
        return Table("Merging and keys", ("Matching", *measures), rows)

    def _group(self, tagged: Tagged, answers: Answers, grouping: Grouping) -> Entities:
        tokens, _, mentions = tagged
        if grouping != "labelled":
            return merge(tokens, mentions, self._lexicon, grouping)
        group = np.where(answers.entity == UNLISTED, ~match_exactly(tokens, mentions), answers.entity)
        return as_grouped(tokens, mentions, self._lexicon, group)

    def _prepare(self, name: str, grouping: Grouping) -> list[Examples]:
        parts = []
        for fold in range(FOLDS):
            articles = self._sets[name][fold::FOLDS]
            answers = answer(tagged := tag(articles, self._language, self._tagger), articles)
            parts.append((tagged, answers, self._group(tagged, answers, grouping)))
        frequencies = Counter(key for *_, entities in parts for key in entities.key)
        counts = self._lexicon._replace(frequencies=frequencies, corpus_size=len(self._sets[name]))
        return [examples(*part, counts, counted=True) for part in parts]

    def _cross_validate(
        self, name: str, grouping: Grouping, classifier: ClassifierName, sections: tuple[int, ...]
    ) -> Score:
        folds = self._folds(name, grouping)
        if classifier == "network" and 9 not in sections:
            folds = [fold._replace(idf=np.ones(len(fold.idf))) for fold in folds]
        score = Score()
        for number, held_out in enumerate(folds):
            rest = folds[:number] + folds[number + 1 :]
            require_both_kinds(rest)
            if classifier == "network":
                verdict = train_network(rest, self._seed).judge(held_out.scene, held_out.idf)
            else:
                model = PAPER_CLASSIFIERS[classifier].train(*joined(rest, sections))
                verdict = model.decide(paper_features(held_out.scene, held_out.idf, sections))
            score = score.plus(held_out.score(verdict.focused))
        return score


def agreement(articles: Sequence[Labelled]) -> Iterator[Table]:
    """Tables 2 and 3, where entities have votes. An entity is focused if more than half of the voters say so."""
    ballots = [entity.votes for article in articles for entity in article.entities if entity.votes]
    for voters in sorted(set(map(len, ballots))):
        votes = np.array([ballot for ballot in ballots if len(ballot) == voters], np.bool_)
        support = votes.sum(axis=1)
        if not (focused := 2 * support > voters).any():
            continue
        share = support[focused] / voters
        title = (
            f"Table 2: agreement of {voters} voters on {focused.sum()} focused entities among {len(votes)} "
            f"(mean {100 * share.mean():.1f}%, variance {100 * share.var():.2f}%)"
        )
        levels = range(voters, voters // 2, -1)
        yield Table(
            title, ("Voters agreeing", *map(str, levels)), [["Entities", *(int((support == n).sum()) for n in levels)]]
        )
        scores = [Score(int((vote & focused).sum()), int(vote.sum()), int(focused.sum())) for vote in votes.T]
        ranked = sorted(enumerate(scores, 1), key=lambda voter: -voter[1].f1)
        yield Table(
            "Table 3: each voter against the majority", ("Voter", *_PRF), [[n, *_prf(score)] for n, score in ranked]
        )


def _prf(score: Score) -> tuple[float, float, float]:
    return score.precision, score.recall, score.f1


def _by_classifier(classifiers: Sequence[str]) -> list[str]:
    return [f"{classifier} {measure}" for classifier in classifiers for measure in _PRF]
