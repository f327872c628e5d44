"""A batch of messages to its records and rejects. It makes one Redis call, and may be repeated."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec

from fner.errors import ArticleError
from fner.feeds import Cleaned, FeedOptions, Rejected, clean, read_message
from fner.focus.frequencies import Counts, Document
from fner.pipeline import Analysis, Pipeline
from fner.records import Origin, to_json

from .broker.messages import ITEMS, OWN_SHAPE, RECEIVED, Batch, Message, Outgoing, arrival, forwarded_headers, header
from .broker.publisher import Publisher
from .counts.rebuild import rebuild
from .counts.table import Arrival, RebuildingError, RedisTable, source_name
from .errors import FatalError
from .rejects import Refusal, to_rejects
from .runtime import metrics
from .runtime.logs import log
from .settings import Settings

_INTERNAL_ERROR = "internal_error"


class _Item(NamedTuple):
    """An article on its way through."""

    source: Message
    arrival: Arrival
    cleaned: Cleaned

    def refused(self, reason: str, message: str) -> Refusal:
        article = self.cleaned.article
        return Refusal(self.source, article.origin.index if article.origin else None, reason, message, article.id)


class _Group(NamedTuple):
    """Articles that were analysed together: the whole batch, unless one of them crashed."""

    items: Sequence[_Item]
    analysis: Analysis


class Enricher:
    def __init__(self, settings: Settings, pipeline: Pipeline, table: RedisTable, publisher: Publisher) -> None:
        self._settings = settings
        self._feed_options = settings.feed_options()
        self._own_shape = FeedOptions(language=settings.language)
        self._pipeline = pipeline
        self._table = table
        self._publisher = publisher
        self._excess_errors = 0

    def __call__(self, batch: Batch) -> list[Outgoing]:
        refusals: list[Refusal] = []
        with metrics.stage("read"):
            items = [item for message in batch.messages for item in self._read(message, refusals)]
        with metrics.stage("analyse"):
            groups = list(self._analyse(items, refusals))
        items = [item for group in groups for item in group.items]
        documents = [document for group in groups for document in group.analysis.documents]
        with metrics.stage("count"):
            counts = self._count(batch, items, documents)
        with metrics.stage("finish"):
            answers = iter(counts)
            results = [
                result for group in groups for result in self._finish(group, [next(answers) for _ in group.items])
            ]

        records = [result for result in results if isinstance(result, Outgoing)]
        refusals += [result for result in results if isinstance(result, Refusal)]
        if len(records) < len(results):
            wrong = [
                at for at, result in enumerate(results) if isinstance(result, Refusal) and not counts[at].superseded
            ]
            if wrong:
                self._table.undo([documents[at] for at in wrong], [items[at].arrival for at in wrong])
        self._stop_if_broken(records, refusals)
        topic = self._settings.rejected_topic
        return [*records, *to_rejects(refusals, topic, self._publisher.size_limits[topic])]

    def _read(self, message: Message, refusals: list[Refusal]) -> Iterator[_Item]:
        origin = Origin(message.topic, message.partition, message.offset)
        options = self._own_shape if header(message, OWN_SHAPE) else self._feed_options
        try:
            found = read_message(message.value, key=message.key, origin=origin, options=options)
        except Exception as error:
            refusals.append(Refusal(message, None, *_explain(error, message)))
            return
        wanted = _replayed_items(message)
        source, time = source_name(message.topic, message.partition), arrival(message)
        for article in found:
            index = article.origin.index if article.origin else None
            if wanted and index is not None and index not in wanted:
                continue
            if isinstance(article, Rejected):
                refusals.append(Refusal(message, index, article.reason, article.message))
                continue
            try:
                yield _Item(message, Arrival(source, message.offset, index or 0, time), clean(article))
            except Exception as error:
                refusals.append(Refusal(message, index, *_explain(error, message, article.id), article.id))

    def _analyse(self, items: Sequence[_Item], refusals: list[Refusal]) -> Iterator[_Group]:
        """Halves a batch that crashes until the culprit stands alone."""
        if not items:
            return
        try:
            yield _Group(items, self._pipeline.analyse([item.cleaned for item in items]))
            return
        except Exception as error:
            if len(items) == 1:
                refusals.append(_crashed(items[0], error))
                return
        half = len(items) // 2
        yield from self._analyse(items[:half], refusals)
        yield from self._analyse(items[half:], refusals)

    def _count(self, batch: Batch, items: Sequence[_Item], documents: Sequence[Document]) -> list[Counts]:
        progress = {source_name(*partition): at for partition, at in batch.progress.items()}
        try:
            counts = self._table.observe(
                documents,
                [item.arrival for item in items],
                committed={source: at.committed for source, at in progress.items() if at.committed},
                reached={source: at.end for source, at in progress.items() if at.end > at.start},
            )
        except RebuildingError as error:
            if error.token:
                threading.Thread(
                    target=rebuild, args=(self._settings, error.token), name="rebuild", daemon=True
                ).start()
            raise
        return [_including(document, answer) for document, answer in zip(documents, counts, strict=True)]

    def _finish(self, group: _Group, counts: Sequence[Counts]) -> list[Outgoing | Refusal]:
        try:
            values = [to_json(record) for record in self._pipeline.finish(group.analysis, counts)]
        except Exception as error:
            if len(group.items) == 1:
                return [_crashed(group.items[0], error)]
            return [self._finish_alone(item, answer) for item, answer in zip(group.items, counts, strict=True)]
        return [self._address(*parts) for parts in zip(group.items, counts, values, strict=True)]

    def _finish_alone(self, item: _Item, counts: Counts) -> Outgoing | Refusal:
        try:
            analysis = self._pipeline.analyse([item.cleaned])
        except Exception as error:
            return _crashed(item, error)
        return self._finish(_Group([item], analysis), [counts])[0]

    def _address(self, item: _Item, counts: Counts, value: bytes) -> Outgoing | Refusal:
        if counts.superseded:
            return item.refused("superseded", "a newer version of this article has already been seen")
        topic = self._settings.output_topic
        headers = [*forwarded_headers(item.source), (RECEIVED, b"%d" % item.arrival.time)]
        record = Outgoing(topic, str(item.cleaned.article.id).encode(), value, headers)
        if record.size <= (limit := self._publisher.size_limits[topic]):
            return record
        return item.refused(
            "record_too_large",
            f"the record has {record.size:,} bytes, and the topic {topic} takes {limit:,}: raise its "
            "max.message.bytes, restart the workers, and run `fner-worker replay`",
        )

    def _stop_if_broken(self, records: Sequence[Outgoing], refusals: Sequence[Refusal]) -> None:
        """A fault that fails every article must not drain the input into the rejects."""
        errors = [refusal for refusal in refusals if refusal.reason == _INTERNAL_ERROR]
        self._excess_errors = max(0, self._excess_errors + len(errors) - len(records))
        if errors and self._excess_errors >= self._settings.max_internal_errors:
            raise FatalError(
                f"Stopped: internal errors outnumber records by {self._excess_errors}, so this batch stays unread. "
                f"The last was: {errors[-1].message}. Go back to a release or model that worked, "
                "or raise FNER_MAX_INTERNAL_ERRORS to reject these articles."
            )


def _including(document: Document, counts: Counts) -> Counts:
    """A repeated document is answered from a table that may hold its successor instead. It still counts itself."""
    counted = len(document.keys)
    if 0 not in counts.frequencies[:counted]:
        return counts
    frequencies = [max(1, count) for count in counts.frequencies[:counted]]
    return Counts(max(1, counts.corpus_size), [*frequencies, *counts.frequencies[counted:]])


def _replayed_items(message: Message) -> frozenset[int] | None:
    if items := header(message, ITEMS):
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode(items, type=frozenset[int])
    return None


def _crashed(item: _Item, error: Exception) -> Refusal:
    return item.refused(*_explain(error, item.source, item.cleaned.article.id))


def _explain(error: Exception, message: Message, article_id: str | None = None) -> tuple[str, str]:
    """A reject's reason and message."""
    if isinstance(error, ArticleError):
        return error.reason, error.message
    position = {"topic": message.topic, "partition": message.partition, "offset": message.offset}
    log.error("an article crashed enrichment", id=article_id, **position, exc_info=error)
    return _INTERNAL_ERROR, f"{type(error).__name__}: {error}"
