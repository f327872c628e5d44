"""A record for a person at a terminal: the focused entities on top, and then the text with its entities coloured."""

import os
import re
import shutil
from collections.abc import Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from fner.records import Enriched, Entity, Field
from fner.uses.ranking import Hit

_COLOURS = {"PERSON": "magenta", "ORGANIZATION": "cyan", "LOCATION": "green", "PROPER": "yellow"}
_VALUE_COLOUR = "blue"
_BAR = 10  # cells
_OTHERS_NAMED = 8
_WIDEST = 110  # columns
# An article must not be able to move the cursor or reorder the line. One for one, so that offsets hold.
_UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def render(record: Enriched, width: int | None = None) -> str:
    """Text with ANSI styles, ending in a blank line. It has no colours where NO_COLOR is set."""
    console = _console(width)
    heading = " · ".join(filter(None, (record.id, record.language, record.source, record.published)))
    with console.capture() as captured:
        console.rule(_text(heading, "dim"), align="left", style="dim")
        if record.status == "retracted":
            console.print(Text("Retracted", "red"))
        else:
            console.print(_focused(record))
            if others := [entity for entity in record.entities if not entity.focused]:
                console.print(_others(others))
            for text in filter(None, (_marked(record, "title"), _marked(record, "body"))):
                console.print()
                console.print(text)
        console.print()
    return captured.get()


def render_hits(hits: Sequence[Hit], width: int | None = None) -> str:
    table = Table("Focused", Column("Mentions", justify="right"), "Date", "Article", "Title", box=None, pad_edge=False)
    for hit in hits:
        cells = ("yes" if hit.focused else "", str(hit.frequency), (hit.published or "")[:10], hit.id, hit.title)
        table.add_row(*map(_text, cells), style="" if hit.focused else "dim")
    console = _console(width)
    with console.capture() as captured:
        console.print(table)
    return captured.get()


def _console(width: int | None) -> Console:
    width = width or min(shutil.get_terminal_size().columns, _WIDEST)
    return Console(force_terminal=True, color_system="standard", width=width, no_color=bool(os.getenv("NO_COLOR")))


def _text(text: str, style: str = "") -> Text:
    return Text(_UNSAFE.sub(" ", text), style)


def _name(entity: Entity, style: str = "") -> Text:
    return _text(" ".join(entity.name.split()), f"{style} {_COLOURS[entity.type]}")


def _focused(record: Enriched) -> Table | Text:
    table = Table.grid(padding=(0, 2))
    for entity in record.focused:
        filled = round(_BAR * entity.salience)
        bar = Text.assemble(("█" * filled, _COLOURS[entity.type]), ("░" * (_BAR - filled), "dim"))
        table.add_row(_name(entity, "bold underline"), Text(entity.type.lower(), "dim"), bar, f"{entity.salience:.2f}")
    return table if record.focused else Text("No focused entity", "dim")


def _others(entities: list[Entity]) -> Text:
    names = Text(", ").join(map(_name, entities[:_OTHERS_NAMED]))
    more = f" and {len(entities) - _OTHERS_NAMED} more" if len(entities) > _OTHERS_NAMED else ""
    return Text.assemble(("Also: ", "dim"), names, (more, "dim"))


def _marked(record: Enriched, field: Field) -> Text:
    text = _text(record.title, "bold") if field == "title" else _text(record.body)
    for entity in record.entities:
        style = f"{'bold underline' if entity.focused else ''} {_COLOURS[entity.type]}"
        for mention in entity.mentions:
            if mention.field == field:
                text.stylize("dim" if mention.furniture else style, mention.start, mention.end)
    for value in record.values:
        if value.field == field:
            text.stylize(_VALUE_COLOUR, value.start, value.end)
    return text
