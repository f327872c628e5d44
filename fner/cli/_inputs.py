"""The arguments of any command that reads articles from files."""

import sys
from functools import wraps
from pathlib import Path
from typing import Any

import click

from fner.cli._options import Command, default_language


def _mapping(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{wrong[0]!r} is not FIELD=PATH, as in body=story.text")
    return {field.strip(): path.strip() for field, _, path in (pair.partition("=") for pair in pairs)}


def _encoding(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter(f"{name!r} is not an encoding; some are cp1252, gb18030, big5 and utf-16") from None
    return name


_PARAMETERS = (
    click.argument(
        "paths", metavar="[FILE]...", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path)
    ),
    click.option(
        "--field",
        "fields",
        metavar="FIELD=PATH",
        multiple=True,
        callback=_mapping,
        help="Where your items keep a field, as in body=story.text. An empty path ignores the field.",
    ),
    click.option("--carry", metavar="PATH", multiple=True, help="Copy this input field into the record's `extra`."),
    default_language,
    click.option("--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read dates such as 01/02/2026."),
    click.option("--encoding", callback=_encoding, help="The files' encoding, in place of detection."),
)


def feed_options(command: Command) -> Command:
    """Passes `command` the arguments of `fner.feeds.read_files`: `paths`, `feed: FeedOptions` and `encoding`."""

    @wraps(command)
    def with_feed(*arguments: Any, paths: tuple[Path, ...], **flags: Any) -> None:
        from fner.feeds import FeedOptions

        if not paths and sys.stdin.isatty():
            raise click.UsageError("give a file or a folder, or pipe articles in")
        feed = FeedOptions(**{name: flags.pop(name) for name in ("fields", "carry", "language", "date_order")})
        command(*arguments, paths=paths or (Path("-"),), feed=feed, **flags)

    decorated: Command = with_feed
    for parameter in reversed(_PARAMETERS):
        decorated = parameter(decorated)
    return decorated
