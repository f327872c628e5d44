import json

import pytest

from fner.feeds import FeedOptions, Rejected, limits, read_message
from fner.records import Article, Origin

ITEM = {"id": "a", "title": "Port shut"}
ORIGIN = Origin(topic="raw", partition=1, offset=9)


def read(value, **arguments):
    return read_message(value if isinstance(value, bytes | None) else json.dumps(value).encode(), **arguments)


def test_an_article_carries_its_origin():
    assert read(ITEM, origin=ORIGIN) == [Article(**ITEM, origin=ORIGIN)]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda items: items,
        lambda items: {"status": "ok", "totalResults": 2, "articles": items},
        lambda items: {"response": {"status": "ok", "results": items}},
        lambda items: {"id": "page-1", "data": {"items": items}},
        lambda items: {"title": "All the news", "description": "Daily", "items": items},
    ],
)
def test_an_envelope_gives_a_result_an_item(wrap):
    first, second = read(wrap([ITEM, {"id": "b"}]), origin=ORIGIN)
    assert (first.id, first.origin) == ("a", Origin(topic="raw", partition=1, offset=9, index=0))
    assert (second.reason, second.origin.index) == ("no_text", 1)


def test_a_json_feed_lends_its_items_its_language_and_name():
    [article] = read({"version": "https://jsonfeed.org/version/1.1", "title": "Log", "language": "es", "items": [ITEM]})
    assert (article.language, article.source, article.title, article.version) == ("es", "Log", "Port shut", None)


def test_an_empty_envelope_gives_nothing():
    assert read({"status": "ok", "articles": []}) == []


@pytest.mark.parametrize("more", [{"items": []}, {"data": [{"x": 1}]}, {"articles": [{"title": "Related"}]}])
def test_an_article_with_a_list_of_its_own_is_no_envelope(more):
    assert read(ITEM | more) == [Article(**ITEM)]


def test_an_envelope_can_be_mapped():
    options = FeedOptions(fields={"items": "page.rows"})
    assert read({"page": {"rows": [ITEM]}}, options=options)[0].id == "a"
    assert read({"page": {}}, options=options)[0].reason == "invalid_field"


def test_schema_registry_framing_is_read():
    assert read(b"\0\0\0\0\x7b" + json.dumps(ITEM).encode()) == [Article(**ITEM)]
    assert "Avro" in read(b"\0\0\0\0\x01\x02a\xf4")[0].message


def test_the_key_is_the_id_only_when_asked_and_never_for_an_envelope():
    options = FeedOptions(id_from_key=True)
    assert read(ITEM, key=b"k")[0].id == "a"
    assert read(ITEM, key=b"k", options=options)[0].id == "k"
    assert read(ITEM, key=b'\0\0\0\0\1"k"', options=options)[0].id == "k"
    assert read([ITEM], key=b"k", options=options)[0].id == "a"


def test_a_tombstone_retracts_its_key():
    assert read(None, key=b"a", origin=ORIGIN) == [Article(id="a", status="retracted", origin=ORIGIN)]
    assert read(None)[0].reason == "no_id"
    assert read(None, key=b"\xfe")[0].id != read(None, key=b"\xff")[0].id


def test_what_loose_producers_write_is_read():
    [article] = read(b'\xef\xbb\xbf {"id": 123456789012345678901234567890, "title": "a\tb", "body": NaN},\r\n')
    assert article == Article(id="123456789012345678901234567890", title="a\tb")


@pytest.mark.parametrize(
    ("value", "reason", "cause"),
    [
        (b"", "invalid_json", "column 1"),
        (b'{"title": "cut', "invalid_json", "Unterminated string"),
        (b'{"title": "a"}{"title": "b"}', "invalid_json", "more follows"),
        (b'{"title": "Espa\xf1a"}', "invalid_encoding", "byte 16 is 0xf1"),
        (b"null", "not_an_article", "JSON object"),
        (b'{"title": "a", "x": ' + b"[" * 100 + b"]" * 100 + b"}", "too_deep", "100 levels"),
        (b"[" * 1_000_000, "too_deep", "100 levels"),
        (b" " * (limits.MESSAGE_BYTES + 1), "too_large", "33,554,432 bytes"),
        (b"[" + b"1," * limits.MESSAGE_ITEMS + b"1]", "too_large", "10,000 items"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_a_reject_names_its_cause(value, reason, cause):
    [reject] = read(value, origin=ORIGIN)
    assert isinstance(reject, Rejected)
    assert (reject.reason, reject.origin) == (reason, ORIGIN)
    assert cause in reject.message


def test_nesting_at_the_limit_is_read():
    assert read(b'{"title": "a", "x": ' + b"[" * 99 + b"]" * 99 + b"}") == [Article(title="a")]
