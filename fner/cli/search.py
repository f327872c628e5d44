"""`fner search`: the articles that are about a name."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click
import msgspec

from fner.cli._records import record_files
from fner.cli._running import runs_kernels

if TYPE_CHECKING:
    from fner.uses.files import Batch


@click.command("search", short_help="Rank the enriched articles that mention a name.")
@click.argument("name")
@record_files
@click.option("--top", "-n", type=click.IntRange(min=1), show_default="all", help="Show only this many articles.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines to a terminal too.")
@runs_kernels
def command(name: str, batches: Iterator["Batch"], top: int | None, as_json: bool) -> None:
    """Rank the enriched articles that mention NAME: those that focus on it first, and then by its frequency.

    NAME is any variant of a name, or an entity's key or id.
    """
    from fner.uses.ranking import search
    from fner.uses.terminal import render_hits

    hits = search(name, (record for batch in batches for record in batch.records))[:top]
    if not hits:
        click.echo(f"No article mentions {name!r}.", err=True)
    elif sys.stdout.isatty() and not as_json:
        click.echo(render_hits(hits), nl=False)
    else:
        sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(hits))
