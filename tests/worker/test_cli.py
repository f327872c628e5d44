"""The operator's commands."""

import json
import os

import pytest
from click.testing import CliRunner

from deploy.local.process import LOOPBACK, free_port
from deploy.local.service import SAMPLES
from worker.cli import main


@pytest.fixture
def invoke(service, monkeypatch):
    for name in [name for name in os.environ if name.startswith("FNER_")]:
        monkeypatch.delenv(name)

    def run(*arguments, **changes):
        return CliRunner().invoke(main, arguments, env=service.environment(**changes), catch_exceptions=False)

    return run


def test_publish_status_and_tail(service, invoke, drain):
    assert "Published 12" in invoke("publish", str(SAMPLES)).stderr
    assert "lag 12, replicas 0" in invoke("status").stdout
    drain(service)
    status = json.loads(invoke("status", "--json").stdout)
    assert (status["groups"][0]["lag"], status["table"]["articles"]) == (0, 12)
    records = [json.loads(line) for line in invoke("tail", "--no-follow").stdout.splitlines()]
    assert sorted(record["id"] for record in records) == [f"sample-{number:02}" for number in range(1, 13)]
    assert invoke("tail", "rejected", "--no-follow").stdout == ""
    assert "No new rejects" in invoke("replay").stdout


def test_publish_reports_a_bad_line_and_sends_the_rest(invoke, tmp_path):
    (tmp_path / "news.jsonl").write_text('{"body": "One."}\n{broken\n{"body": "Two."}\n')
    result = invoke("publish", str(tmp_path / "news.jsonl"))
    assert result.exit_code == 1
    assert "news.jsonl:2: " in result.stderr
    assert "Published 2" in result.stderr


def test_publish_with_a_field_mapping_is_understood_by_a_worker_with_the_same_one(service, invoke, drain, tmp_path):
    (tmp_path / "a.json").write_text('{"id": "a", "story": {"words": "Canada won."}, "desk": "sport"}')
    mapping = {"fields": {"body": "story.words"}, "carry": "desk", "language": "en"}
    invoke("publish", str(tmp_path / "a.json"), **mapping)
    drain(service, **mapping)
    (record,) = service.records()
    assert (record["body"], record["extra"]) == ("Canada won.", {"desk": "sport"})


def test_doctor_says_what_to_fix_and_setup_fixes_it(service, invoke):
    absent = {"output_topic": f"{service.settings.group}.absent"}
    result = invoke("doctor", **absent, redis_url=f"redis://{LOOPBACK}:{free_port()}", model="nowhere")
    assert result.exit_code == 1
    for advice in "fner-worker setup", "Check FNER_REDIS_URL", "nowhere":
        assert advice in result.stdout
    assert invoke("setup", "--partitions", "1", **absent).stdout.count("created") == 1
    result = invoke("doctor", **absent)
    assert result.exit_code == 0
    assert {line.split()[0] for line in result.stdout.splitlines()} == {"ok"}
