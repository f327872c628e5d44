"""What unusual input and the other commands cost, and how each cost grows: `python -m benchmarks.scaling [CORPORA]`.

Each row is CPU time, the least of a few runs in one warm process. Its cost a character is given as a multiple of that
of enriching ordinary English articles, and its growth is 10 where the cost is linear.
"""

import gc
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec
from click.testing import CliRunner
from msgspec.structs import replace

import fner
from benchmarks.feeds import dressed
from benchmarks.measuring import cpu_seconds
from benchmarks.texts import as_articles, read_lines
from fner.cli import main as fner_command
from fner.feeds import clean
from fner.languages import LANGUAGES
from fner.pipeline import Pipeline
from fner.records import Article

RUNS = 3
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]

Maker = Callable[[int], Sequence[Article]]  # is given 1 or 10


class Trial(NamedTuple):
    articles: Sequence[Article]
    work: Callable[[], object]


class Case(NamedTuple):
    name: str
    growth: str  # what there is ten times as much of in the larger trial
    trial: Callable[[int], Trial]
    runs: int = RUNS


def enriching(pipeline: Pipeline, make: Maker, scale: int) -> Trial:
    """From JSON bytes to JSON bytes."""
    lines = list(map(msgspec.json.encode, articles := make(scale)))
    return Trial(articles, lambda: sum(map(len, map(fner.to_json, pipeline.pipe(map(msgspec.json.decode, lines))))))


def running(arguments: Sequence[str], path: Path, lines: Sequence[bytes], size: int, scale: int) -> Trial:
    """A command, on a file of the first `size * scale` lines."""
    path.write_bytes(b"\n".join(chosen := lines[: size * scale]))

    def run() -> None:
        if (result := CliRunner().invoke(fner_command, [*arguments, str(path)])).exit_code:
            raise SystemExit(f"fner {arguments[0]} failed: {result.stderr or result.exception}")

    return Trial([msgspec.json.decode(line, type=Article) for line in chosen], run)


def lengthened(articles: Sequence[Article], scale: int, count: int = 100) -> list[Article]:
    """`count` articles, each with the bodies of `scale` of them."""
    runs = (articles[first : first + scale] for first in range(0, min(len(articles), count * 10), 10))
    return [replace(run[0], body="\n\n".join(article.body for article in run)) for run in runs]


def untagged(articles: Sequence[Article]) -> Iterator[Article]:
    """Without the few that are in another language than their tag says."""
    for article in articles:
        with suppress(fner.ArticleError):
            clean(bare := replace(article, language=None))
            yield bare


def article_cases(news: dict[str, list[Article]], mixed: list[Article]) -> Iterator[tuple[str, str, Maker]]:
    english, chance = news["en"], random.Random(0)

    def share(articles: Sequence[Article], scale: int) -> Sequence[Article]:
        return articles[: len(articles) * scale // 10]

    def pages(scale: int) -> list[Article]:
        return [replace(dressed(one, "en", english, chance), language="en") for one in lengthened(english, scale)]

    def names(count: int) -> str:
        """New ones at each call, so that no cache knows them."""
        words = ["".join(chance.choices(SYLLABLES, k=3)).title() for _ in range(2 * count)]
        return " ".join(f"Mr. {given} {family} spoke." for given, family in zip(words[::2], words[1::2], strict=True))

    def alone(language: str, text: str, size: int = 100_000) -> Maker:
        """One article of `size` bytes, or ten times that."""
        data = text.encode() * (10 * size // len(text.encode()) + 1)
        return lambda scale: [Article(id="a", language=language, body=data[: size * scale].decode(errors="ignore"))]

    yield "Ordinary English articles", "articles", partial(share, english)
    yield "Long articles", "length", partial(lengthened, english)
    yield "Headlines only", "articles", partial(share, [replace(one, body="") for one in mixed if one.title])
    yield "Three languages in turn", "articles", partial(share, mixed)
    yield "The same with no language tag", "articles", partial(share, list(untagged(mixed)))
    yield "HTML pages", "length", pages
    yield (
        "100 new names an article",
        "length",
        lambda n: [Article(language="en", body=names(100 * n)) for _ in range(20)],
    )
    yield "One article of 10,000 new names", "length", lambda n: [Article(language="en", body=names(1000 * n))]
    for language, articles in news.items():
        yield f"One article of 1 MB, {language}", "length", alone(language, "\n\n".join(one.body for one in articles))
    yield "1 MB with no space or full stop", "length", alone("en", "BoeingCo,")
    yield "1 MB as one word", "length", alone("en", "Boeing")
    yield "1 MB of Chinese with no stop", "length", alone("zh", "美国总统访问北京大学")


def cases(corpora: Path | None, folder: Path) -> Iterator[Case]:
    pipeline = fner.load()
    news = {language: as_articles(read_lines(corpora, language), language) for language in LANGUAGES}
    mixed = list(filter(None, chain.from_iterable(zip_longest(*news.values()))))
    records = list(map(fner.to_json, pipeline.pipe(mixed)))
    for name, growth, make in article_cases(news, mixed):
        yield Case(name, growth, partial(enriching, pipeline, make))
    for command in ("track", "search China", "report"):
        trial = partial(running, command.split(), folder / "records.jsonl", records, len(records) // 10)
        yield Case(f"`fner {command}`", "articles", trial)
    if corpora:
        labelled = read_lines(corpora, "en", "news.train")
        for model in ("tagger --passes 3", "focus"):
            arguments = ("train", *model.split(), "--output", str(folder))
            trial = partial(running, arguments, folder / "labelled.jsonl", labelled, len(labelled) // 10)
            yield Case(f"`fner train {model}`", "articles", trial, runs=1)


def measure(case: Case, scale: int) -> tuple[float, int, int]:
    """Seconds, articles and characters."""
    trials = (case.trial(scale) for _ in range(case.runs))
    return min(
        (cpu_seconds(work), len(articles), sum(len(one.title) + len(one.body) for one in articles))
        for articles, work in trials
    )


def main(corpora: Path | None) -> None:
    print("| What | ms an article | Cost a character | Ten times the | Growth |\n|---|--:|--:|---|--:|")
    with TemporaryDirectory() as folder:
        usual = 0.0
        for case in cases(corpora, Path(folder)):
            case.trial(1).work()  # loads and compiles what it needs
            gc.freeze()  # or the collector would walk the benchmark's own data
            (tenth, _, few), (whole, articles, characters) = measure(case, 1), measure(case, 10)
            usual = usual or whole / characters
            growth = (
                10 * (whole / characters) / (tenth / few)
            )  # a tenth of the articles is not quite a tenth of the text
            cells = f"{1000 * whole / articles:,.2f} | {whole / characters / usual:.1f} | {case.growth} | {growth:.1f}"
            print(f"| {case.name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
