import pytest

from fner.errors import ArticleError, FnerError
from fner.feeds import FeedOptions, read_item
from fner.records import Article

TITLE, BODY = "Port shut", "Lisbon shut its port."


@pytest.mark.parametrize(
    "item",
    [
        {"id": "7", "title": TITLE, "body": BODY},
        {"uri": "7", "headline": TITLE, "title": "port-slug", "body_text": BODY, "ednote": "Not for publication"},
        {
            "uri": "7",
            "headlines": [{"role": "sub", "value": "x"}, {"role": "main", "value": TITLE}],
            "bodies": [{"value": BODY}],
        },
        {"uri": "7", "headlines": [{"value": TITLE}], "descriptions": [{"role": "caption", "value": BODY}]},
        {"id": 7, "title": TITLE, "content": BODY, "description": "Shorter"},
        {"id": 7.0, "title": TITLE, "content": None, "description": BODY},
        {"id": "7", "title": TITLE, "maintext": BODY},
        {"id": "7", "title": TITLE, "content_text": BODY, "summary": "Shorter"},
        {"ID": " 7 ", "Headline": TITLE, "Article Body": BODY},
        {"id": 7, "title": {"rendered": TITLE}, "content": {"rendered": BODY, "protected": False}},
        {"_id": {"$oid": "7"}, "title": TITLE, "text": BODY},
        {"_id": "7", "_source": {"title": TITLE, "text": BODY}},
        {"schema": {}, "payload": {"id": 7, "title": TITLE, "body": BODY}},
        {"id": "7", "webTitle": TITLE, "fields": {"body": BODY}},
        {"article": {"id": "7", "title": TITLE, "body": BODY}},
    ],
)
def test_every_usual_shape_gives_the_same_article(item):
    assert read_item(item) == Article(id="7", title=TITLE, body=BODY)


def test_of_several_renditions_the_fullest_is_read():
    bodies = [
        {"contentType": "text/plain", "value": "A. B."},
        {"contentType": "text/html", "value": "<p>A.</p><p>B.</p>"},
    ]
    assert read_item({"uri": "u", "bodies": bodies}).body == "<p>A.</p><p>B.</p>"


@pytest.mark.parametrize("body", [["One.", "Two."], [{"text": "One."}, {"image": "x.png"}, {"text": "Two."}]])
def test_a_list_of_paragraphs_is_joined(body):
    assert read_item({"content": body}).body == "One.\n\nTwo."


def test_a_ninjs_item_keeps_its_life():
    article = read_item(
        {
            "uri": "u",
            "version": 10,
            "firstCreated": "2026-03-02T07:00:00Z",
            "versionCreated": "2026-03-02T08:00:00Z",
            "embargoedUntil": "2026-03-02T09:00:00Z",
            "pubStatus": "usable",
            "headlines": [{"value": TITLE}],
        }
    )
    assert (article.version, article.status) == ("10", "active")
    assert [moment[11:13] for moment in (article.published, article.updated, article.embargoed)] == ["07", "08", "09"]


@pytest.mark.parametrize("status", ["canceled", "Cancelled", "withheld", "stat:canceled", "retracted"])
def test_a_kill_needs_no_text_and_no_readable_publication_date(status):
    assert read_item({"uri": "u", "pubstatus": status, "published": "just now"}).status == "retracted"


def test_a_picture_needs_no_text():
    assert read_item({"uri": "u", "type": "picture"}) == Article(id="u")


def test_the_source_may_be_an_object():
    assert read_item({"title": TITLE, "source": {"id": None, "name": "Harbour News"}}).source == "Harbour News"


@pytest.mark.parametrize(
    ("item", "reason", "cause"),
    [
        ("words", "not_an_article", "'words'"),
        ({"id": 1, "bdy": BODY}, "no_text", "'bdy'"),
        ({"title": " ", "body": []}, "no_text", "'body'"),
        ({"title": TITLE, "body": 5}, "invalid_field", "'body'"),
        ({"title": TITLE, "body": {"en": BODY}}, "invalid_field", "'body'"),
        ({"title": TITLE, "embargoed": True}, "invalid_date", "embargoed"),
    ],
)
def test_a_refusal_names_its_cause(item, reason, cause):
    with pytest.raises(ArticleError, match=cause) as raised:
        read_item(item)
    assert raised.value.reason == reason


def test_a_mapping_reads_any_shape_and_can_ignore_a_field():
    options = FeedOptions(fields={"id": "ref", "body": "story.parts.0.words", "published": ""})
    item = {"id": "wrong", "ref": 7, "title": TITLE, "story": {"parts": [{"words": BODY}]}, "date": "just now"}
    assert read_item(item, options) == Article(id="7", title=TITLE, body=BODY)


def test_chosen_fields_are_carried():
    item = {"title": TITLE, "tags": ["sea"], "desk": {"name": "cut \ud83d"}, "secret": 1}
    extra = read_item(item, FeedOptions(carry=("tags", "desk.name", "absent"))).extra
    assert extra == {"tags": ["sea"], "desk.name": "cut \ufffd"}


def test_the_default_language_yields_to_a_tag():
    options = FeedOptions(language="es")
    assert [read_item({"title": TITLE, "lang": tag}, options).language for tag in (None, "en")] == ["es", "en"]


@pytest.mark.parametrize("options", [{"fields": {"bodee": "x"}}, {"language": "fr"}])
def test_bad_options_list_the_choices(options):
    with pytest.raises(FnerError, match="choose from"):
        FeedOptions(**options)
