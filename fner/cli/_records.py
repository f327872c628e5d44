"""The arguments of any command that reads enriched records, and of those that track stories."""

import sys
from collections.abc import Iterator
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fner.cli._options import Command, setting
from fner.uses.placements import TrackerSettings

if TYPE_CHECKING:
    from fner.uses.files import Batch

_MOST_COMPLAINTS = 20
_TRACKER_HELP = {
    "threshold": "The least similarity, up to 1, at which an article joins a story.",
    "half_life_days": "Similarity halves with each such time between two articles.",
    "focus_weight": "How much more a focused entity weighs than another.",
    "capacity": "How many of the newest articles are remembered.",
}


def record_files(command: Command) -> Command:
    """Passes `command` the `batches` of records in FILE... Other lines are reported, and make the exit status 1."""

    @click.argument(
        "paths",
        metavar="[FILE]...",
        nargs=-1,
        type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path),
    )
    @wraps(command)
    def with_batches(*arguments: Any, paths: tuple[Path, ...], **flags: Any) -> None:
        from fner.cli._progress import Progress
        from fner.uses.files import read_batches

        if not paths and sys.stdin.isatty():
            raise click.UsageError("give a file of enriched records, or pipe them in from `fner enrich`")
        problems = 0

        def complain(problem: str) -> None:
            nonlocal problems
            problems += 1
            if problems <= _MOST_COMPLAINTS:
                progress.say(problem)

        with Progress() as progress:
            batches: Iterator[Batch] = read_batches(paths or [Path("-")], complain)
            command(*arguments, batches=batches, **flags)
            if problems > _MOST_COMPLAINTS:
                progress.say(f"{problems - _MOST_COMPLAINTS:,} more lines were left out for such reasons.")
        if problems:
            sys.exit(1)

    return with_batches


def tracker_options(command: Command) -> Command:
    """Adds a flag for each setting, and passes them to `command` as `settings: TrackerSettings`."""

    @wraps(command)
    def with_settings(*arguments: Any, **flags: Any) -> None:
        settings = TrackerSettings(**{name: flags.pop(name) for name in (*_TRACKER_HELP, "model")})
        command(*arguments, settings=settings, **flags)

    decorated = setting("model")(with_settings)
    for name, text in reversed(_TRACKER_HELP.items()):
        default = getattr(TrackerSettings(), name)
        decorated = click.option(f"--{name.replace('_', '-')}", default=default, help=text)(decorated)
    return decorated
