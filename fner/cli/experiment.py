"""`fner experiment`: the paper's tables, from a labelled corpus."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fner.cli._options import corpus_files, default_language, setting
from fner.cli._running import runs_kernels

if TYPE_CHECKING:
    from fner.training.experiments import Grouping

TABLES = ("2", "3", "4", "5", "6", "7", "8", "merging")


@click.command("experiment", short_help="Make the paper's tables from a labelled corpus.")
@corpus_files
@click.option("--table", "tables", multiple=True, type=click.Choice(TABLES), help="Only this table. May be repeated.")
@default_language
@click.option(
    "--matching",
    type=click.Choice(["labelled", "guarded", "partial", "exact"]),
    default="labelled",
    help="How mentions make entities in tables 4 to 7. The paper uses partial.",
)
@click.option("--tag", is_flag=True, help="Find names with the tagger even where mentions are labelled.")
@setting("model")
@click.option("--seed", default=0, help="Draws the folds.")
@runs_kernels
def command(
    corpora: tuple[Path, ...],
    tables: tuple[str, ...],
    language: str | None,
    matching: "Grouping",
    tag: bool,
    model: Path | None,
    seed: int,
) -> None:
    """Run the experiments of "Focused Named Entity Recognition using Machine Learning" on your corpus.

    CORPUS is JSON Lines whose articles list their `entities`, each with `names` and `focused`. Tables 2 and 3 need
    their `votes` too. The tables are printed as Markdown.
    """
    from fner.errors import CorpusError
    from fner.names.lexicon import NAMES, Lexicon
    from fner.tagging.tagger import load_tagger
    from fner.training.experiments import Experiment, agreement
    from fner.training.readers import read_by_language

    wanted = set(tables or TABLES)
    for code, articles in read_by_language(corpora, language).items():
        given = not tag and any(article.mentions for article in articles)
        click.echo(f"## {code}: {len(articles):,} articles, names {'as labelled' if given else 'from the tagger'}\n")
        voted = [table for number, table in enumerate(agreement(articles)) if str(2 + number % 2) in wanted]
        if not voted and {"2", "3"} & set(tables):
            raise CorpusError("Tables 2 and 3 need entities with `votes`, and these articles have none.")
        for table in voted:
            click.echo(table.markdown())
        if wanted <= {"2", "3"}:
            continue
        tagger = None if given else load_tagger(code, folder=model)
        run = Experiment(articles, code, tagger, Lexicon.read(NAMES.locate(code, model)), matching, seed)
        makers = (run.statistics, run.baselines, run.classifiers, run.feature_sets, run.matching, run.merging)
        for name, make in zip(TABLES[2:], makers, strict=True):
            if name in wanted:
                click.echo(make().markdown())
