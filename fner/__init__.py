"""Focused named entity recognition for news: `fner.load()` gives a pipeline, which enriches articles."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from fner.errors import ArticleError, FnerError, ModelError
from fner.options import ClassifierName, Matching, Options, TaggerName
from fner.records import Article, Enriched, Entity, Mention, Origin, Sentence, Value, to_json

if TYPE_CHECKING:
    from fner.pipeline import Pipeline

__all__ = [
    "Article",
    "ArticleError",
    "Enriched",
    "Entity",
    "FnerError",
    "Mention",
    "ModelError",
    "Options",
    "Origin",
    "Sentence",
    "Value",
    "load",
    "to_json",
]


def load(
    model: str | PathLike[str] | None = None,
    *,
    tagger: TaggerName = "discriminative",
    classifier: ClassifierName = "network",
    matching: Matching = "guarded",
    aliases: str | PathLike[str] | None = None,
    learn: bool = False,
) -> "Pipeline":
    """A pipeline for every language. Each language's models are read when its first article arrives.

    The settings are those of `Options`. With `learn`, each article is added to the document frequencies.

    >>> record = load()({"title": "Boeing wins order", "body": "Boeing Co said it had won an order from Canada."})
    >>> [entity.key for entity in record.focused]
    ['organization:boeing']
    """
    from fner.pipeline import Pipeline  # NumPy and Numba are slow to import, and records alone need neither

    options = Options(
        model=None if model is None else Path(model),
        tagger=tagger,
        classifier=classifier,
        matching=matching,
        aliases=None if aliases is None else Path(aliases),
    )
    return Pipeline(options, learn=learn)
