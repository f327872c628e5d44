"""Rebuilds a language's shipped models from the corpora, as its `training.toml` says."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from fner.errors import CorpusError
from fner.languages import read_table
from fner.tagging.lexicon import Lexicon
from fner.tagging.tagger import Tagger
from fner.training.corpus import Labelled, align
from fner.training.focus import train_focus_models
from fner.training.identifinder import train_identifinder
from fner.training.readers import read_corpus
from fner.training.tagger.fitting import Plan, Source, Track, calibrated, train_discriminative
from fner.training.tagger.learner import Settings
from fner.training.tagger.word_lists import (
    WordList,
    WordVectors,
    build_lexicon,
    cluster_columns,
    list_column,
    name_column,
    rank_columns,
    value_column,
)
from fner.training.terms import train_terms

FOLDS = 3
_FOLD_EFFORT = 0.5  # the share of the passes that a fold's tagger gets
_ANY_SPELLING = 20_000  # past this rank, a vector is kept only for a word of letters


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    """Corpora are named as their files are, less `.jsonl.gz`."""

    passes: dict[str, float]  # over each corpus; the first sets the conventions and teaches the focus
    held_out: str  # calibrates the confidence
    counted: tuple[str, ...]  # IdentiFinder's corpora
    terms: tuple[str, ...]  # whose words are counted for summaries and stories
    forms: dict[str, float] = {}
    settings: Settings = Settings()
    vectors: str | None = None  # a spaCy package
    vector_words: int = 0
    clusters: str | None = None
    lists: tuple[WordList, ...] = ()
    borrowed_names: tuple[str, ...] = ()  # corpora, as LANGUAGE/NAME, that give a list of names and are not trained on


def read_recipe(language: str) -> Recipe:
    return read_table(language, "training", Recipe)


def rebuild(
    corpora: Path, packages: Path, language: str, folder: Path, seed: int, track: Callable[[str], Track]
) -> None:
    """Writes every model of `language` into `folder`. `packages` holds the spaCy package with the word vectors."""
    recipe = read_recipe(language)
    lexicon = assemble_lexicon(corpora, packages, language, recipe)
    sources = [Source(read_named(corpora / language, [name]), passes) for name, passes in recipe.passes.items()]
    plan = Plan(language, sources, recipe.forms, recipe.settings, seed)
    held_out = read_named(corpora / language, [recipe.held_out])

    tagger = calibrated(train_discriminative(plan, lexicon, track(f"{language}: tagger")), held_out, language)
    tagger.save(folder, language)
    counted = train_identifinder(align(read_named(corpora / language, recipe.counted), language))
    calibrated(counted, held_out, language).save(folder, language)
    train_terms([item.article for item in read_named(corpora / language, recipe.terms)], language, folder)
    folds = [train_fold(plan, lexicon, fold, held_out, track(f"{language}: fold {fold + 1}")) for fold in range(FOLDS)]
    train_focus_models(corpora, language, tagger, folds, folder, seed)


def train_fold(
    plan: Plan, lexicon: Lexicon, fold: int, held_out: Sequence[Labelled], track: Track
) -> tuple[Tagger, Sequence[Labelled]]:
    """Every third article of the first corpus, with a tagger that has not seen them."""
    first, *others = plan.sources
    kept = [article for number, article in enumerate(first.articles) if number % FOLDS != fold]
    sources = [Source(articles, passes * _FOLD_EFFORT) for articles, passes in (first._replace(articles=kept), *others)]
    estimator = train_discriminative(plan._replace(sources=sources), lexicon, track)
    return calibrated(estimator, held_out, plan.language), first.articles[fold::FOLDS]


def assemble_lexicon(corpora: Path, packages: Path, language: str, recipe: Recipe) -> Lexicon:
    lists = corpora / "lexicons"
    vectors = _read_vectors(packages, recipe.vectors, recipe.vector_words) if recipe.vectors else None
    columns = [value_column(language), *(list_column(lists, source) for source in recipe.lists)]
    if vectors:
        columns += rank_columns(vectors.words)
    if recipe.clusters:
        columns += cluster_columns(lists / f"{recipe.clusters}.tsv.gz")
    if recipe.borrowed_names:
        columns.append(name_column(read_named(corpora, recipe.borrowed_names)))
    return build_lexicon(language, columns, vectors)


def read_named(folder: Path, names: Sequence[str]) -> list[Labelled]:
    return [article for name in names for article in read_corpus(folder / f"{name}.jsonl.gz")]


def _read_vectors(packages: Path, name: str, most: int) -> WordVectors:
    folder = next(packages.glob(f"**/{name}-*/vocab"), None)
    if folder is None:
        raise CorpusError(f"{packages}: does not hold spaCy's {name}, whose word vectors are needed. Run `make peers`.")
    from spacy.vocab import Vocab

    vocabulary = Vocab().from_disk(folder)
    ranked = [(vocabulary.strings[key], row) for key, row in list(vocabulary.vectors.key2row.items())[:most]]
    kept = [
        (word, row)
        for rank, (word, row) in enumerate(ranked)
        if rank < _ANY_SPELLING or word.replace(".", "").replace("'", "").isalpha()
    ]
    rows = np.array([row for _, row in kept], np.int32)
    return WordVectors([word for word, _ in kept], rows, np.asarray(vocabulary.vectors.data))
