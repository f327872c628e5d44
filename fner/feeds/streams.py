"""A file or a pipe as chunks of UTF-8, however it was compressed or encoded."""

import codecs
import gzip
import os
import re
import select
import time
import zlib
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain

from fner.errors import ArticleError
from fner.feeds.limits import MESSAGE_BYTES

CHUNK_BYTES = 2**19

_GZIP = b"\x1f\x8b"
_PATIENCE = 0.05  # seconds that a slow pipe's data may wait for more
# What our languages are saved in. Offered every code page, the detector takes Spanish for Czech.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030", "cp950"]
# A curly quote and the letter after it are also a Chinese character, but Chinese comes several characters in a row.
_DOUBLE_BYTES = re.compile(rb"(?:[\x81-\xfe][\x40-\xfe]){4}")


def read_chunks(stream: BufferedReader, encoding: str | None = None) -> Iterator[bytes]:
    """The first chunk holds at least a whole line, and no byte-order mark. An empty one says that a pipe is idle."""
    chunks = _raw_chunks(stream)
    head = first_lines(chunks, 1)
    encoding = encoding or _detect_encoding(head)
    chunks = chain([head], chunks)
    if codecs.lookup(encoding).name != "utf-8":
        chunks = _transcoded(chunks, encoding)
    yield next(chunks).removeprefix(codecs.BOM_UTF8)
    yield from chunks


def first_lines(chunks: Iterator[bytes], count: int, head: bytes = b"") -> bytes:
    """Adds chunks to `head` until it has `count` lines, blank ones at its start aside."""
    while head.lstrip().count(b"\n") < count and len(head) <= MESSAGE_BYTES:
        if (chunk := next(chunks, None)) is None:
            break
        head += chunk
    return head


def _raw_chunks(stream: BufferedReader) -> Iterator[bytes]:
    if _peek(stream).startswith(_GZIP):
        return _unzipped(stream)
    if os.name == "posix" and not stream.seekable():
        return _as_they_come(stream)
    return iter(lambda: stream.read(CHUNK_BYTES), b"")


def _peek(stream: BufferedReader) -> bytes:
    if not stream.seekable():
        return stream.peek()
    start = stream.read(len(_GZIP))
    stream.seek(-len(start), os.SEEK_CUR)
    return start


def _unzipped(stream: BufferedReader) -> Iterator[bytes]:
    """Small reads, because a read that meets damage loses all that it had inflated."""
    with gzip.GzipFile(fileobj=stream) as unzipped:
        chunk = bytearray()
        try:
            while piece := unzipped.read1(CHUNK_BYTES):
                chunk += piece
                if len(chunk) >= CHUNK_BYTES:
                    yield bytes(chunk)
                    chunk.clear()
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            yield bytes(chunk)
            raise ArticleError("unreadable_file", f"the gzip data is damaged or cut short: {error}") from None
        yield bytes(chunk)


def _as_they_come(pipe: BufferedReader) -> Iterator[bytes]:
    """Full chunks from a fast writer, and no long wait for a slow one."""
    while piece := pipe.read1(CHUNK_BYTES):
        chunk, deadline = bytearray(piece), time.monotonic() + _PATIENCE
        while piece and len(chunk) < CHUNK_BYTES and _is_ready(pipe, deadline - time.monotonic()):
            chunk += (piece := pipe.read1(CHUNK_BYTES))
        yield bytes(chunk)
        if not piece:
            return
        if len(chunk) < CHUNK_BYTES or not _is_ready(pipe, _PATIENCE):
            yield b""


def _is_ready(pipe: BufferedReader, seconds: float) -> bool:
    return seconds > 0 and bool(select.select([pipe], [], [], seconds)[0])


def _detect_encoding(head: bytes) -> str:
    # A few bad bytes in UTF-8 spoil their own lines; they do not change what the rest of the file means.
    text = head.decode(errors="replace")
    bad = text.count("\ufffd") - head.count("\ufffd".encode())
    wide = head[:64].count(0) >= 8 or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not wide and len(head) - len(text) >= 4 * bad:
        return "utf-8"
    if not wide and not _DOUBLE_BYTES.search(head):
        return "cp1252"
    from charset_normalizer import from_bytes  # slow to import, and rarely needed

    whole_lines = head if wide else head[: head.rfind(b"\n") + 1] or head
    best = from_bytes(whole_lines, cp_isolation=_ENCODINGS).best()
    return best.encoding if best else "utf-8"


def _transcoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    # Bytes that do not decode are passed on as they are, so that their lines are refused and not misread.
    decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
    for chunk in chunks:
        yield decoder.decode(chunk).encode(errors="surrogateescape")
    yield decoder.decode(b"", final=True).encode(errors="surrogateescape")
