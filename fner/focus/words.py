"""What the features know of ordinary words: a few kinds, and which words share a stem."""

from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fner.compiled import Codes, Flags, Hashes, Indices, inlined, kernel
from fner.languages import read_table
from fner.names.forms import spelling
from fner.text.characters import CodePoints
from fner.text.hashing import mix
from fner.text.scanner import CAPITALS, CHARACTER
from fner.text.tokens import Tokens, tokenise_fields

PLAIN, SPEECH, PLACE, PRONOUN, JOINER, ROLE, PEOPLE, EDGE = range(8)  # EDGE stands beyond the ends of a sentence

_STEM = 4  # letters: Iran and Iranian, México and mexicano
_SPARSENESS = 6  # slots for each word of a vocabulary


class FocusTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A language's `focus.toml`. Word lists are separated by white space, and each word is one token."""

    speech: str = ""
    places: str = ""  # come before the scene of an event
    pronouns: str = ""  # stand for a person
    joiners: str = ""  # come between the members of a list
    roles: str = ""  # other prepositions
    peoples: str = ""  # adjectives of nations, faiths and parties, which are tagged as names; plurals are implied
    stems: dict[str, str] = {}


class Vocabulary(NamedTuple):
    """An open-addressed table, all zero in its free slots."""

    words: Hashes
    kind: Codes
    stem: Hashes


class Words(NamedTuple):
    """For each token. The running counts have one more row, and count the tokens before each."""

    kind: Codes
    stem: Indices  # the first token of the article that has the same stem
    uses: Indices  # at that first token, how many have the stem
    echoes: Indices  # running count of content words whose stem is in the title
    pronouns: Indices  # running count


def read_words(tokens: Tokens) -> Words:
    stems, kinds = _stems(tokens, _vocabulary(tokens.language))
    content = (tokens.end - tokens.start >= _STEM) | (tokens.shape == CHARACTER) | (tokens.shape == CAPITALS)
    words = Words(kinds, *np.zeros((4, len(stems) + 1), np.int32))
    _compare(stems, content, tokens.field_bounds, words)
    return words


@cache
def _vocabulary(language: str) -> Vocabulary:
    table = read_table(language, "focus", FocusTable)
    peoples = " ".join(f"{word} {word}s" for word in table.peoples.split())
    lists = (table.speech, table.places, table.pronouns, table.joiners, table.roles, peoples)
    stems = {word: stem for stem, listed in table.stems.items() for word in listed.split()}
    kinds = dict.fromkeys(stems, PLAIN) | {
        word: kind for kind, listed in enumerate(lists, SPEECH) for word in listed.split()
    }
    words = tokenise_fields(list(kinds), language)
    roots = tokenise_fields([stems.get(word, word) for word in kinds], language)
    size = 1 << (_SPARSENESS * len(kinds)).bit_length()
    vocabulary = Vocabulary(np.zeros(size, np.uint64), np.zeros(size, np.uint8), np.zeros(size, np.uint64))
    root_stems = _stems(roots, vocabulary)[0][roots.field_bounds[:-1]]
    slots = _enter(vocabulary.words, words.word[words.field_bounds[:-1]])
    vocabulary.kind[slots], vocabulary.stem[slots] = list(kinds.values()), root_stems
    return vocabulary


def _stems(tokens: Tokens, vocabulary: Vocabulary) -> tuple[Hashes, Codes]:
    stems, kinds = np.empty(len(tokens.word), np.uint64), np.empty(len(tokens.word), np.uint8)
    unaccented = spelling(tokens.language).unaccented
    _look_up(tokens.folded, tokens.start, tokens.end, tokens.word, unaccented, vocabulary, stems, kinds)
    return stems, kinds


@kernel
def _enter(table: Hashes, keys: Hashes) -> Indices:
    slots = np.empty(len(keys), np.int32)
    for number in range(len(keys)):
        slots[number] = _slot(table, len(table) - 1, keys[number])
        table[slots[number]] = keys[number]
    return slots


# The next two kernels avoid branches that depend on the word, which the processor could not foresee.


@kernel
def _look_up(
    folded: CodePoints,
    start: Indices,
    end: Indices,
    word: Hashes,
    unaccented: CodePoints,
    vocabulary: Vocabulary,
    stems: Hashes,
    kinds: Codes,
) -> None:
    listed, mask = vocabulary.words, len(vocabulary.words) - 1
    for token in range(len(word)):
        letters = np.uint64(0)
        for offset in range(_STEM):
            point = folded[min(start[token] + offset, end[token] - 1)]  # a short word repeats its last letter
            plain = unaccented[min(point, len(unaccented) - 1)]
            letters = letters << np.uint64(16) ^ np.uint64(plain if point < len(unaccented) else point)
        slot = _slot(listed, mask, word[token])
        stem = vocabulary.stem[slot]
        stems[token], kinds[token] = stem if stem else mix(np.uint64(0), letters), vocabulary.kind[slot]


@kernel
def _compare(stems: Hashes, content: Flags, field_bounds: Indices, words: Words) -> None:
    kinds, firsts, uses, echoes, pronouns = words
    for title in range(0, len(field_bounds) - 1, 2):
        size = 64
        while size < 2 * (field_bounds[title + 2] - field_bounds[title]):
            size *= 2
        seen, first_seen = np.zeros(size, np.uint64), np.full(size, len(stems), np.int32)
        for token in range(field_bounds[title], field_bounds[title + 2]):
            slot = _slot(seen, size - 1, stems[token])
            first = min(first_seen[slot], token)
            seen[slot], first_seen[slot], firsts[token] = stems[token], first, first
            uses[first] += 1
            echoes[token + 1] = echoes[token] + (content[token] & (first < field_bounds[title + 1]))
            pronouns[token + 1] = pronouns[token] + (kinds[token] == PRONOUN)


@inlined
def _slot(table: Hashes, mask: int, key: np.uint64) -> int:
    """Where `key` is in an open-addressed table, or the zero where it belongs."""
    slot = np.int64(key >> np.uint64(32)) & mask
    while (table[slot] != key) & (table[slot] != 0):
        slot = (slot + 1) & mask
    return int(slot)
