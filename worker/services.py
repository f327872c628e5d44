"""The long-running processes, put together from their parts."""

import sys
from collections.abc import Callable
from contextlib import closing, suppress

import msgspec

from fner.arrays.compiled import start_without_blas
from fner.errors import FnerError
from fner.languages import LANGUAGES
from fner.pipeline import Pipeline
from fner.records import Article, Enriched
from fner.uses.stories import Tracker

from .broker.clients import kafka_failures, new_admin
from .broker.exchange import Exchange
from .broker.topics import partitions_of
from .counts.table import RedisTable
from .enricher import Enricher
from .errors import ReconnectError
from .loop import Loop, Process
from .runtime import memory, metrics
from .runtime.health import Health, serve
from .runtime.logs import log
from .runtime.signals import Signals
from .settings import Settings, misspelt_variables
from .stories import AllToOne, StoryTeller

_STARTING_SECONDS = 180  # enough to compile the kernels on a slow core
_TRACKED_BYTES = 3_000_000  # in a batch: a record is three times the size of its article
_WARM_UP = "Ada Quill of Norvane Corp paid $5 million in Oslo on 2 March 2026. Quill spoke. 李明在北京说。"


def run(build: Callable[[Settings, Signals], tuple[Exchange, Process]], settings: Settings) -> None:
    """Runs `enrich` or `track` until it is told to stop. Exits with status 1 if it cannot go on."""
    memory.share_one_heap()
    start_without_blas()
    signals, health = Signals(), Health(longest_turn=max(_STARTING_SECONDS, 2 * settings.poll_interval))
    signals.exit_on_sigterm()
    try:
        log.info(
            "starting", http_port=serve(health, settings.http_host, settings.http_port), delivery=settings.delivery
        )
        for variable, setting in misspelt_variables().items():
            log.warning("a variable is not a setting", variable=variable, perhaps=setting)
        exchange, process = build(settings, signals)
        memory.settle()
        signals.stop_on_sigterm()
        Loop(exchange, process, signals, health).run()
    except FnerError as error:
        log.error("cannot go on", cause=str(error))
        sys.exit(1)
    log.info("stopped")


def enrich(settings: Settings, signals: Signals) -> tuple[Exchange, Process]:
    sinks = [settings.output_topic, settings.rejected_topic]
    _fail_early(settings, [settings.input_topic, *sinks])
    pipeline = warm_pipeline(settings)
    for language, model in pipeline.models.items():
        metrics.MODEL.labels(language, model).set(1)
    exchange = Exchange(settings, signals, settings.group, settings.input_topic, sinks)
    return exchange, Enricher(settings, pipeline, RedisTable(settings), exchange.publisher)


def track(settings: Settings, signals: Signals) -> tuple[Exchange, Process]:
    warm_tracker(settings)
    group, source, sinks = settings.tracker_group, settings.output_topic, [settings.stories_topic]
    exchange = Exchange(
        settings, signals, group, source, sinks, batch_bytes=_TRACKED_BYTES, partition_assignment_strategy=[AllToOne]
    )
    return exchange, StoryTeller(settings)


def warm_pipeline(settings: Settings) -> Pipeline:
    """Loads and compiles everything now. Done in the group, that would hold up its partitions."""
    pipeline = Pipeline(settings.options())
    for language in pipeline.models:
        pipeline(Article(title="Norvane pays", body=_WARM_UP, language=language))
    pipeline(Article(body="<p>With no language given, the detector and the HTML parser are loaded as well.</p>"))
    return pipeline


def warm_tracker(settings: Settings) -> None:
    article = {"schema_version": 1, "status": "active", "title": "Norvane pays", "body": _WARM_UP, "model": None}
    empty = {"entities": [], "values": [], "summary": [], "corpus_size": 1, "key_version": 1}
    records = [{**article, **empty, "id": name, "language": language} for language in LANGUAGES for name in "aab"]
    tracker = Tracker(msgspec.structs.replace(settings.tracker_settings(), capacity=8))
    tracker.track(msgspec.convert(records, list[Enriched]))


def _fail_early(settings: Settings, topics: list[str]) -> None:
    """Reports a wrong password or a missing topic before the slow part of starting. An outage is left to the loop."""
    with suppress(ReconnectError), kafka_failures("connecting"), closing(new_admin(settings)) as admin:
        partitions_of(admin, topics)
