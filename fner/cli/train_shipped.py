"""`fner train shipped`: every model in the package, from the corpora."""

from pathlib import Path

import click

from fner.cli._options import FOLDER, output_folder
from fner.cli._running import runs_kernels
from fner.cli.train_tagger import progress_bar
from fner.languages import LANGUAGES


@click.command("shipped")
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--vectors", required=True, type=FOLDER, help="A folder that holds the spaCy packages with word vectors.")
@output_folder
@click.option("--language", "languages", type=click.Choice(LANGUAGES), multiple=True, default=LANGUAGES)
@click.option("--seed", default=0)
@runs_kernels
def subcommand(corpora: Path, vectors: Path, output: Path, languages: tuple[str, ...], seed: int) -> None:
    """Rebuild the shipped models, as each language's training.toml says. `make models` runs this."""
    from fner.training.recipes import rebuild

    for language in languages:
        rebuild(corpora, vectors, language, output, seed, progress_bar)
        click.echo(f"{language}: wrote {output / language}")
