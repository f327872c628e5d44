"""`fner rules`: the decision tree as sentences."""

from pathlib import Path

import click

from fner.cli._options import setting
from fner.languages import LANGUAGES


@click.command("rules")
@click.option("--language", type=click.Choice(LANGUAGES), default="en")
@setting("model")
def command(language: str, model: Path | None) -> None:
    """Print the rules by which `--classifier tree` decides focus."""
    from fner.focus.classifier import part
    from fner.focus.tree import Tree

    kind = part("tree")
    click.echo("\n".join(Tree.from_arrays(kind.read(kind.locate(language, model))).rules()))
