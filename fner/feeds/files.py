"""Files, folders and standard input to articles."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import NamedTuple, cast

from fner.errors import ArticleError
from fner.feeds import documents
from fner.feeds.decoding import decode_utf8, decode_value, well_formed
from fner.feeds.limits import DOCUMENT_BYTES, MESSAGE_BYTES, check_size, too_large
from fner.feeds.messages import Rejected, read_message
from fner.feeds.options import DEFAULTS, FeedOptions
from fner.feeds.streams import first_lines, read_chunks
from fner.records import Article, Origin

STANDARD_INPUT = Path("-")

_Reader = Callable[[str, Origin, FeedOptions], documents.Results]
_LINE_SUFFIXES = (".jsonl", ".ndjson", ".jl")
_READERS: dict[str, _Reader] = {
    **dict.fromkeys((".json", *_LINE_SUFFIXES), documents.read_json),
    **dict.fromkeys((".html", ".htm", ".xhtml"), documents.read_html),
    **dict.fromkeys((".xml", ".rss", ".atom"), documents.read_syndication),
    **dict.fromkeys((".csv", ".tsv"), documents.read_table),
    **dict.fromkeys((".txt", ".text", ".md"), documents.read_text),
}
_OPENINGS: tuple[tuple[re.Pattern[bytes], _Reader], ...] = (
    (re.compile(rb'\s*(?:\{\s*["\'}]|\[\s*[\[{\]])'), documents.read_json),
    (re.compile(rb"(?is)\s*(?=<).{0,1000}?<(?:rss|feed|rdf:RDF)[\s>]"), documents.read_syndication),
    (
        re.compile(rb"(?is)\s*(?=<).{0,1000}?(?<=<)(?:!doctype html|html|body|article|div|h1|p)[\s>]"),
        documents.read_html,
    ),
    (re.compile(rb"\s*<\?xml"), documents.read_syndication),
)


class Lines(NamedTuple):
    """Whole lines of JSON Lines, not yet decoded, so that another process can do it. No data: the input is idle."""

    data: bytes
    file: str | None = None
    first: int = 1  # the first line's number


Part = Lines | Article | Rejected


def read_files(
    paths: Iterable[Path | str], options: FeedOptions = DEFAULTS, *, encoding: str | None = None
) -> Iterator[Article | Rejected]:
    """Reads files of any form in order, folders with all below them, and standard input for "-"."""
    for path in find_files(map(Path, paths)).files:
        for part in read_parts(path, options, encoding):
            yield from read_part(part, options)


class Found(NamedTuple):
    files: list[Path]
    passed_over: list[Path]  # in a folder, and of no form that is read


def find_files(paths: Iterable[Path]) -> Found:
    found = Found([], [])
    for path in paths:
        if path == STANDARD_INPUT or not path.is_dir():
            found.files.append(path)
            continue
        for file in sorted(path.rglob("*")):
            if not file.is_dir() and not any(name.startswith(".") for name in file.relative_to(path).parts):
                (found.files if _suffix(file) in ("", *_READERS) else found.passed_over).append(file)
    return found


def read_parts(
    path: Path, options: FeedOptions, encoding: str | None = None, report: Callable[[int], None] | None = None
) -> Iterator[Part]:
    """Never raises. `report` is told how many of a file's bytes have been read so far."""
    origin = Origin(file=None if path == STANDARD_INPUT else well_formed(str(path)))
    try:
        with opened(path) as stream:
            chunks = read_chunks(stream, encoding)
            for part in _parts(chunks, _suffix(path), origin, options):
                if report and stream.seekable():
                    report(stream.tell())
                yield part
    except ArticleError as error:
        yield Rejected.because(error, origin)
    except (OSError, UnicodeError) as error:
        yield Rejected("unreadable_file", f"cannot be read: {getattr(error, 'strerror', None) or error}", origin)


def opened(path: Path) -> AbstractContextManager[BufferedReader]:
    """Standard input is left open."""
    return nullcontext(cast("BufferedReader", sys.stdin.buffer)) if path == STANDARD_INPUT else path.open("rb")


def read_part(part: Part, options: FeedOptions) -> Iterator[Article | Rejected]:
    if not isinstance(part, Lines):
        yield part
        return
    lines = part.data.split(b"\n") if b"\n" in part.data else part.data.split(b"\r")
    for number, line in enumerate(lines, part.first):
        if line and not line.isspace():
            yield from read_message(line, origin=Origin(file=part.file, line=number), options=options)


def _parts(chunks: Iterator[bytes], suffix: str, origin: Origin, options: FeedOptions) -> Iterator[Part]:
    head = next(chunks)
    if suffix == ".json" or not _is_object(head.lstrip().partition(b"\n")[0]):
        head = first_lines(chunks, 3, head)
    if _is_json_lines(head, suffix):
        yield from whole_lines(chain([head], chunks), origin.file, MESSAGE_BYTES)
        return
    if head[:1000].count(0) > 2 or head.startswith((b"%PDF", b"{\\rtf")):
        raise ArticleError(
            "unsupported_file", f"not a form that is read: {', '.join(_READERS)}, or one of them in gzip"
        )
    data = bytearray(head)
    for chunk in chunks:
        data += chunk
        check_size("a file that is not JSON Lines", len(data), DOCUMENT_BYTES, "bytes")
    if (text := decode_utf8(bytes(data))) and not text.isspace():
        by_content = next((reader for opening, reader in _OPENINGS if opening.match(head)), None)
        yield from (by_content or _READERS.get(suffix, documents.read_text))(text, origin, options)


def _is_json_lines(head: bytes, suffix: str) -> bool:
    """By content, so that a wrong name, a banner or a bad first line does not spoil the file."""
    lines = [line.strip() for line in head.lstrip().split(b"\n", 3)[:3]]
    if lines[0].endswith((b"{", b"[")) or (lines[0].startswith(b"[") and not lines[0].endswith(b"]")):
        return False
    if suffix in _LINE_SUFFIXES:
        return True
    if _is_object(lines[0]):
        return suffix != ".json" or any(lines[1:])  # a whole reply on one line may be larger than a line's limit
    return not lines[0].endswith((b",", b":")) and lines[0][:1] != b"<" and any(map(_is_object, lines[1:]))


def _is_object(line: bytes) -> bool:
    text = line.decode(errors="replace").strip()
    try:
        return text.startswith("{") and decode_value(text)[1] == len(text)
    except ArticleError:
        return False


def whole_lines(chunks: Iterator[bytes], file: str | None, longest: int) -> Iterator[Lines | Rejected]:
    """Cuts the chunks at the ends of lines, and refuses a line of more than `longest` bytes."""
    unfinished, number, too_long = bytearray(), 1, False
    for chunk in chunks:
        if not chunk:
            yield Lines(b"")
        if too_long:  # its refusal has been given, and the rest of it is dropped as it comes
            _, ended, chunk = chunk.partition(b"\n")
            too_long, number = not ended, number + len(ended)
        whole, ended, rest = chunk.rpartition(b"\n")
        if ended:
            data = b"".join((unfinished, whole, ended))
            yield Lines(data, file, number)
            number += data.count(b"\n")
            unfinished.clear()
        unfinished += rest
        if len(unfinished) > longest:
            yield Rejected.because(too_large("the line", longest, "bytes"), Origin(file=file, line=number))
            unfinished, too_long = bytearray(), True
    if unfinished:
        yield Lines(bytes(unfinished), file, number)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
