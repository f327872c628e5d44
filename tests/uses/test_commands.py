"""`fner track`, `fner search` and `fner report`, on enriched records."""

import gzip
import json

import pytest
from click.testing import CliRunner

from fner.cli import main
from fner.errors import FnerError
from fner.uses.files import read_records


@pytest.fixture
def news(record, lines):
    unfocused = record(
        "later", "Rescuers evacuated villagers from flooded [Tarsund] as torrential rain swelled the river."
    )
    return lines(*(record(text, text) for text in ("flood", "merger", "merger again")), unfocused)


def run(*arguments, stdin=b""):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    return result, [json.loads(line) for line in result.stdout.splitlines() if line.startswith('{"')]


def test_track_adds_the_story_and_keeps_every_field(news):
    news = news.replace(b'{"schema_version"', b'{"mine":1.50,"schema_version"')
    result, tracked = run("track", stdin=news)
    for before, after in zip(map(json.loads, news.splitlines()), tracked, strict=True):
        assert after.items() >= before.items()
    assert [record["new_story"] for record in tracked] == [True, True, False, False]
    assert run("track", stdin=result.stdout_bytes)[0].stdout == result.stdout


@pytest.mark.parametrize(
    "saved", [gzip.compress, lambda data: data.decode().replace("\n", "\r\n\r\n").encode("utf-16"), bytes.rstrip]
)
def test_a_file_as_saved_gives_the_same(news, tmp_path, saved):
    (tmp_path / "news").write_bytes(saved(news))
    assert run("track", tmp_path / "news")[1] == run("track", stdin=news)[1]


def test_following_an_entity_or_a_story(news):
    _, flood = run("track", "--follow", "TARSUND", stdin=news)
    assert [record["id"] for record in flood] == ["flood", "later"]
    assert run("track", "--follow", flood[0]["story_id"], stdin=news)[1] == flood
    assert run("track", "--follow", "Ireland", stdin=news)[1] == []


@pytest.mark.parametrize("line", [b'{"title": "a raw article"}', b"{", b'{"id": "\xff"}', b"[" * 9999])
def test_a_line_that_is_no_record_is_reported_and_the_rest_go_on(news, line):
    result, tracked = run("track", stdin=news + line + b"\n" + news)
    assert (result.exit_code, len(tracked)) == (1, 8)
    assert "standard input, line 5: not a record from `fner enrich`" in result.stderr


def test_the_library_refuses_a_newer_schema(news, tmp_path):
    (tmp_path / "news").write_bytes(news.replace(b'"schema_version":1', b'"schema_version":2'))
    with pytest.raises(FnerError, match=r"news, line 1: .*schema is 2"):
        list(read_records(tmp_path / "news"))


def test_search(news):
    assert [hit["id"] for hit in run("search", "tarsund", stdin=news)[1]] == ["flood", "later"]
    assert len(run("search", "tarsund", "-n", "1", stdin=news)[1]) == 1
    assert "No article mentions 'Zorn'" in run("search", "Zorn", stdin=news)[0].stderr


def test_report_writes_to_a_file_or_a_pipe(news, tmp_path):
    run("report", "-o", tmp_path / "page.html", stdin=news)
    page = (tmp_path / "page.html").read_bytes()
    assert page.startswith(b"<!doctype html>")
    assert page == run("report", stdin=news)[0].stdout_bytes
    assert "cannot be written" in run("report", "-o", tmp_path / "absent" / "page.html", stdin=news)[0].stderr
