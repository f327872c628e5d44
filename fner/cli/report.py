"""`fner report`: enriched records to one HTML page."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fner.cli._records import record_files, tracker_options
from fner.cli._running import runs_kernels
from fner.errors import FnerError
from fner.uses.placements import TrackerSettings

if TYPE_CHECKING:
    from fner.uses.files import Batch


@click.command("report", short_help="Write stories and their articles as one HTML page.")
@record_files
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="The file to write, in place of standard output.",
)
@tracker_options
@runs_kernels
def command(batches: Iterator["Batch"], output: Path | None, settings: TrackerSettings) -> None:
    """Write enriched articles, grouped into stories, as one HTML page that needs no network.

    For example: fner enrich news.jsonl | fner report -o news.html
    """
    from fner.uses.report import report

    if output is None and sys.stdout.isatty():
        raise click.UsageError("give --output FILE, or send the page to a file with >")
    page = report((record for batch in batches for record in batch.records), settings).encode()
    if output is None:
        sys.stdout.buffer.write(page)
        return
    try:
        output.write_bytes(page)
    except OSError as error:
        raise FnerError(f"{output}: cannot be written ({error.strerror}).") from error
