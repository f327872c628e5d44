"""Tells markup from plain text, and undoes however many layers of tags and escapes a feed has put on."""

import html
import re
from html.entities import html5

from fner.feeds.pages import Page, Paragraph, read_page

_LAYERS = 4
_ELEMENTS = (
    "a|abbr|article|aside|b|blockquote|body|center|cite|code|div|em|figcaption|figure|font|footer|h[1-6]|head|header|"
    "html|i|iframe|img|li|link|main|mark|meta|nav|ol|p|pre|s|script|section|small|span|strong|style|sub|sup|table|td|"
    "time|title|tr|u|ul|video"
)
# Evidence that prose cannot give by chance, as it can "a <b and c> d", "<AAPL.O>" or "the <p> tag".
_TAG = re.compile(
    rf"<(?:/(?:{_ELEMENTS})\s*>|(?:{_ELEMENTS})\s+[\w:-]+=|[bh]r\s*/?>|(?:p|li|div|html|body)>(?! )|(?<!\s<)p>"
    r"|!doctype html|!\[CDATA\[)",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});")
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_QUOTES_MARKUP = re.compile(r"<(?:code|pre)\b", re.IGNORECASE)


def read_markup(text: str) -> Page | str:
    """Plain text comes back as text, unchanged but for its character references.

    >>> read_markup("AT&amp;T fell <2%"), read_markup("&lt;p&gt;One&lt;/p&gt;Two").text
    ('AT&T fell <2%', 'One\\n\\nTwo')
    """
    if "<" not in text and "&" not in text:
        return text
    for _ in range(_LAYERS):
        if _has_tags(text):
            return _read_tags(text)
        if "&" not in text or (unescaped := _unescape(text)) == text:
            break
        text = unescaped
    return text


def _read_tags(text: str) -> Page:
    page = read_page(_CDATA.sub("", text) if "]]>" in text else text)
    if "&" not in text or _QUOTES_MARKUP.search(text):
        return page
    if _has_tags(page.text):  # escaped markup inside real markup
        page = page._replace(paragraphs=read_page(page.text).paragraphs)
    return page._replace(paragraphs=[Paragraph(_unescape(_unescape(text)), kind) for text, kind in page.paragraphs])


def _has_tags(text: str) -> bool:
    return "<" in text and _TAG.search(text) is not None


def _unescape(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(reference: re.Match[str]) -> str:
    """Only whole, known references: `html.unescape` alone would also change "&copy=1" and "R&notes;"."""
    text = reference[0]
    return html.unescape(text) if text[1] == "#" else html5.get(text[1:], text)
