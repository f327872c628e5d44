"""A batch of articles as flat arrays of tokens, with its sentences, paragraphs and fields."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Codes, Hashes, Indices
from fner.languages import read_table
from fner.records import Article
from fner.text.characters import CodePoints, TextTable, alphabet, code_points
from fner.text.hashing import HashIndex, index_of
from fner.text.scanner import Scanned, scan


class Tokens(NamedTuple):
    """Article `a` has fields `2a` (its title) and `2a + 1` (its body).

    Each `*_bounds` array holds the first token of each unit and then the number of tokens. Fields may be empty.
    """

    language: str
    text: str  # every field, each followed by a line feed
    points: CodePoints  # of `text`
    folded: CodePoints
    start: Indices  # [tokens] offsets into `text`
    end: Indices
    word: Hashes  # [tokens] hash of the folded token
    shape: Codes  # [tokens] one of the shapes in `scanner`
    sentence_bounds: Indices
    paragraph_bounds: Indices
    field_bounds: Indices
    field_offsets: Indices  # [fields + 1] where each field begins in `text`

    @property
    def article_bounds(self) -> Indices:
        return self.field_bounds[::2].copy()

    def articles(self, first: int, stop: int) -> "Tokens":
        """A run of the batch's articles, with its tokens numbered from zero. It shares the batch's text."""
        fields = slice(2 * first, 2 * stop + 1)
        low, high = self.field_bounds[2 * first], self.field_bounds[2 * stop]

        def within(bounds: Indices) -> Indices:
            inside: Indices = bounds[bounds.searchsorted(low) : bounds.searchsorted(high) + 1] - low
            return inside

        return self._replace(
            start=self.start[low:high],
            end=self.end[low:high],
            word=self.word[low:high],
            shape=self.shape[low:high],
            sentence_bounds=within(self.sentence_bounds),
            paragraph_bounds=within(self.paragraph_bounds),
            field_bounds=self.field_bounds[fields] - low,
            field_offsets=self.field_offsets[fields],
        )


def tokenise(articles: Sequence[Article], language: str) -> Tokens:
    return tokenise_fields([text for article in articles for text in (article.title, article.body)], language)


def tokenise_fields(fields: Sequence[str], language: str) -> Tokens:
    """Tokenises texts as fields of their own.

    >>> tokens = tokenise_fields(["Mr. O'Neil's U.S.-led bid: $2.5bn."], "en")
    >>> [tokens.text[start:end] for start, end in zip(tokens.start, tokens.end)]
    ['Mr.', "O'Neil", "'s", 'U.S.', '-', 'led', 'bid', ':', '$', '2.5bn', '.']
    """
    return _tokenise(fields, language, _abbreviations(language))


def unit_of(bounds: Indices, tokens: Indices) -> Indices:
    """The sentence, paragraph, field or article that holds each token, given those units' bounds."""
    return bounds[1:].searchsorted(tokens, "right").astype(np.int32)


def unit_limits(bounds: Indices) -> Indices:
    """For each token, where its unit ends."""
    return bounds[1:].repeat(bounds[1:] - bounds[:-1])


def _tokenise(fields: Sequence[str], language: str, abbreviations: HashIndex) -> Tokens:
    text = "\n".join([*fields, ""])
    offsets = np.array([0, *accumulate([len(field) + 1 for field in fields])], np.int32)
    points, found = code_points(text), Scanned.room(len(text), len(fields))
    count, sentences, paragraphs = scan(points, offsets, alphabet(language), abbreviations, found)
    return Tokens(  # of copies, since views would keep all the room
        language=language,
        text=text,
        points=points,
        folded=found.folded[: len(text)],
        start=found.start[:count].copy(),
        end=found.end[:count].copy(),
        word=found.word[:count].copy(),
        shape=found.shape[:count].copy(),
        sentence_bounds=found.sentence_bounds[: sentences + 1].copy(),
        paragraph_bounds=found.paragraph_bounds[: paragraphs + 1].copy(),
        field_bounds=found.field_bounds,
        field_offsets=offsets,
    )


@cache
def _abbreviations(language: str) -> HashIndex:
    words = read_table(language, "text", TextTable).abbreviations.split()
    return index_of(np.unique(_tokenise(words, language, index_of(np.empty(0, np.uint64))).word))
