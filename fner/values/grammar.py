"""Cuts a phrase into the parts that its language's table lists, and gives the slots that they fill.

A part is a regular expression in which a space is optional and `<slot>` is one of the table's `words`, or a number
where the table has no such words. `<slot:pattern>` is a number of that form. Parts may come in any order. A phrase with
anything left over, or with two different values for a slot, has no reading: what is not understood is never ignored.
"""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from fner.records import ValueType
from fner.values.numbers import any_of, numbers
from fner.values.table import meanings, plain, value_table

CACHED_PHRASES = 1 << 13
_SLOT = re.compile(r"<([a-z_]+)(?::([^>]+))?>")
_BETWEEN_PARTS = re.compile(r"[ ,.;()]*")


class Slots(NamedTuple):
    words: Mapping[str, str]  # each word slot's meaning
    numbers: Mapping[str, Decimal]
    written: Mapping[str, str]  # each slot's own text

    def whole(self, slot: str) -> int | None:
        """A slot's value as an integer, whether it was a number or a word that means one."""
        return int(self.numbers[slot] if slot in self.numbers else self.words[slot]) if slot in self.written else None


class Grammar:
    def __init__(self, language: str, kind: ValueType) -> None:
        self._language = language
        self._numbers = numbers(language)
        self._meanings: dict[str, dict[str, str]] = {}
        self._parts = [self._compile(part) for part in value_table(language).parts[kind]]

    def parse(self, text: str) -> Slots | None:
        written = self._cut(plain(text, self._language))
        if not written:
            return None
        words, values = {}, {}
        for slot, found in written.items():
            if slot in self._meanings:
                words[slot] = self._meanings[slot][found]
            elif (value := Decimal(found) if found.isdecimal() else self._numbers.read(found)) is not None:
                values[slot] = value
            else:
                return None
        return Slots(words, values, written)

    def _cut(self, text: str) -> dict[str, str] | None:
        written: dict[str, str] = {}
        position = 0
        while position < len(text):
            match = next(filter(None, (part.match(text, position) for part in self._parts)), None)
            if match is None or match.end() == position:
                return None
            for slot, found in match.groupdict().items():
                if found is not None and not self._same(slot, written.setdefault(slot, found), found):
                    return None
            position = match.end()
        return written

    def _same(self, slot: str, one: str, other: str) -> bool:
        known = self._meanings.get(slot, {})
        return known.get(one, one) == known.get(other, other)

    def _compile(self, part: str) -> re.Pattern[str]:
        pattern = _SLOT.sub(self._group, part.replace(" ", " ?"))
        return re.compile(f"(?:{pattern})(?:(?<![a-z])|(?![a-z])){_BETWEEN_PARTS.pattern}")

    def _group(self, placeholder: re.Match[str]) -> str:
        slot, form = placeholder.groups()
        if spellings := value_table(self._language).words.get(slot):
            self._meanings[slot] = meanings(spellings, self._language)
            form = any_of(self._meanings[slot])
        elif form is None:
            form = self._numbers.pattern if slot == "amount" else f"[0-9]{{1,3}}(?![0-9])|{self._numbers.spelled}"
        return f"(?P<{slot}>{form})"


@lru_cache(CACHED_PHRASES)
def parse(kind: ValueType, phrase: str, language: str) -> Slots | None:
    return _grammar(language, kind).parse(phrase)


_grammar = cache(Grammar)
