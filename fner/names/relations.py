"""How two names are spelt alike: the shorter may be a part, a plural or the initials of the longer."""

import numpy as np

from fner.arrays.compiled import Record, Records, inlined, kernel
from fner.names.forms import MINOR, SEPARATOR, Forms, hash_letters
from fner.text.characters import CodePoints

# How the shorter name stands to the longer.
UNRELATED, SAME, PLURAL, PREFIX, SUFFIX, INSIDE, GAPPED, REORDERED, ACRONYM, LOOSE_ACRONYM = range(10)

_LONGEST_ACRONYM = 10
_MOST_WORDS = 60  # a bit stands for each
_S = ord("s")


PAIR = np.dtype(
    [
        ("dropped_word", np.uint64),  # the last word that the short name leaves out, minor words aside
        ("opening", np.uint64),  # the short name's first two words, if all that it drops comes straight after them
        ("short", np.int32),
        ("long", np.int32),
        ("relation", np.uint8),
        ("dropped", np.uint8),  # the roles that any word left out has
        ("all_dropped", np.uint8),  # the roles that all of them have
        ("bracketed", np.uint8),  # 1 for "long (short)", 2 for "short (long)"
    ],
    align=True,
)


@inlined
def may_be_acronym(form: Record) -> bool:
    """One word or single letters, with two capitals or more: DoJ, P&G."""
    words = form.stop - form.first
    return bool(((words == 1) | (words == form.letters)) & (form.capitals > 1) & (form.letters <= _LONGEST_ACRONYM))


@kernel
def relate(forms: Forms, pairs: Records) -> None:
    """Fills in how each pair's names are spelt alike."""
    points, words = forms.points, forms.words
    for pair in pairs:
        part, whole = forms.rows[pair.short], forms.rows[pair.long]
        relation, kept, size = UNRELATED, 0, whole.stop - whole.first
        if part.hash == whole.hash:
            relation = SAME
        elif size <= _MOST_WORDS:
            if points[whole.end - 1] == _S and hash_letters(points, whole.start, whole.end - 1) == part.hash:
                relation = PLURAL
            else:
                relation, kept = _shorten(words, part, whole)
            if relation == UNRELATED and may_be_acronym(part):
                relation = _abbreviate(points, words, part, whole)
        pair.relation, pair.dropped, pair.all_dropped, pair.dropped_word, pair.opening = relation, 0, 0xFF, 0, 0
        for place in range(size if kept else 0):
            word = words[whole.first + place]
            if not (kept >> place & 1 | word.role & MINOR):
                pair.dropped |= word.role
                pair.all_dropped &= word.role
                pair.dropped_word = word.hash
        rest = part.stop - part.first - 2
        if relation == GAPPED and rest > 1 and kept == 0b11 | ((1 << rest) - 1) << (size - rest):
            pair.opening = hash_letters(points, whole.start, words[whole.first + 1].end)


@inlined
def _shorten(words: Records, part: Record, whole: Record) -> tuple[int, int]:
    """How the short name's whole words lie in the long one, and a bit for each word of the long one that it keeps."""
    size, wanted = whole.stop - whole.first, part.stop - part.first
    for skipped in range(size - wanted, -1, -1):
        same = 0
        while same < wanted and words[whole.first + skipped + same].hash == words[part.first + same].hash:
            same += 1
        if same == wanted:
            return SUFFIX if skipped + wanted == size else INSIDE if skipped else PREFIX, ((1 << wanted) - 1) << skipped
    relation, kept, previous = GAPPED, 0, -1
    for word in range(part.first, part.stop):
        if words[word].role & MINOR:
            continue
        for ahead in range(previous + 1, previous + 1 + size):
            previous = ahead % size
            if words[whole.first + previous].hash == words[word].hash and not kept >> previous & 1:
                relation, kept = REORDERED if ahead >= size else relation, kept | 1 << previous
                break
        else:
            return UNRELATED, 0
    return relation if kept else UNRELATED, kept


@inlined
def _abbreviate(points: CodePoints, words: Records, part: Record, whole: Record) -> int:
    """Whether the short name is the long name's initials: all of its major words', or all but one."""
    letter, end, found, missed = int(part.start), part.end, 0, 0
    for word in range(whole.first, whole.suffix_stop):
        if letter < end and points[words[word].start] == points[letter]:
            letter, found = letter + 1 + (letter + 1 < end and points[letter + 1] == SEPARATOR), found + 1
        elif word < whole.stop and not words[word].role & MINOR:
            missed += 1
    if letter < end or missed > (found > 2):
        return UNRELATED
    return LOOSE_ACRONYM if missed else ACRONYM
