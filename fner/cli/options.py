"""The settings of `fner.options.Options`, for any command that runs the pipeline."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click
from msgspec.structs import asdict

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
    **{setting: click.Choice(choices) for setting, choices in CHOICES.items()},
}


def pipeline_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds a flag for each setting, and passes them to `command` as one argument, `options: Options`."""

    @wraps(command)
    def with_options(*arguments: Any, **flags: Any) -> None:
        options = Options(**{setting: flags.pop(setting) for setting in _DEFAULTS})
        command(*arguments, options=options, **flags)

    decorated: Callable[..., None] = with_options
    for setting, default in reversed(_DEFAULTS.items()):
        decorated = click.option(f"--{setting}", type=_TYPES[setting], default=default, help=_HELP[setting])(decorated)
    return decorated
