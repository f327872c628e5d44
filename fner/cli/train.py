"""`fner train`: models from labelled articles."""

import click

from fner.cli import train_focus, train_shipped, train_tagger


@click.group(
    "train",
    short_help="Train models on your own labels.",
    commands=[train_tagger.subcommand, train_focus.subcommand, train_shipped.subcommand],
)
def command() -> None:
    """Train a tagger or a focus model on your own labels, or rebuild the shipped ones."""
