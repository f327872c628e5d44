"""Other taggers, timed as we are: in CPU time, on one core, once loaded and warm."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.measuring import cpu_seconds
from fner.records import Article
from fner.tagging.spans import CLASSES
from fner.tagging.tagger import load_tagger
from fner.text.tokens import tokenise

PACKAGES = Path(__file__).parents[1] / ".cache" / "spacy"
SPACY_MODELS = {"en": "en_core_web_sm", "zh": "zh_core_web_sm", "es": "es_core_news_md"}

_SAMPLE_CHARACTERS = {"en": 200_000, "es": 200_000, "zh": 60_000}  # the slow peers read an even sample of this size
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_TOKEN = re.compile(r"\w+|[^\w\s]")


@cache
def load_spacy(name: str) -> Any:
    """A spaCy model with its NER alone, which has a token encoder of its own."""
    import spacy

    folder = next(PACKAGES.glob(f"**/{name}-*/config.cfg"), None)
    if folder is None:
        raise SystemExit(f"spaCy's {name} is not in {PACKAGES}. Run `make peers`.")
    return spacy.load(folder.parent, enable=["ner"])


def spacy_rate(articles: Sequence[Article], language: str) -> float:
    """Articles a second."""
    model = load_spacy(SPACY_MODELS[language])
    return _rate(lambda texts: list(model.pipe(texts, batch_size=16)), articles, _SAMPLE_CHARACTERS[language])


def rjieba_rate(articles: Sequence[Article]) -> float:
    import rjieba

    return _rate(lambda texts: [len(rjieba.tag(text)) for text in texts], articles, 10**7)


def crfsuite_rate(articles: Sequence[Article], teaching: Sequence[Article]) -> float:
    """From text to labels. The model learns our tagger's labels of `teaching`, since only its speed matters."""
    import pycrfsuite

    tokens = tokenise(teaching, "en")
    spans = load_tagger("en").tag(tokens)
    labels = ["O"] * len(tokens.start)
    for first, stop, label in zip(spans.first, spans.stop, spans.label, strict=True):
        labels[first:stop] = [f"B-{CLASSES[label]}"] + [f"I-{CLASSES[label]}"] * (stop - first - 1)
    words = [tokens.text[start:end] for start, end in zip(tokens.start, tokens.end, strict=True)]
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": 3}, verbose=False)
    for first, stop in zip(tokens.sentence_bounds, tokens.sentence_bounds[1:], strict=False):
        trainer.append(_crf_features(words[first:stop]), labels[first:stop])
    with TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        tagger = pycrfsuite.Tagger()
        tagger.open(f"{folder}/model")

    def tag(texts: Sequence[str]) -> None:
        for sentence in (sentence for text in texts for sentence in _SENTENCE_END.split(text)):
            tagger.tag(_crf_features(_TOKEN.findall(sentence)))

    return _rate(tag, articles, 10**6)


def _crf_features(words: Sequence[str]) -> list[list[str]]:
    """Each word with its affixes and shape, and its neighbours with theirs."""
    lower = ["<", *(word.lower() for word in words), ">"]
    shapes = ["<", *(f"{word.istitle():d}{word.isupper():d}{word.isdigit():d}" for word in words), ">"]
    return [
        [
            *("bias", "w=" + word, "p3=" + word[:3], "s3=" + word[-3:], "s2=" + word[-2:], "h=" + shapes[at]),
            *("w-1=" + lower[at - 1], "h-1=" + shapes[at - 1], "w+1=" + lower[at + 1], "h+1=" + shapes[at + 1]),
        ]
        for at, word in enumerate(lower[1:-1], 1)
    ]


def _rate(tag: Callable[[Sequence[str]], object], articles: Sequence[Article], sample_size: int) -> float:
    """Articles a second, scaled by length from an even sample."""
    texts = [f"{article.title}\n\n{article.body}" for article in articles]
    size = sum(map(len, texts))
    sample = texts[:: max(1, size // sample_size)]
    tag(texts[-2:])
    return len(texts) * sum(map(len, sample)) / size / cpu_seconds(lambda: tag(sample))
