"""What holds for any input at all, from a message's bytes to a record's."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import fner
from fner.feeds import FeedOptions, Rejected, clean, read_files, read_message
from fner.records import Origin

SCHEMAS = Path(__file__).parents[1] / "schemas"
ENRICHED = Draft202012Validator(json.loads((SCHEMAS / "enriched.json").read_text(encoding="utf-8")))
REASONS = {"invalid_json", "invalid_encoding", "not_an_article", "invalid_field", "invalid_date", "no_text", "no_id"}
REASONS |= {"unsupported_language", "too_large", "too_deep"}

# Arbitrary Unicode alone would seldom hold a name, a value, a tag or a dateline.
PIECES = [
    *("Boeing Co", "Boeing", "Ada Quell", "Quell's", "U.S.", "Niger", "Nigeria", "THE BANK OF SPAIN", " said ", " in "),
    *(
        "España",
        "el Banco de España",
        "Nu\u0301n\u0303ez",
        "İstanbul",
        "ß",
        "EspaÃ±a",
        "👩‍🔧",
        "\ud83d",
        "\u00ad",
        "\0",
    ),
    *("中国银行", "藍海\n芯", "林映川", "約翰·史密斯", "ＣＮＮ", "𠮷", "表示，", "。", "（中央社台北2日電）"),
    *("$5 million", "3.5%", "March 2", "9:30 p.m.", "2 de marzo", "3.5億元", "明年3月", "yesterday", "9999", "-"),
    *(
        "<p>",
        "</p>",
        "<br>",
        "<figcaption>",
        "<a href='x'>",
        "<script>",
        "<title>",
        "&amp;",
        "&lt;p&gt;",
        "&#xd800;",
        "<",
    ),
    *("OSLO (AP) - ", "By Ada Quell\n", "\nRelated: ", " - Reuters", "UPDATE 2-", " [+12 chars]", "(Reporting by Jon)"),
    *(" ", " ", ". ", ", ", "\n", "\n\n", "\r\n", "(", ")", '"'),
]
UNICODE = st.text(st.characters(exclude_categories=()), max_size=8)
TEXT = st.lists(st.sampled_from(PIECES) | st.sampled_from(PIECES) | UNICODE, max_size=40).map("".join)
DATES = st.sampled_from(["2026-03-02", "2026-03-02T23:30:00-05:00", "0001-01-01", "9999-12-31T23:59:59+14:00", None])
KEYS = (
    "id uri title headlines body bodies value role content language published version status type articles data extra"
)
KEY = st.sampled_from(KEYS.split()) | UNICODE
SCALAR = st.none() | st.booleans() | st.integers() | st.floats() | TEXT | DATES | st.sampled_from(["en", "canceled"])
JSON = st.recursive(
    SCALAR, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEY, inner, max_size=5), max_leaves=12
)
ITEM = st.fixed_dictionaries(
    {"title": TEXT, "body": TEXT, "language": st.sampled_from(["en", "zh", "es", "en", "zh", "es", None])},
    optional={"id": UNICODE, "published": DATES, "status": st.sampled_from(["usable", "usable", "withheld"])},
)
LOOSE_ITEM = st.builds(dict.__or__, ITEM, st.dictionaries(KEY, JSON, max_size=3))


@pytest.fixture(scope="module")
def pipeline():
    return fner.load()


def accepted(results):
    """The articles that survive reading and cleaning. Whatever does not must say why."""
    cleaned = []
    for result in results:
        try:
            if isinstance(result, Rejected):
                raise fner.ArticleError(result.reason, result.message)
            cleaned.append(clean(result))
        except fner.ArticleError as error:
            reason, message = error.reason, error.message
            assert reason in REASONS
            assert 0 < len(message.encode()) < 2000
    return cleaned


def read(document):
    options = FeedOptions(carry=("data",))
    return read_message(
        json.dumps(document).encode(), origin=Origin(topic="raw", partition=0, offset=0), options=options
    )


def check(record):
    written = json.loads(fner.to_json(record))
    ENRICHED.validate(written)
    mentions = [mention for entity in written["entities"] for mention in entity["mentions"]]
    for span in (*mentions, *written["values"]):
        assert written[span["field"]][span["start"] : span["end"]] == span["text"] != ""
    assert all(0 <= sentence["start"] < sentence["end"] <= len(written["body"]) for sentence in written["summary"])
    assert all(any(not mention.furniture for mention in entity.mentions) for entity in record.focused)


@given(JSON | LOOSE_ITEM)
@settings(max_examples=200)
def test_any_json_gives_records_that_fit_the_schema_or_rejects(pipeline, document):
    results = read(document)
    assert (
        results or not isinstance(document, dict) or any(isinstance(inner, list | dict) for inner in document.values())
    )
    for record in pipeline.enrich(accepted(results)):
        check(record)


@given(st.binary(max_size=40) | st.builds(lambda item, cut: json.dumps(item).encode()[:-cut], ITEM, st.integers(1, 9)))
def test_any_bytes_give_a_result(value):
    results = read_message(value)
    assert results or b"[" in value
    accepted(results)


@given(
    st.binary(max_size=40) | TEXT.map(lambda text: text.encode(errors="surrogatepass")),
    st.sampled_from([b"", b"\x1f\x8b", b"\xff\xfe", b"{", b"<rss>", b"title,body\n"]),
    st.sampled_from(["", ".jsonl", ".json", ".csv", ".xml", ".html"]),
)
def test_any_file_gives_articles_or_rejects(tmp_path_factory, data, opening, suffix):
    path = tmp_path_factory.getbasetemp() / f"any{suffix}"
    path.write_bytes(opening + data)
    assert all(isinstance(result, fner.Article | Rejected) for result in read_files([path]))


@given(st.lists(ITEM, min_size=2, max_size=6))
def test_a_record_does_not_depend_on_its_batch(pipeline, items):
    cleaned = accepted(read(items))
    together = list(pipeline.enrich(cleaned))
    for record in together:
        check(record)
    assert together == [record for one in cleaned for record in pipeline.enrich([one])]
    assert together == list(pipeline.enrich(cleaned[::-1]))[::-1]


@given(ITEM)
@settings(max_examples=200)
def test_furniture_is_in_order_and_inside_its_field(item):
    for article, furniture in accepted(read(item)):
        end = {"title": 0, "body": 0}
        for field, start, stop in furniture:
            assert end[field] <= start < stop <= len(getattr(article, field))
            end[field] = stop


def test_furniture_never_makes_an_entity_focused(pipeline):
    record = pipeline(
        {
            "title": "UPDATE 1-Boeing wins order - Reuters",
            "body": "<p>By John Smith</p><figcaption>London. REUTERS/John Smith</figcaption>"
            "<p>LONDON (Reuters) - Boeing Co said on Monday that it had won an order for ten jets.</p>"
            "<p>Related: <a href='x'>Airbus slips</a></p>"
            "<p>(Reporting by John Smith in London for Reuters)</p>",
        }
    )
    assert [entity.key for entity in record.focused] == ["organization:boeing"]
    assert "Airbus" not in record.body
    assert {entity.name.lower() for entity in record.entities} >= {"reuters", "john smith"}


@pytest.mark.parametrize(
    "item",
    [
        {"language": "en", "title": "Biden speaks about Hurricane Ian - The Hill"},
        {"language": "es", "title": "Vuelve Juego de Tronos - Diario del Puerto", "body": "LIMA.- Pescanova ganó."},
        {"language": "zh", "title": "访问北京大学-新华网", "body": "【本報訊】運輸署宣布封路。"},
    ],
)
def test_no_mention_runs_over_the_edge_of_furniture(pipeline, item):
    [cleaned] = accepted(read(item))
    edges = [(field, edge) for field, *ends in cleaned.furniture for edge in ends]
    mentions = [mention for entity in pipeline(item).entities for mention in entity.mentions]
    assert edges
    assert mentions
    assert not [
        one.text for one in mentions for field, edge in edges if one.field == field and one.start < edge < one.end
    ]


def test_every_real_feed_enriches_with_no_options(pipeline, corpora):
    folder = corpora.parent / "feeds"
    if not folder.is_dir():
        pytest.skip(f"real feeds' items are not distributed with fner, and {folder} is absent")
    articles = list(read_files([folder]))
    assert {Path(article.origin.file) for article in articles} == set(folder.iterdir())
    for record in pipeline.pipe(articles):
        check(record)
        assert record.title or record.status == "retracted"
