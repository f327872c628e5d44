import json
import os
import pickle
import pty
import select
import subprocess
import sys

import numba
import pytest
from click.testing import CliRunner

from fner.cli import _batches as batches
from fner.cli import main
from fner.cli._running import runs_kernels
from fner.feeds import FeedOptions, streams
from fner.options import Options
from fner.records import Article

FNER = [sys.executable, "-c", "from fner.cli import main; main()"]
ARTICLE = {"id": "a", "language": "en", "title": "Boeing wins order", "body": "Boeing Co won an order from Canada."}


def lines(*items):
    return "".join(f"{item if isinstance(item, str) else json.dumps(item)}\n" for item in items)


def enrich(*arguments, given=None):
    result = CliRunner().invoke(main, ["enrich", *map(str, arguments)], input=given, catch_exceptions=False)
    return [json.loads(line) for line in result.stdout_bytes.splitlines()], result


def test_standard_input_gives_a_record_a_line():
    [record], result = enrich(given=lines(ARTICLE))
    assert (result.exit_code, record["id"], record["origin"]) == (0, "a", {"line": 1})
    assert (record["entities"][0]["key"], record["entities"][0]["focused"]) == ("organization:boeing", True)


def test_bad_items_are_reported_by_place_and_the_rest_go_on(tmp_path):
    path = tmp_path / "news.jsonl"
    path.write_text(lines("{oops", ARTICLE, [ARTICLE, ARTICLE | {"language": "fr\x1b[2J"}]))
    records, result = enrich(path)
    assert (len(records), result.exit_code) == (2, 1)
    assert f"{path}:1: invalid_json: " in result.stderr
    assert f"{path}:3: item 1: unsupported_language: " in result.stderr
    assert "2 enriched, 2 rejected: 1 invalid_json, 1 unsupported_language" in result.stderr
    assert "\x1b" not in result.stderr


def test_flags_reach_the_reader():
    item = {"ref": 7, "story": {"words": "Boeing won."}, "date": "01/02/2026", "desk": "air"}
    flags = "--field id=ref --field body=story.words --carry desk --language es --date-order dmy --encoding utf-16"
    [record], _ = enrich(*flags.split(), given=lines(item).encode("utf-16"))
    assert [record[field] for field in ("id", "body", "extra", "language", "published")] == [
        "7",
        "Boeing won.",
        {"desk": "air"},
        "es",
        "2026-02-01",
    ]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--field body", "FIELD=PATH"),
        ("--field bodee=x", "choose from"),
        ("--encoding base64", "not an encoding"),
        ("--learn --jobs 2", "cannot use --jobs"),
        ("absent.jsonl", "does not exist"),
    ],
)
def test_a_wrong_flag_names_the_fix(flags, cause):
    records, result = enrich(*flags.split(), given=lines(ARTICLE))
    assert (records, bool(result.exit_code)) == ([], True)
    assert cause in result.stderr


def test_an_empty_input_says_so():
    records, result = enrich(given="")
    assert (records, result.exit_code, result.stderr) == ([], 0, "The input holds no articles\n")


def test_learning_follows_an_articles_life():
    life = lines(
        ARTICLE | {"version": 2},
        ARTICLE | {"version": 10},
        ARTICLE | {"version": 9},
        {"id": "a", "version": 11, "language": "en", "pubStatus": "canceled"},
    )
    [fixed], _ = enrich(given=lines(ARTICLE))
    records, result = enrich("--learn", given=life)
    assert [(record["status"], record["corpus_size"] - fixed["corpus_size"]) for record in records] == [
        ("active", 1),
        ("active", 1),
        ("retracted", 0),
    ]
    assert "<stdin>:3: superseded" in result.stderr


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")  # other tests leave threads behind
def test_several_processes_give_the_same_bytes_in_the_same_order(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(batches, "CHUNK_BYTES", 1000)
    monkeypatch.setattr(batches, "_SOLO_BYTES", 2000)
    path = tmp_path / "news.jsonl"
    path.write_text(lines(*("{" if number == 150 else ARTICLE | {"id": number} for number in range(200))))
    (records, alone), (_, together) = enrich("--jobs", 1, path), enrich("--jobs", 3, path)
    assert [int(record["id"]) for record in records] == [number for number in range(200) if number != 150]
    assert (together.stdout_bytes, together.stderr) == (alone.stdout_bytes, alone.stderr)


def test_a_job_that_has_run_can_be_sent_to_a_spawned_process():
    job, batch = batches.Job(Options(), FeedOptions(), False, False), [Article(**ARTICLE)]
    assert job(batch) == pickle.loads(pickle.dumps(job))(batch)


def test_a_live_pipe_is_answered_line_by_line_and_a_kill_leaves_no_process_behind():
    padded = ARTICLE | {"padding": "x" * batches._SOLO_BYTES}  # so that the pool starts
    with subprocess.Popen([*FNER, "enrich", "--jobs=2"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for name, item in zip("abcd", [ARTICLE, padded, ARTICLE, ARTICLE], strict=True):
            process.stdin.write(lines(item | {"id": name}).encode())
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["id"] == name
        process.kill()
        assert select.select([process.stdout], [], [], 30)[0]  # the pool's processes hold the pipe open too
        assert process.stdout.read() == b""


def test_a_large_file_shows_a_bar_on_a_terminal(tmp_path):
    path = tmp_path / "news.jsonl"
    path.write_text(lines(*[{"id": "a", "status": "retracted", "padding": "x" * 100_000}] * 30))
    watching, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    done = subprocess.run([*FNER, "enrich", path], stdout=subprocess.PIPE, stderr=terminal, env=environment, check=True)
    os.close(terminal)
    assert b"Enriching" in os.read(watching, 10_000)
    assert len(done.stdout.splitlines()) == 30
    os.close(watching)


@pytest.mark.parametrize(("flags", "is_json"), [([], False), (["--json"], True)])
def test_a_terminal_gets_a_readable_view_unless_json_is_asked_for(flags, is_json):
    watching, terminal = pty.openpty()
    kill = lines({"id": "Boeing-7", "status": "retracted"}).encode()  # needs no model, so the run is short
    subprocess.run([*FNER, "enrich", *flags], input=kill, stdout=terminal, check=True)
    shown = os.read(watching, 10_000)
    os.close(terminal)
    os.close(watching)
    assert b"Boeing" in shown
    assert shown.startswith(b"{") == is_json


def test_compiling_is_announced_once(capsys):
    runs_kernels(lambda: [numba.njit(lambda: 1)() for _ in range(2)])()
    assert capsys.readouterr().err.count("Compiling") == 1


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from fner.cli import main; main(['enrich', '--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "numpy"} & set(loaded)
