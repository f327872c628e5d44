"""The `fner` command: a module for each subcommand, and private ones for what they share.

A command imports the stages only when it runs, so that `--help` is quick.
"""

import click

from fner.cli import enrich, evaluate, experiment, explain, report, rules, search, track, train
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


for module in (enrich, explain, track, search, report, train, evaluate, experiment, rules):
    main.add_command(module.command)
