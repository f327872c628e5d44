"""The same labelled article in other forms that text arrives in. Each changes one character for one."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from fner.training.corpus import Labelled

_PUNCTUATION = re.compile(r"[^\w\s'’&-]")
_TITLE_INITIAL = re.compile(r"(?<![\w'’])\w(?=\w{3})|^\w")


def _upper(text: str) -> str:
    raised = text.upper()
    return raised if len(raised) == len(text) else "".join(character.upper()[0] for character in text)


def in_capitals(article: Labelled) -> Labelled:
    return replace(article, title=_upper(article.title), body=_upper(article.body))


def as_speech(article: Labelled) -> Labelled:
    """With no case and no punctuation, as a speech recogniser writes."""
    bare = replace(article, title=_PUNCTUATION.sub(" ", article.title), body=_PUNCTUATION.sub(" ", article.body))
    return in_capitals(bare)


def with_capital_headline(article: Labelled) -> Labelled:
    return replace(article, title=_upper(article.title))


def with_title_case_headline(article: Labelled) -> Labelled:
    return replace(article, title=_TITLE_INITIAL.sub(lambda initial: _upper(initial[0]), article.title))


def unchanged(article: Labelled) -> Labelled:
    return article


FORMS: dict[str, Callable[[Labelled], Labelled]] = {
    "capitals": in_capitals,
    "speech": as_speech,
    "capital_headline": with_capital_headline,
    "title_case_headline": with_title_case_headline,
}
