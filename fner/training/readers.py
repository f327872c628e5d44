"""Corpus files to labelled articles. The format is told from the contents, so the file's name does not matter."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from fner.errors import ArticleError, CorpusError
from fner.feeds import clean
from fner.training.conll import read_conll
from fner.training.corpus import Labelled
from fner.training.labels import MalformedError, with_types
from fner.training.muc import read_muc

_GZIP = b"\x1f\x8b"
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')
_SGML = re.compile(r"<(?:DOC|(?:b_)?(?:ENAMEX|TIMEX|NUMEX))[\s>]", re.IGNORECASE)
_DECODER = msgspec.json.Decoder(Labelled)


def read_corpus(path: Path) -> list[Labelled]:
    """Reads JSON Lines, CoNLL columns or MUC SGML, gzipped or not. A fault gives its file, line and cause."""
    try:
        text = _text(path)
        read = _read_json_lines if _JSON.match(text) else read_muc if _SGML.search(text) else read_conll
        articles = read(text)
    except MalformedError as error:
        raise CorpusError(f"{path}, {error}") from error
    except (OSError, EOFError, zlib.error) as error:
        raise CorpusError(f"{path}: cannot read this corpus ({error}).") from error
    if not articles:
        raise CorpusError(f"{path}: holds no articles.")
    return with_types(articles)


def read_by_language(
    paths: Iterable[Path], default: str | None, *, with_mentions: bool = False
) -> dict[str, list[Labelled]]:
    """The articles of each language. One that states none is in `default`, or with no default is detected.

    Corpora `with_mentions` are often single sentences, which are too short for that, so they must state it.
    """
    groups: dict[str, list[Labelled]] = {}
    for path in paths:
        articles = read_corpus(path)
        if with_mentions and not any(article.mentions for article in articles):
            raise CorpusError(f"{path}: labels no names or values.")
        if with_mentions and not (default or all(article.language for article in articles)):
            raise CorpusError(f"{path}: does not say what language it is in. Give --language.")
        for number, article in enumerate(articles, 1):
            try:
                language = clean(replace(article.article, language=article.language or default)).article.language
            except ArticleError as error:
                raise CorpusError(f"{path}, article {number}: {error}") from error
            if language:
                groups.setdefault(language, []).append(replace(article, language=language))
    return groups


def _text(path: Path) -> str:
    data = path.read_bytes()
    if data.startswith(_GZIP):
        data = gzip.decompress(data)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        cause = f"is not {error.encoding.upper()}. Convert the file, as in `iconv -f LATIN1 -t UTF-8`."
        raise MalformedError(data.count(b"\n", 0, error.start) + 1, cause) from error
    # Files that were joined end to end keep each one's byte order mark.
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")


def _read_json_lines(text: str) -> list[Labelled]:
    articles = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            article = _DECODER.decode(line)
        except msgspec.DecodeError as error:
            raise MalformedError(number, f"{error}. Each line must be one labelled article.") from error
        _check(article, number)
        articles.append(article)
    return articles


def _check(article: Labelled, line: int) -> None:
    if not (article.title or article.body):
        raise MalformedError(line, "has no `title` or `body`.")
    for field, start, end in (*(mention[:3] for mention in article.mentions), *article.unknown):
        length = len(article.title if field == "title" else article.body)
        if not 0 <= start < end <= length:
            raise MalformedError(line, f"{start} to {end} is no stretch of the {field}, which has {length} characters.")
    for _, _, _, label in article.mentions:
        if article.types and label not in article.types:
            raise MalformedError(line, f"has a {label} mention, but `types` leaves {label} out.")
