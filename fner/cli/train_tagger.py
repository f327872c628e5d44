"""`fner train tagger`: a tagger from the user's labelled text."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fner.cli._options import corpus_files, default_language, output_folder, setting
from fner.cli._running import runs_kernels
from fner.options import TaggerName

if TYPE_CHECKING:
    from fner.training.tagger.fitting import Batch, Track


@click.command("tagger")
@corpus_files
@output_folder
@default_language
@setting("tagger")
@click.option("--from-scratch", is_flag=True, help="Start from the shipped word lists alone, not the shipped weights.")
@click.option("--passes", type=click.IntRange(min=1), default=10, help="How many times to read the corpus.")
@click.option("--seed", default=0)
@runs_kernels
def subcommand(
    corpora: tuple[Path, ...],
    output: Path,
    language: str | None,
    tagger: TaggerName,
    from_scratch: bool,
    passes: int,
    seed: int,
) -> None:
    """Learn names and values from your own labels.

    CORPUS is labelled JSON Lines, CoNLL columns or MUC SGML, in gzip or not. Of 20 articles or more, a tenth is held
    out to calibrate the confidence and to report F1. Use the result with `fner enrich --model OUTPUT`.
    """
    from fner.tagging.tagger import load_tagger
    from fner.training.evaluation import evaluate
    from fner.training.own_tagger import hold_out, train_counted, train_own
    from fner.training.readers import read_by_language

    for code, articles in read_by_language(corpora, language, with_mentions=True).items():
        try:
            (output / code).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise click.FileError(str(output), error.strerror) from error
        split = hold_out(articles, seed)
        track = progress_bar(f"{code}: training on {len(split.training):,} articles")
        if tagger == "counted":
            trained = train_counted(split, code)
        else:
            trained = train_own(split, code, passes, seed, track, from_scratch=from_scratch)
        if split.held_out:
            before, after = (
                evaluate(model.tag, split.held_out, code).scores["all"].f1
                for model in (load_tagger(code, tagger), trained)
            )
            click.echo(f"{code}: F1 on held-out articles is {after:.1f}; the shipped tagger's is {before:.1f}")
        click.echo(f"{code}: wrote {trained.save(output, code)}")


def progress_bar(label: str) -> "Track":
    def track(batches: Sequence["Batch"]) -> Iterator["Batch"]:
        with click.progressbar(batches, label=label, file=sys.stderr) as bar:
            yield from bar

    return track
