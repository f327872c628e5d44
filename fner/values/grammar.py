"""Cuts a phrase into the parts that its language's table lists, and gives the slots that they fill.

A part is a regular expression in which a space is optional and `<slot>` is one of the table's `words`, or a number
where the table has no such words. `<slot:pattern>` is a number of that form. A part may look one character behind.
Parts may come in any order. A phrase with anything left over, or with two different values for a slot, has no reading:
what is not understood is never ignored.
"""

import re
import sys
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any

from fner.records import ValueType
from fner.values.numbers import any_of, numbers
from fner.values.slots import Slots
from fner.values.table import meanings, plain, value_table

_SLOT = re.compile(r"<([a-z_]+)(?::([^>]+))?>")
_WHOLE_NUMBER = re.compile(r"-?\d+")
_CACHED_ENDINGS = 1024
_BETWEEN_PARTS = "[ ,.;()]*+"


class Grammar:
    def __init__(self, language: str, kind: ValueType) -> None:
        self._language = language
        self._numbers = numbers(language)
        # One expression tries every part. An empty group after each tells which one matched.
        self._slots: dict[str | None, list[tuple[str, str, Callable[[str], object]]]] = {}
        parts = value_table(language).parts[kind]
        either = "|".join(self._part(f"part{number}", part) for number, part in enumerate(parts))
        self._pattern = re.compile(f"(?:{either})(?:(?<![a-z])|(?![a-z])){_BETWEEN_PARTS}")
        # A new phrase mostly ends as an earlier one did: "... millones de euros", "... of 2019".
        self._ending = lru_cache(_CACHED_ENDINGS)(self._filled)

    def parse(self, text: str) -> Slots | None:
        filled = self._filled(plain(text, self._language), 0)
        return None if filled is None else Slots(**filled)

    def _filled(self, text: str, start: int = 1) -> dict[str, Any] | None:
        """The slots of the part at `start`, and of all that follow it."""
        match = self._pattern.match(text, start)
        if match is None or (end := match.end()) == start:
            return None
        if end == len(text):
            filled = {}
        elif (ending := self._ending(text[end - 1 :])) is not None:
            filled = ending.copy()
        else:
            return None
        for slot, group, read in self._slots[match.lastgroup]:
            if (found := match[group]) is not None:
                value = read(found)
                if value is None or filled.setdefault(slot, value) != value:
                    return None
        return filled

    def _part(self, name: str, part: str) -> str:
        self._slots[name] = []
        return f"(?:{_SLOT.sub(partial(self._group, name), part.replace(' ', ' ?'))})(?P<{name}>)"

    def _group(self, part: str, placeholder: re.Match[str]) -> str:
        slot, form = placeholder.groups()
        read: Callable[[str], object]
        if spellings := value_table(self._language).words.get(slot):
            words = meanings(spellings, self._language)
            read = {word: int(it) if _WHOLE_NUMBER.fullmatch(it) else it for word, it in words.items()}.get
            form = any_of(words)
        elif slot == "amount":
            read, form = self._numbers.read, form or self._numbers.pattern
        else:
            read, form = self._numbers.whole, form or f"[0-9]{{1,3}}(?![0-9])|{self._numbers.spelled}"
        self._slots[part].append((sys.intern(slot), f"{part}_{slot}", read))
        return f"(?P<{part}_{slot}>{form})"


grammar = cache(Grammar)
