"""What a command that reads files says on standard error: its progress and its rejects."""

import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Self

import click

from fner.feeds import FeedOptions, Rejected
from fner.feeds.files import STANDARD_INPUT, Part, read_parts

if TYPE_CHECKING:
    from rich.progress import Progress as Bar

_BAR_BYTES = 2**21  # a smaller input is done before a bar could be read
_REDRAW_SECONDS = 0.1


class Progress:
    """Shows a bar where a person is watching and the records go elsewhere."""

    def __init__(self, files: Sequence[Path] = ()) -> None:
        self._files = files
        self._sizes = [file.stat().st_size if file != STANDARD_INPUT and file.is_file() else 0 for file in files]
        self._exits = ExitStack()
        self._bar: Bar | None = None
        self._done = 0
        self._drawn = 0.0

    def __enter__(self) -> Self:
        if sys.stderr.isatty() and not sys.stdout.isatty() and sum(self._sizes) >= _BAR_BYTES:
            from rich import console, progress

            # No refreshing thread, because worker processes are forked while the bar is up.
            bar = progress.Progress(
                console=console.Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
            )
            self._bar = self._exits.enter_context(bar)
            bar.add_task("Enriching", total=sum(self._sizes))
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def read(self, feed: FeedOptions, encoding: str | None) -> Iterator[Part]:
        for file, size in zip(self._files, self._sizes, strict=True):
            yield from read_parts(file, feed, encoding, self._show)
            self._done += size

    def reject(self, reject: Rejected) -> None:
        """As compilers write it, FILE:LINE first, so that editors can jump there."""
        origin = reject.origin
        place = origin.file if origin and origin.file else "<stdin>"
        if origin and origin.line is not None:
            place += f":{origin.line}"
        if origin and origin.index is not None:
            place += f": item {origin.index}"
        self.say(f"{place}: {reject.reason}: {reject.message}")

    def say(self, message: str) -> None:
        printable = "".join(character if character.isprintable() else ascii(character)[1:-1] for character in message)
        if self._bar:
            self._bar.console.out(printable, highlight=False)
        else:
            click.echo(printable, err=True)

    def _show(self, position: int) -> None:
        if self._bar and time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._drawn = time.monotonic()
            self._bar.update(self._bar.task_ids[0], completed=self._done + position, refresh=True)
