"""The command line of a benchmark that has several parts."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import click

from fner.training.experiments import Table

Part = Callable[[Path, str], Iterator[Table | str]]  # is given the corpora and the split


def command_of(parts: Mapping[str, Part], description: str | None) -> click.Command:
    @click.command(help=description)
    @click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
    @click.argument("chosen", nargs=-1, type=click.Choice(list(parts)))
    @click.option("--split", type=click.Choice(["dev", "test"]), default="test")
    def command(corpora: Path, chosen: tuple[str, ...], split: str) -> None:
        for name in chosen or parts:
            for result in parts[name](corpora, split):
                click.echo(result.markdown() if isinstance(result, Table) else result)

    return command
