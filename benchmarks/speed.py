"""The library's speed beside its peers: `python -m benchmarks.speed [CORPORA]`.

Every run of ours starts from freshly loaded models and reads each article once, so no cache has seen the text. It is
timed twice: as a running service would be, after other news, and with empty caches.
"""

import gc
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import msgspec

import fner
from benchmarks.measuring import cpu_seconds
from benchmarks.peers import SPACY_MODELS, Crfsuite, Peer, Rjieba, Spacy, rate
from benchmarks.texts import as_articles, other_news, read_lines
from fner.languages import LANGUAGES
from fner.options import TaggerName
from fner.pipeline import BATCH_CHARACTERS, Pipeline
from fner.records import Article
from fner.text.tokens import tokenise

RUNS = 5


class Corpus(NamedTuple):
    language: str
    lines: Sequence[bytes]
    articles: Sequence[Article]
    earlier: Sequence[Article]  # other news

    @classmethod
    def read(cls, corpora: Path | None, language: str) -> "Corpus":
        articles = as_articles(lines := read_lines(corpora, language), language)
        return cls(language, lines, articles, other_news(corpora, language, articles))


Work = Callable[[Pipeline, Corpus], None]


def tagging(pipeline: Pipeline, corpus: Corpus) -> None:
    language, _, articles, _ = corpus
    step = max(1, len(articles) * BATCH_CHARACTERS // sum(len(article.body) for article in articles))
    for first in range(0, len(articles), step):
        pipeline.load(language).tagger.tag(tokenise(articles[first : first + step], language))


def whole_pipeline(pipeline: Pipeline, corpus: Corpus) -> None:
    for record in pipeline.pipe(map(msgspec.json.decode, corpus.lines)):
        fner.to_json(record)


def one_at_a_time(pipeline: Pipeline, corpus: Corpus) -> None:
    for article in corpus.articles:
        pipeline(article)


def pipeline_after(earlier: Sequence[Article], tagger: TaggerName = "discriminative") -> Pipeline:
    """One that remembers these articles' words and phrases, and no others."""
    for thing in gc.get_objects():
        if hasattr(type(thing), "cache_parameters") and thing.cache_parameters()["maxsize"]:
            thing.cache_clear()
    pipeline = fner.load(tagger=tagger)
    for _ in pipeline.pipe(earlier):
        pass
    return pipeline


def our_rate(work: Work, corpus: Corpus, earlier: Sequence[Article]) -> float:
    return len(corpus.lines) / cpu_seconds(partial(work, pipeline_after(earlier), corpus))


def compare(corpus: Corpus, peer: Peer, works: dict[str, Work]) -> None:
    """We and the peer take turns, so that a change in the machine's load falls on both."""
    theirs, ours = [], []
    for _ in range(RUNS):
        theirs.append(rate(peer, corpus.articles))
        starts = corpus.earlier, corpus.earlier[:1]
        ours.append([[our_rate(work, corpus, earlier) for earlier in starts] for work in works.values()])
    for name, runs in zip(works, zip(*ours, strict=True), strict=True):
        warm, cold, its = *map(median, zip(*runs, strict=True)), median(theirs)
        cells = f"{warm:,.0f} | {peer.name} | {its:,.1f} | {warm / its:.1f} | {cold / its:.1f}"
        print(f"| {name} | {corpus.language} | {cells} |", flush=True)


def main(corpora: Path | None) -> None:
    if corpora is None:
        print("No corpora were given, so the samples stand in. They are short and repeated, which skews the ratios.\n")
    print("| What | Language | Articles/s | Peer | Its articles/s | Ratio | With empty caches |")
    print("|---|---|--:|---|--:|--:|--:|")
    for language in LANGUAGES:
        corpus = Corpus.read(corpora, language)
        if language == "en":
            compare(corpus, Crfsuite(corpora, language), {"Tagging": tagging})
        if language == "zh":
            compare(corpus, Rjieba(), {"Tagging": tagging})
        compare(
            corpus, Spacy(SPACY_MODELS[language]), {"Whole pipeline": whole_pipeline, "One at a time": one_at_a_time}
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
