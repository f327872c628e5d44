"""Numbers in digits, in words or in both: 2.5bn, 1.200 millones, 三万六千."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, lru_cache

from fner.values.slots import Padded
from fner.values.table import CACHED_PHRASES, meanings, plain, value_table

_DIGITS = r"[0-9]++(?:[.,][0-9]++| [0-9]{3}(?![0-9]))*+|(?<![a-z])\.[0-9]++"
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,])(?:[0-9]{2,3}\1)*[0-9]{3}")
_HALF = Decimal("0.5")
_MYRIAD = 10_000


def any_of(spellings: Iterable[str]) -> str:
    """A regular expression for the longest spelling that does not stop inside a Latin word."""
    ordered = sorted(spellings, key=len, reverse=True)
    return f"(?:{'|'.join(map(re.escape, ordered))})(?:(?![a-z])|(?<![a-z]))"


class Numbers:
    """Reads one language's numbers from plain text."""

    def __init__(self, language: str) -> None:
        self._table = table = value_table(language).numbers
        self._words = {word: Decimal(value) for word, value in meanings(table.words, language).items()}
        self._scales = {word: Decimal(value) for word, value in meanings(table.scales, language).items()}
        word = any_of(self._words | self._scales)
        joiner = f"(?:{any_of(plain(table.joiners, language).split())} ?)?" if table.joiners else ""
        self._piece = re.compile(f"{_DIGITS}|{word}")
        # Nearly every amount is digits with one reading and at most one scale, as 4.5bn and 1.200 millones are.
        short_decimal = f"[0-9]+(?:[{table.decimal_marks}][0-9]{{1,2}})?"
        grouped = f"[1-9][0-9]{{0,2}}(?:[{table.usual_group_mark}][0-9]{{3}})+"
        self._usual = re.compile(f"(?:({grouped})|({short_decimal})) ?({any_of(self._scales)})?")
        self.whole = lru_cache(CACHED_PHRASES)(self._whole)
        self.spelled = f"{word}(?:[ -]?{joiner}{word})*+"
        self.pattern = f"(?:{_DIGITS}|{word})(?:[ -]?{joiner}{word}| ?(?:{_DIGITS}))*+"

    def read(self, text: str) -> Decimal | None:
        """The value of text that matches `pattern`, or None where it is ambiguous or no one number.

        >>> [numbers("es").read(text) for text in ("1.200 millones", "un millon y medio", "1,200")]
        [Decimal('1200000000'), Decimal('1500000.0'), None]
        """
        if usual := self._usual.fullmatch(text):
            grouped, decimal, scale = usual.groups()
            number = Decimal(
                grouped.replace(self._table.usual_group_mark, "") if grouped else decimal.replace(",", ".")
            )
            return number * self._scales[scale] if scale else number
        return self._sum(self._piece.findall(text))

    def _whole(self, text: str) -> int | None:
        """Zero for a fraction."""
        if text.isdecimal():
            return Padded(text) if text[0] == "0" else int(text)
        number = self.read(text)
        return None if number is None else int(number) if number == int(number) else 0

    def _sum(self, pieces: list[str]) -> Decimal | None:
        if self._table.positional and len(pieces) > 2 and all(self._words.get(piece, 10) < 10 for piece in pieces):
            return Decimal("".join(str(self._words[piece]) for piece in pieces))
        terms: list[tuple[Decimal, Decimal]] = []  # each term with its scale, largest scale first
        pending: Decimal | None = None
        for piece in pieces:
            if scale := self._scales.get(piece):
                smaller = [term for term, size in terms if size <= scale]
                count = sum(smaller, pending or Decimal(0)) if smaller or pending is not None else 1
                terms[len(terms) - len(smaller) :] = [(count * scale, scale)]
                pending = None
            elif (pending := self._extend(pending, piece)) is None:
                return None
        if pending is not None and terms:
            pending *= self._implied_scale(pieces, terms[-1][1])
        return sum((term for term, _ in terms), pending or Decimal(0))

    def _extend(self, pending: Decimal | None, piece: str) -> Decimal | None:
        """Adds a word to those before it where it fills their empty places: "twenty" and "five", not "five six"."""
        if piece not in self._words:
            return self._digits(piece) if not pending else None
        value = self._words[piece]
        if not pending:
            return value
        if pending == _HALF and value == 1:  # "half a million"
            return pending
        return pending + value if value < 1 or pending % 10 ** len(str(value)) == 0 else None

    def _implied_scale(self, pieces: list[str], last_scale: Decimal) -> Decimal:
        if self._words.get(pieces[-1]) == _HALF:  # "un millón y medio"
            return last_scale
        if self._table.positional and pieces[-2] in self._scales and len(pieces[-1]) == 1 and last_scale <= _MYRIAD:
            return last_scale / 10
        return Decimal(1)

    def _digits(self, written: str) -> Decimal | None:
        written = written.replace(" ", "")
        marks = [character for character in written if not character.isdigit()]
        if not marks:
            return Decimal(written)
        whole, _, fraction = written.rpartition(marks[-1])
        as_groups = self._grouped(written)
        whole_part = (whole or "0") if len(marks) == 1 else self._grouped(whole)
        as_decimal = whole_part is not None and marks[-1] in self._table.decimal_marks and marks[-1] not in whole
        if as_groups and (not as_decimal or marks[-1] == self._table.usual_group_mark):
            return Decimal(as_groups)
        return Decimal(f"{whole_part}.{fraction}") if as_decimal and not as_groups else None

    def _grouped(self, written: str) -> str | None:
        """The digits of a well-formed run of thousands, or of lakhs."""
        match = _GROUPED.fullmatch(written)
        return written.replace(match[1], "") if match and match[1] in self._table.group_marks else None


@cache
def numbers(language: str) -> Numbers:
    return Numbers(language)


def decimal_text(number: Decimal) -> str:
    """No exponent and no trailing zeros."""
    text = str(number)  # much quicker than a format
    if "E" in text:
        return f"{number.normalize():f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text
