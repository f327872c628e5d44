"""CoNLL columns: a token a line, a blank line after each sentence, and tags in IOB1, IOB2, BIOES or BILOU."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fner.records import Field
from fner.training.corpus import Labelled
from fner.training.labels import CLASS_OF, Class, MalformedError, class_named

_TAG = re.compile(r"O|(?P<position>[BIMESLU])[-_](?P<name>\S+)")
_COLUMN_GAP = re.compile(r"[ \t]+")
_NEW_DOCUMENT = re.compile(r"-DOCSTART-|# ?newdoc\b")
_WIDE = "[\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U000323af]"
_NO_SPACE_AFTER = re.compile(rf"^[(\[¿¡«“$£]$|{_WIDE}$")
_NO_SPACE_BEFORE = re.compile(rf"(?:[.,;:!?%)\]»”]+|['’](?:s|re|ve|d|ll|m)|n['’]t)$|{_WIDE}")
_SENTENCES_IN_AN_ARTICLE = 20  # where the file marks no documents


class _Row(NamedTuple):
    line: int
    cells: list[str]


Sentence = list[_Row]


def read_conll(text: str) -> list[Labelled]:
    documents = _documents(text)
    if len(documents) == 1:
        whole, size = documents[0], _SENTENCES_IN_AN_ARTICLE
        documents = [whole[first : first + size] for first in range(0, len(whole), size)]
    sentences = [sentence for document in documents for sentence in document]
    if not sentences:
        return []
    word_column, tag_column = _columns(sentences)
    return [_article(document, word_column, tag_column) for document in documents]


def _documents(text: str) -> list[list[Sentence]]:
    documents: list[list[Sentence]] = [[]]
    in_sentence = False
    for number, line in enumerate(text.split("\n"), 1):
        cells = [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")] if "\t" in line else []
        cells = cells if len(cells) > 1 else _COLUMN_GAP.split(line.strip(" \t"))
        if _NEW_DOCUMENT.match(line):
            documents.append([])
            in_sentence = False
        elif not line.strip():
            in_sentence = False
        elif in_sentence or not _is_comment(line, cells):
            if not in_sentence:
                documents[-1].append([])
            documents[-1][-1].append(_Row(number, cells))
            in_sentence = True
    return [document for document in documents if document]


def _is_comment(line: str, cells: list[str]) -> bool:
    """A sentence may also begin with the token "#"."""
    return line.startswith("#") and (" = " in line or not any(map(_TAG.fullmatch, cells[1:])))


def _columns(sentences: Sequence[Sentence]) -> tuple[int, int]:
    """The tags are the first column that names a class, since chunk tags such as B-NP look the same."""
    first = sentences[0][0]
    if len(first.cells) < 2:
        raise MalformedError(first.line, "this is not JSON Lines, SGML, or columns with a token and its tag.")
    rows = [row for sentence in sentences for row in sentence]
    if ragged := next((row for row in rows if len(row.cells) != len(first.cells)), None):
        found, expected = len(ragged.cells), len(first.cells)
        raise MalformedError(ragged.line, f"has {found} columns, where line {first.line} has {expected}.")
    numbered = len(first.cells) > 2 and all(row.cells[0].isdigit() for row in rows)
    for column in range(numbered + 1, len(first.cells)):
        tags = map(_TAG.fullmatch, {row.cells[column] for row in rows})
        if any(tag and (tag["name"] or "").upper() in CLASS_OF for tag in tags):
            return int(numbered), column
    return int(numbered), len(first.cells) - 1


def _article(sentences: Sequence[Sentence], word_column: int, tag_column: int) -> Labelled:
    pieces: list[str] = []
    mentions: list[tuple[Field, int, int, Class]] = []
    length = 0
    for sentence in sentences:
        extents = []
        for number, row in enumerate(sentence):
            word = row.cells[word_column]
            if number == 0:
                gap = "\n\n" if pieces else ""
            else:
                gap = "" if _NO_SPACE_AFTER.search(pieces[-1]) or _NO_SPACE_BEFORE.match(word) else " "
            pieces += (gap, word)
            length += len(gap) + len(word)
            extents.append((length - len(word), length))
        for first, last, label in _chunks(sentence, tag_column):
            mentions.append(("body", extents[first][0], extents[last][1], label))
    return Labelled(id=f"line {sentences[0][0].line}", body="".join(pieces), mentions=tuple(mentions))


def _chunks(sentence: Sentence, column: int) -> Iterator[tuple[int, int, Class]]:
    """The first token, last token and class of each mention."""
    first, open_name = 0, None
    label: Class | None = None
    for number, row in enumerate(sentence):
        if not (tag := _TAG.fullmatch(row.cells[column])):
            raise MalformedError(row.line, f"{row.cells[column]!r} is not a tag such as O, B-PER or I-PER.")
        if open_name is None or tag["name"] != open_name or tag["position"] in "BSU":
            if label:
                yield first, number - 1, label
            first, label = number, class_named(tag["name"], row.line) if tag["name"] else None
        open_name = None if tag["position"] in ("E", "L", "S", "U") else tag["name"]
    if label:
        yield first, len(sentence) - 1, label
