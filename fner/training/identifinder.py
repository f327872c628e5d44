"""Counts IdentiFinder's events in labelled text."""

from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Flags, Indices
from fner.errors import CorpusError
from fner.tagging.identifinder import IdentiFinder, word_numbers
from fner.tagging.identifinder_counts import (
    BOUNDARY,
    END_PAIR,
    END_WORD,
    FIRST_KNOWN_WORD,
    UNKNOWN_WORD,
    Events,
    F,
    Ids,
    Tally,
)
from fner.tagging.identifinder_features import word_features
from fner.tagging.lattice import BEGIN, CONTINUE, IMPOSSIBLE, K, Segments, viterbi
from fner.tagging.spans import OUTSIDE, Spans
from fner.text.hashing import index_of
from fner.text.tokens import Tokens
from fner.training.corpus import Aligned

_SENTENCES_AT_ONCE = 5_000  # bounds the memory of a lattice


class Path(NamedTuple):
    label: Codes  # [tokens]
    begins: Flags  # [tokens] whether a segment begins here


def train_identifinder(data: Aligned) -> IdentiFinder:
    """Counting needs every token's class. So where some articles leave classes unlabelled, a model of those that
    label the most fills in the gaps first."""
    if not len(data.tokens.start):
        raise CorpusError("There is no text to train on.")
    path = _path_through(data.spans, data.tokens.sentence_bounds)
    article = np.repeat(np.arange(len(data.labelled)), np.diff(data.tokens.article_bounds))
    classes = data.labelled.sum(axis=1)[article]
    fullest = classes == classes.max()
    model = _count(data.tokens, path, fullest)
    if fullest.all() and not data.unknown.any():
        return model
    return _count(data.tokens, _completed(model, data, path, article), np.ones_like(fullest))


def _path_through(segments: Segments | Spans, sentence_bounds: Indices) -> Path:
    label = np.full(sentence_bounds[-1], OUTSIDE, np.uint8)
    begins = np.zeros(len(label) + 1, np.bool_)
    for first, stop, kind in zip(segments.first.tolist(), segments.stop.tolist(), segments.label.tolist(), strict=True):
        label[first:stop] = kind
    begins[segments.first] = begins[segments.stop] = begins[sentence_bounds] = True
    return Path(label, begins[:-1])


def _completed(model: IdentiFinder, data: Aligned, path: Path, article: Ids) -> Path:
    """The best path that keeps every label and adds only what the corpus left open."""
    label, begins = path.label.copy(), path.begins.copy()
    for low in range(0, len(data.tokens.sentence_bounds) - 1, _SENTENCES_AT_ONCE):
        bounds = data.tokens.sentence_bounds[low : low + _SENTENCES_AT_ONCE + 1]
        part = slice(bounds[0], bounds[-1])
        named = path.label[part] != OUTSIDE
        allowed = ~data.labelled[article[part]] | data.unknown[part, None]
        allowed[named] = path.label[part][named, None] == np.arange(K)
        lattice = model.lattice(_sentences(data.tokens, bounds))
        lattice.scores[:, BEGIN][~allowed | (named & ~path.begins[part])[:, None]] = IMPOSSIBLE
        lattice.scores[:, CONTINUE][~allowed | (named & path.begins[part])[:, None]] = IMPOSSIBLE
        label[part], begins[part] = _path_through(viterbi(lattice), lattice.bounds)
    return Path(label, begins)


def _sentences(tokens: Tokens, bounds: Indices) -> Tokens:
    """A run of sentences as one article."""
    part = slice(bounds[0], bounds[-1])
    return tokens._replace(
        start=tokens.start[part],
        end=tokens.end[part],
        word=tokens.word[part],
        shape=tokens.shape[part],
        sentence_bounds=bounds - bounds[0],
        field_bounds=np.array([0, 0, bounds[-1] - bounds[0]], np.int32),
    )


def _count(tokens: Tokens, path: Path, chosen: Flags) -> IdentiFinder:
    """Counts the chosen tokens, which are whole sentences.

    The unknown-word model is counted on each half of the text with the words of the other half as its vocabulary.
    Its events, those that involve an unknown word, join the rest, so that each distribution still sums to one.
    """
    hashes, times = np.unique(tokens.word[chosen], return_counts=True)
    vocabulary = hashes[np.argsort(-times, kind="stable")]
    words, features = word_numbers(index_of(vocabulary), tokens)[chosen], word_features(tokens)[chosen]
    opens = np.zeros(len(chosen), np.bool_)
    opens[tokens.sentence_bounds[:-1]] = True
    path, opens = Path(path.label[chosen], path.begins[chosen]), opens[chosen]
    second_half = np.arange(len(words)) >= len(words) // 2
    in_both = np.isin(words, np.intersect1d(words[second_half], words[~second_half]))
    pairs = (len(vocabulary) + FIRST_KNOWN_WORD) * F
    known = _events(words * F + features, path, opens, pairs, np.ones_like(in_both))
    unknown = _events(np.where(in_both, words, UNKNOWN_WORD) * F + features, path, opens, pairs, ~in_both)
    pooled = (Tally.of(*map(np.append, one, other)) for one, other in zip(known, unknown, strict=True))
    return IdentiFinder(vocabulary, Events(*pooled))


def _events(pair: Ids, path: Path, opens: Flags, pairs: int, counted: Flags) -> Events:
    """The events that involve a counted token."""
    label, begins = path.label.astype(np.int64), path.begins
    previous_pair = np.where(opens, END_WORD * F, np.roll(pair, 1))
    previous_label = np.where(opens, BOUNDARY, np.roll(label, 1))
    after_counted = np.where(opens, counted.all(), np.roll(counted, 1))
    entered, opened, continued = begins & after_counted, begins & counted, ~begins & (counted | after_counted)
    ended, closed = np.roll(begins, -1) & counted, np.roll(opens, -1) & counted
    return Events(
        classes=Tally.of(
            np.append(previous_pair[entered], pair[closed]) // F,
            np.append((previous_label * (K + 1) + label)[entered], label[closed] * (K + 1) + BOUNDARY),
        ),
        first_words=Tally.of(pair[opened], (previous_label * K + label)[opened]),
        next_words=Tally.of(
            np.append((previous_pair * pairs + pair)[continued], pair[ended] * pairs + END_PAIR),
            np.append(label[continued], label[ended]),
        ),
    )
