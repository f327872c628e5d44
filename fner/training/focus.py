"""Trains the models that follow the tagger: the lexicon of names and the four focus classifiers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from fner.compiled import Flags
from fner.errors import CorpusError
from fner.focus.classifier import Classifier, part
from fner.focus.features import paper_features
from fner.focus.models import PAPER_CLASSIFIERS
from fner.focus.network import Network
from fner.focus.scene import Features
from fner.names.entities import merge
from fner.names.lexicon import NAMES, Lexicon
from fner.options import ClassifierName, Matching
from fner.text.tokens import tokenise
from fner.training.corpus import Labelled
from fner.training.examples import Examples, Tags, answer, examples, in_batches, tag
from fner.training.focus_network import train_network
from fner.training.lexicon import learn_lexicon
from fner.training.readers import read_corpus

Folds = Sequence[tuple[Tags | None, Sequence[Labelled]]]

UNLABELLED = ("unlabelled.jsonl.gz", "silver.train.jsonl.gz")  # counted where a language has them

_SHORTENED = 3  # one article in so many is also learnt without its title, and another as a brief


def train_focus_models(
    corpora: Path, language: str, tagger: Tags | None, folds: Folds, folder: Path, seed: int = 0
) -> None:
    """Writes all of a language's name and focus models into `folder`.

    `folds` divides `news.train`, each part with a tagger that has not seen it: the classifiers must learn from
    the mistakes that they will meet. `tagger` reads the unlabelled articles, whose names are only counted.
    """
    labelled = [(tagged := tag(articles, language, held_out), answer(tagged, articles)) for held_out, articles in folds]
    paths = [path for name in UNLABELLED if (path := corpora / language / name).exists()]
    unlabelled = [tag(batch, language, tagger) for path in paths for batch in in_batches(read_corpus(path))]
    exact = [(tagged := tag(articles, language, None), answer(tagged, articles)) for _, articles in folds]
    lexicon = learn_lexicon([*(tagged for tagged, _ in labelled), *unlabelled], labelled + exact, language)
    lexicon.write(NAMES.path(folder, language))
    write_classifiers(train_classifiers(folds, language, lexicon, counted=True, seed=seed), folder, language)


def train_classifiers(
    folds: Folds,
    language: str,
    lexicon: Lexicon,
    *,
    matching: Matching = "guarded",
    counted: bool = False,
    start: Network | None = None,
    seed: int = 0,
) -> dict[ClassifierName, Classifier]:
    """The network is trained on from `start`, if there is one. `counted` is as in `examples`."""

    def read(view: Callable[[Sequence[Labelled]], Sequence[Labelled]]) -> list[Examples]:
        return [
            batch
            for tagger, articles in folds
            for batch in read_examples(view(articles), language, tagger, lexicon, matching, counted=counted)
        ]

    whole = read(lambda articles: articles)
    features, focused = joined(whole)
    if focused.all() or not focused.any():
        raise CorpusError(
            f"Of the {len(focused)} entities found in the {language} articles, {focused.sum()} are labelled as focused. "
            'Training needs both kinds: give each article "entities": [{"names": [...], "focused": true}].'
        )
    shortened = read(lambda articles: untitled(articles[::_SHORTENED]) + briefs(articles[1::_SHORTENED], language))
    paper = {name: kind.train(features, focused) for name, kind in PAPER_CLASSIFIERS.items()}
    return {"network": train_network(whole + shortened, seed, start=start), **paper}


def write_classifiers(classifiers: dict[ClassifierName, Classifier], folder: Path, language: str) -> None:
    for name, classifier in classifiers.items():
        part(name).write(part(name).path(folder, language), classifier.arrays())


def read_examples(
    articles: Sequence[Labelled],
    language: str,
    tagger: Tags | None,
    lexicon: Lexicon,
    matching: Matching = "guarded",
    *,
    counted: bool = False,
) -> Iterator[Examples]:
    for batch in in_batches(articles):
        tagged = tag(batch, language, tagger)
        entities = merge(tagged.tokens, tagged.mentions, lexicon, matching)
        yield examples(tagged, answer(tagged, batch), entities, lexicon, counted=counted)


def joined(batches: Sequence[Examples]) -> tuple[Features, Flags]:
    """The paper's features of every candidate, and which are focused."""
    parts = [paper_features(batch.scene, batch.idf) for batch in batches]
    features = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return features, np.concatenate([batch.focused for batch in batches])


def untitled(articles: Iterable[Labelled]) -> list[Labelled]:
    return [_cut(article, "", article.body) for article in articles if article.body.strip()]


def briefs(articles: Sequence[Labelled], language: str) -> list[Labelled]:
    """Each article's title and first sentence."""
    tokens = tokenise([article.article for article in articles], language)
    following = np.searchsorted(tokens.sentence_bounds, tokens.field_bounds[1::2], side="right")
    stops = np.minimum(tokens.sentence_bounds.take(following, mode="clip"), tokens.field_bounds[2::2])
    ends = np.maximum(np.append(0, tokens.end)[stops] - tokens.field_offsets[1::2], 0)
    return [_cut(article, article.title, article.body[:end]) for article, end in zip(articles, ends, strict=True)]


def _cut(article: Labelled, title: str, body: str) -> Labelled:
    """Keeps the labels of what remains."""
    texts = {"title": title, "body": body}
    return replace(
        article,
        title=title,
        body=body,
        mentions=tuple(mention for mention in article.mentions if mention[2] <= len(texts[mention[0]])),
        unknown=(),
        entities=tuple(entity for entity in article.entities if any(n in title or n in body for n in entity.names)),
    )
