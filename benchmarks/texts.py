"""The text that is timed. Without corpora, the sample articles stand in."""

import gzip
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import msgspec

import fner
from fner.records import Article

_SAMPLES = Path(__file__).parents[1] / "samples" / "articles.jsonl"
_MOST = 2000  # articles


def read_lines(corpora: Path | None, language: str, name: str = "bench") -> list[bytes]:
    if corpora:
        with gzip.open(corpora / language / f"{name}.jsonl.gz") as lines:
            return [line.rstrip() for line in islice(lines, _MOST)]
    samples = _SAMPLES.read_bytes().splitlines()
    records = fner.load().pipe(map(msgspec.json.decode, samples))
    return [line for line, record in zip(samples, records, strict=True) if record.language == language] * 100


def as_articles(lines: Sequence[bytes], language: str) -> list[Article]:
    return [msgspec.structs.replace(msgspec.json.decode(line, type=Article), language=language) for line in lines]


def other_news(corpora: Path | None, language: str, timed: Sequence[Article]) -> list[Article]:
    """What a service might have read before `timed`, without any copy of those."""
    if corpora is None:
        return list(timed[:1])
    openings = {article.body[:200] for article in timed}
    earlier = as_articles(read_lines(corpora, language, "unlabelled"), language)
    return [article for article in earlier if article.body[:200] not in openings]
