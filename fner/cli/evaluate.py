"""`fner evaluate`: how well a tagger does on labelled corpora."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from fner.cli._options import corpus_files, default_language, setting
from fner.cli._running import runs_kernels
from fner.options import TaggerName

if TYPE_CHECKING:
    from fner.training.evaluation import Evaluation


@click.command("evaluate", short_help="Score a tagger on labelled corpora.")
@corpus_files
@default_language
@setting("model")
@setting("tagger")
@click.option("--errors", type=click.IntRange(min=0), default=20, help="How many of the commonest errors to list.")
@click.option("--json", "as_json", is_flag=True, help="Write a line of JSON for each corpus, with every error.")
@runs_kernels
def command(
    corpora: tuple[Path, ...], language: str | None, model: Path | None, tagger: TaggerName, errors: int, as_json: bool
) -> None:
    """Give a tagger's precision, recall and F1 by class, and list its errors.

    CORPUS is labelled JSON Lines, CoNLL columns or MUC SGML, in gzip or not.
    """
    from fner.options import Options
    from fner.pipeline import Pipeline
    from fner.training.evaluation import evaluate
    from fner.training.readers import read_by_language

    pipeline = Pipeline(Options(model=model, tagger=tagger))
    for path in corpora:
        for code, articles in read_by_language([path], language, with_mentions=True).items():
            loaded = pipeline.load(code).tagger
            result = evaluate(loaded.tag, articles, code)
            if as_json:
                heading = {"corpus": str(path), "language": code, "model": str(loaded.path)}
                click.echo(msgspec.json.encode(heading | msgspec.structs.asdict(result)))
            else:
                click.echo(f"{path}: {len(articles):,} articles in {code}, tagged by {loaded.path}\n")
                _print(result, errors)


def _print(result: "Evaluation", most: int) -> None:
    from fner.training.evaluation import commonest

    click.echo(f"{'':<14}{'P':>7}{'R':>7}{'F1':>7}{'labelled':>10}{'found':>8}")
    for name, score in result.scores.items():
        figures = f"{score.precision:>7.1f}{score.recall:>7.1f}{score.f1:>7.1f}"
        click.echo(f"{name:<14}{figures}{score.labelled:>10,}{score.found:>8,}")
    if most and result.mistakes:
        click.echo(f"\nThe commonest of {len(result.mistakes):,} errors:")
    for mistake, times in commonest(result.mistakes, most):
        sides = {"labelled": mistake.labelled, "found": mistake.found}
        difference = ", ".join(f"{side} {mark[0]!r} {mark[1]}" for side, mark in sides.items() if mark)
        click.echo(f"{times:>5} × {mistake.kind:<9}{difference}\n{'':>17}{mistake.article!r}: {mistake.context!r}")
    click.echo()
