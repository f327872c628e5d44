"""The `fner` command. Command modules import the stages only when they run, so that `--help` is quick."""

import pkgutil
from importlib import import_module

import click

from fner.errors import FnerError


class Commands(click.Group):
    """Reports an error that the user can act on as its message alone."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except FnerError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="fner")
def main() -> None:
    """Find the entities that news articles are about."""


for module in pkgutil.iter_modules(__path__):
    if module.name.startswith("_"):
        continue
    if command := getattr(import_module(f"{__name__}.{module.name}"), "command", None):
        main.add_command(command)
