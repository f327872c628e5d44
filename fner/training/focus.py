"""Trains the models that follow the tagger: the lexicon of names and the four focus classifiers."""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Flags
from fner.errors import CorpusError
from fner.feeds import clean
from fner.focus.classifier import Classifier, part
from fner.focus.features import EVERY_SECTION, paper_features
from fner.focus.models import PAPER_CLASSIFIERS
from fner.focus.network import Network
from fner.focus.scene import Features
from fner.names.entities import merge
from fner.names.lexicon import NAMES, Lexicon
from fner.options import ClassifierName
from fner.pipeline import Pipeline
from fner.training.corpus import Labelled
from fner.training.examples import Examples, Score, Tagged, Tags, answer, examples, in_batches, tag
from fner.training.focus_network import train_network
from fner.training.lexicon import learn_lexicon
from fner.training.readers import read_corpus
from fner.training.shortening import briefs, untitled

Reader = Callable[[Sequence[Labelled]], Examples]
Classifiers = dict[ClassifierName, Classifier]

UNLABELLED = ("unlabelled.jsonl.gz", "silver.train.jsonl.gz")  # counted where a language has them

_HELD_OUT = 5  # one article in so many
_FEWEST_TO_HOLD_OUT = 25


class Retrained(NamedTuple):
    classifiers: Classifiers
    before: Score  # on held-out articles, if there were enough to spare some
    after: Score
    missed: int  # focused entities that no candidate matched


def train_focus_models(
    corpora: Path,
    language: str,
    tagger: Tags | None,
    folds: Sequence[tuple[Tags | None, Sequence[Labelled]]],
    folder: Path,
    seed: int = 0,
) -> None:
    """Writes all of a language's name and focus models into `folder`.

    `folds` divides `news.train`, each part with a tagger that has not seen it: the classifiers must learn from
    the mistakes that they will meet. `tagger` reads the unlabelled articles, whose names are only counted.
    """
    found = [(tagged := tag(articles, language, unseen), answer(tagged, articles)) for unseen, articles in folds]
    given = [(tagged := tag(articles, language, None), answer(tagged, articles)) for _, articles in folds]
    paths = [path for name in UNLABELLED if (path := corpora / language / name).exists()]
    unlabelled = [tag(batch, language, tagger) for path in paths for batch in in_batches(read_corpus(path))]
    lexicon = learn_lexicon([*(tagged for tagged, _ in found), *unlabelled], found + given, language)
    lexicon.write(NAMES.path(folder, language))
    sources = [
        (partial(read_examples, language, unseen, lexicon, counted=True), articles) for unseen, articles in folds
    ]
    write_classifiers(train_classifiers(sources, language, seed), folder, language)


def retrain(
    articles: Sequence[Labelled], language: str, pipeline: Pipeline, *, from_scratch: bool, seed: int
) -> Retrained:
    """Trains on the entities that `pipeline` finds in a user's articles."""
    models = pipeline.load(language)
    start = models.classifier if isinstance(models.classifier, Network) and not from_scratch else None

    def read(labelled: Sequence[Labelled]) -> Examples:
        batch = pipeline.analyse_batch(language, range(len(labelled)), [clean(one.article) for one in labelled])
        tagged = Tagged(batch.tokens, batch.furniture, batch.mentions)
        return examples(tagged, answer(tagged, labelled), batch.entities, models.lexicon)

    before = after = Score()
    if len(articles) >= _FEWEST_TO_HOLD_OUT:
        shuffled, cut = random.Random(seed).sample(list(articles), len(articles)), len(articles) // _HELD_OUT
        trial = train_classifiers([(read, shuffled[cut:])], language, seed, start)[pipeline.options.classifier]
        held_out = [read(batch) for batch in in_batches(shuffled[:cut])]
        before, after = (evaluate(classifier, held_out) for classifier in (models.classifier, trial))
    missed = sum(int(batch.wanted.sum() - batch.focused.sum()) for batch in map(read, in_batches(articles)))
    return Retrained(train_classifiers([(read, articles)], language, seed, start), before, after, missed)


def train_classifiers(
    sources: Sequence[tuple[Reader, Sequence[Labelled]]], language: str, seed: int, start: Network | None = None
) -> Classifiers:
    whole = [read(batch) for read, articles in sources for batch in in_batches(articles)]
    require_both_kinds(whole)
    shortened = [
        read(batch)
        for read, articles in sources
        for batch in in_batches(untitled(articles[::2]) + briefs(articles, language))
    ]
    features, focused = joined(whole)
    classifiers: Classifiers = {name: kind.train(features, focused) for name, kind in PAPER_CLASSIFIERS.items()}
    return classifiers | {"network": train_network(whole + shortened, seed, start=start)}


def write_classifiers(classifiers: Classifiers, folder: Path, language: str) -> None:
    for name, classifier in classifiers.items():
        part(name).write(part(name).path(folder, language), classifier.arrays())


def evaluate(classifier: Classifier, batches: Iterable[Examples]) -> Score:
    return Score().plus(*(batch.score(classifier.judge(batch.scene, batch.idf).focused) for batch in batches))


def read_examples(
    language: str, tagger: Tags | None, lexicon: Lexicon, articles: Sequence[Labelled], *, counted: bool = False
) -> Examples:
    tagged = tag(articles, language, tagger)
    entities = merge(tagged.tokens, tagged.mentions, lexicon)
    return examples(tagged, answer(tagged, articles), entities, lexicon, counted=counted)


def require_both_kinds(batches: Sequence[Examples]) -> None:
    entities, focused = sum(len(batch.focused) for batch in batches), sum(int(batch.focused.sum()) for batch in batches)
    if focused in (0, entities):
        raise CorpusError(
            f"Of the {entities} entities found in the articles to train on, {focused} are labelled as focused. "
            'Training needs both kinds: give each article "entities": [{"names": [...], "focused": true}].'
        )


def joined(batches: Sequence[Examples], sections: Iterable[int] = EVERY_SECTION) -> tuple[Features, Flags]:
    """The paper's features of every candidate, and which are focused."""
    parts = [paper_features(batch.scene, batch.idf, sections) for batch in batches]
    features = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return features, np.concatenate([batch.focused for batch in batches])
