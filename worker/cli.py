"""The `fner-worker` command. Commands import what they need when they run, so that `--help` is quick."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from fner.cli import Commands

if TYPE_CHECKING:
    from fner.records import Article

    from .settings import Settings


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="fner")
def main() -> None:
    """Enrich news from Kafka to Kafka.

    Settings are environment variables, such as FNER_KAFKA_BROKERS and FNER_REDIS_URL. docs/settings.md lists them.
    """


def _settings() -> "Settings":
    from .runtime import logs
    from .settings import read_settings

    settings = read_settings()
    logs.configure(settings.log_level)
    return settings


@main.command()
def run() -> None:
    """Enrich articles until stopped. Start as many as you need."""
    settings = _settings()
    from . import services

    services.run(services.enrich, settings)


@main.command()
def track() -> None:
    """Group enriched articles into stories until stopped. One works at a time, and any others stand by."""
    settings = _settings()
    from . import services

    services.run(services.track, settings)


@main.command()
@click.option("--partitions", type=click.IntRange(min=1), default=12, help="The most replicas that can work at once.")
@click.option("--replicas", type=click.IntRange(min=1), help="Copies of each partition.  [default: up to 3]")
def setup(partitions: int, replicas: int | None) -> None:
    """Create the topics that are missing."""
    from .commands.admin import create_topics

    for line in create_topics(_settings(), partitions, replicas):
        click.echo(line)


@main.command()
def doctor() -> None:
    """Check the brokers, topics, Redis and models, and say what to fix."""
    from .commands.doctor import examine

    colours = {"ok": "green", "warning": "yellow", "failed": "red"}
    failed = False
    for subject, finding in examine(_settings()):
        click.echo(f"{click.style(f'{finding.level:8}', fg=colours[finding.level])}{subject:10}{finding.text}")
        failed |= finding.level == "failed"
    sys.exit(int(failed))


@main.command("compile")
def compile_kernels() -> None:
    """Compile and cache the kernels, as when building an image."""
    from .services import warm_pipeline, warm_tracker

    settings = _settings()
    warm_pipeline(settings)
    warm_tracker(settings)


@main.command()
@click.option("--json", "as_json", is_flag=True, help="Write one JSON object.")
def status(as_json: bool) -> None:
    """Show the lag, the replicas and the size of the table."""
    import orjson

    from .commands import admin

    found = admin.status(_settings())
    click.echo(orjson.dumps(found) if as_json else "\n".join(_status_lines(found)))


def _status_lines(found: dict[str, Any]) -> Iterator[str]:
    for group in found["groups"]:
        yield f"{group['group']} reads {group['topic']}: lag {group['lag']:,}, replicas {len(group['replicas'])}"
        yield f"{'partition':>11}{'committed':>14}{'lag':>12}  replica"
        for row in group["partitions"]:
            yield f"{row['partition']:>11}{row['committed'] or 0:>14,}{row['lag']:>12,}  {row['replica'] or '-'}"
    if table := found["table"]:
        rebuilding = ", being rebuilt" if table["rebuilding"] else ""
        yield f"Redis: articles {table['articles']:,}, entities {table['entities']:,}{rebuilding}"
    else:
        yield "Redis: no answer"


@main.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True))
def publish(files: tuple[str, ...]) -> None:
    """Send articles to the input topic. FILES are whatever `fner enrich` reads; - is standard input."""
    from fner.feeds import Rejected, read_files

    from .commands import console

    settings = _settings()
    sent = failed = 0

    def complain(origin: Any, problem: str) -> None:
        nonlocal failed
        failed += 1
        click.echo(f"{origin.file}{f':{origin.line}' if origin.line else ''}: {problem}", err=True)

    def articles() -> "Iterator[Article]":
        for found in read_files(files, options=settings.feed_options()):
            if isinstance(found, Rejected):
                complain(found.origin, found.message)
            else:
                yield found

    for article, problem in console.publish(settings, articles()):
        if problem:
            complain(article.origin, problem)
        else:
            sent += 1
    click.echo(f"Published {sent:,} to {settings.input_topic}" + (f"; {failed:,} failed" if failed else ""), err=True)
    sys.exit(int(failed > 0))


@main.command()
@click.argument("topic", type=click.Choice(["enriched", "rejected", "stories"]), default="enriched")
@click.option("--from-start", is_flag=True, help="Begin with the oldest record, not the next one.")
@click.option("--follow/--no-follow", default=True, help="Wait for more at the end.")
def tail(topic: str, from_start: bool, follow: bool) -> None:
    """Write a topic's committed records as JSON Lines."""
    from .commands import console

    settings = _settings()
    names = {"enriched": settings.output_topic, "rejected": settings.rejected_topic, "stories": settings.stories_topic}
    with suppress(KeyboardInterrupt):
        for value in console.tail(settings, names[topic], from_start=from_start or not follow, follow=follow):
            click.echo(value)


@main.command()
def replay() -> None:
    """Send the rejects through again, after a fix. Each is sent once; superseded versions are not."""
    from .commands import replay

    outcomes = replay.replay(_settings())
    click.echo("\n".join(f"{count:,} {outcome}" for outcome, count in outcomes.items()) or "No new rejects")
