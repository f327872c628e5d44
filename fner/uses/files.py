"""Files of enriched records, as `fner enrich` writes them."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

import msgspec

from fner.errors import ArticleError, FnerError
from fner.feeds.files import STANDARD_INPUT, Lines, opened, whole_lines
from fner.feeds.streams import read_chunks
from fner.records import SCHEMA_VERSION, Enriched

_LONGEST_LINE = 1 << 27  # bytes; a record is many times the size of its article
_DECODER = msgspec.json.Decoder(Enriched)


class Batch(NamedTuple):
    records: list[Enriched]
    lines: list[bytes]


def _refuse(problem: str) -> NoReturn:
    raise FnerError(problem)


def read_records(*paths: Path | str) -> Iterator[Enriched]:
    """The records of each file in turn. A line that is no record raises `FnerError`."""
    for batch in read_batches([Path(path) for path in paths]):
        yield from batch.records


def read_batches(paths: Sequence[Path], complain: Callable[[str], None] = _refuse) -> Iterator[Batch]:
    """Records as they come, so that a slow pipe is never waited for. `complain` is told of each line that is none."""
    for path in paths:
        name = "standard input" if path == STANDARD_INPUT else path
        try:
            with opened(path) as stream:
                for part in whole_lines(read_chunks(stream), None, _LONGEST_LINE):
                    if isinstance(part, Lines):
                        yield _batch(part, name, complain)
                    else:
                        complain(f"{name}, line {part.origin and part.origin.line}: {part.message}.")
        except (OSError, ArticleError) as error:
            complain(f"{name}: cannot be read to its end ({error}).")


def _batch(lines: Lines, name: object, complain: Callable[[str], None]) -> Batch:
    batch = Batch([], [])
    for number, line in enumerate(lines.data.split(b"\n"), lines.first):
        if line and not line.isspace():
            try:
                line = line.removeprefix(BOM_UTF8)  # files that were joined end to end keep theirs
                batch.records.append(_record(line))
                batch.lines.append(line)
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                complain(f"{name}, line {number}: not a record from `fner enrich` ({error}).")
    return batch


def _record(line: bytes) -> Enriched:
    record = _DECODER.decode(line)
    if record.schema_version != SCHEMA_VERSION:
        raise msgspec.DecodeError(f"its schema is {record.schema_version}, and this release reads {SCHEMA_VERSION}")
    return record
