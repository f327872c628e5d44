"""Corpora to a finished tagger: the vocabulary, the order of the batches, and the calibration."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from fner.arrays.compiled import Flags, Hashes
from fner.tagging.discriminative import Discriminative
from fner.tagging.features import NO_FEATURE, describe, state_features
from fner.tagging.layout import lay_out
from fner.tagging.lexicon import Lexicon
from fner.tagging.posteriors import Doubles
from fner.tagging.spans import Spans
from fner.tagging.tagger import UNCALIBRATED, Estimator, Tagger, decode
from fner.text.hashing import distinct
from fner.text.tokens import tokenise, unit_of
from fner.training.corpus import Aligned, Labelled, align
from fner.training.tagger.learner import Learner, Settings
from fner.training.tagger.variation import FORMS, unchanged

Batch = tuple[int, list[Labelled]]  # a corpus's number, and some of its articles
Track = Callable[[Sequence[Batch]], Iterable[Batch]]

_BATCH_BYTES = 7_000  # of UTF-8, which is about as many tokens in any script
_MIXED = 0.85  # the share of the run in which every source is read
_WARM_UP = 100  # steps
_VOCABULARY_BATCH = 8  # articles; a feature must be in two such batches


class Source(NamedTuple):
    articles: Sequence[Labelled]
    passes: float


class Plan(NamedTuple):
    """The first source sets the conventions that the tagger will follow."""

    language: str
    sources: Sequence[Source]
    forms: Mapping[str, float]  # how often an article is read in each of `variation.FORMS`
    settings: Settings = Settings()
    seed: int = 0


def train_discriminative(plan: Plan, start: Lexicon | Discriminative, track: Track = iter) -> Discriminative:
    """Learns from nothing but a lexicon, or goes on from a trained model."""
    random = np.random.default_rng(plan.seed)
    lexicon = start.lexicon if isinstance(start, Discriminative) else start
    features = _vocabulary(plan, lexicon)
    if isinstance(start, Discriminative):
        features = np.union1d(features, start.vocabulary.keys)
    learner = Learner(lexicon, features, len(plan.sources), plan.settings, random)
    if isinstance(start, Discriminative):
        learner.start_from(start)
    forms = [*(FORMS[name] for name in plan.forms), unchanged]
    chances = [*plan.forms.values(), 1 - sum(plan.forms.values())]
    batches = _schedule(plan.sources, random)
    warm_up = min(_WARM_UP, len(batches) / 4)
    for number, (corpus, articles) in enumerate(track(batches)):
        drawn = random.choice(len(forms), len(articles), p=chances)
        data = align([forms[form](article) for form, article in zip(drawn, articles, strict=True)], plan.language)
        learner.step(data, corpus, pace=min(1, (number + 1) / warm_up) * (1 - number / len(batches)))
    return learner.finish()


def calibrated(estimator: Estimator, held_out: Sequence[Labelled], language: str) -> Tagger:
    """Fits a logistic curve from the lattice's probabilities to how often names in `held_out` are right."""
    data = align(held_out, language)
    spans, evidence = decode(estimator, data.tokens)
    judged = spans.is_name & data.labelled[unit_of(data.tokens.article_bounds, spans.first), spans.label]
    judged &= ~data.unknown[spans.first]
    evidence, right = evidence[judged], are_right(spans, data)[judged]

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        odds, drift = evidence @ weights, weights - UNCALIBRATED  # the prior matters where few names are held out
        value = drift @ drift - log_expit(np.where(right, odds, -odds)).sum()
        return float(value), 2 * drift + (expit(odds) - right) @ evidence

    return Tagger(estimator, minimize(loss, UNCALIBRATED.astype(np.float64), jac=True).x.astype(np.float32))


def are_right(spans: Spans, data: Aligned) -> Flags:
    truth = set(zip(*(column.tolist() for column in data.spans[:3]), strict=True))
    return np.array([span in truth for span in zip(*(column.tolist() for column in spans[:3]), strict=True)], np.bool_)


def _vocabulary(plan: Plan, lexicon: Lexicon) -> Hashes:
    seen = []
    for articles, _ in plan.sources:
        for first in range(0, len(articles), _VOCABULARY_BATCH):
            tokens = tokenise([item.article for item in articles[first : first + _VOCABULARY_BATCH]], plan.language)
            layout = lay_out(tokens, lexicon)
            features = describe(tokens, layout, lexicon, distinct(layout.keys)[1]).features.ravel()
            seen.append(features[distinct(features)[1]])
    features, batches = np.unique(np.concatenate(seen), return_counts=True)
    # Some case states arise only in the other forms.
    return np.union1d(features[(batches > 1) & (features != NO_FEATURE)], state_features())


def _schedule(sources: Sequence[Source], random: np.random.Generator) -> list[Batch]:
    """Each source's batches, spread evenly over the run. Its end is left to the first source."""
    timed = []
    for corpus, source in enumerate(sources):
        batches = list(_batches(source, random))
        times = (np.arange(len(batches)) + random.random(len(batches))) / len(batches) * (_MIXED if corpus else 1)
        timed += [(time, corpus, batch) for time, batch in zip(times, batches, strict=True)]
    return [(corpus, batch) for _, corpus, batch in sorted(timed, key=lambda item: item[0])]


def _batches(source: Source, random: np.random.Generator) -> Iterator[list[Labelled]]:
    order = np.concatenate([random.permutation(len(source.articles)) for _ in range(int(source.passes) + 1)])
    batch: list[Labelled] = []
    size = 0
    for number in order[: round(source.passes * len(source.articles))]:
        batch.append(article := source.articles[number])
        size += len((article.title + article.body).encode(errors="replace"))
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
