"""`fner enrich`: files or standard input to enriched records."""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fner.cli._inputs import feed_options
from fner.cli._options import pipeline_options
from fner.cli._running import runs_kernels
from fner.options import Options

if TYPE_CHECKING:
    from fner.feeds import FeedOptions


@click.command("enrich")
@feed_options
@pipeline_options
@click.option("--learn", is_flag=True, help="Count each article into the document frequencies, as the worker does.")
@click.option("--jobs", "-j", type=click.IntRange(min=1), show_default="all cores", help="Processes for a large input.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines to a terminal too.")
@runs_kernels
def command(
    paths: tuple[Path, ...],
    feed: "FeedOptions",
    encoding: str | None,
    options: Options,
    learn: bool,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Find each article's entities, and which of them it is about.

    FILE is JSON Lines, JSON, RSS, Atom, CSV, HTML or plain text, in gzip or not, or a folder of these. With no FILE,
    standard input is read. Records are written in the order of the input, as JSON Lines unless to a terminal.

    An unusable item is reported on standard error and the rest go on; the exit status is then 1.
    """
    from fner.cli._batches import Job, enrich_in_order
    from fner.cli._progress import Progress
    from fner.feeds.files import find_files

    if learn and (jobs or 1) > 1:
        raise click.UsageError("--learn makes each record depend on those before it, so it cannot use --jobs")
    found = find_files(paths)
    job = Job(options, feed, learn, terminal=sys.stdout.isatty() and not as_json)
    written, refused = 0, Counter[str]()
    with Progress(found.files) as progress:
        if found.passed_over:
            first, *others = found.passed_over
            progress.say(
                f"Passed over {first}{f' and {len(others):,} more' if others else ''}: not a form that is read"
            )
        for outcome in enrich_in_order(progress.read(feed, encoding), job, 1 if learn else jobs):
            sys.stdout.buffer.write(outcome.output)
            sys.stdout.buffer.flush()
            written += outcome.records
            for reject in outcome.rejects:
                refused[reject.reason] += 1
                progress.reject(reject)
        if refused:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in refused.most_common())
            progress.say(f"{written:,} enriched, {refused.total():,} rejected: {reasons}")
            sys.exit(1)
        if not written:
            progress.say("The input holds no articles")
