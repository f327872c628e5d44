import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.errors import ArticleError
from fner.feeds.markup import read_markup

PROSE = "Norvane will buy Kestrin, the two firms said on Monday after a week of talks in Oslo."


def text_of(markup):
    read = read_markup(markup)
    return read if isinstance(read, str) else read.text


@pytest.mark.parametrize(
    "text",
    [
        "Growth was <2% while debt was >90%.",
        "If a <b and c> d, stop.",
        "Norvane <NRV.O> wrote to <ada@example.com>.",
        "The <p> tag opens a paragraph.",
        "AT&T; R&notes; see example.com/?a=1&copy=2",
        "  Two  spaces,\r\na hard wrap\n\n\nand a tab\t.",
    ],
)
def test_plain_text_is_untouched(text):
    assert read_markup(text) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>One\n  two</p><div>Three<br>Four</div>", "One two\n\nThree\n\nFour"),
        ("<P>One<P>Two", "One\n\nTwo"),
        ("<b>Nor</b>vane <i>rose</i>.\n\nIt fell.", "Norvane rose.\n\nIt fell."),
        ("<p>A<script>if (a<b) go('</p>')</script><style>p{}</style><!-- note -->B</p>", "AB"),
        ("<p>A</p><p hidden>B</p><p style='display: none'>C</p>", "A"),
        ("<p>AT&amp;T&nbsp;&#8217;s &lt;2%</p>", "AT&T ’s <2%"),
        ("<p>AT&amp;amp;T</p>", "AT&T"),
        ("AT&amp;amp;T &amp;#8220;up&#x201D;", "AT&T “up”"),
        ("<p>Norvane <NRV.O> rose, as 1 < 2.</p>", "Norvane <NRV.O> rose, as 1 < 2."),
        ("<p>One &lt;b&gt;two&lt;/b&gt;</p><p>Three</p>", "One two\n\nThree"),
        ("<p>Write <code>&lt;br&gt;</code></p>", "Write <br>"),
        ("<![CDATA[<p>One</p>]]>", "One"),
        ("<p>Ask <a href='/ada'>Ada Quell</a> now.</p>", "Ask Ada Quell now."),
        ("<p>One.</p><p><a href='/x'>It was a record</a>.</p>", "One.\n\nIt was a record."),
        ("<a href='/x'>Only a link</a>", "Only a link"),
        ("<html><body><p>One</p></body></html><p>Two</p>", "One\n\nTwo"),
    ],
)
def test_markup_becomes_paragraphs(markup, text):
    assert text_of(markup) == text


@pytest.mark.parametrize(
    "clutter",
    [
        "<nav>Home World Sport</nav>",
        "<aside><p>Tessaly sinks again.</p></aside>",
        "<div class='related-articles'><p>Tessaly sinks again.</p></div>",
        "<h3>More from us</h3><ul><li><a href='/1'>Tessaly sinks</a></li><li><a href='/2'>Tessaly rises</a></li></ul>",
        "<p><strong>Lea también:</strong> <a href='/1'>Tessaly se hunde</a></p>",
        "<p>延伸閱讀：</p><p><a href='/1'>藍海芯設廠</a></p>",
    ],
)
def test_what_is_not_the_article_is_dropped(clutter):
    assert text_of(f"<p>{PROSE}</p>{clutter}<p>{PROSE}</p>") == f"{PROSE}\n\n{PROSE}"


@pytest.mark.parametrize("wrapper", ["form", "div class='post tag-social has-sidebar'", "div class='sidebar-layout'"])
def test_the_article_is_kept_whatever_holds_it(wrapper):
    assert text_of(f"<p>Top.</p><{wrapper}><p>{PROSE}</p></{wrapper.split()[0]}>") == f"Top.\n\n{PROSE}"


def test_captions_and_bylines_stay_as_furniture():
    page = read_markup(f"<p class='byline'>Ada Quell</p><figure><figcaption>Bergen</figcaption></figure><p>{PROSE}</p>")
    assert page.paragraphs == [("Ada Quell", True), ("Bergen", True), (PROSE, False)]


def test_a_whole_page_gives_its_article_and_its_facts():
    page = read_markup(
        "<!DOCTYPE html><html><head><meta charset='gbk'><title>Deal in Malmö | Harbour News</title>"
        "<meta property='og:site_name' content='Harbour News'><link rel='canonical' href='https://example.com/deal'>"
        f"</head><body><div>Weather: rain</div><article><h1>Deal in Malmö</h1><p>{PROSE}</p></article></body></html>"
    )
    assert page.text == f"Deal in Malmö\n\n{PROSE}"
    assert page.facts == {"title": "Deal in Malmö", "source": "Harbour News", "url": "https://example.com/deal"}


def test_deep_nesting_is_read_up_to_the_limit_and_then_refused():
    assert text_of("<div>" * 990 + "Deep") == "Deep"
    with pytest.raises(ArticleError, match="1,000 levels") as raised:
        read_markup("<div>" * 1_000_000)
    assert raised.value.reason == "too_deep"


WORDS = st.text(st.characters(categories=["L", "N"], include_characters="<>\"'"), min_size=1, max_size=8)


@given(st.lists(st.lists(WORDS, min_size=1).map(" ".join), min_size=1), st.integers(0, 2))
def test_paragraphs_survive_markup_and_any_escaping(paragraphs, escapes):
    markup = "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in paragraphs)
    for _ in range(escapes):
        markup = html.escape(markup)
    assert text_of(markup) == "\n\n".join(paragraphs)
