"""A language's `values.toml`, and the form in which it and the text are compared."""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from msgspec import Struct

from fner.languages import read_table
from fner.records import ValueType
from fner.text.characters import fold

Spellings = dict[str, str]  # a meaning, and the ways to write it, separated by commas

CACHED_PHRASES = 1 << 13

_PLAIN = {**dict.fromkeys(range(0x300, 0x370)), ord("–"): "-", ord("—"): "-", ord("~"): "-"}


class NumberTable(Struct, frozen=True, forbid_unknown_fields=True):
    decimal_marks: str
    group_marks: str
    usual_group_mark: str  # settles 1.200 where both readings are well formed; with any other mark it is ambiguous
    words: Spellings  # below a hundred, or whole hundreds written as one word
    scales: Spellings
    joiners: str = ""  # "and", as in "two hundred and five"
    positional: bool = False  # 二〇一九 is 2019, and 三万六 is 36,000


class SharedName(Struct, frozen=True, forbid_unknown_fields=True):
    """A name or sign that several currencies go by."""

    clues: Spellings  # a currency, and the strings that point to it in an article
    default: str | None = None


class ContextTable(Struct, frozen=True, forbid_unknown_fields=True):
    """Verbose regular expressions over the text as it was written."""

    past: str
    future: str
    stop: str  # a cue beyond this belongs to another statement
    joiner: str  # all that stands between two dates of one list or range
    verb_follows: bool = False  # whether a date usually comes before its verb


class ValueTable(Struct, frozen=True, forbid_unknown_fields=True):
    numbers: NumberTable
    parts: dict[ValueType, tuple[str, ...]]
    words: dict[str, Spellings]
    shared_names: dict[str, SharedName]
    context: ContextTable


@cache
def value_table(language: str) -> ValueTable:
    return read_table(language, "values", ValueTable)


def plain(text: str, language: str) -> str:
    """Folded, without accents, and with single spaces.

    >>> plain("Próximo  MIÉRCOLES", "es")
    'proximo miercoles'
    """
    if text.isascii():
        return " ".join(text.lower().split())
    return " ".join("".join(map(_plain_character(language), text)).split())


@cache
def _plain_character(language: str) -> Callable[[str], str]:
    @lru_cache(CACHED_PHRASES)
    def plain_character(character: str) -> str:
        return unicodedata.normalize("NFD", fold(character, language)).translate(_PLAIN)

    return plain_character


def meanings(spellings: Spellings, language: str) -> dict[str, str]:
    """Each plain spelling's meaning."""
    return {
        spelling.strip(): meaning
        for meaning, listed in spellings.items()
        for spelling in plain(listed, language).split(",")
    }
