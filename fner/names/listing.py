"""Reads the user's file of aliases and blocked names: CSV with a header row, as a spreadsheet saves it."""

import csv
import io
from pathlib import Path
from typing import NamedTuple

from fner.errors import ArticleError, FnerError
from fner.feeds.streams import read_chunks
from fner.languages import LANGUAGES
from fner.records import ENTITY_TYPES
from fner.tagging.spans import CLASSES, OUTSIDE

COLUMNS = ("name", "type", "id", "aliases", "language", "block")

_YES = {"yes", "y", "true", "1", "x"}
_NO = {"", "no", "n", "false", "0"}
_TYPES: dict[str, int] = {name: CLASSES.index(name) for name in ENTITY_TYPES}
_TYPES |= {"PER": _TYPES["PERSON"], "ORG": _TYPES["ORGANIZATION"], "LOC": _TYPES["LOCATION"]}
_TYPES |= {"ORGANISATION": _TYPES["ORGANIZATION"], "": OUTSIDE}


class Listed(NamedTuple):
    """One row."""

    name: str
    label: int  # OUTSIDE only in a block, which then holds for every type
    id: str | None
    aliases: tuple[str, ...]
    language: str | None  # None for all
    blocked: bool


def read_listing(path: Path) -> list[Listed]:
    """Columns other than `COLUMNS` are ignored."""
    try:
        with path.open("rb") as stream:
            text = b"".join(read_chunks(stream)).decode()
    except (OSError, UnicodeDecodeError, ArticleError) as error:
        raise FnerError(f"{path}: cannot read the aliases ({error}).") from error
    rows = csv.reader(
        io.StringIO(text, newline=""), delimiter=max(",;\t", key=text.partition("\n")[0].count), strict=True
    )
    try:
        header = [column.strip().lower() for column in next(rows, [])]
        if "name" not in header:
            raise ValueError(f"the first row must name the columns, among them `name`. They are: {', '.join(COLUMNS)}")
        return [_listed(header, row) for row in rows if any(map(str.strip, row))]
    except (ValueError, csv.Error) as error:
        raise FnerError(f"{path}, line {max(rows.line_num, 1)}: {error}.") from error


def _listed(header: list[str], row: list[str]) -> Listed:
    if any(row[len(header) :]):
        raise ValueError("there are more cells than columns. Put a name that has a comma in double quotes")
    cells = dict(zip(header, row, strict=False))
    name, kind, identity, aliases, language, block = (cells.get(column, "").strip() for column in COLUMNS)
    blocked = block.lower() in _YES
    if not name:
        raise ValueError("the name is empty")
    if not blocked and block.lower() not in _NO:
        raise ValueError(f"block is {block!r}. Write yes, or leave it empty")
    if kind.upper() not in _TYPES or not (kind or blocked):
        raise ValueError(f"the type of {name!r} is {kind!r}. Choose one of: {', '.join(ENTITY_TYPES)}")
    if language and language.lower() not in LANGUAGES:
        raise ValueError(f"the language is {language!r}. Choose one of {', '.join(LANGUAGES)}, or leave it empty")
    others = tuple(filter(None, map(str.strip, aliases.split("|"))))
    return Listed(name, _TYPES[kind.upper()], identity or None, others, language.lower() or None, blocked)
