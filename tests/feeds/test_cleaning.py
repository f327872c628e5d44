import pytest

from fner.errors import ArticleError
from fner.feeds import clean, limits
from fner.records import Article


def cleaned(**fields):
    return clean(Article(**{"language": "en"} | fields)).article


def test_clean_plain_text_comes_back_unchanged():
    article = Article(id="a", title=" Port shut ", body="SÃO PAULO paid €5 <now>.\r\n\r\nIt  won.\n", language="en")
    assert clean(article) == (article, ())


def test_the_id_is_the_feeds_then_the_url_then_a_hash_of_the_text():
    assert cleaned(id="a", url="u", title="x").id == "a"
    assert cleaned(url="u", title="x").id == "u"
    assert cleaned(title="x", body="y").id == cleaned(title="x", body="<p>y</p>").id != cleaned(title="xy").id


@pytest.mark.parametrize("marker", ["… [+1210 chars]", "... [987 chars]", " [&#8230;]"])
def test_a_truncation_marker_becomes_a_flag(marker):
    article = cleaned(body=f"Norvane ro{marker}")
    assert (article.body.rstrip("…."), article.truncated) == ("Norvane ro", True)


def test_a_title_loses_its_markup():
    assert cleaned(title="<b>AT&amp;T</b> wins").title == cleaned(title="AT&amp;T wins").title == "AT&T wins"


def test_damaged_characters_are_mended():
    assert cleaned(title="EspaÃ±a", body="The worldâ€™s best \ud83d", source="\udc00") == cleaned(
        title="España", body="The world’s best \ufffd", source="\ufffd"
    )


def test_loose_accents_are_joined_to_their_letters():
    assert cleaned(body="Nu\u0301n\u0303ez " * 100) == cleaned(body="Núñez " * 100)


def test_furniture_from_markup_and_from_words_is_one_ordered_list():
    prose = "Norvane has sold all of its ships to a rival. " * 3
    markup = f"<figcaption>Bergen harbour</figcaption><p>OSLO (AP) - {prose}</p><p class='credit'>Jon Witt</p>"
    article, furniture = clean(Article(title="UPDATE 1-Norvane sells", body=markup))
    assert [getattr(article, field)[start:end] for field, start, end in furniture] == [
        "UPDATE 1-",
        "Bergen harbour\n\nOSLO (AP) - ",
        "Jon Witt",
    ]


def test_a_page_fills_in_only_what_the_feed_left_out():
    page = "<title>Deal</title><meta property='og:site_name' content='Log'><p>Norvane won.</p>"
    dated = "<meta property='article:published_time' content='{}'>" + page
    assert (cleaned(body=page).title, cleaned(body=page).source) == ("Deal", "Log")
    assert cleaned(title="Mine", body=page).title == "Mine"
    assert [cleaned(body=dated.format(date)).published for date in ("2026-03-02", "today")] == ["2026-03-02", None]


def test_a_retraction_has_no_text_and_needs_no_model():
    article = cleaned(id="a", status="retracted", title="Secret", body="Secret", language="fr")
    assert article == Article(id="a", status="retracted")


def test_the_librarys_own_articles_get_iso_dates():
    assert cleaned(title="x", published="2 March 2026").published == "2026-03-02"


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({}, "no_text"),
        ({"id": "a", "body": "<script>x</script>"}, "no_text"),
        ({"status": "retracted", "title": "x"}, "no_id"),
        ({"body": "x" * (limits.TEXT_CHARACTERS + 1)}, "too_large"),
        ({"body": "<p>" * (limits.MARKUP_CHARACTERS // 3 + 1)}, "too_large"),
        ({"title": "x", "id": "x" * (limits.FIELD_CHARACTERS + 1)}, "too_large"),
    ],
)
def test_refusals(fields, reason):
    with pytest.raises(ArticleError) as raised:
        cleaned(**fields)
    assert raised.value.reason == reason


def test_text_at_the_limit_is_kept_whole():
    assert len(cleaned(body="x" * limits.TEXT_CHARACTERS).body) == limits.TEXT_CHARACTERS
