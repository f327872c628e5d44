"""The settings of `fner.options.Options`, and the arguments of the commands that read labelled corpora."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

from fner.languages import LANGUAGES
from fner.options import CHOICES, Options

_DEFAULTS = asdict(Options())
_HELP = {
    "model": "A folder of your own models. The shipped ones stand in for what it lacks.",
    "tagger": "How names are found: the default model, or IdentiFinder's counts.",
    "classifier": "How focus is decided: a small neural network, or one of the paper's three classifiers.",
    "matching": "How variants of a name are merged: the default, or one of the paper's two schemes.",
    "aliases": "A CSV file of your own names, ids and blocked names.",
}
_TYPES: dict[str, Any] = {
    "model": click.Path(exists=True, file_okay=False, path_type=Path),
    "aliases": click.Path(exists=True, dir_okay=False, path_type=Path),
    **{name: click.Choice(choices) for name, choices in CHOICES.items()},
}


Command = Callable[..., None]

FOLDER = click.Path(file_okay=False, path_type=Path)
corpus_files = click.argument(
    "corpora",
    metavar="CORPUS...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
)
output_folder = click.option("--output", "-o", required=True, type=FOLDER, help="The folder to write to.")
default_language = click.option("--language", type=click.Choice(LANGUAGES), help="For articles that state none.")


def setting(name: str) -> Callable[[Command], Command]:
    """The flag for one setting."""
    return click.option(f"--{name}", type=_TYPES[name], default=_DEFAULTS[name], help=_HELP[name])


def pipeline_options(command: Command) -> Command:
    """Adds a flag for each setting, and passes them to `command` as one argument, `options: Options`."""

    @wraps(command)
    def with_options(*arguments: Any, **flags: Any) -> None:
        options = Options(**{name: flags.pop(name) for name in _DEFAULTS})
        command(*arguments, options=options, **flags)

    decorated: Command = with_options
    for name in reversed(_DEFAULTS):
        decorated = setting(name)(decorated)
    return decorated
