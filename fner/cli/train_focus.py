"""`fner train focus`: focus classifiers from the user's labelled articles."""

from pathlib import Path

import click

from fner.cli._options import corpus_files, default_language, output_folder, pipeline_options
from fner.cli._running import runs_kernels
from fner.options import Options


@click.command("focus")
@corpus_files
@output_folder
@default_language
@click.option("--from-scratch", is_flag=True, help="Start the network afresh, not from the one in use.")
@click.option("--seed", default=0)
@pipeline_options
@runs_kernels
def subcommand(
    corpora: tuple[Path, ...], output: Path, language: str | None, from_scratch: bool, seed: int, options: Options
) -> None:
    """Learn which entities are focused from your own labels.

    CORPUS is JSON Lines of articles with "entities": [{"names": ["Acme Corp", "Acme"], "focused": true}]. An entity
    that is not listed is not focused. Names are found and merged as the other options say, so use the same ones later.

    All four classifiers are written. The one in use is compared with its successor on a fifth of the articles, which
    are then learnt too. Use the result with `fner enrich --model OUTPUT`.
    """
    from fner.pipeline import Pipeline
    from fner.training.focus import retrain, write_classifiers
    from fner.training.readers import read_by_language

    pipeline = Pipeline(options)
    for code, articles in read_by_language(corpora, language).items():
        click.echo(f"{code}: training on {len(articles):,} articles", err=True)
        result = retrain(articles, code, pipeline, from_scratch=from_scratch, seed=seed)
        if result.missed:
            click.echo(f"{code}: {result.missed:,} focused entities were not found under any of their names", err=True)
        if result.before.wanted:
            click.echo(f"{code}: F1 on held-out articles was {result.before.f1:.1f} and is now {result.after.f1:.1f}")
        try:
            write_classifiers(result.classifiers, output, code)
        except OSError as error:
            raise click.FileError(str(output), error.strerror) from error
        click.echo(f"{code}: wrote {output / code}")
