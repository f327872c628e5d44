"""HTML to an article's paragraphs, without its scripts, menus and related links.

libxml2 reports tags as it meets them and builds no tree, so the cost is linear and deep nesting is refused at once.
"""

import re
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct

from fner.feeds.decoding import single_spaced
from fner.feeds.limits import MARKUP_DEPTH, too_deep


class Paragraph(NamedTuple):
    text: str
    furniture: bool  # a caption, a credit or a byline


class Page(NamedTuple):
    paragraphs: list[Paragraph]
    facts: dict[str, str]  # what the page says of itself: title, url, source, published

    @property
    def text(self) -> str:
        return "\n\n".join(paragraph.text for paragraph in self.paragraphs)


# An element's role. Plain numbers, because looking up an Enum's member is slow.
_Role = int
_INLINE, _LINK, _HIDDEN, _BLOCK, _CONTENT, _FURNITURE, _BOILERPLATE = range(7)  # content may be a whole page's article


class _Run(Struct, frozen=True, gc=False):
    """The text between two block tags."""

    text: str
    unlinked: str  # the part outside links
    tag: str


def _each(tags: str, role: _Role) -> dict[str, _Role]:
    return dict.fromkeys(tags.split(), role)


_ROLES = (
    _each("script style noscript template svg math iframe object video audio canvas select textarea", _HIDDEN)
    | _each("button rt rp del", _HIDDEN)
    | _each("html head title body p div section br hr h1 h2 h3 h4 h5 h6 ul ol li dl dt dd blockquote pre", _BLOCK)
    | _each("table caption tr td th center details summary hgroup fieldset header figure hl1 hl2", _BLOCK)
    | _each("article main", _CONTENT)
    | _each("figcaption address byline media-caption", _FURNITURE)
    | _each("nav aside footer form menu dialog", _BOILERPLATE)
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
# A class such as has-sidebar or tag-social describes the article; it does not name the element.
_DESCRIBING_CLASS = re.compile(r"(?<!\S)(?:has|with|without|no|is|tag|category|author)-(?!name|bio|info|box)\S+")
_BOILERPLATE_CLASS = re.compile(
    r"(?<![a-z])(?:relat|relacionad|recommend|recomendad|read-?(?:more|also|next)|(?:see|also)-?(?:also|read)"
    r"|more-(?:stories|news|on)|most-?(?:read|popular)|trending|outbrain|taboola|newsletter|subscri[bp]|advert"
    r"|publicidad|sidebar|breadcrumb|cookie|sharing|(?:ads?|promo|share|social|comments?|tags|nav|navbar|navigation"
    r"|menu|footer|masthead|banner|complementary|contentinfo|site-header)(?![a-z]))"
)
_FURNITURE_CLASS = re.compile(r"caption|credit|byline|dateline|copyright|(?<![a-z])(?:authors?|autor|firma)(?![a-z])")
_UNSEEN = re.compile(r"display:\s*none")
_NOT_A_TAG = re.compile(r"<(?=[A-Za-z][\w-]{0,64}[.@=][^\s<>]{0,64}>)")  # a ticker or an address: <AAPL.O>
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LABEL = re.compile(r"\W*(?:[^:：]{1,40}[:：]\W*)?")  # all that stands beside a related link
_FACTS = {"og:title": "title", "og:url": "url", "og:site_name": "source", "article:published_time": "published"}
_PIECE = 2**16


def read_page(markup: str) -> Page:
    from lxml.etree import HTMLParser  # plain feeds never need it

    reader = _Reader()
    # The stubs ask for every callback, though each is optional.
    parser = HTMLParser(target=reader, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    data = _NOT_A_TAG.sub("&lt;", markup).replace("\0", "").encode() + b"\n"
    for start in range(0, len(data), _PIECE):  # in pieces, so that a refusal stops the parser
        parser.feed(data[start : start + _PIECE])
    parser.close()
    return Page(_paragraphs(reader), {"title": _title(reader.runs)} | reader.facts)


class _Reader:
    """The parser's target. It cuts the text into runs, and notes which runs each telling element spans."""

    def __init__(self) -> None:
        self.runs: list[_Run] = []
        self.spans: dict[_Role, list[range]] = {_CONTENT: [], _FURNITURE: [], _BOILERPLATE: []}
        self.facts: dict[str, str] = {}
        self._open: list[tuple[_Role, int]] = []  # with the first run inside
        self._blocks = ["body"]
        self._pieces: list[str] = []
        self._unlinked: list[str] = []
        self._hidden = self._links = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > MARKUP_DEPTH:
            raise too_deep("the markup", MARKUP_DEPTH)
        role = _HIDDEN if self._hidden else _role(tag, attributes)
        if role == _HIDDEN:
            self._hidden += 1
        elif role == _LINK:
            self._links += 1
        elif role != _INLINE:
            self._end_run()
            self._blocks.append(tag)
        elif tag == "meta" and (fact := _FACTS.get(attributes.get("property", ""))) and attributes.get("content"):
            self.facts.setdefault(fact, attributes["content"])
        elif tag == "link" and attributes.get("rel") == "canonical" and attributes.get("href", "").startswith("http"):
            self.facts["url"] = attributes["href"]
        self._open.append((role, len(self.runs)))

    def end(self, tag: str) -> None:
        role, first = self._open.pop() if self._open else (_INLINE, 0)
        if role == _HIDDEN:
            self._hidden -= 1
        elif role == _LINK:
            self._links -= 1
        elif role != _INLINE:
            self._end_run()
            self._blocks.pop()
            if role != _BLOCK:
                self.spans[role].append(range(first, len(self.runs)))

    def data(self, text: str) -> None:
        if self._hidden or (not self._pieces and text.isspace()):
            return
        if self._blocks[-1] in ("body", "div", "pre") and "\n" in text:  # where no tag marks paragraphs, blank lines do
            *paragraphs, text = _BLANK_LINE.split(text)
            for paragraph in paragraphs:
                self._add(paragraph)
                self._end_run()
        self._add(text)

    def close(self) -> None:
        self._end_run()

    def _add(self, text: str) -> None:
        self._pieces.append(text)
        if not self._links:
            self._unlinked.append(text)

    def _end_run(self) -> None:
        if not self._pieces:
            return
        if text := single_spaced("".join(self._pieces)):
            linked = len(self._unlinked) < len(self._pieces)
            self.runs.append(_Run(text, "".join(self._unlinked).strip() if linked else text, self._blocks[-1]))
        self._pieces, self._unlinked = [], []


def _role(tag: str, attributes: Mapping[str, str]) -> _Role:
    role = _ROLES.get(tag, _INLINE)
    if not attributes or role == _HIDDEN or tag in ("html", "body"):
        return role
    if "hidden" in attributes or _UNSEEN.search(attributes.get("style", "")):
        return _HIDDEN
    if role == _INLINE:
        return _LINK if tag == "a" and "href" in attributes else role
    if attributes.get("itemprop") == "articleBody":
        return _CONTENT
    names = " ".join(attributes.get(name, "") for name in ("class", "id", "role")).lower()
    names = _DESCRIBING_CLASS.sub("", names)
    if _BOILERPLATE_CLASS.search(names):
        return _BOILERPLATE
    return _FURNITURE if role == _BLOCK and _FURNITURE_CLASS.search(names) else role


def _paragraphs(reader: _Reader) -> list[Paragraph]:
    runs = reader.runs
    dropped = _inside(reader.spans[_BOILERPLATE], runs)
    furniture = _inside(reader.spans[_FURNITURE], runs)
    for number, run in enumerate(runs):
        if run.unlinked is not run.text and _is_link(run):
            dropped[number] = True
            if number and _introduces_links(runs[number - 1]):
                dropped[number - 1] = True
    if all(dropped):
        dropped = [False] * len(runs)
    wanted = range(len(runs))
    if any(run.tag == "title" for run in runs):  # a whole page
        wanted = _content(reader.spans[_CONTENT], runs, dropped) or wanted
    return [Paragraph(runs[n].text, furniture[n]) for n in wanted if not dropped[n] and runs[n].tag != "title"]


def _inside(spans: list[range], runs: list[_Run]) -> list[bool]:
    """Which runs are in one of `spans`. A span with nearly all the text is the article, whatever it is called."""
    if not spans:
        return [False] * len(runs)
    sizes = [0, *accumulate(len(run.unlinked) for run in runs)]
    changes = [0] * len(sizes)
    for span in spans:
        if sizes[span.stop] - sizes[span.start] <= 0.85 * sizes[-1]:
            changes[span.start] += 1
            changes[span.stop] -= 1
    return [depth > 0 for depth in accumulate(changes[:-1])]


def _content(spans: list[range], runs: list[_Run], dropped: list[bool]) -> range | None:
    """The smallest content element that holds most of the page's text."""
    sizes = [0, *accumulate(0 if gone else len(run.unlinked) for run, gone in zip(runs, dropped, strict=True))]
    return min(
        (span for span in spans if sizes[span.stop] - sizes[span.start] > 0.7 * sizes[-1]), key=len, default=None
    )


def _is_link(run: _Run) -> bool:
    """Whether the run is a link and at most a label. A sentence that is mostly a link still ends in its own stop."""
    if run.tag in ("td", "th", "h1") or run.unlinked.endswith((".", "。", "”", '"')):
        return False
    return len(run.unlinked) < 60 and _LABEL.fullmatch(run.unlinked) is not None


def _introduces_links(run: _Run) -> bool:
    return len(run.text) <= 40 and (run.tag in _HEADINGS[1:] or run.text.endswith((":", "：")))


def _title(runs: list[_Run]) -> str:
    """The main heading, unless it is so short beside the page's title that it must be the site's name."""
    heading, title = (max((run.text for run in runs if run.tag == tag), key=len, default="") for tag in ("h1", "title"))
    return heading if 3 * len(heading) > len(title) else title
