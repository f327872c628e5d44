"""What the features know of ordinary words: a few kinds, and which words share a stem."""

from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fner.compiled import Codes, Flags, Hashes, Indices, kernel
from fner.languages import read_table
from fner.names.forms import spelling
from fner.text.characters import CodePoints
from fner.text.hashing import ABSENT, HashIndex, empty_slots, find_all, index_of, mix, slot_of
from fner.text.scanner import CAPITALS, CHARACTER
from fner.text.tokens import Tokens, tokenise_fields

PLAIN, SPEECH, PLACE, PRONOUN, JOINER, ROLE, PEOPLE, EDGE = range(8)  # EDGE stands beyond the ends of a sentence

_STEM = 4  # letters: Iran and Iranian, México and mexicano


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
    words: HashIndex
    kind: Codes  # of each word, and then PLAIN for ABSENT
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
    return _compare(stems, kinds, content, tokens.field_bounds)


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
    nothing = Vocabulary(index_of(np.empty(0, np.uint64)), np.zeros(1, np.uint8), np.empty(0, np.uint64))
    return Vocabulary(
        index_of(words.word[words.field_bounds[:-1]]),
        np.array([*kinds.values(), PLAIN], np.uint8),
        _stems(roots, nothing)[0][roots.field_bounds[:-1]],
    )


def _stems(tokens: Tokens, vocabulary: Vocabulary) -> tuple[Hashes, Codes]:
    entries = find_all(vocabulary.words, tokens.word)
    stems = _first_letters(tokens.folded, tokens.start, tokens.end, spelling(tokens.language).unaccented)
    listed = np.flatnonzero(entries != ABSENT)
    stems[listed] = vocabulary.stem[entries[listed]]
    return stems, vocabulary.kind.take(entries)


@kernel
def _first_letters(folded: CodePoints, start: Indices, end: Indices, unaccented: CodePoints) -> Hashes:
    stems = np.empty(len(start), np.uint64)
    for token in range(len(start)):
        letters = np.uint64(0)
        for position in range(start[token], min(end[token], start[token] + _STEM)):
            point = folded[position]
            letters = letters << np.uint64(16) ^ np.uint64(unaccented[point] if point < len(unaccented) else point)
        stems[token] = mix(np.uint64(0), letters)
    return stems


@kernel
def _compare(stems: Hashes, kinds: Codes, content: Flags, field_bounds: Indices) -> Words:
    counts = np.zeros((4, len(stems) + 1), np.int32)
    first, uses, echoes, pronouns = counts[0], counts[1], counts[2], counts[3]
    for title in range(0, len(field_bounds) - 1, 2):
        slots = empty_slots(int(field_bounds[title + 2] - field_bounds[title]))
        for token in range(field_bounds[title], field_bounds[title + 2]):
            slot = slot_of(stems, slots, stems[token])
            if slots[slot] == ABSENT:
                slots[slot] = token
            first[token] = slots[slot]
            uses[first[token]] += 1
            echoes[token + 1] = echoes[token] + (content[token] & (first[token] < field_bounds[title + 1]))
            pronouns[token + 1] = pronouns[token] + (kinds[token] == PRONOUN)
    return Words(kinds, first, uses, echoes, pronouns)
