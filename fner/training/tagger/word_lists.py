"""Name lists, word clusters and word vectors to a lexicon."""

import gzip
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fner.arrays.compiled import Floats, Hashes, Indices, allocating_kernel
from fner.errors import ModelError
from fner.languages import read_table
from fner.records import ENTITY_TYPES
from fner.tagging.lexicon import (
    CAPITAL_SENSE,
    DIMENSIONS,
    EXTENDS,
    KEY_BITS,
    LONGEST_PHRASE,
    LOWER_SENSE,
    MARKING,
    MOST_COLUMNS,
    WHOLE,
    Lexicon,
)
from fner.text.hashing import mix
from fner.text.tokens import tokenise_fields
from fner.training.corpus import Labelled

_VECTOR_SPREAD = 3  # the standard deviation of a stored component: about 3.6 bits of it survive rounding

Column = Mapping[str, int]  # a word or phrase, and its mark


class WordList(Struct, frozen=True, forbid_unknown_fields=True):
    """Tab-separated files, name first, that fill one column of the lexicon."""

    files: tuple[str, ...]
    kind: int | None = None  # the column that sorts the names into kinds
    only: str | None = None  # the one kind to keep
    count: int | None = None  # the column that says how common or large each is
    least: float = 0  # the smallest count to keep
    drop: tuple[str, ...] = ()  # last words, such as "Inc.", without which a name is listed too
    by_word: bool = False  # list the names' words, by how many names have each


class _Numerals(Struct):
    words: dict[str, str]
    scales: dict[str, str]


class _ValueWords(Struct):
    numbers: _Numerals
    words: dict[str, dict[str, str]]


class WordVectors(NamedTuple):
    """Words, commonest first, each with a row of `table`."""

    words: Sequence[str]
    rows: Indices
    table: Floats


def read_rows(path: Path) -> Iterator[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        yield from (line.rstrip("\n").split("\t") for line in lines)


def list_column(folder: Path, source: WordList) -> Column:
    kinds: dict[str, int] = {}
    marks: dict[str, int] = {}
    for row in (row for name in source.files for row in read_rows(folder / f"{name}.tsv.gz")):
        kind = "" if source.kind is None else row[source.kind]
        count = 0 if source.count is None else float(row[source.count])
        if source.only not in (None, kind) or count < source.least:
            continue
        size = 1 + min(31, max(0, round(math.log(count / (source.least or 1), 4)))) if count else 1
        words = row[0].split()
        while words:
            name = " ".join(words).rstrip(",")
            marks[name] = max(marks.get(name, 0), 16 * size + kinds.setdefault(kind, len(kinds)))
            if words.pop().rstrip(".,").lower() not in source.drop:
                break
    if source.by_word:
        counts = Counter(word for name in marks for word in name.lower().split())
        return {word: count.bit_length() for word, count in counts.items()}
    return marks


def name_column(articles: Iterable[Labelled]) -> Column:
    """Each labelled name's commonest type, and whether one, a few or many articles give it that type."""
    uses: Counter[tuple[str, int]] = Counter()
    for article in articles:
        named = [(getattr(article, field)[start:end], label) for field, start, end, label in article.mentions]
        uses.update({(name.lower(), ENTITY_TYPES.index(label)): 1 for name, label in named if label in ENTITY_TYPES})
    commonest_last = reversed(uses.most_common())
    return {name: len(ENTITY_TYPES) * min(3, count.bit_length()) + label for (name, label), count in commonest_last}


def value_column(language: str) -> Column:
    """The words that values are read from, by kind: months, currencies, numerals and so on."""
    table = read_table(language, "values", _ValueWords)
    kinds = [table.numbers.words, table.numbers.scales, *table.words.values()]
    return {word: mark for mark, kind in enumerate(kinds, 1) for words in kind.values() for word in words.split(", ")}


def cluster_columns(path: Path) -> list[Column]:
    """Brown clusters of the lower-case and capitalised forms, whole and by the first eight bits."""
    forms: tuple[dict[str, int], ...] = ({}, {})
    for word, cluster, _ in sorted(read_rows(path), key=lambda row: -float(row[2])):
        if int(cluster) and word.isalpha():
            forms[word != word.lower()].setdefault(word.lower(), int(cluster))
    return [{word: 1 + cluster % size for word, cluster in form.items()} for form in forms for size in (65521, 256)]


def rank_columns(words: Iterable[str]) -> list[Column]:
    """How common each word is, and how much more in one case than in the others, from a list with commonest first."""
    ranks: dict[str, list[float]] = defaultdict(lambda: [math.inf] * 3)
    for rank, word in enumerate(words):
        form = 0 if word == word.lower() else 2 if word.isupper() else 1
        found = ranks[word.lower()]
        found[form] = min(found[form], math.log2(rank + 100))

    def lead(own: float, other: float) -> int:
        return 0 if own == math.inf else 20 if other == math.inf else 10 + max(-8, min(8, round(other - own)))

    return [
        {word: round(min(found)) for word, found in ranks.items()},
        {word: lead(min(found[1:]), found[0]) for word, found in ranks.items()},
        {word: lead(found[2], min(found[:2])) for word, found in ranks.items()},
    ]


def build_lexicon(language: str, columns: Sequence[Column], vectors: WordVectors | None) -> Lexicon:
    """Where spellings fold to one entry, the first in a column wins."""
    if len(columns) > MOST_COLUMNS:
        raise ModelError(f"the lexicon would have {len(columns)} columns, and {MOST_COLUMNS} fit. Join some lists.")
    vectors = vectors or WordVectors([], np.empty(0, np.int32), np.empty((0, DIMENSIONS), np.float32))
    keyed = [phrase_keys(list(names), language) for names in (vectors.words, *columns)]
    whole, prefixes = (np.concatenate(parts) for parts in zip(*keyed, strict=True))
    keys = np.union1d(whole, prefixes)
    kinds = WHOLE * np.isin(keys, whole) | EXTENDS * np.isin(keys, prefixes)
    marks = np.zeros((len(keys) + 1, len(columns)), np.uint16)
    for number, column in enumerate(columns):
        marks[np.searchsorted(keys, keyed[number + 1][0])[::-1], number] = list(column.values())[::-1]
    facts = np.zeros((len(marks), 3), np.int32)
    marks, facts[:, MARKING] = np.unique(marks, axis=0, return_inverse=True)
    used, rows = np.unique(vectors.rows, return_inverse=True)
    sense = np.array([LOWER_SENSE if word == word.lower() else CAPITAL_SENSE for word in vectors.words], np.intp)
    facts[np.searchsorted(keys, keyed[0][0])[::-1], sense[::-1]] = rows[::-1] + 1
    return Lexicon.of(keys | kinds.astype(np.uint64), facts, marks, _compress(vectors.table[used]))


def phrase_keys(phrases: Sequence[str], language: str) -> tuple[Hashes, Hashes]:
    """Each phrase's key, which is 0 if it is empty or too long, and the keys of all their prefixes."""
    tokens = tokenise_fields(phrases, language)
    return _chain(tokens.word, tokens.field_bounds)


@allocating_kernel
def _chain(word: Hashes, bounds: Indices) -> tuple[Hashes, Hashes]:
    whole, prefixes = np.zeros(len(bounds) - 1, np.uint64), np.zeros(len(word), np.uint64)
    for phrase in range(len(whole)):
        first, stop = bounds[phrase], bounds[phrase + 1]
        if 0 < stop - first <= LONGEST_PHRASE:
            key = word[first]
            for token in range(first + 1, stop):
                prefixes[token] = key & KEY_BITS if token > first + 1 else 0
                key = mix(key, word[token])
            whole[phrase] = key & KEY_BITS
    return whole, prefixes


def _compress(table: Floats) -> NDArray[np.int8]:
    """The directions' main components, as small integers, under a row of zeros."""
    compressed = np.zeros((len(table) + 1, DIMENSIONS), np.int8)
    if len(table):
        centred = table / (np.linalg.norm(table, axis=1, keepdims=True) + 1e-9)
        centred -= centred.mean(axis=0)
        variances, axes = np.linalg.eigh(centred.T @ centred)
        components = centred @ (axes[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25)
        compressed[1:] = np.rint(components * (_VECTOR_SPREAD / components.std())).clip(-127, 127)
    return compressed
