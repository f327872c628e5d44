"""What the rest of an article says about a value: whether it lies ahead, and whose dollars or pesos these are."""

import re
from functools import cache
from typing import NamedTuple

from fner.values.table import SharedName, Spellings, value_table

PAST, UNKNOWN, FUTURE = -1, 0, 1

_TENSES: dict[object, int] = {"past": PAST, "future": FUTURE}
_REACH = 160  # characters in which a tense cue may stand
_LONGEST_JOINER = 14
_CLEAR_LEAD = 3  # a currency needs this many clues for each one of its rivals'


class _Cues(NamedTuple):
    last: re.Pattern[str]
    first: re.Pattern[str]
    joiner: re.Pattern[str]
    verb_follows: bool


def tense(text: str, start: int, end: int, language: str) -> int:
    """The tense of the statement around `text[start:end]`, by the cue on the side where its verb usually is."""
    cues = _cues(language)
    cue = cues.last.match(text, start - _REACH, start)
    if cue is None or cue.lastgroup == "stop" or (cues.verb_follows and start - cue.end() > 1):
        following = cues.first.search(text, end, end + _REACH)
        cue = following if following and following.lastgroup != "stop" else cue
    return _TENSES.get(cue and cue.lastgroup, UNKNOWN)


def are_joined(text: str, end: int, start: int, language: str) -> bool:
    """Whether only a word such as "and" or "to", or a bracket, stands between two dates."""
    return start - end < _LONGEST_JOINER and _cues(language).joiner.fullmatch(text, end, start) is not None


@cache
def _cues(language: str) -> _Cues:
    table = value_table(language).context
    cue = f"(?:(?P<future>{table.future})|(?P<past>{table.past})|(?P<stop>{table.stop}))"
    last, first, joiner = (re.compile(form, re.VERBOSE) for form in (f"(?s:.*){cue}", cue, table.joiner))
    return _Cues(last, first, joiner, table.verb_follows)


def local_currency(name: SharedName, text: str) -> str | None:
    """The currency that a shared name such as "$" means in this text, or None where the clues do not settle it."""
    counts = {code: _count(name.clues, code, text) for code in name.clues if code != name.default}
    if name.default is not None:
        if not any(counts.values()):
            return name.default
        counts[name.default] = _CLEAR_LEAD + _count(name.clues, name.default, text)
    leader = max(counts, key=counts.__getitem__)
    rivals = sum(counts.values()) - counts[leader]
    return leader if counts[leader] >= max(1, _CLEAR_LEAD * rivals) else None


def _count(clues: Spellings, code: str, text: str) -> int:
    return sum(map(text.count, _listed(clues[code])))


@cache
def _listed(clues: str) -> tuple[str, ...]:
    return tuple(clue.strip() for clue in clues.split(","))
