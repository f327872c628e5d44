"""What each code point is, and what it is compared as."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fner.arrays.compiled import Codes
from fner.languages import read_table

CodePoints = NDArray[np.uint32]

# Ordered so that `>= LOWER` means "can start a word".
SPACE, NEWLINE, INVISIBLE, SYMBOL, IDEOGRAPH, MARK, LOWER, UPPER, DIGIT = range(9)

_KINDS = {"Ll": LOWER, "Lo": LOWER, "Lm": LOWER, "Lu": UPPER, "Lt": UPPER, "Nd": DIGIT, "Mn": MARK, "Mc": MARK}
_KINDS |= {"Zs": SPACE, "Cc": SPACE, "Cf": INVISIBLE, "Zl": NEWLINE, "Zp": NEWLINE}
_IDEOGRAPHS = ((0x3005, 0x3008), (0x3041, 0x30FB), (0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, 0x323B0))
_LOOK_ALIKES = dict(zip("’‘ʼ´‐‑−•‧・･∙", "''''---·····", strict=True))
_HANGUL = (0xAC00, 0xD7A4)
_VARIED = ((0, 0x3400), (0xA000, 0xAC00), (0xD7A4, 0xD800), (0xF900, 0x10000))  # the rest is read as it stands
_CODE_SPACE = 0x110000


class TextTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A language's `text.toml`."""

    abbreviations: str = ""  # separated by white space; they keep their full stop
    variants: str = ""  # pairs separated by white space: a character, then the one that it is read as


class Alphabet(NamedTuple):
    """Tables indexed by code point."""

    kind: Codes
    folded: CodePoints  # lower case, narrow and in the standard script: one for one, so that offsets survive


def code_points(text: str) -> CodePoints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def fold(text: str, language: str) -> str:
    """`text` as the tagger compares it. The result has the same length.

    >>> fold("美國ＣＮＮ", "zh")
    '美国cnn'
    """
    return alphabet(language).folded[code_points(text)].tobytes().decode("utf-32-le", "surrogatepass")


@cache
def alphabet(language: str) -> Alphabet:
    common = _common_alphabet()
    pairs = code_points("".join(read_table(language, "text", TextTable).variants.split()))
    if not len(pairs):
        return common
    standard = np.arange(_CODE_SPACE, dtype=np.uint32)
    standard[pairs[::2]] = pairs[1::2]
    return Alphabet(common.kind, standard[common.folded])


@cache
def _common_alphabet() -> Alphabet:
    points = np.concatenate([np.arange(*block, dtype=np.uint32) for block in _VARIED])
    characters = list(map(chr, points.tolist()))
    kind = np.full(_CODE_SPACE, SYMBOL, np.uint8)
    kind[points] = [_KINDS.get(category, SYMBOL) for category in map(unicodedata.category, characters)]
    kind[slice(*_HANGUL)] = LOWER
    for first, stop in _IDEOGRAPHS:
        kind[first:stop] = IDEOGRAPH
    kind[code_points("\n\f\x85")] = NEWLINE
    kind[code_points("ʼ")] = SYMBOL
    folded = np.arange(_CODE_SPACE, dtype=np.uint32)
    folded[points] = code_points("".join(map(_fold_character, characters)))
    return Alphabet(kind, folded)


def _fold_character(character: str) -> str:
    narrow = unicodedata.normalize("NFKC", character)
    plain = narrow if len(narrow) == 1 else character
    return _LOOK_ALIKES.get(plain, plain).lower()[0]
