"""Whether the focus helps stories, search and summaries, and how fast the tracker is.

python -m benchmarks.uses CORPORA [stories|search|summaries|speed]... [--split dev]
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import msgspec
import numpy as np
from msgspec.structs import replace

import fner
from benchmarks.measuring import cpu_seconds
from benchmarks.parts import command_of
from fner.feeds import clean
from fner.languages import LANGUAGES
from fner.records import Enriched
from fner.text.characters import fold
from fner.training.corpus import Labelled
from fner.training.readers import read_corpus
from fner.uses import summaries
from fner.uses.placements import TrackerSettings
from fner.uses.ranking import Hit, search
from fner.uses.stories import Tracker

_BATCH = 100  # records


def enriched(articles: Sequence[Labelled]) -> list[Enriched]:
    return list(fner.load().pipe(article.article for article in articles))


def b_cubed(truth: Sequence[Hashable], guess: Sequence[Hashable]) -> float:
    """F1 of the mean precision and recall of each article's cluster (Bagga and Baldwin 1998)."""
    both, true_sizes, guessed_sizes = Counter(zip(truth, guess, strict=True)), Counter(truth), Counter(guess)
    precision = sum(size * size / guessed_sizes[found] for (_, found), size in both.items()) / len(truth)
    recall = sum(size * size / true_sizes[story] for (story, _), size in both.items()) / len(truth)
    return 200 * precision * recall / (precision + recall)


def stories(corpora: Path, split: str) -> Iterator[str]:
    """Each focus weight gets the threshold that is best for it on the dev file, averaged over five orders."""

    def score(articles: Sequence[Labelled], records: Sequence[Enriched], settings: TrackerSettings) -> float:
        story = {str(article.id): article.story for article in articles}
        found = [step.placement.story_id for step in Tracker(settings).track(records)]
        return b_cubed([story[record.id] for record in records], found)

    dev = read_corpus(corpora / "en/ecbplus.dev.jsonl.gz")
    records = enriched(dev)
    orders = [records, *(random.Random(seed).sample(records, len(records)) for seed in range(4))]
    names = ("ecbplus.test", "seesaw.test") if split == "test" else ()
    tests = {name: (corpus := read_corpus(corpora / f"en/{name}.jsonl.gz"), enriched(corpus)) for name in names}
    default = TrackerSettings(capacity=len(dev))
    for weight in (default.focus_weight, 1.0):
        tried = [replace(default, focus_weight=weight, threshold=step / 100) for step in range(24, 36, 2)]
        on_dev = {settings: fmean(score(dev, order, settings) for order in orders) for settings in tried}
        for settings in dict.fromkeys([max(on_dev, key=on_dev.__getitem__), replace(default, focus_weight=weight)]):
            figures = {"dev": on_dev[settings]} | {name: score(*test, settings) for name, test in tests.items()}
            listed = ", ".join(f"{name} {figure:.1f}" for name, figure in figures.items())
            yield f"focus weight {weight}, threshold {settings.threshold}: {listed}"


def average_precision(ranked: Sequence[Hit], relevant: set[str]) -> float:
    ranks = [rank for rank, hit in enumerate(ranked, 1) if hit.id in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def ranking(corpora: Path, split: str) -> Iterator[str]:
    """A query is a name that the labels give to a focused entity in one article and to an unfocused one in another."""
    for language in LANGUAGES:
        articles = read_corpus(corpora / language / f"news.{split}.jsonl.gz")
        records = enriched(articles)
        holders: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        queries = set()
        for article in articles:
            for entity in article.entities:
                queries |= {fold(max(entity.names, key=len), language)} if entity.focused else set()
                for name in entity.names:
                    holders[fold(name, language)][str(article.id)] = entity.focused
        figures = defaultdict(list)
        for query in sorted(query for query in queries if len(set(holders[query].values())) == 2):
            relevant = {article for article, focused in holders[query].items() if focused}
            hits = search(query, records)
            by_frequency = sorted(hits, key=lambda hit: (-hit.frequency, hit.id))
            for order, ranked in (("focused first", hits), ("frequency alone", by_frequency)):
                figures[order].append((average_precision(ranked, relevant), bool(ranked) and ranked[0].id in relevant))
        for order, rows in figures.items():
            mean, first = 100 * np.mean(rows, axis=0)
            yield f"{language}, {len(rows)} queries, {order}: MAP {mean:.1f}, first is right {first:.1f}"


def rouge(summary: str, references: Sequence[str], size: int) -> float:
    """ROUGE-N F1 over lower-case words, unstemmed, averaged over the references."""

    def grams(text: str) -> Counter[tuple[str, ...]]:
        words = re.findall(r"\w+", text.lower())
        return Counter(zip(*(words[offset:] for offset in range(size)), strict=False))

    found = grams(summary)
    return fmean(200 * (found & wanted).total() / (found.total() + wanted.total()) for wanted in map(grams, references))


def summarising(corpora: Path, split: str) -> Iterator[str]:
    pipeline = fner.load()
    for name in ("writer-summaries.dev", *(("writer-summaries.test", "gum.test") if split == "test" else ())):
        articles = [article for article in read_corpus(corpora / f"en/{name}.jsonl.gz") if article.summaries]
        cleaned = [clean(article.article) for article in articles]
        records, batch = list(pipeline.enrich(cleaned)), pipeline.analyse_batch("en", range(len(cleaned)), cleaned)
        places = [
            batch.tokens.field_offsets[2 * number + 1] + np.array([mention.start, mention.end])
            for number, record in enumerate(records)
            for entity in record.focused
            for mention in entity.mentions
            if mention.field == "body"
        ]
        first, stop = np.searchsorted(batch.tokens.start, np.transpose(places)).astype(np.int32)
        for method in summaries.METHODS:
            chosen = summaries.summarise(batch.tokens, batch.furniture, first, stop, method=method)
            texts = [
                " ".join(record.body[sentence.start : sentence.end] for sentence in summary)
                for record, summary in zip(records, chosen, strict=True)
            ]
            pairs = list(zip(texts, [article.summaries for article in articles], strict=True))
            one, two = (fmean(rouge(*pair, size) for pair in pairs) for size in (1, 2))
            words = fmean(len(text.split()) for text in texts)
            yield f"{name} ({len(pairs)}), {method.__name__}: ROUGE-1 {one:.1f}, ROUGE-2 {two:.1f}, {words:.0f} words"


def speed(corpora: Path, _: str) -> Iterator[str]:
    """Fills the window by repeating real articles' profiles, two to a story, and times new articles against it."""
    articles = read_corpus(corpora / "en/bench.jsonl.gz")
    pipeline = fner.load()
    lines = [msgspec.json.encode(article.article) for article in articles]
    records = list(pipeline.pipe(map(msgspec.json.decode, lines)))
    tracker = Tracker()
    background = enriched(read_corpus(corpora / "en/silver.train.jsonl.gz"))
    memos = [msgspec.msgpack.decode(step.memo) for step in Tracker().track(background) if step.memo]

    def restore() -> None:
        for number in range(tracker.settings.capacity):
            memo = memos[number % len(memos)]
            memo[1][0], memo[1][2] = f"article-{number}", f"story-{number // 2}"
            tracker.restore(msgspec.msgpack.encode(memo))

    restoring = cpu_seconds(restore)
    yield f"restored {tracker.live_stories:,} live stories in {restoring:.1f} s"

    written, decoder = list(map(fner.to_json, records)), msgspec.json.Decoder(Enriched)

    def track() -> None:
        for first in range(0, len(written), _BATCH):
            for step in tracker.track(list(map(decoder.decode, written[first : first + _BATCH]))):
                msgspec.json.encode(step.placement)

    def enrich() -> None:
        for record in pipeline.pipe(map(msgspec.json.decode, lines)):
            fner.to_json(record)

    tracking, enriching = cpu_seconds(track), cpu_seconds(enrich)
    rates = f"tracking {len(records) / tracking:,.0f}, enriching {len(records) / enriching:,.0f}"
    yield f"articles a CPU second, JSON to JSON: {rates}, ratio {enriching / tracking:.1f}"


PARTS = {"stories": stories, "search": ranking, "summaries": summarising, "speed": speed}


main = command_of(PARTS, __doc__)


if __name__ == "__main__":
    main()
