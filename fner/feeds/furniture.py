"""Finds the words that come with an article and are not about its subject: datelines, bylines, credits and the like.

The patterns are in each language's `furniture.toml`. They are tried only at the ends of the text and at the starts
of its lines, and each on a bounded stretch, so an article's length costs almost nothing.
"""

import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from fner.languages import read_table
from fner.records import Article, Field

Range = tuple[int, int]

_REACH = 400  # characters; a longer line is prose, whatever it begins with
_END_LINES = 8  # how many lines at each end of the body may be furniture
_LINE = re.compile(r"\s*+([^\n]*)")
_LETTERS = re.compile(r"[\W_]+")
_JOINING_DASHES = ("-", "—", "——", "－")  # with no spaces, they more often join two names
_STOPS = (".", "。", '"', "”", "」", "»")


class FurnitureTable(Struct, frozen=True, forbid_unknown_fields=True):
    """A language's `furniture.toml`: regular expressions, in which `<name>` stands for an earlier part."""

    parts: dict[str, str]
    title_labels: list[str]  # open a title
    title_separators: list[str]  # stand between a title and its outlet or section
    outlets: list[str]  # are the whole of such an outlet or section
    datelines: list[str]  # are so surely where a story begins that a few lines above one are furniture too
    openers: list[str]  # open the body, or follow other furniture that does
    lines: list[str]  # begin a line, anywhere, that is all furniture
    headings: list[str]  # are a whole line, and the list under it is furniture too
    last_lines: list[str]  # begin such a line only at the end of the body
    endings: list[str]  # end the last line of prose


class _Patterns(Struct, frozen=True):
    title_label: re.Pattern[str]
    title_separator: re.Pattern[str]
    outlet: re.Pattern[str]
    later_dateline: re.Pattern[str]
    opener: re.Pattern[str]
    line: re.Pattern[str]  # from the line feed before it
    last_line: re.Pattern[str]
    ending: re.Pattern[str]


def find_furniture(article: Article, language: str, marked: Sequence[Range] = ()) -> tuple[tuple[Field, int, int], ...]:
    """`marked` is what is already known to be furniture in the body."""
    patterns = _patterns(language)
    title, body = article.title, article.body
    if "\xa0" in title or "\xa0" in body:  # the patterns know only the ordinary space
        title, body = title.replace("\xa0", " "), body.replace("\xa0", " ")
        article = replace(article, title=title, body=body)
    within = _lines(body, patterns)
    if within or marked:
        within = _joined([*marked, *within], body)
    start, end = _headline(article, patterns)
    opening = _opening(body, within, title, title[start:end], patterns)
    closing = _closing(body, within, opening, patterns)
    if opening or closing < len(body):
        within = _joined([(0, opening), *within, (closing, len(body))], body)
    found: list[tuple[Field, int, int]] = [("title", 0, start)] if start else []
    if end < len(title):
        found.append(("title", end, len(title)))
    for first, last in within:
        found.append(("body", first, last))
    return tuple(found)


def _headline(article: Article, patterns: _Patterns) -> Range:
    """The part of the title between its labels and its outlet."""
    title = article.title
    start, end = 0, len(title)
    if end > _REACH:
        return start, end
    while (label := patterns.title_label.match(title, start)) and start < label.end() < end:
        start = label.end()
    if not patterns.title_separator.search(title, start):
        return start, end
    separators = list(patterns.title_separator.finditer(title, start))
    while separators and _is_outlet(separators[-1], (start, end), article, patterns):
        end = separators.pop().start()
    if separators and _is_named_outlet(title[start : separators[0].start()], article, patterns):
        start = separators[0].end()
    return start, end


def _is_outlet(separator: re.Match[str], headline: Range, article: Article, patterns: _Patterns) -> bool:
    """Whether what follows `separator` in the headline names an outlet or a section."""
    rest, suffix = article.title[headline[0] : separator.start()], article.title[separator.end() : headline[1]]
    if len(rest) < len(suffix) and _is_named_outlet(rest, article, patterns):
        return False
    if _is_named_outlet(suffix, article, patterns):
        return True
    if separator[0] in _JOINING_DASHES:
        return False
    # An unknown name is an outlet if the body has no use for it: the speaker in "Talks fail - Lavrov" is there.
    words = [word for word in suffix.split() if not (word.islower() and len(word) <= 3)]
    if not 0 < len(words) <= 4 or len(rest) < 1.5 * len(suffix) or any(word[0].islower() for word in words):
        return False
    if len(suffix.encode()) > 30 or suffix.endswith(("?", "!", "？", "！")):
        return False
    return bool(article.body) and not any(word in article.body for word in words if word not in ("The", "El", "La"))


def _is_named_outlet(name: str, article: Article, patterns: _Patterns) -> bool:
    if patterns.outlet.fullmatch(name.strip()):
        return True
    letters = _letters(name).removeprefix("the")
    if not letters:
        return False
    host = (article.url or "").partition("//")[2].partition("/")[0].lower()
    return letters == _letters(article.source or "").removeprefix("the") or any(
        letters == label.removeprefix("the") for label in f"{host}.{article.source}".lower().split(".")
    )


def _lines(body: str, patterns: _Patterns) -> list[Range]:
    found, end = [], 0
    for line in patterns.line.finditer(f"\n{body}"):
        if line.start() < end:
            continue
        end = line.end() - 1
        if line["heading"] is not None:
            end = _list_end(body, end)
        found.append((line.start(), end))
    return found


def _list_end(body: str, position: int) -> int:
    """Where the headlines after `position` end. Prose ends in a full stop, and headlines do not."""
    for _ in range(_END_LINES):
        line = _LINE.match(body, position, position + _REACH)
        if not line or not (text := line[1].rstrip()) or len(text.encode()) > _REACH // 2:
            break
        if text.endswith(_STOPS) and text[0] not in "-–•*·●▪►":
            break
        position = line.end()
    return position


def _opening(body: str, known: list[Range], title: str, headline: str, patterns: _Patterns) -> int:
    """Where the prose begins."""
    position = _past_dateline(body, patterns)
    for _ in range(2 * _END_LINES):
        line = _LINE.match(body, position, position + _REACH)
        if not line or not (text := line[1]):
            break
        start = line.start(1)
        if known and (ends := [last for first, last in known[:_END_LINES] if first <= start < last]):
            position = ends[0]
        elif _repeats(text.rstrip(), title, headline) and line.end() < len(body):
            position = line.end()
        elif (opener := patterns.opener.match(body, start, start + _REACH)) and opener.end() > start:
            position = opener.end()
        else:
            break
    return position


def _past_dateline(body: str, patterns: _Patterns) -> int:
    """The end of a dateline that has only a caption's worth of text above it, or 0."""
    dateline = patterns.later_dateline.search(body, 0, _REACH + 100)
    if not dateline or 2 * dateline.start() > len(body) + 100:
        return 0
    above = body[: dateline.start()]
    # Two datelines are two stories, as when a wire puts an update on top.
    return 0 if len(above.encode()) > _REACH or patterns.later_dateline.match(f"\n{above}") else dateline.end()


def _repeats(line: str, title: str, headline: str) -> bool:
    """Whether `line` is the headline, with or without the rest of the title."""
    if len(line) > len(title) + 8:
        return False
    if line.endswith(_STOPS[:2]) and line not in title:  # with a full stop added, it is the story's first sentence
        return False
    return "" != _letters(headline) in _letters(line) in _letters(title)


def _closing(body: str, known: list[Range], opening: int, patterns: _Patterns) -> int:
    """Where the prose ends."""
    position = len(body)
    for _ in range(_END_LINES):
        floor = max(opening, position - _REACH)
        end = floor + len(body[floor:position].rstrip())
        start = body.rfind("\n", floor, end) + 1
        if known and (starts := [first for first, last in known[-_END_LINES:] if first < end <= last]):
            position = starts[0]
        elif start and patterns.last_line.match(body[start:end].lstrip()):
            position = start
        else:
            ending = patterns.ending.search(body, max(start, floor), end)
            return ending.start() if ending else position
    return position


def _joined(ranges: list[Range], text: str) -> list[Range]:
    """In order, within `text`, and with those joined that overlap or have only a line break between them."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        end = min(end, len(text))
        if start >= end:
            continue
        if joined and start - joined[-1][1] <= 4 and not text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _letters(text: str) -> str:
    return _LETTERS.sub("", text).lower()


@cache
def _patterns(language: str) -> _Patterns:
    table = read_table(language, "furniture", FurnitureTable)

    def either(choices: list[str]) -> str:
        pattern = "|".join(choices)
        for name, part in reversed(table.parts.items()):
            pattern = pattern.replace(f"<{name}>", f"(?:{part})")
        return f"(?:{pattern})"

    heading = rf"{either(table.headings)}[^\w\n]{{0,4}}$(?P<heading>)"
    line = rf"\n(?!\n)[ \t\u3000(（\[【*•►▶>—–-]{{0,6}}+(?:{heading}|{either(table.lines)}[^\n]{{0,{_REACH}}}+$)"
    return _Patterns(
        title_label=re.compile(either(table.title_labels)),
        title_separator=re.compile(either(table.title_separators)),
        outlet=re.compile(either(table.outlets)),
        later_dateline=re.compile(rf"\n(?!\n){either(table.datelines)}"),
        opener=re.compile(either(table.datelines + table.openers)),
        line=re.compile(line, re.MULTILINE),
        last_line=re.compile(either(table.last_lines)),
        ending=re.compile(rf"{either(table.endings)}\Z"),
    )
