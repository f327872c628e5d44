"""The taggers' accuracy on the test corpora: `python -m benchmarks.tagging CORPORA [--spacy]`."""

import re
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec.structs import replace

import fner
from benchmarks.peers import SPACY_MODELS, Spacy, as_tagger
from fner.languages import LANGUAGES
from fner.tagging.spans import Spans
from fner.tagging.tagger import PARTS, load_tagger
from fner.text.tokens import Tokens
from fner.training.corpus import Labelled
from fner.training.evaluation import Tag, evaluate
from fner.training.recipes import read_named
from fner.training.tagger.variation import as_speech, in_capitals, unchanged, with_title_case_headline

CORPORA = ("en/news", "en/worldwide", "en/ieer", "zh/news", "zh/msra", "es/news", "es/ancora")
FORMS = {
    "Mixed case": unchanged,
    "Title Case headline": with_title_case_headline,
    "Capitals": in_capitals,
    "Speech": as_speech,
}
BANDS = (0, 0.5, 0.7, 0.9, 0.97, 1.01)
_CORE = re.compile(r"(?:(?:the|el|la|los|las)\s+)?(.+?)(?:['’]s?)?", re.IGNORECASE | re.DOTALL)

COMPARED = SPACY_MODELS | {"en": "en_core_web_lg"}


def lenient_f1(tag: Tag, articles: Sequence[Labelled], language: str) -> dict[str, float]:
    """Conventions differ on a leading article and a possessive, so both are cut from labels and mentions alike."""

    def core(text: str, start: int, end: int) -> tuple[int, int]:
        match = _CORE.fullmatch(text, start, end)
        return match.span(1) if match else (start, end)

    def trimmed_tag(tokens: Tokens) -> Spans:
        spans = tag(tokens)
        places = zip(tokens.start[spans.first], tokens.end[spans.stop - 1], strict=True)
        cores = np.array([core(tokens.text, *place) for place in places])
        first, stop = tokens.end.searchsorted(cores[:, 0], "right"), tokens.start.searchsorted(cores[:, 1])
        return spans._replace(first=first.astype(np.int32), stop=stop.astype(np.int32))

    def trimmed(article: Labelled) -> Labelled:
        marks = (
            (field, *core(getattr(article, field), start, end), kind) for field, start, end, kind in article.mentions
        )
        return replace(article, mentions=tuple(marks))

    scores = evaluate(trimmed_tag, list(map(trimmed, articles)), language).scores
    return {group: score.f1 for group, score in scores.items() if score.found}


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def accuracy(corpora: Path, with_spacy: bool) -> None:
    row("Corpus", "Tagger", "Names", "PROPER", "Values")
    for name in CORPORA:
        language, articles = name[:2], read_named(corpora, [f"{name}.test"])
        taggers: dict[str, Tag] = {estimator: load_tagger(language, estimator).tag for estimator in PARTS}
        if with_spacy:
            taggers["spaCy"] = as_tagger(Spacy(COMPARED[language]), language)
        for label, tag in taggers.items():
            scores = lenient_f1(tag, articles, language)
            others = [scores.get(group, "") if name.endswith("news") else "" for group in ("PROPER", "values")]
            row(name, label, scores["names"], *others)


def case(corpora: Path) -> None:
    row("Corpus", "Tagger", *FORMS)
    for language in ("en", "es"):
        articles = read_named(corpora / language, ["news.test"])
        for estimator in PARTS:
            tag = load_tagger(language, estimator).tag
            results = (lenient_f1(tag, list(map(form, articles)), language) for form in FORMS.values())
            row(f"{language}/news", estimator, *(result["names"] for result in results))


def judged_entities(articles: Sequence[Labelled]) -> list[tuple[float, bool]]:
    """Each entity's confidence, and whether one of its spellings is labelled with its type."""
    judged = []
    for article, record in zip(articles, fner.load().pipe(item.article for item in articles), strict=True):
        truth = {(getattr(article, field)[start:end].rstrip("."), kind) for field, start, end, kind in article.mentions}
        for entity in record.entities:
            right = any((mention.text.rstrip("."), entity.type) in truth for mention in entity.mentions)
            judged.append((entity.confidence, right))
    return judged


def reliability(corpora: Path) -> None:
    row("Confidence", *(f"{language}: entities | mean | right" for language in LANGUAGES))
    judged = [np.array(judged_entities(read_named(corpora / language, ["news.test"]))) for language in LANGUAGES]
    for low, high in pairwise(BANDS):
        bands = [entities[(low <= entities[:, 0]) & (entities[:, 0] < high)] for entities in judged]
        row(
            f"{low} to {min(high, 1)}",
            *("{} | {:.2f} | {:.2f}".format(len(band), *band.mean(axis=0)) for band in bands),
        )


if __name__ == "__main__":
    accuracy(Path(sys.argv[1]), "--spacy" in sys.argv)
    case(Path(sys.argv[1]))
    reliability(Path(sys.argv[1]))
