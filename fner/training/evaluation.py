"""Precision, recall and F1 of a tagger against labelled articles, and what it got wrong."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from fner.records import FIELDS, Field
from fner.tagging.spans import CLASSES, Spans
from fner.text.tokens import Tokens, tokenise, unit_of
from fner.training.corpus import Labelled

Tag = Callable[[Tokens], Spans]

GROUPS = {"names": ("PERSON", "ORGANIZATION", "LOCATION"), "values": ("DATE", "TIME", "MONEY", "PERCENT")}
_ARTICLES_AT_ONCE = 200
_CONTEXT = 30  # characters on each side of a mistake


class Marked(NamedTuple):
    field: Field
    start: int
    end: int
    label: str


class Score(Struct, frozen=True):
    """Counts of mentions, and the figures that follow from them in percent."""

    labelled: int
    found: int
    right: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, labelled: int, found: int, right: int) -> "Score":
        shares = (right / max(found, 1), right / max(labelled, 1), 2 * right / max(found + labelled, 1))
        precision, recall, f1 = (round(100 * share, 1) for share in shares)
        return cls(labelled, found, right, precision, recall, f1)


class Mistake(Struct, frozen=True):
    """A label and the tagger's mention that overlaps it, or either alone. Each is a text and its class."""

    kind: Literal["missed", "spurious", "class", "extent"]
    article: str
    field: Field
    start: int
    labelled: tuple[str, str] | None
    found: tuple[str, str] | None
    context: str


class Evaluation(Struct, frozen=True):
    scores: dict[str, Score]  # by class, then by group, then "all"
    mistakes: list[Mistake]


def evaluate(tag: Tag, articles: Sequence[Labelled], language: str) -> Evaluation:
    """A mention is right when its class and both its ends are. Classes that an article does not label are ignored,
    and so is whatever is found in a stretch marked as unknown."""
    labelled: Counter[str] = Counter()
    found: Counter[str] = Counter()
    right: Counter[str] = Counter()
    mistakes: list[Mistake] = []
    for number, (article, tagged) in enumerate(zip(articles, _tagged(tag, articles, language), strict=True), 1):
        truth = {_without_stop(article, Marked(*mention)) for mention in article.mentions}
        guesses = {_without_stop(article, mark) for mark in tagged if mark.label in article.types}
        guesses = {
            mark for mark in guesses if mark in truth or not any(_overlap(mark, *gap) for gap in article.unknown)
        }
        for counts, marks in ((labelled, truth), (found, guesses), (right, truth & guesses)):
            counts.update(mark.label for mark in marks)
        name = f"article {number}" if article.id is None else str(article.id)
        mistakes += _mistakes(article, name, sorted(truth - guesses), sorted(guesses - truth))
    used = [label for label in CLASSES if labelled[label] or found[label]]
    rows = {**{label: (label,) for label in used}, **GROUPS, "all": used}
    scores = {
        name: Score.of(*(sum(counts[label] for label in labels) for counts in (labelled, found, right)))
        for name, labels in rows.items()
        if not set(labels).isdisjoint(used)
    }
    return Evaluation(scores, mistakes)


def commonest(mistakes: Sequence[Mistake], most: int) -> list[tuple[Mistake, int]]:
    """The first of each set of like mistakes, with how often it was made."""
    first = {(mistake.labelled, mistake.found): mistake for mistake in reversed(mistakes)}
    times = Counter((mistake.labelled, mistake.found) for mistake in mistakes)
    return [(first[pair], count) for pair, count in times.most_common(most)]


def _tagged(tag: Tag, articles: Sequence[Labelled], language: str) -> Iterator[list[Marked]]:
    for first in range(0, len(articles), _ARTICLES_AT_ONCE):
        batch = articles[first : first + _ARTICLES_AT_ONCE]
        tokens = tokenise([article.article for article in batch], language)
        spans = tag(tokens)
        fields = unit_of(tokens.field_bounds, spans.first)
        offsets = tokens.field_offsets[fields]
        columns = (fields, tokens.start[spans.first] - offsets, tokens.end[spans.stop - 1] - offsets, spans.label)
        marks: list[list[Marked]] = [[] for _ in batch]
        for field, start, end, label in zip(*(column.tolist() for column in columns), strict=True):
            marks[field // 2].append(Marked(FIELDS[field % 2], start, end, CLASSES[label]))
        yield from marks


def _without_stop(article: Labelled, mark: Marked) -> Marked:
    """Corpora differ on whether "Inc." keeps its full stop."""
    has_stop = mark.end - mark.start > 1 and getattr(article, mark.field)[mark.end - 1] == "."
    return mark._replace(end=mark.end - 1) if has_stop else mark


def _overlap(mark: Marked, field: Field, start: int, end: int) -> bool:
    return mark.field == field and mark.start < end and start < mark.end


def _mistakes(article: Labelled, name: str, missed: list[Marked], spurious: list[Marked]) -> Iterator[Mistake]:
    """Walks the two sorted lists together, pairing the marks that overlap."""

    def shown(mark: Marked | None) -> tuple[str, str] | None:
        return (getattr(article, mark.field)[mark.start : mark.end], mark.label) if mark else None

    missed, spurious = missed[::-1], spurious[::-1]
    while missed or spurious:
        kind: Literal["missed", "spurious", "class", "extent"]
        truth = guess = None
        if missed and spurious and _overlap(missed[-1], *spurious[-1][:3]):
            at = truth = missed.pop()
            guess = spurious.pop()
            kind = "class" if truth[:3] == guess[:3] else "extent"
        elif missed and (not spurious or missed[-1] < spurious[-1]):
            kind, at = "missed", (truth := missed.pop())
        else:
            kind, at = "spurious", (guess := spurious.pop())
        context = getattr(article, at.field)[max(0, at.start - _CONTEXT) : at.end + _CONTEXT]
        yield Mistake(kind, name, at.field, at.start, shown(truth), shown(guess), " ".join(context.split()))
