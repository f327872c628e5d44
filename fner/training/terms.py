"""Counts the articles that hold each term."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fner.records import Article
from fner.text.tokens import tokenise
from fner.uses.terms import NO_TERM, TERMS, terms_of, write_rarity

_ARTICLES_AT_ONCE = 500
_FEWEST_ARTICLES = 3  # a rarer term is left out, and counts as never seen


def train_terms(articles: Sequence[Article], language: str, folder: Path) -> Path:
    """Writes the language's table of terms into a model folder. The articles need no labels."""
    held = []
    for first in range(0, len(articles), _ARTICLES_AT_ONCE):
        tokens = tokenise(articles[first : first + _ARTICLES_AT_ONCE], language)
        held += [np.unique(terms) for terms in np.split(terms_of(tokens), tokens.article_bounds[1:-1])]
    terms, frequencies = np.unique(np.concatenate(held), return_counts=True)
    kept = (frequencies >= _FEWEST_ARTICLES) & (terms != NO_TERM)
    path = TERMS.path(folder, language)
    write_rarity(path, terms[kept], frequencies[kept].astype(np.int32), len(articles))
    return path
