"""`fner explain`: why each entity is or is not focused."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fner.cli._inputs import feed_options
from fner.cli._options import pipeline_options
from fner.cli._running import runs_kernels
from fner.errors import ArticleError
from fner.options import Options

if TYPE_CHECKING:
    from fner.feeds import FeedOptions
    from fner.pipeline import Explanation


@click.command("explain")
@feed_options
@pipeline_options
@click.option("--reasons", type=click.IntRange(min=0), default=3, help="How many to give for, and how many against.")
@runs_kernels
def command(paths: tuple[Path, ...], feed: "FeedOptions", encoding: str | None, options: Options, reasons: int) -> None:
    """Show why each entity is or is not focused.

    FILE is anything that `fner enrich` reads. Each reason is a feature, its value, and how far it moved the score.
    """
    from fner.cli._progress import Progress
    from fner.feeds import Rejected, read_files
    from fner.pipeline import Pipeline

    pipeline, refused = Pipeline(options), False
    with Progress() as progress:
        for item in read_files(paths, feed, encoding=encoding):
            if not isinstance(item, Rejected):
                try:
                    explanations = pipeline.explain(item)
                except ArticleError as error:
                    item = Rejected.because(error, item.origin)
                else:
                    click.secho(_printable(item.title or item.body[:80] or item.id or ""), bold=True)
                    click.echo("\n".join(_lines(explanations, reasons)) or "  No entities.")
                    click.echo()
                    continue
            progress.reject(item)
            refused = True
    sys.exit(int(refused))


def _lines(explanations: Sequence["Explanation"], most: int) -> Iterator[str]:
    for entity, reasons in explanations:
        verdict = click.style("focused", fg="green", bold=True) if entity.focused else "not focused"
        yield f"  {_printable(entity.name)} ({entity.type}): {verdict}, salience {entity.salience:.2f}"
        if all(mention.furniture for mention in entity.mentions):
            yield "    named only in a dateline, a byline or other furniture"
        sides = (
            ("for", [r for r in reasons if r.effect > 0]),
            ("against", [r for r in reversed(reasons) if r.effect < 0]),
        )
        for side, listed in sides:
            if shown := [f"{r.feature.replace('_', ' ')} {r.value:.3g} ({r.effect:+.2f})" for r in listed[:most]]:
                yield f"    {side + ':':9}{', '.join(shown)}"


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
