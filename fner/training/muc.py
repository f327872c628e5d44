"""MUC's SGML: names in ENAMEX, TIMEX and NUMEX elements, or between IE-ER's b_enamex and e_enamex marks."""

import html
import re
from dataclasses import dataclass, field

from fner.records import Field
from fner.training.corpus import Labelled
from fner.training.labels import Class, MalformedError, class_named

_MARKUP = re.compile(
    r"<!--.*?-->|<[!?][^<>]*>|<(?P<slash>/?)(?P<name>[A-Za-z][\w.-]*)(?P<rest>\s[^<>]*|/)?>", re.DOTALL
)
_LABEL = re.compile(r"(?P<edge>[BE]_)?(?:ENAMEX|TIMEX|NUMEX)")
_TYPE = re.compile(r"""\btype\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_OPTIONAL = re.compile(r"""\bstatus\s*=\s*["']?opt""", re.IGNORECASE)
_SECTIONS = {"HL": "title", "HEADLINE": "title", "TITLE": "title", "TXT": "body", "TEXT": "body"}
_SECTIONS |= {"DOCNO": "id", "DOCID": "id"}
_REST = "rest"  # the body of a document that has no TEXT element


@dataclass
class _Section:
    pieces: list[str] = field(default_factory=list)
    length: int = 0
    marks: list[tuple[int, int, Class | None]] = field(default_factory=list)  # None where the label is optional

    def add(self, text: str) -> None:
        text = text if self.length else text.lstrip()
        self.pieces.append(text)
        self.length += len(text)


@dataclass
class _Open:
    element: str
    line: int
    start: int
    label: Class | None
    optional: bool


class _Document:
    def __init__(self) -> None:
        self._sections = {name: _Section() for name in ("id", "title", "body", _REST)}
        self._current = self._sections[_REST]
        self._open: list[_Open] = []

    def text(self, raw: str) -> None:
        self._current.add(html.unescape(raw))

    def markup(self, name: str, closes: bool, attributes: str, line: int) -> None:
        if label := _LABEL.fullmatch(name):
            element = name.removeprefix(label["edge"] or "")
            if closes or label["edge"] == "E_":
                self._close(element, line)
            elif kind := _TYPE.search(attributes):
                optional = bool(_OPTIONAL.search(attributes))
                self._open.append(_Open(element, line, self._current.length, class_named(kind[1], line), optional))
            else:
                raise MalformedError(line, f"this {element} has no TYPE.")
        elif name in _SECTIONS or name == "P":
            self._require_closed()
            self._current.add("\n\n")
            if name != "P":
                self._current = self._sections[_REST if closes else _SECTIONS[name]]

    def finish(self) -> Labelled | None:
        self._require_closed()
        body = self._sections["body"] if self._sections["body"].length else self._sections[_REST]
        sections: dict[Field, _Section] = {"title": self._sections["title"], "body": body}
        texts = {name: "".join(section.pieces).rstrip() for name, section in sections.items()}
        marks = [
            (name, *_trimmed(texts[name], start, end), label)
            for name, section in sections.items()
            for start, end, label in section.marks
            if texts[name][start:end].strip()
        ]
        article = Labelled(
            id="".join(self._sections["id"].pieces).strip().partition("\n")[0].strip() or None,
            title=texts["title"],
            body=texts["body"],
            mentions=tuple((name, start, end, label) for name, start, end, label in marks if label),
            unknown=tuple((name, start, end) for name, start, end, label in marks if not label),
        )
        return article if article.title or article.body else None

    def _close(self, element: str, line: int) -> None:
        if not self._open or self._open[-1].element != element:
            raise MalformedError(line, f"this closes {element}, which is not open.")
        opened = self._open.pop()
        if opened.label and not self._open:  # of nested labels, the outermost counts
            self._current.marks.append((opened.start, self._current.length, None if opened.optional else opened.label))

    def _require_closed(self) -> None:
        if self._open:
            raise MalformedError(self._open[0].line, f"this {self._open[0].element} is never closed.")


def read_muc(text: str) -> list[Labelled]:
    articles = []
    document = _Document()
    position, line = 0, 1
    for markup in _MARKUP.finditer(text):
        document.text(text[position : markup.start()])
        line += text.count("\n", position, markup.start())
        name = (markup["name"] or "").upper()
        if name == "DOC":
            articles.append(document.finish())
            document = _Document()
        else:
            document.markup(name, bool(markup["slash"]), markup["rest"] or "", line)
        position, line = markup.end(), line + markup[0].count("\n")
    document.text(text[position:])
    return [article for article in (*articles, document.finish()) if article]


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    marked = text[start:end]
    return start + len(marked) - len(marked.lstrip()), start + len(marked.rstrip())
