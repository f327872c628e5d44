import time
import uuid
from collections import Counter
from contextlib import closing

import pytest
import redis
from hypothesis import given
from hypothesis import strategies as st

from fner.focus.frequencies import Counts, Document, EmbeddedTable
from worker.counts.table import Arrival, RebuildingError, RedisTable, entity_hasher
from worker.errors import UnavailableError
from worker.settings import Settings

NOW = int(time.time() * 1000)
DAY = 86_400_000


def new_table(server, **settings):
    return RedisTable(Settings(redis_url=server.url, **{"redis_prefix": uuid.uuid4().hex, **settings}))


@pytest.fixture
def table(redis_server):
    with closing(new_table(redis_server)) as table:
        yield table


@pytest.fixture
def client(redis_server):
    with redis.Redis.from_url(redis_server.url, decode_responses=True) as client:
        yield client


def doc(article_id, keys="", **fields):
    return Document(article_id, fields.pop("language", "en"), tuple(keys), **fields)


def at(offset, time=NOW):
    return Arrival("news/0", offset, 0, time)


def frequencies(table, keys):
    (counts,) = table.observe([doc("probe", uncounted=tuple(keys))])
    return dict(zip(keys, counts.frequencies, strict=True))


class TestContract:
    """What every frequency table does."""

    @pytest.fixture(params=["embedded", "redis"])
    def observe(self, request, table):
        chosen = table if request.param == "redis" else EmbeddedTable(learn=True)
        return lambda *documents: [plain(counts) for counts in chosen.observe(documents)]

    def test_counts_include_the_article_and_those_before_it(self, observe):
        assert observe(doc("1", "ab"), doc("2", "bc")) == [(1, [1, 1]), (2, [2, 1])]

    def test_languages_are_counted_apart(self, observe):
        assert observe(doc("1", "a"), doc("2", "a", language="es")) == [(1, [1]), (1, [1])]

    def test_furniture_is_looked_up_but_not_counted(self, observe):
        assert observe(doc("1", "a", uncounted=["b"]), doc("2", "b", uncounted=["a"])) == [(1, [1, 0]), (2, [1, 1])]

    def test_a_repeat_changes_nothing(self, observe):
        assert observe(doc("1", "a")) == observe(doc("1", "a")) == [(1, [1])]

    def test_a_correction_replaces_the_counts(self, observe):
        assert observe(doc("1", "ab"), doc("1", "bc"), doc("2", "abc"))[2] == (2, [1, 2, 2])

    @pytest.mark.parametrize(
        ("first", "second", "superseded"),
        [
            ({"version": "10"}, {"version": "9"}, True),
            ({"version": "9"}, {"version": "10"}, False),
            ({"version": "2"}, {"version": "2"}, False),
            ({"version": "2"}, {}, False),
            ({"version": "b"}, {"version": "a"}, False),
            ({"version": "1", "updated": "2026-03-02"}, {"version": "2", "updated": "2026-03-01"}, False),
            ({"version": "2", "updated": "2026-03-02"}, {"version": "2", "updated": "2026-03-01"}, True),
            ({"updated": "2026-03-02T09:00:00.002Z"}, {"updated": "2026-03-02T10:00:00.001+01:00"}, True),
        ],
    )
    def test_versions_go_by_number_then_time_then_arrival(self, observe, first, second, superseded):
        observe(doc("1", "a", **first))
        assert (observe(doc("1", "b", **second)) == ["superseded"]) == superseded
        assert observe(doc("2", "ab")) == [(2, [2, 1] if superseded else [1, 2])]

    def test_a_tombstone_retracts_any_version_and_older_ones_stay_out(self, observe):
        answers = observe(
            doc("1", "a", version="3"), doc("1", language=None, retracted=True), doc("1", "a", version="2")
        )
        assert answers == [(1, [1]), (0, []), "superseded"]
        assert observe(doc("2", "a")) == [(1, [1])]


def plain(counts: Counts):
    return "superseded" if counts.superseded else (counts.corpus_size, list(counts.frequencies))


documents = st.builds(
    Document,
    id=st.sampled_from("123"),
    language=st.sampled_from(["en", "zh"]),
    keys=st.lists(st.sampled_from("abcd"), unique=True),
    uncounted=st.lists(st.sampled_from("e"), max_size=1),
    version=st.sampled_from([None, "0", "1", "1.5", "20260302090000", "x"]),
    updated=st.sampled_from([None, "2026-03-01", "2026-03-02"]),
    retracted=st.sampled_from([False, False, True]),
).map(lambda document: document._replace(keys=(), uncounted=()) if document.retracted else document)


@given(stream=st.lists(documents, min_size=1, max_size=12), data=st.data())
def test_repeats_of_any_stretch_leave_redis_as_the_embedded_table_is(redis_server, stream, data):
    embedded, arrivals = EmbeddedTable(learn=True), [at(offset) for offset in range(len(stream))]
    expected = embedded.observe(stream)
    with closing(new_table(redis_server)) as table:
        assert list(map(plain, table.observe(stream, arrivals))) == list(map(plain, expected))
        start, end = sorted(data.draw(st.lists(st.integers(0, len(stream)), min_size=2, max_size=2)))
        again = table.observe(stream[start:end], arrivals[start:end])
        assert [counts.superseded for counts in again] == [counts.superseded for counts in expected[start:end]]
        probes = [doc(language, "abcd", language=language) for language in ("en", "zh")]
        assert list(map(plain, table.observe(probes))) == list(map(plain, embedded.observe(probes)))


def test_a_topic_made_afresh_is_not_taken_for_a_repeat(table):
    table.observe([doc("1", "a")], [at(900, NOW - 1000)])
    table.observe([doc("1", "b")], [at(0, NOW)])
    assert frequencies(table, "ab") == {"a": 0, "b": 1}


def test_undo_brings_back_the_published_version_even_after_a_repeat(table):
    table.observe([doc("1", "a", version="1")], [at(0)])
    batch = [doc("1", "b", version="2"), doc("1", "c", version="3"), doc("2", "d")], [at(1), at(2), at(3)]
    table.observe(*batch)
    table.observe(*batch)
    table.undo(*batch)
    assert frequencies(table, "abcd") == {"a": 1, "b": 0, "c": 0, "d": 0}
    assert not table.observe([doc("1", "a", version="1")], [at(4)])[0].superseded


def test_the_window_is_bounded_by_count(redis_server, client):
    table = new_table(redis_server, window_articles=10)
    table.observe([doc(str(n), ["all", f"own{n}"]) for n in range(2500)], [at(n, NOW + n) for n in range(2500)])
    kept = Counter(["all"] * 10 + [f"own{n}" for n in range(2490, 2500)])
    assert client.hgetall(table.keys["counts"]) == {entity_hasher("en")(key): str(n) for key, n in kept.items()}
    assert table.size()[:2] == (10, 11)


def test_the_window_follows_the_newest_timestamp_and_not_the_clock(table):
    table.observe([doc("1", "a"), doc("2", "b")], [at(0, NOW - 100 * DAY), at(1, NOW - 94 * DAY)])
    assert table.size().articles == 2
    table.observe([doc("3", "c")], [at(2, NOW - 92 * DAY)])
    assert frequencies(table, "abc") == {"a": 0, "b": 1, "c": 1}


def test_ten_thousand_names_fit_one_call(table):
    assert table.observe([doc("1", map(str, range(10_000)))])[0].frequencies == [1] * 10_000


@pytest.mark.parametrize("lost", ["meta", "counts", "articles", "ages"])
def test_losing_any_key_is_noticed_and_one_caller_is_chosen_to_rebuild(table, client, lost):
    table.observe([doc("1", "a")], [at(0)], reached={"news/0": 1})
    table.observe([], [], committed={"news/0": 1})
    client.delete(table.keys[lost])
    with pytest.raises(RebuildingError) as chosen:
        table.observe([doc("2", "a")], [at(1)], committed={"news/0": 1})
    with pytest.raises(RebuildingError) as other:
        table.observe([doc("3", "a")])
    assert other.value.token is None
    table.restore(chosen.value.token, [doc("1", "a")], [at(0)])
    table.finish_rebuild(chosen.value.token, {"news/0": 1}, as_of=1234)
    assert table.checkpoint("news/0") == (1, 1234)
    assert plain(table.observe([doc("2", "a")], [at(1)], committed={"news/0": 1})[0]) == (2, [2])


def test_a_silent_rebuilder_is_replaced_and_then_refused(table, client):
    with pytest.raises(RebuildingError) as first:
        table.observe([], [], committed={"news/0": 1})
    client.hset(table.keys["meta"], "lease", 0)
    with pytest.raises(RebuildingError) as second:
        table.observe([], [])
    assert second.value.token
    with pytest.raises(RebuildingError):
        table.finish_rebuild(first.value.token, {"news/0": 1}, as_of=1234)


def test_a_full_server_changes_nothing(table, client):
    table.observe([doc("1", "a")])
    client.config_set("maxmemory", 1)
    try:
        with pytest.raises(UnavailableError, match="maxmemory"):
            table.observe([doc("1", "b")])
    finally:
        client.config_set("maxmemory", 0)
    assert frequencies(table, "ab") == {"a": 1, "b": 0}


def test_a_new_key_version_has_a_table_of_its_own(redis_server, monkeypatch):
    old = new_table(redis_server, redis_prefix="upgrade")
    monkeypatch.setattr("worker.counts.table.KEY_VERSION", 99)
    new = new_table(redis_server, redis_prefix="upgrade")
    old.observe([doc("1", "a")])
    assert (frequencies(old, "a"), frequencies(new, "a")) == ({"a": 1}, {"a": 0})
