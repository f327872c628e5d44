import json
import re

import msgspec
import pytest
from click.testing import CliRunner

import fner
from fner.cli import main
from fner.cli.train_focus import subcommand as train_focus
from tests.marking import invented


def run(*arguments, command=main, given=None):
    return CliRunner().invoke(command, list(map(str, arguments)), input=given, catch_exceptions=False)


@pytest.fixture
def corpus(tmp_path):
    def write(articles):
        (path := tmp_path / "corpus.jsonl").write_bytes(b"\n".join(map(msgspec.json.encode, articles)))
        return path

    return write


def test_explain_gives_reasons_and_reports_bad_lines():
    article = {
        "title": "Airbus wins \x1b[2Jorder",
        "body": "PARIS (Reuters) - Airbus won an order. It came from Peru.",
        "language": "en",
    }
    result = run("explain", given=f"{json.dumps(article)}\n{{broken\n")
    assert re.search(r"Airbus \(ORGANIZATION\): focused, salience 0\.\d\d\n    for: +\w.* \(\+\d", result.stdout)
    assert re.search(r"Reuters .*: not focused, salience 0.00\n    named only in a dateline", result.stdout)
    assert "\x1b" not in result.stdout
    assert (result.exit_code, ":2: invalid_json" in result.stderr) == (1, True)


def test_rules_are_sentences():
    rules = run("rules", "--language", "zh").stdout.splitlines()
    assert len(rules) > 3
    assert all(
        re.fullmatch(r"If .+, then the entity is focused with probability [\d.]+ \(\d+ cases\)\.", rule)
        for rule in rules
    )


def test_training_on_labels_without_offsets_changes_the_focus(corpus, tmp_path):
    articles = [msgspec.structs.replace(article, mentions=(), types=()) for article in invented(40, focus="P")]
    result = run(corpus(articles), "--output", tmp_path / "mine", command=train_focus)
    before, after = map(float, re.search(r"was ([\d.]+) and is now ([\d.]+)", result.stdout).groups())
    assert before < 50 < after
    new = invented(1, seed=9)[0].article
    assert [entity.type for entity in fner.load()(new).focused] == ["ORGANIZATION"]
    for classifier in ("network", "tree"):
        assert [entity.type for entity in fner.load(tmp_path / "mine", classifier=classifier)(new).focused] == [
            "PERSON"
        ]


def test_training_without_focused_labels_says_what_is_missing(corpus, tmp_path):
    with pytest.raises(fner.FnerError, match="0 are labelled as focused"):
        run(corpus(invented(3, focus="M")), "--output", tmp_path / "mine", command=train_focus)


def test_experiment_prints_tables_4_to_8(corpus, monkeypatch):
    monkeypatch.setattr("fner.training.focus_network._FEWEST_STEPS", 50)
    output = run("experiment", corpus(invented(20))).stdout
    assert re.findall(r"### Table (\d)", output) == list("45678")
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in output.splitlines()]
    assert ["all", "20", "60", "20", "33.3", "1.00"] in rows
    assert ["all", "top2", "60", "3.00", "33.3", "100.0", "50.0"] in rows
    assert ["all", "rrm", "100.0", "100.0", "100.0"] in rows
    assert [row[0] for row in rows if len(row[0]) == 1] == list("ABCDEFG")


def test_experiment_gives_agreement_from_votes(corpus):
    ballots = [[1, 1, 1], [1, 1, 0], [0, 0, 1], [0, 0, 0]]
    path = corpus(
        [{"body": "Text.", "language": "en", "entities": [{"names": ["A"], "votes": votes} for votes in ballots]}]
    )
    output = run("experiment", path, "--table", "2", "--table", "3").stdout
    assert "3 voters on 2 focused entities among 4 (mean 83.3%" in output
    assert re.search(r"\| 3 +\| 50.0 +\| 50.0 +\| 50.0 +\|", output)


def test_experiment_refuses_what_it_cannot_do(corpus):
    assert "have none" in run("experiment", corpus(invented(9)), "--table", "2").stderr
    assert "at least 5 articles" in run("experiment", corpus(invented(2))).stderr
