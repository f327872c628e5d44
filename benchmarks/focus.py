"""How well focus is decided and names are merged, end to end, and what a long alias list costs.

python -m benchmarks.focus CORPORA [focus|conditions|calibration|merging|long|aliases]... [--split dev]
"""

import csv
import gzip
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import numpy as np

import fner
from benchmarks.measuring import cpu_seconds, judge
from benchmarks.parts import command_of
from fner.feeds import clean
from fner.focus.frequencies import Counts
from fner.options import CHOICES
from fner.pipeline import Pipeline
from fner.records import Enriched, Entity
from fner.training.corpus import Labelled
from fner.training.examples import Score
from fner.training.experiments import Experiment, Table
from fner.training.readers import read_corpus
from fner.training.shortening import briefs, untitled

LANGUAGES = ("en", "zh", "es")  # in the order of the tables in docs/
LISTED = 100_000
LEXICONS = {"en": ("en-companies-world", "en-companies-sec", "en-cities"), "zh": ("zh-companies", "zh-geonames")}


def focus(corpora: Path, split: str) -> Iterator[Table]:
    names = [f"{language}/news.{split}" for language in LANGUAGES] + ["en/sel.test", "en/seesaw.test"] * (
        split == "test"
    )
    sets = [read_corpus(corpora / f"{name}.jsonl.gz") for name in names]
    rows: list[list[object]] = []
    for setting in ({}, *({name: value} for name in ("classifier", "matching") for value in CHOICES[name][1:])):
        pipeline = Pipeline(fner.Options(**setting))  # type: ignore[arg-type]
        records = [_enrich(pipeline, articles) for articles in sets]
        rows.append([next(iter(setting.values()), "default"), *(score.f1 for score in map(_score, sets, records))])
        if not setting:
            rows.append(
                ["title or most frequent", *(_score(*pair, _baseline).f1 for pair in zip(sets, records, strict=True))]
            )
    yield Table("Focus F1", ("Setting", *names), rows)


def conditions(corpora: Path, split: str) -> Iterator[Table]:
    pipeline, rows = fner.load(), []
    for language, articles in _news(corpora, split):
        lexicon = pipeline.load(language).lexicon
        analysis = pipeline.analyse([clean(article.article) for article in articles])
        keys = [(*document.keys, *document.uncounted) for document in analysis.documents]
        scale = 10**9 // lexicon.corpus_size
        tables = {
            "empty table": [Counts(0, [0] * len(asked)) for asked in keys],
            "a billion articles": [
                Counts(10**9, [scale * lexicon.frequencies.get(k, 0) + 1 for k in asked]) for asked in keys
            ],
            "a billion with none of these names": [Counts(10**9, [1] * len(asked)) for asked in keys],
        }
        runs = {name: (articles, list(pipeline.finish(analysis, counts))) for name, counts in tables.items()}
        for name, cut in (("no title", untitled(articles)), ("title and one sentence", briefs(articles, language))):
            runs[name] = (cut, _enrich(pipeline, cut))
        rows += [[name, language, _score(*run).f1, _score(*run, _baseline).f1] for name, run in runs.items()]
    yield Table("Focus F1 in other conditions", ("Condition", "Language", "Default", "Baseline"), rows)


def calibration(corpora: Path, split: str) -> Iterator[Table]:
    pipeline = fner.load()
    judged = [
        (entity.salience, right)
        for _, articles in _news(corpora, split)
        for article, record in zip(articles, _enrich(pipeline, articles), strict=True)
        for entity, right in zip(record.entities, judge(article, record.entities), strict=True)
    ]
    salience, truth = np.array(judged).T
    edges = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
    bins = [np.digitize(salience, edges[1:-1]) == number for number in range(len(edges) - 1)]
    rows = [
        [f"{low} to {high}", int(chosen.sum()), f"{salience[chosen].mean():.2f}", f"{truth[chosen].mean():.2f}"]
        for low, high, chosen in zip(edges, edges[1:], bins, strict=False)
    ]
    yield Table("Calibration", ("Salience", "Entities", "Mean salience", "Share focused"), rows)


def merging(corpora: Path, split: str) -> Iterator[Table]:
    for language, articles in _news(corpora, split):
        models, others = fner.load().load(language), read_corpus(corpora / language / "news.train.jsonl.gz")
        table = Experiment(articles, language, models.tagger, models.lexicon, "guarded").merging(others)
        yield table._replace(title=f"{table.title}: {language}")


def long_articles(corpora: Path, split: str) -> Iterator[Table]:
    rows = []
    for language in LANGUAGES:
        records = sorted(
            _enrich(fner.load(), read_corpus(corpora / language / "bench.jsonl.gz")), key=lambda r: len(r.body)
        )
        longest = records[-len(records) // 10 :]
        rows.append(
            [language, *(f"{fmean(len(record.focused) for record in part):.2f}" for part in (records, longest))]
        )
    yield Table("Focused entities an article on bench", ("Language", "All", "Longest tenth"), rows)


def aliases(corpora: Path, split: str) -> Iterator[Table]:
    rows = []
    for language, lexicons in LEXICONS.items():
        articles = read_corpus(corpora / language / "bench.jsonl.gz")[:500]
        lines = [
            line
            for name in lexicons
            for line in gzip.decompress((corpora / f"lexicons/{name}.tsv.gz").read_bytes()).decode().splitlines()
        ]
        with TemporaryDirectory() as folder:
            with (path := Path(folder, "aliases.csv")).open("w", encoding="utf-8", newline="") as listing:
                sample = enumerate(random.Random(0).sample(lines, LISTED))
                csv.writer(listing).writerows(
                    [("name", "type", "id"), *((line.split("\t")[0], "ORG", n) for n, line in sample)]
                )
            plain, listed = fner.load(), fner.load(aliases=path)
            ratios = [_seconds(plain, articles) / _seconds(listed, articles) for _ in range(8)][1:]
        rows.append([language, 100 * (1 - median(ratios))])
    yield Table(f"Throughput lost to {LISTED:,} listed names", ("Language", "%"), rows)


def _news(corpora: Path, split: str) -> Iterator[tuple[str, list[Labelled]]]:
    return ((language, read_corpus(corpora / language / f"news.{split}.jsonl.gz")) for language in LANGUAGES)


def _enrich(pipeline: Pipeline, articles: Sequence[Labelled]) -> list[Enriched]:
    return list(pipeline.pipe(article.article for article in articles))


def _seconds(pipeline: Pipeline, articles: Sequence[Labelled]) -> float:
    return cpu_seconds(lambda: list(map(fner.to_json, pipeline.pipe(article.article for article in articles))))


def _baseline(record: Enriched) -> Sequence[Entity]:
    most = max(record.entities, key=lambda entity: len(entity.mentions), default=None)
    return [entity for entity in record.entities if entity is most or entity.mentions[0].field == "title"]


def _score(
    articles: Sequence[Labelled],
    records: Sequence[Enriched],
    choose: Callable[[Enriched], Sequence[Entity]] = lambda r: r.focused,
) -> Score:
    verdicts = [
        right for article, record in zip(articles, records, strict=True) for right in judge(article, choose(record))
    ]
    return Score(
        sum(verdicts), len(verdicts), sum(entity.focused for article in articles for entity in article.entities)
    )


PARTS = {
    "focus": focus,
    "conditions": conditions,
    "calibration": calibration,
    "merging": merging,
    "long": long_articles,
    "aliases": aliases,
}


main = command_of(PARTS, __doc__)


if __name__ == "__main__":
    main()
