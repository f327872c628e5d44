"""Enriches a stream a batch at a time and in order, on several cores once the stream proves to be long."""

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from itertools import chain
from typing import NamedTuple

from fner.cli._pool import process_pool
from fner.errors import ArticleError
from fner.feeds import Cleaned, FeedOptions, Rejected, clean
from fner.feeds.files import Lines, Part, read_part
from fner.feeds.streams import CHUNK_BYTES
from fner.options import Options
from fner.pipeline import Pipeline
from fner.records import Article, Enriched, to_json

_SOLO_BYTES = 4 * CHUNK_BYTES  # up to here, starting processes would cost more than it saves
_ITEM_BYTES = 500  # what an item costs besides its text, so that a batch of headlines stays small

Batch = list[Part]


class Outcome(NamedTuple):
    output: bytes
    records: int
    rejects: list[Rejected]


class Job:
    """Takes a batch from undecoded lines to the bytes to write, so that little passes between processes."""

    def __init__(self, options: Options, feed: FeedOptions, learn: bool, terminal: bool) -> None:
        self._pipeline = Pipeline(options, learn=learn)
        self._feed, self._learn, self._terminal = feed, learn, terminal

    def __reduce__(self) -> tuple[type["Job"], tuple[Options, FeedOptions, bool, bool]]:
        """Where processes cannot be forked, each loads its own models."""
        return Job, (self._pipeline.options, self._feed, self._learn, self._terminal)

    def __call__(self, batch: Batch) -> Outcome:
        cleaned: list[Cleaned] = []
        rejects: list[Rejected] = []
        for item in [item for part in batch for item in read_part(part, self._feed)]:
            if isinstance(item, Rejected):
                rejects.append(item)
                continue
            try:
                cleaned.append(clean(item))
            except ArticleError as error:
                rejects.append(Rejected.because(error, item.origin))
        analysis = self._pipeline.analyse(cleaned)
        counts = self._pipeline.table.observe(analysis.documents)
        written = []
        for record, answer in zip(self._pipeline.finish(analysis, counts), counts, strict=True):
            if answer.superseded:
                rejects.append(Rejected("superseded", "a newer version of this id came earlier", record.origin))
            else:
                written.append(self._written(record))
        return Outcome((b"" if self._terminal else b"\n").join([*written, b""]), len(written), rejects)

    def _written(self, record: Enriched) -> bytes:
        if self._terminal:
            from fner.uses.terminal import render  # rich is slow to import

            return render(record).encode()
        return to_json(record)


def enrich_in_order(parts: Iterable[Part], job: Job, jobs: int | None) -> Iterator[Outcome]:
    """The first batches run here, so that the processes forked later share the loaded models and compiled code."""
    jobs = jobs or _cores()
    batches, size = _batches(parts), 0
    for batch in batches:
        if batch:
            yield job(batch)
            size += sum(map(_size, batch))
        if jobs > 1 and size >= _SOLO_BYTES:
            yield from _in_parallel(batches, job, jobs)


def _batches(parts: Iterable[Part]) -> Iterator[Batch]:
    """An empty batch says that the input is idle."""
    batch: Batch = []
    size = 0
    for part in parts:
        idle = isinstance(part, Lines) and not part.data
        if not idle:
            batch.append(part)
            size += _size(part)
        if idle or size >= CHUNK_BYTES * 0.9:  # a chunk less its unfinished last line is a batch
            if batch:
                yield batch
            batch, size = [], 0
        if idle:
            yield []
    yield batch


def _size(part: Part) -> int:
    if isinstance(part, Lines):
        return len(part.data)
    return _ITEM_BYTES + (len(part.title) + len(part.body) if isinstance(part, Article) else 0)


def _in_parallel(batches: Iterator[Batch], job: Job, jobs: int) -> Iterator[Outcome]:
    pending: deque[Future[Outcome]] = deque()
    with process_pool(job, jobs) as submit:
        for batch in chain(batches, [[]]):
            if batch:
                pending.append(submit(batch))
            while len(pending) > (2 * jobs if batch else 0):  # bounded, so that memory is flat
                yield pending.popleft().result()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
