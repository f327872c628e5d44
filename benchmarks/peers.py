"""Other taggers. They are timed as we are, in CPU time, on one core, once loaded and warm, and scored as we are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import fner
from benchmarks.measuring import cpu_seconds
from benchmarks.texts import as_articles, read_lines
from fner.records import FIELDS, Article
from fner.tagging.spans import Spans
from fner.text.tokens import Tokens
from fner.training.corpus import Labelled, align
from fner.training.evaluation import Tag
from fner.training.recipes import read_named

Found = tuple[int, int, str]  # offsets, and one of our classes

SPACY_MODELS = {"en": "en_core_web_sm", "zh": "zh_core_web_sm", "es": "es_core_news_md"}

_PACKAGES = Path(__file__).parents[1] / ".cache" / "spacy"
_SPACY_LABELS = {
    "PERSON": "PERSON PER",
    "ORGANIZATION": "ORG",
    "LOCATION": "GPE LOC FAC",
    "PROPER": "NORP PRODUCT EVENT WORK_OF_ART LAW LANGUAGE MISC",
    "DATE": "DATE",
    "TIME": "TIME",
    "MONEY": "MONEY",
    "PERCENT": "PERCENT",
}
_SPACY_CLASSES = {label: ours for ours, labels in _SPACY_LABELS.items() for label in labels.split()}
_JIEBA_CLASSES = {"nr": "PERSON", "nrt": "PERSON", "nrfg": "PERSON", "ns": "LOCATION", "nt": "ORGANIZATION"}
_SENTENCE = re.compile(r"(?:[^.!?\n]++|[.!?](?!\s))++[.!?]?")
_TOKEN = re.compile(r"\w+|[^\w\s]")


class Peer(Protocol):
    name: str
    sample: int  # how many characters it is timed on

    def run(self, texts: Sequence[str]) -> None:
        """Tags the texts, with nothing spent on reading the result."""

    def find(self, text: str) -> Iterator[Found]: ...


class Spacy:
    """A model with its NER alone, which has a token encoder of its own."""

    def __init__(self, name: str) -> None:
        import spacy

        self.name, self.sample = name, 60_000 if name.startswith("zh") else 200_000
        self._model = spacy.load(spacy_folder(name), enable=["ner"])

    def run(self, texts: Sequence[str]) -> None:
        list(self._model.pipe(texts, batch_size=16))

    def find(self, text: str) -> Iterator[Found]:
        spans = (span for span in self._model(text).ents if span.label_ in _SPACY_CLASSES)
        return ((span.start_char, span.end_char, _SPACY_CLASSES[span.label_]) for span in spans)


class Rjieba:
    """Segments Chinese and gives parts of speech, some of which are kinds of name."""

    name, sample = "rjieba", 10**7

    def __init__(self) -> None:
        import rjieba

        self._tag = rjieba.tag

    def run(self, texts: Sequence[str]) -> None:
        for text in texts:
            self._tag(text)

    def find(self, text: str) -> Iterator[Found]:
        end = 0
        for word, part in self._tag(text):
            end += len(word)
            if part in _JIEBA_CLASSES:
                yield end - len(word), end, _JIEBA_CLASSES[part]


class Crfsuite:
    """Has each word with its affixes and shape, and its neighbours with theirs."""

    name, sample = "python-crfsuite", 10**6

    def __init__(self, corpora: Path | None, language: str) -> None:
        import pycrfsuite

        trainer = pycrfsuite.Trainer("ap", {"max_iterations": 10}, verbose=False)
        for article in read_named(corpora / language, ["news.train"]) if corpora else _labelled_samples(language):
            for field in FIELDS:
                labels: dict[int, str] = {}
                for start, end, kind in (mention[1:] for mention in article.mentions if mention[0] == field):
                    labels |= dict.fromkeys(range(start, end), f"I-{kind}") | {start: f"B-{kind}"}
                for words in _sentences(getattr(article, field)):
                    trainer.append(_features([word[0] for word in words]), [labels.get(w.start(), "O") for w in words])
        with TemporaryDirectory() as folder:
            trainer.train(f"{folder}/model")
            self._tagger = pycrfsuite.Tagger()
            self._tagger.open(f"{folder}/model")

    def run(self, texts: Sequence[str]) -> None:
        for sentence in (sentence for text in texts for sentence in _SENTENCE.findall(text)):
            self._tagger.tag(_features(_TOKEN.findall(sentence)))

    def find(self, text: str) -> Iterator[Found]:
        for words in _sentences(text):
            labels = self._tagger.tag(_features([word[0] for word in words]))
            starts = [at for at, label in enumerate(labels) if not (at and label == f"I-{labels[at - 1][2:]}")]
            for first, stop in pairwise([*starts, len(labels)]):
                if labels[first] != "O":
                    yield words[first].start(), words[stop - 1].end(), labels[first][2:]


def spacy_folder(name: str) -> Path:
    found = next(_PACKAGES.glob(f"**/{name}-*/config.cfg"), None)
    if found is None:
        raise SystemExit(f"spaCy's {name} is not in {_PACKAGES}. Run `make peers`.")
    return found.parent


def rate(peer: Peer, articles: Sequence[Article]) -> float:
    """Articles a second, scaled by length from an even sample."""
    texts = [f"{article.title}\n\n{article.body}" for article in articles]
    size = sum(map(len, texts))
    sample = texts[:: max(1, size // peer.sample)]
    peer.run(texts[-2:])
    return len(texts) * sum(map(len, sample)) / size / cpu_seconds(lambda: peer.run(sample))


def as_tagger(peer: Peer, language: str) -> Tag:
    """Gives a name one type in an article, as the labels and our own taggers do."""

    def read(*texts: str) -> Labelled:
        found = [
            (field, start, end, kind, text[start:end])
            for field, text in zip(FIELDS, texts, strict=True)
            for start, end, kind in peer.find(text)
        ]
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for *_, kind, name in found:
            votes[name][kind] += 1
        mentions: Any = [(field, start, end, votes[name].most_common(1)[0][0]) for field, start, end, _, name in found]
        return Labelled(title=texts[0], body=texts[1], mentions=tuple(mentions))

    def tag(tokens: Tokens) -> Spans:
        fields = [tokens.text[start : end - 1] for start, end in pairwise(tokens.field_offsets)]
        return align(list(map(read, fields[::2], fields[1::2])), language).spans

    return tag


def _sentences(text: str) -> Iterator[list[re.Match[str]]]:
    return filter(None, (list(_TOKEN.finditer(text, *sentence.span())) for sentence in _SENTENCE.finditer(text)))


def _features(words: Sequence[str]) -> list[list[str]]:
    lower = ["<", *(word.lower() for word in words), ">"]
    shapes = ["<", *(f"{word.istitle():d}{word.isupper():d}{word.isdigit():d}" for word in words), ">"]
    return [
        [
            *("bias", "w=" + word, "p3=" + word[:3], "s3=" + word[-3:], "s2=" + word[-2:], "h=" + shapes[at]),
            *("w-1=" + lower[at - 1], "h-1=" + shapes[at - 1], "w+1=" + lower[at + 1], "h+1=" + shapes[at + 1]),
        ]
        for at, word in enumerate(lower[1:-1], 1)
    ]


def _labelled_samples(language: str) -> Iterator[Labelled]:
    for record in fner.load().pipe(as_articles(list(dict.fromkeys(read_lines(None, language))), language)):
        found = [(one.field, one.start, one.end, entity.type) for entity in record.entities for one in entity.mentions]
        yield Labelled(title=record.title, body=record.body, mentions=tuple(found))
