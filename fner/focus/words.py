"""What the features know of ordinary words: a few kinds, and which words share a stem."""

from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fner.arrays.compiled import Codes, Flags, Hashes, Indices, Records, between, kernel, natural
from fner.languages import read_table
from fner.names.forms import spelling
from fner.text.characters import CodePoints
from fner.text.hashing import ALL_BITS, SortedIndex, find_sorted, first_use, mix, slots_for_repeats, sorted_index
from fner.text.scanner import CAPITALS, CHARACTER
from fner.text.tokens import Tokens, tokenise_fields

PLAIN, SPEECH, PLACE, PRONOUN, JOINER, ROLE, PEOPLE, EDGE = range(8)  # EDGE stands beyond the ends of a sentence

_STEM = 4  # letters: Iran and Iranian, México and mexicano
_LONG = 0x80  # marks the kind of a word that has that many


class FocusTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A language's `focus.toml`. Word lists are separated by white space, and each word is one token."""

    speech: str = ""
    places: str = ""  # come before the scene of an event
    pronouns: str = ""  # stand for a person
    joiners: str = ""  # come between the members of a list
    roles: str = ""  # other prepositions
    peoples: str = ""  # adjectives of nations, faiths and parties, which are tagged as names; plurals are implied
    stems: dict[str, str] = {}


WORD = np.dtype(
    [
        ("hash", np.uint64),
        ("stem", np.int32),  # the first word of the article that has the same stem
        ("uses", np.int32),  # at that first word, how many have the stem
        ("echoes", np.int32),  # how many content words before this one have a stem that is in their title
        ("pronouns", np.int32),  # how many came before this one
        ("kind", np.uint8),
        ("shape", np.uint8),
    ],
    align=True,
)


class _Vocabulary(NamedTuple):
    words: SortedIndex
    kind: Codes  # of each, and then of ABSENT
    stem: Hashes  # likewise; zero where it is the word's first letters
    unaccented: NDArray[np.uint16]  # by the low half of a code point


def read_words(tokens: Tokens, furniture: Flags) -> tuple[Records, Indices]:
    """The tokens outside furniture and one blank, as rows of WORD, and how many of those come before each token."""
    size = len(furniture)
    words, moved = np.empty(size + 1, WORD), np.empty(size + 1, np.int32)
    stems, kinds = _stems(tokens, _vocabulary(tokens.language))
    slots = slots_for_repeats(tokens.field_bounds[::2])
    count = _compare(tokens.word, tokens.shape, kinds, stems, furniture, tokens.field_bounds, slots, words, moved)
    return words[: count + 1], moved


@cache
def _vocabulary(language: str) -> _Vocabulary:
    table = read_table(language, "focus", FocusTable)
    peoples = " ".join(f"{word} {word}s" for word in table.peoples.split())
    lists = (table.speech, table.places, table.pronouns, table.joiners, table.roles, peoples)
    stems = {word: stem for stem, listed in table.stems.items() for word in listed.split()}
    kinds = dict.fromkeys(stems, PLAIN) | {
        word: kind for kind, listed in enumerate(lists, SPEECH) for word in listed.split()
    }
    words = tokenise_fields(list(kinds), language)
    roots = tokenise_fields([stems.get(word, word) for word in kinds], language)
    hashes, rows = np.unique(words.word[words.field_bounds[:-1]], return_inverse=True)
    unaccented = np.arange(2**16, dtype=np.uint16)
    unaccented[: len(spelling(language).unaccented)] = spelling(language).unaccented
    size = len(hashes) + 1
    vocabulary = _Vocabulary(sorted_index(hashes), np.zeros(size, np.uint8), np.zeros(size, np.uint64), unaccented)
    vocabulary.stem[rows] = _stems(roots, vocabulary)[0][roots.field_bounds[:-1]]
    vocabulary.kind[rows] = list(kinds.values())
    return vocabulary


def _stems(tokens: Tokens, vocabulary: _Vocabulary) -> tuple[Hashes, Codes]:
    """Each token's stem, and its kind with the bit `_LONG`."""
    stems, kinds = np.empty(len(tokens.word), np.uint64), np.empty(len(tokens.word), np.uint8)
    _look_up(tokens.folded, tokens.start, tokens.end, tokens.word, vocabulary, stems, kinds)
    return stems, kinds


# These kernels avoid branches that depend on the word, which the processor could not foresee.


@kernel
def _look_up(
    folded: CodePoints, start: Indices, end: Indices, word: Hashes, known: _Vocabulary, stems: Hashes, kinds: Codes
) -> None:
    for token in range(len(word)):
        letters, first, last = 0, natural(start[token]), natural(end[token] - 1)
        for offset in range(_STEM):  # a short word repeats its last letter
            letters = letters << 16 | known.unaccented[np.uint16(folded[min(first + offset, last)])]
        entry = find_sorted(known.words, word[token], ALL_BITS)
        stems[token] = known.stem[entry] | mix(0, letters) * np.uint64(known.stem[entry] == 0)
        kinds[token] = known.kind[entry] | _LONG * (end[token] - start[token] >= _STEM)


@kernel
def _compare(
    hashes: Hashes,
    shapes: Codes,
    kinds: Codes,
    stems: Hashes,
    furniture: Flags,
    fields: Indices,
    slots: Indices,
    words: Records,
    moved: Indices,
) -> int:
    """Counts the words. `stems` closes up over the furniture as they do."""
    count = echoes = pronouns = low = body = 0
    for field in range(len(fields) - 1):
        low, body = (low, count) if field & 1 else (count, len(stems))
        for token in between(fields[field], fields[field + 1]):
            moved[token] = count = natural(count)
            if furniture[token]:
                continue
            word, shape, stems[count] = words[count], shapes[token], stems[token]
            first = first_use(slots, stems, count, low)
            word.hash, word.shape, word.kind, word.stem = hashes[token], shape, kinds[token] & ~_LONG, first
            word.uses, word.echoes, word.pronouns = 0, echoes, pronouns
            words[first].uses += 1
            echoes += ((kinds[token] >= _LONG) | (shape == CHARACTER) | (shape == CAPITALS)) & (first < body)
            pronouns += word.kind == PRONOUN
            count += 1
    moved[-1], words[count].echoes, words[count].pronouns = count, echoes, pronouns
    return count
