"""The languages' `feeds.toml`. They are needed before an article's language is known, so all are read as one."""

from functools import cache

from msgspec import Struct, field

from fner.languages import LANGUAGES, read_table


class FeedTable(Struct, frozen=True, forbid_unknown_fields=True):
    tags: list[str]  # what feeds call the language, in lower case and with no region or script
    date_words: dict[str, str] = field(default_factory=dict)  # a word of a written date -> its English


@cache
def feed_tables() -> dict[str, FeedTable]:
    return {language: read_table(language, "feeds", FeedTable) for language in LANGUAGES}
