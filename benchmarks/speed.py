"""The library's speed beside its peers: `python -m benchmarks.speed [CORPORA]`.

Every run of ours starts from freshly loaded models and reads each article once, so no cache has seen the text.
"""

import gzip
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import msgspec

import fner
from benchmarks.measuring import cpu_seconds
from benchmarks.peers import crfsuite_rate, rjieba_rate, spacy_rate
from fner.languages import LANGUAGES
from fner.pipeline import BATCH_CHARACTERS, Pipeline
from fner.records import Article
from fner.text.tokens import tokenise

SAMPLES = Path(__file__).parents[1] / "samples" / "articles.jsonl"
RUNS = 3

Work = Callable[[Pipeline, Sequence[bytes], Sequence[Article]], None]


def tagging(pipeline: Pipeline, _: Sequence[bytes], articles: Sequence[Article]) -> None:
    language = str(articles[0].language)
    step = max(1, len(articles) * BATCH_CHARACTERS // sum(len(article.body) for article in articles))
    for first in range(0, len(articles), step):
        pipeline.load(language).tagger.tag(tokenise(articles[first : first + step], language))


def whole_pipeline(pipeline: Pipeline, lines: Sequence[bytes], _: Sequence[Article]) -> None:
    for record in pipeline.pipe(map(msgspec.json.decode, lines)):
        fner.to_json(record)


def one_at_a_time(pipeline: Pipeline, _: Sequence[bytes], articles: Sequence[Article]) -> None:
    for article in articles:
        pipeline(article)


def our_rate(work: Work, lines: Sequence[bytes], articles: Sequence[Article]) -> float:
    pipeline = fner.load()
    pipeline(articles[-1])
    return len(lines) / cpu_seconds(lambda: work(pipeline, lines, articles))


def compare(name: str, work: Work, peer: str, peer_rate: Callable[[], float], lines: Sequence[bytes]) -> None:
    """We and the peer take turns, so that a change in the machine's load falls on both."""
    articles = [msgspec.json.decode(line, type=Article) for line in lines]
    runs = [(our_rate(work, lines, articles), peer_rate()) for _ in range(RUNS)]
    ours, theirs = map(median, zip(*runs, strict=True))
    print(
        f"| {name} | {articles[0].language} | {ours:,.0f} | {peer} | {theirs:,.1f} | {ours / theirs:.1f} |", flush=True
    )


def read_lines(corpora: Path | None, language: str) -> list[bytes]:
    if corpora:
        return gzip.decompress((corpora / language / "bench.jsonl.gz").read_bytes()).splitlines()
    lines = SAMPLES.read_bytes().splitlines()
    return [line for line in lines if fner.load()(msgspec.json.decode(line)).language == language] * 100


def measure(language: str, lines: Sequence[bytes]) -> None:
    articles = [msgspec.json.decode(line, type=Article) for line in lines]
    if language == "en":
        compare("Tagging", tagging, "python-crfsuite", lambda: crfsuite_rate(articles, articles[:50]), lines)
    if language == "zh":
        compare("Tagging", tagging, "rjieba", lambda: rjieba_rate(articles), lines)
    compare("Whole pipeline", whole_pipeline, "spaCy", lambda: spacy_rate(articles, language), lines)
    compare("One at a time", one_at_a_time, "spaCy", lambda: spacy_rate(articles, language), lines)


def main(corpora: Path | None) -> None:
    if corpora is None:
        print("No corpora were given, so the samples stand in. They are short and repeated, which skews the ratios.\n")
    print("| What | Language | Articles/s | Peer | Its articles/s | Ratio |\n|---|---|--:|---|--:|--:|")
    for language in LANGUAGES:
        if lines := read_lines(corpora, language):
            measure(language, lines)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
