"""Cuts a phrase into the parts that its language's table lists, and gives the slots that they fill.

A part is a regular expression in which a space is optional and `<slot>` is one of the table's `words`, or a number
where the table has no such words. `<slot:pattern>` is a number of that form. Parts may come in any order. A phrase with
anything left over, or with two different values for a slot, has no reading: what is not understood is never ignored.
"""

import re
from decimal import Decimal
from functools import cache, partial

from msgspec import Struct

from fner.records import ValueType
from fner.values.numbers import any_of, numbers
from fner.values.table import meanings, plain, value_table

CACHED_PHRASES = 1 << 14
_SLOT = re.compile(r"<([a-z_]+)(?::([^>]+))?>")
_BETWEEN_PARTS = "[ ,.;()]*"


class Slots(Struct, frozen=True):
    words: dict[str, str]  # each word slot's meaning
    numbers: dict[str, Decimal]
    written: dict[str, str]  # each slot's own text

    def whole(self, slot: str) -> int:
        """The value of a number, or of a word that means one. Zero where the slot is empty or a fraction."""
        if slot not in self.written:
            return 0
        return int(self.words[slot]) if slot in self.words else 0 if self.numbers[slot] % 1 else int(self.numbers[slot])


class Grammar:
    def __init__(self, language: str, kind: ValueType) -> None:
        self._language = language
        self._numbers = numbers(language)
        self._meanings: dict[str, dict[str, str]] = {}
        parts = value_table(language).parts[kind]
        # One expression tries every part, so each part's groups carry its number.
        self._groups: dict[str | None, list[tuple[str, str]]] = {}
        either = "|".join(self._part(f"part{number}", part) for number, part in enumerate(parts))
        self._pattern = re.compile(f"(?:{either})(?:(?<![a-z])|(?![a-z])){_BETWEEN_PARTS}")

    def parse(self, text: str) -> Slots | None:
        text, position = plain(text, self._language), 0
        slots = Slots({}, {}, {})
        while position < len(text):
            match = self._pattern.match(text, position)
            if match is None or match.end() == position:
                return None
            for slot, group in self._groups[match.lastgroup]:
                if (found := match[group]) is not None and not self._fill(slots, slot, found):
                    return None
            position = match.end()
        return slots

    def _fill(self, slots: Slots, slot: str, found: str) -> bool:
        """False where the text has no value, or the slot has another already."""
        slots.written[slot] = found
        if slot in self._meanings:
            meaning = self._meanings[slot][found]
            return slots.words.setdefault(slot, meaning) == meaning
        value = Decimal(found) if found.isdecimal() else self._numbers.read(found)
        return value is not None and slots.numbers.setdefault(slot, value) == value

    def _part(self, name: str, part: str) -> str:
        self._groups[name] = []
        return f"(?P<{name}>{_SLOT.sub(partial(self._group, name), part.replace(' ', ' ?'))})"

    def _group(self, part: str, placeholder: re.Match[str]) -> str:
        slot, form = placeholder.groups()
        if spellings := value_table(self._language).words.get(slot):
            self._meanings[slot] = meanings(spellings, self._language)
            form = any_of(self._meanings[slot])
        elif form is None:
            form = self._numbers.pattern if slot == "amount" else f"[0-9]{{1,3}}(?![0-9])|{self._numbers.spelled}"
        self._groups[part].append((slot, f"{part}_{slot}"))
        return f"(?P<{part}_{slot}>{form})"


def parse(kind: ValueType, phrase: str, language: str) -> Slots | None:
    return _grammar(language, kind).parse(phrase)


_grammar = cache(Grammar)
